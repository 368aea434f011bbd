"""Writes the migration's `schemas.json` from the providers' schemas, plans and validation errors.

Run it after `name_data`, as it takes minutes:
`moorings sandbox run -- env PYTHONPATH=tests python -m migrate.schema_data`.
"""

import json
import os
import re
import sys
from contextlib import closing
from dataclasses import dataclass

from moorings_cli.migrate.plain.schemas import SCHEMAS_FILE
from moorings_gate.terraform_reader.names import NAMES_FILE
from moorings_sandbox.adapter import AdapterError, sdk, shapes, traits, values
from moorings_sandbox.adapter.plugin import UNKNOWN, TerraformPlugin, errors, pack, unpack
from moorings_sandbox.toolchain import Toolchain
from terraform import name_data

DEEPEST = 4
"""Only secrets are looked for further in. Some of AWS's schemas nest for megabytes."""

_NOT_DESCRIBED = {("id",), ("region",), ("tags_all",), ("timeouts",)}
_CONFLICT = re.compile(
    r'"([\w.]+)": (?:conflicts with ([\w.]+)|only one of `([\w.,]+)`)'
    r'|Attribute "(?P<rival>[\w.\[\]]+)" cannot be specified when "(?P<given>[\w.\[\]]+)"'
)
_TARGET_GROUP = {"port": 80, "protocol": "HTTP", "vpc_id": "x"}
_NEEDED_TO_PLAN = {
    "aws_alb_target_group": _TARGET_GROUP,
    "aws_lb_target_group": _TARGET_GROUP,
    "aws_glue_job": {"command": None},
    "aws_kinesis_firehose_delivery_stream": {
        "destination": "extended_s3",
        "extended_s3_configuration": None,
    },
}
"""Inputs without which a common type has no plan. None stands for a sample."""
_NEED = re.compile(r'"([\w.]+)": all of `([\w.,]+)` must be specified')


@dataclass(frozen=True)
class Input:
    field: shapes.Field
    dotted: str
    """By Pulumi's keys, with no indices."""
    pattern: str
    """The same, with `[*]` for each list's members."""
    deprecated: bool


class Provider:
    def __init__(self, package):
        toolchain = Toolchain.for_user()
        self.plugin = TerraformPlugin(toolchain.provider(package))
        schema = self.plugin.call("GetSchema")
        self.blocks = {name: found.block for name, found in schema.resource_schemas.items()}
        settings = values.to_terraform({}, shapes.of_block(schema.provider.block))
        self.scratch = traits.ScratchProvider(self.plugin, settings)
        self.files = name_data._resource_files(package)

    def close(self):
        self.plugin.kill()
        self.scratch.close()

    def entry(self, type_name, token):
        return Examined(self, type_name, token).entry()


