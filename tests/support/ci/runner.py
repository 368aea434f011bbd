"""What both CIs share: the repository, the settings of its environments, and a job's result."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Literal

PATIENCE = 600
ID_TOKEN = "header.claims.signature"
Event = Literal["merge request", "fork", "merge", "push to a branch", "release", "schedule"]

_STAND_INS = Path(__file__).with_name("bin")
_FROM_THE_SETTINGS = (
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION", "AWS_DEFAULT_REGION"),
    *("OCI_AUTH", "OCI_TENANCY_OCID", "OCI_USER_OCID", "OCI_FINGERPRINT", "OCI_PRIVATE_KEY_PATH"),
    *("OCI_REGION", "PULUMI_BACKEND_URL", "PULUMI_CONFIG_PASSPHRASE"),
)


def identity(kind, stack):
    """The AWS role and the OCI user of a stack's `reader` or `deployer`."""
    return f"arn:aws:iam::123456789012:role/{stack}-{kind}", f"ocid1.user.oc1..{stack}-{kind}"


@dataclass(frozen=True)
class Job:
    passed: bool
    log: str
    artifacts: Path
    identities: set
    """Each pair of AWS and OCI credentials that Pulumi was run with."""


class Runner:
    """A subclass lists the jobs of an event in `_jobs`, and runs one in `_execute`."""

    def __init__(self, project, forge, folder, backend=None):
        self.project, self.forge, self._folder, self._backend = project, forge, folder, backend
        self._git("init", "--initial-branch=main")
        (project.directory / ".git/info/exclude").write_text(".venv\n.terraform\n")

    def planned(self, event: Event):
        """The environments that the event's jobs run in, in order."""
        return [environment for environment, _ in self._jobs(event, self._clone())]

    def run(self, event: Event, stack):
        """Commit every edit, and run the one job that the event starts for this stack."""
        clone = self._clone()
        [job] = [job for name, job in self._jobs(event, clone) if name in (stack, f"{stack}-check")]
        identities, artifacts = clone.with_name("identities"), clone.with_name("artifacts")
        identities.touch()
        artifacts.mkdir()
        machine = self._machine() | {"TESTS_IDENTITIES": str(identities)}
        passed, log = self._execute(event, job, clone, machine, artifacts)
        seen = {tuple(line.split(" ")) for line in identities.read_text().splitlines()}
        return Job(passed, log, artifacts, seen)

    def _settings(self, environment):
        """What the manual says to set for an environment. It holds no secret."""
        sandbox, stack = self.project.sandbox.start(), environment.removesuffix("-check")
        role, user = identity("deployer" if stack == environment else "reader", stack)
        return {
            "AWS_DEPLOY_ROLE_ARN" if stack == environment else "AWS_READ_ROLE_ARN": role,
            "AWS_REGION": sandbox["AWS_REGION"],
            "OCI_FINGERPRINT": sandbox["OCI_FINGERPRINT"],
            "OCI_TENANCY_OCID": sandbox["OCI_TENANCY_OCID"],
            "OCI_USER_OCID": user,
            "PULUMI_BACKEND_URL": self._backend or sandbox["PULUMI_BACKEND_URL"],
        }

    def _secrets(self):
        """The passphrase, and the text of OCI's key."""
        sandbox = self.project.sandbox.start()
        return sandbox["PULUMI_CONFIG_PASSPHRASE"], Path(
            sandbox["OCI_PRIVATE_KEY_PATH"]
        ).read_text()

    def _machine(self):
        """The sandbox's environment, which lets nothing out, less all that a job must be given."""
        sandbox = self.project.sandbox.start()
        path = [
            part for part in sandbox["PATH"].split(":") if Path(part).parent != Path(sys.prefix)
        ]
        return {name: sandbox[name] for name in sandbox if name not in _FROM_THE_SETTINGS} | {
            # OpenTofu assumes a role with a client that ignores the general endpoint.
            "AWS_ENDPOINT_URL_STS": sandbox["AWS_ENDPOINT_URL"],
            "PATH": ":".join([str(_STAND_INS), *path]),
            "TESTS_PULUMI": shutil.which("pulumi", path=sandbox["PATH"]),
            "TESTS_VENV": sys.prefix,
            "TMPDIR": str(self._folder),
        }

    def _clone(self):
        clone = Path(mkdtemp(dir=self._folder), "clone")
        self._git("add", "--all")
        self._git("commit", "--allow-empty", "--message=Edit")
        self._git("clone", ".", clone)
        return clone

    def _git(self, *arguments):
        author = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
        self.project.run("git", *author, *arguments)


def run_logged(command, folder, variables):
    """Whether it succeeded, and all that it printed."""
    result = subprocess.run(
        command,
        cwd=folder,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
    )
    return result.returncode == 0, result.stdout
