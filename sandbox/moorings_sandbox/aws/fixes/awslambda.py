"""Lambda: where a function logs."""

from typing import Any

from moto.awslambda.models import LambdaFunction

from moorings_sandbox.aws.patching import Method, wraps


@wraps(LambdaFunction, "__init__")
def _keeps_its_logging(original: Method, self: Any, *args: Any, **named: Any) -> None:
    original(self, *args, **named)
    self.logging = named["spec"].get("LoggingConfig") or {}


@wraps(LambdaFunction, "update_configuration")
def _changes_its_logging(original: Method, self: Any, changes: Any) -> Any:
    self.logging = changes.get("LoggingConfig") or getattr(self, "logging", {})
    return original(self, changes)


@wraps(LambdaFunction, "get_configuration")
def _reports_its_logging(original: Method, self: Any, *args: Any, **named: Any) -> Any:
    defaults = {"LogFormat": "Text", "LogGroup": f"/aws/lambda/{self.function_name}"}
    logging = defaults | getattr(self, "logging", {})
    return original(self, *args, **named) | {"LoggingConfig": logging}