class Examined:
    def __init__(self, provider, type_name, token):
        self._provider, self._type_name = provider, type_name
        block, self._file = provider.blocks[type_name], provider.files[token]
        self._shape = shapes.of_block(block)
        self._framework = not any(f.name == "id" and f.settable for f in self._shape.fields)
        self._extra, self._crashes = _NEEDED_TO_PLAN.get(type_name, {}), False
        self._all = dict(self._walk(block, self._shape, name_data._state_of(token, self._file)))
        self._inputs = {
            at: found
            for at, found in self._all.items()
            if len(at) <= DEEPEST
            and all(self._all[at[: end + 1]].field.settable for end in range(len(at)))
        }

    def entry(self):
        defaults, computed, planned = self._planned()
        constants = sdk.constants(self._file.read_text())
        defaults |= {(name,): text for name, text in constants.items() if (name,) in self._inputs}
        computed |= {at for at, found in self._inputs.items() if found.field.computed}
        computed -= defaults.keys()
        off = [
            at
            for at, found in self._inputs.items()
            if found.field.shape.kind == "bool" and not (found.field.required or self._framework)
            # The members of an attribute, unlike a block's, are never planned.
            if at in planned or (at[:-1] and not self._inputs[at[:-1]].field.block)
            if at not in computed and at not in defaults
        ]
        entry = {
            "framework": self._framework,
            "defaults": {self._inputs[at].dotted: defaults[at] for at in sorted(defaults)},
            "never_zero": self._dotted(self._never_zero(defaults)),
            "off": self._dotted(off),
            "computed": self._dotted(computed),
            "read_only": self.read_only(),
            "deprecated": self._dotted(at for at in self._inputs if self._inputs[at].deprecated),
            "conflicts": sorted(map(self._dotted, self._conflicts())),
            "needs": self._needs(computed),
            "sensitive": sorted(f.pattern for f in self._all.values() if f.field.sensitive),
        }
        return {column: value for column, value in entry.items() if value}

    def read_only(self):
        return sorted(
            found.dotted
            for at, found in self._all.items()
            if at[:-1] and not found.field.settable
            if all(self._all[at[:end]].field.settable for end in range(1, len(at)))
        )

    def _dotted(self, addresses):
        return sorted(self._inputs[at].dotted for at in addresses)

    def _walk(self, block, shape, hints, above=(), dotted="", pattern=""):
        keys = shapes.pair_names([field.name for field in shape.fields], hints)
        nested = {inner.type_name: inner.block for inner in block.block_types} if block else {}
        for field in shape.fields:
            at, inner = (*above, field.name), nested.get(field.name)
            if at in _NOT_DESCRIBED or field.name not in keys:
                continue
            key = keys[field.name]
            deprecated = inner.deprecated if inner else field.deprecated
            yield at, Input(field, dotted + key, pattern + key, deprecated)
            if found := re.search(r"'(\w+Args)'", hints[key]):
                classes = name_data._classes(self._file.with_name("_inputs.py"))
                members = "[*]" if "Sequence[" in hints[key] else ""
                yield from self._walk(
                    inner,
                    field.shape.innermost,
                    name_data._hints(classes.get(found[1], "")),
                    at,
                    f"{dotted}{key}.",
                    f"{pattern}{key}{members}.",
                )

    def _planned(self):
        """What is left out of a creation is planned as its default, or as unknown if computed."""
        defaults, computed, planned = {}, set(), set()
        blocks = [at for at, found in self._inputs.items() if found.field.block]
        for depth in range(min(DEEPEST, 1 + max(map(len, blocks), default=0))):
            for state in self._plans([at for at in blocks if len(at) <= depth]):
                for at, field, value in shapes.attributes(state, self._shape):
                    is_given = field.required or (not depth and field.name in self._extra)
                    if at not in self._inputs or len(at) != depth + 1 or is_given:
                        continue
                    planned.add(at)
                    if value is UNKNOWN:
                        computed.add(at)
                    # A CustomizeDiff gives a computed field of the older SDK its value, and a
                    # set's members are planned with zeros whatever their defaults.
                    elif isinstance(value, str | int | float) and (
                        self._framework or (not field.computed and (value or not depth))
                    ):
                        defaults[at] = value
        return defaults, computed, planned

    def _plans(self, blocks):
        """One plan with all these blocks, or else one for each that the provider takes alone."""
        tops = sorted({at[0] for at in blocks})
        if state := self._plan(blocks):
            return [state]
        if not blocks:
            return self._plans_with_an_extra()
        alone = ([at for at in blocks if at[0] == top] for top in tops if len(tops) > 1)
        return list(filter(None, map(self._plan, alone)))

    def _plans_with_an_extra(self):
        """A made-up value for one input, such as a function's package type, disarms most checks."""
        for at in sorted(at for at in self._inputs if len(at) == 1 and not self._crashes):
            self._extra = {at[0]: None}
            if state := self._plan([]):
                return [state]
        self._extra = {}
        print(f"The defaults of {self._type_name} could not be learnt.", file=sys.stderr)
        return []

    def _plan(self, blocks):
        required = [at for at, found in self._inputs.items() if found.field.required]
        sampled = self._config({*blocks, *required, *zip(self._extra, strict=True)})
        extra = {name: value or sampled[name] for name, value in self._extra.items()}
        configs = [traits._minimal_config(self._shape, blocks) | extra, sampled | extra]
        try:
            response = self._provider.scratch.plan_creation(self._type_name, configs)
        except AdapterError as error:
            self._crashes |= "crashed" in str(error)
            return None
        return unpack(response.planned_state)

    def _config(self, given, zero=None, shape=None, above=()):
        """A sample value at each of these addresses, but for the one that is `zero`."""
        config = values.to_terraform({}, shape := shape or self._shape)
        for field in shape.fields:
            if (at := (*above, field.name)) not in given:
                continue
            if field.shape.innermost.kind == "object":
                block = self._config(given, zero, field.shape.innermost, at)
                as_collection = {"x": block} if field.shape.kind == "map" else [block]
                config[field.name] = as_collection if field.shape.element else block
            else:
                sample = traits._sample(field.shape)
                config[field.name] = type(sample)() if at == zero else sample
        return config

    def _problems(self, given, zero=None):
        config = pack(self._config(given, zero))
        plugin = self._provider.plugin
        try:
            return errors(
                plugin.ask("ValidateResourceTypeConfig", type_name=self._type_name, config=config)
            )
        except AdapterError:
            plugin.kill()
            self._provider.plugin = TerraformPlugin(plugin.executable)
            return []

    def _conflicts(self):
        """A field reports only its first conflict, so each is tried again without that rival."""
        pairs, waiting, tried = set(), [(None, frozenset())], set()
        while waiting:
            subject, removed = waiting.pop()
            for problem in self._problems(self._inputs.keys() - removed):
                if not (found := _CONFLICT.search(problem)):
                    continue
                own = _address(found[1] or found["given"])
                named = (found[2] or found[3] or found["rival"]).split(",")
                rivals = {at for at in map(_address, named) if at != own and at in self._inputs}
                if own not in self._inputs or not (rivals := rivals - removed):
                    continue
                is_new = any(frozenset((own, rival)) not in pairs for rival in rivals)
                pairs |= {frozenset((own, rival)) for rival in rivals}
                following = (own, removed | rivals)
                if found[1] and (subject in (None, own) or is_new) and following not in tried:
                    tried.add(following)
                    waiting.append(following)
        return [pair for pair in pairs if len({at[:-1] for at in pair}) == 1]

    def _never_zero(self, defaults):
        for at, default in defaults.items():
            if default and default is not True and self._inputs[at].field.shape.element is None:
                problems = self._problems({at[: end + 1] for end in range(len(at))}, zero=at)
                own = (text for text in problems if text.startswith(f"{'.'.join(at)}: "))
                if any("specified" not in text for text in own):
                    yield at

    def _needs(self, computed):
        """The computed inputs that may be set only beside another."""
        given = {at for at in computed if len(at) == 1}
        return {
            self._inputs[own].dotted: self._dotted(partners)
            for problem in sorted(self._problems(given) if given else ())
            if (found := _NEED.search(problem)) and (own := _address(found[1])) in given
            if (partners := set(map(_address, found[2].split(","))) - {own}) <= self._inputs.keys()
        }


def _address(text):
    return tuple(step for step in re.split(r"[.\[\]]+", text) if step and not step.isdigit())


def entries_of(package, wanted=None):
    assert "MOORINGS_SANDBOX_DIR" in os.environ, (
        "A plan can call the cloud: run this in the sandbox."
    )
    names = json.loads(NAMES_FILE.read_text())
    with closing(Provider(package)) as provider:
        return {
            name: provider.entry(name, names[name]["token"])
            for name in wanted or names
            if name.startswith(f"{package}_")
        }


def main(wanted):
    """With types as arguments, writes only their entries anew."""
    entries = json.loads(SCHEMAS_FILE.read_text()) if wanted else {}
    for package in name_data.PACKAGES:
        entries |= entries_of(package, wanted)
    lines = [
        f"{json.dumps(name)}:{json.dumps(columns, separators=(',', ':'))}"
        for name, columns in entries.items()
    ]
    SCHEMAS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
