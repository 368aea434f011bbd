"""Exit codes, which pipelines depend on."""

from collections.abc import Iterator
from contextlib import contextmanager

FINE = 0
FINDINGS = 1
COULD_NOT_RUN = 2


class CouldNotRun(Exception):
    """Ends a command with exit code 2. The message names the cause and the fix."""


@contextmanager
def asking_aws() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Naming botocore's errors here would load it for stacks that do not use it.
        if not type(error).__module__.startswith("botocore."):
            raise
        raise CouldNotRun(f"AWS: {error}\nCheck the region and your credentials.") from error
