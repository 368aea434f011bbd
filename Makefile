PYTHON ?= python3
BIN := .venv/bin
SANDBOX := $(BIN)/moorings sandbox run --
PYTEST := $(BIN)/pytest
SIDE_BY_SIDE := --numprocesses 2 --dist loadgroup
CURRENT := build/current-pulumi
ON_CURRENT := MOORINGS_PULUMI="$$PWD/$(CURRENT)/pulumi"
INSTALL := $(BIN)/pip install --quiet --no-compile --requirement
SCHEMA := $(BIN)/moorings schema > moorings.schema.json
QUICK := main_path or not (engine or boot or shared)

.PHONY: up install install-sandbox install-test lint test test-all test-shared test-effects test-fast
.PHONY: test-boot test-official current-cli bench docs

## Deploy the stack `sandbox` to the local cloud, under the policy pack.
up: install-sandbox
	$(SANDBOX) pulumi stack select --create sandbox
	$(SANDBOX) pulumi up --stack sandbox --policy-pack policies --yes --suppress-outputs
	@$(SANDBOX) pulumi stack output --stack sandbox --json | $(BIN)/python -m moorings_sandbox.welcome

## Install what production needs, and no sandbox.
install: .venv/installed
install-sandbox: .venv/installed-sandbox
install-test: .venv/installed-test

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Moorings needs Python 3.11 or newer: run make with PYTHON=python3.11.")'
	$(PYTHON) -m venv .venv
	$(INSTALL) $<
	$(SCHEMA)
	ln -sfn ../.venv provider/venv
	touch $@

.venv/installed-sandbox: requirements-sandbox.txt .venv/installed
	$(INSTALL) $<
	touch $@

.venv/installed-test: requirements-test.txt .venv/installed-sandbox
	$(INSTALL) $<
	touch $@

lint: install-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

## Lint, and run the fast tests and the main paths on the engine.
test: lint
	$(PYTEST) -m '$(QUICK)' $(SIDE_BY_SIDE)

## Run the other engine tests, on both CLIs. It needs Go and Node 20.
test-all: install-test current-cli build/node/node_modules build/oldest-sdk build/gitlab-ci-local/node_modules
	$(PYTEST) -m 'engine and not (main_path or current or shared)' $(SIDE_BY_SIDE)
	$(ON_CURRENT) $(PYTEST) -m '(both_clis or current) and not (shared or history)' $(SIDE_BY_SIDE)

## Run the tests that read the git history, or samples that are kept beside the repository.
test-shared: install-test current-cli
	$(ON_CURRENT) $(PYTEST) -m 'history or shared' $(SIDE_BY_SIDE)

## Prove one component's declared effects, as in `make test-effects COMPONENT=gitlab`.
test-effects: install-test current-cli
	$(ON_CURRENT) $(PYTEST) tests/effects -k '$(COMPONENT)'

current-cli: $(CURRENT)/pulumi

# Without its version, the CLI would skip whatever depends on one.
$(CURRENT)/pulumi: sandbox/current-pulumi/go.mod sandbox/current-pulumi/go.sum
	cd sandbox/current-pulumi && export GOTOOLCHAIN=auto CGO_ENABLED=0 && \
		version=$$(go list -m -f '{{.Version}}' github.com/pulumi/pulumi/pkg/v3) && \
		go build -o ../../$(CURRENT)/ -gcflags=all=-dwarf=false \
		-ldflags "-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$$version" tool
	touch $@

build/node/node_modules: examples/typescript/package.json
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@

# The date holds its dependencies at releases that run on Node 20.
build/gitlab-ci-local/node_modules: tests/pipelines/package.json
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && npm install --before 2027-01-01 --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@

build/oldest-sdk: pyproject.toml | install-test
	rm -rf $@
	$(BIN)/pip install --quiet --no-compile --no-deps --target $@ \
		pulumi==$$(sed -n 's/.*"pulumi>=\([0-9.]*\),.*/\1/p' $<)

## Leave out the tests that need the engine.
test-fast: install-test
	$(PYTEST) -m 'not boot and not shared and not engine' --numprocesses 2

## Boot the user data in a virtual machine, and ask a real registry. Needs root, on Debian or Ubuntu.
test-boot: install-test
	apt-get update -qq
	cat tests/boot/*packages.txt | xargs apt-get install -qq --no-install-recommends
	$(PYTEST) -m boot

## Run the engine tests with the Pulumi CLI on PATH and its official plugins. We have not run this.
test-official: install-test
	pulumi plugin install
	MOORINGS_OFFICIAL_PLUGINS="$${PULUMI_HOME:-$$HOME/.pulumi}/plugins" \
		$(PYTEST) -m 'engine and not pinned and not shared and not history' $(SIDE_BY_SIDE)

## Measure what docs/performance.md publishes. PARTS="judging tofu" runs only those.
bench: install-test current-cli build/checkov/bin/checkov
	cd tests && MOORINGS_PULUMI="$$PWD/../$(CURRENT)/pulumi" ../$(BIN)/python -m bench $(PARTS)

# Apart, since its requirements clash with ours.
build/checkov/bin/checkov:
	$(PYTHON) -m venv build/checkov
	build/checkov/bin/pip install --quiet checkov==3.4.5

## Write the manual's tables of settings, and the stack files' schema, from their declarations.
docs: install-test
	cd tests && ../$(BIN)/python -m support.reference
	$(SCHEMA)
