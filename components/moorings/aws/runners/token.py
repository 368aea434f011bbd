"""The runner's token, which the manager reads from SSM at each start."""

import pulumi
import pulumi_aws as aws

from moorings.arguments import Input
from moorings.aws.runners.args import RunnerSettings, token_problems
from moorings.component import Scope
from moorings.errors import Refusal, refuse_any
from moorings.lookups import LookupFailed, look_up


class Token:
    name: Input[str]
    version: Input[int]
    """In boot data, this makes a rotation roll the manager."""

    def __init__(self, scope: Scope, settings: RunnerSettings) -> None:
        self.parameter: aws.ssm.Parameter | None = None
        """None if the parameter is the user's own."""
        if settings.token_parameter is not None:
            self.name = settings.token_parameter
            self.version = version_of(scope.prefix, self.name, scope.lookup)
            return

        def checked(token: object) -> str:
            refuse_any(scope.prefix, token_problems(str(token)))
            return str(token).strip()

        self.parameter = aws.ssm.Parameter(
            scope.name("token"),
            type="SecureString",
            value=pulumi.Output.secret(settings.token).apply(checked),
            tags=scope.tags("token"),
            opts=scope.options(),
        )
        self.name, self.version = self.parameter.name, self.parameter.version


def version_of(name: str, parameter: Input[str], opts: pulumi.InvokeOptions | None) -> Input[int]:
    def read(known: str) -> int:
        try:
            return look_up(
                aws.ssm.get_parameter, name=known, with_decryption=False, opts=opts
            ).version
        except LookupFailed as error:
            raise Refusal(
                f"{name}: cannot read the token's parameter. Check that it exists in this region, "
                "and that these credentials may read it."
            ) from error

    if isinstance(parameter, str):
        return read(parameter)
    return pulumi.Output.concat(parameter).apply(read)
