"""For each release on the path: check, update, and wait until GitLab is ready."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from moorings.aws.gitlab.versions import Release, Version, is_stop, upgrade_path
from moorings.errors import Refusal
from moorings_cli.check import reports
from moorings_cli.check.pack_config import PackConfig
from moorings_cli.check.preview import run_preview
from moorings_cli.check.source import Source
from moorings_cli.check.verdict import judge
from moorings_cli.engine import Engine
from moorings_cli.exits import COULD_NOT_RUN, FINE, CouldNotRun
from moorings_cli.status.model import Probe
from moorings_cli.status.watching import Watch
from moorings_cli.upgrade.position import Position
from moorings_cli.upgrade.settings import at_stop, declared_release

_RESUME = "Run `moorings upgrade` again to resume."


class Upgrade:
    def __init__(
        self, engine: Engine, via: Sequence[str], timeout: int, pack_config: Path | None
    ) -> None:
        self._engine, self._timeout = engine, timeout
        self._config = PackConfig.read(pack_config) if pack_config else PackConfig()
        self._start = start = Position(engine)
        self._project, _, self._stack = start.server.stack.partition("/")
        patches = [Version.parse(each) for each in via]
        self._current = start.release()
        self._target = declared_release(engine, self._project, patches)
        self._repairs = list(start.repairs())
        self.path = upgrade_path(self._current, self._target, patches)
        if start.waits_for_the_volume(self._current) or (start.is_interrupted and not self.path):
            self.path.insert(0, self._current)

    def description(self) -> str:
        if not self.path:
            return f"GitLab is at {self._current}, as the settings say."
        steps = [f"  {number}. {each}" for number, each in enumerate(self.path, start=1)]
        repairs = [f"  {each.words}" for each in self._repairs]
        return "\n".join(
            [
                f"GitLab goes from {self._current} to {self._target}, in these steps:",
                *steps,
                *(["First, since an update was interrupted:", *repairs] if repairs else []),
                "Each step takes a snapshot, and GitLab is down until it has started again.",
                "Any other change to the stack is deployed with the first step.",
            ]
        )

    def rehearse(self) -> None:
        """Only the first step can be checked, since each starts from what the last one left."""
        if self.path and not self._repairs:
            with self._checked(self.path[0]):
                pass

    def run(self) -> None:
        for repair in self._repairs:
            repair.make()
        if not self.path:
            self._wait(self._start.probe)
        elif self._start.runs(self._current) and self._leaves_a_stop:
            # Not for its health, since a failed update may have stopped the host.
            probe = self._start.probe
            probe = replace(probe, declared={**probe.declared, "release": str(self._current)})
            self._wait(lambda: [probe.report()])
        for number, release in enumerate(self.path, start=1):
            print(f"\nStep {number} of {len(self.path)}: {release}", flush=True)
            with self._checked(release) as (engine, plan):
                self._update(engine, plan)
                position = Position(self._engine)
                if position.pending_operations:
                    engine.run("refresh", "--yes", "--skip-preview", "--clear-pending-creates")
            self._wait(position.probe)
        if self.path:
            print(f"\nGitLab is at {self._target}.")

    @property
    def _leaves_a_stop(self) -> bool:
        current = self._current.version
        return is_stop(current) and self.path[0].version.series > current.series

    @contextmanager
    def _checked(self, release: Release) -> Iterator[tuple[Engine, Path]]:
        """The engine for this release, and the plan that passed."""
        with tempfile.TemporaryDirectory() as folder:
            engine, plan = self._engine, Path(folder, "plan.json")
            if release != self._target:
                engine = at_stop(engine, self._project, self._stack, release, Path(folder))
            preview = run_preview(engine, self._config, plan)
            verdict = judge(preview, Source(engine.cwd), self._config)
            print(reports.FORMATS["text"](verdict), flush=True)
            if verdict.exit_code != FINE:
                trouble = CouldNotRun if verdict.exit_code == COULD_NOT_RUN else Refusal
                raise trouble(f"the check of {release} did not pass. Fix that. {_RESUME}")
            yield engine, plan

    def _update(self, engine: Engine, plan: Path) -> None:
        try:
            engine.run(
                *("up", "--yes", "--skip-preview", "--refresh", "--suppress-outputs"),
                *("--plan", plan),
                variables={"PULUMI_EXPERIMENTAL": "true"},
                shown=True,
            )
        except CouldNotRun as failure:
            raise CouldNotRun(f"{failure}\n{_RESUME}") from failure

    def _wait(self, probe: Probe) -> None:
        watch = Watch([probe], self._timeout)
        for each in watch:
            print(f"{watch.elapsed:5.0f} s  {each.message}", flush=True)
        if failed := [each.message for each in watch.seen if each.state == "failed"]:
            raise Refusal(" ".join([*failed, _RESUME]))
        if watch.timed_out:
            raise Refusal(f"GitLab is not ready after {self._timeout} s. {_RESUME}")
