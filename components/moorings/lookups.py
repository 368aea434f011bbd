"""Asks the cloud. A preflight and its component ask the same, and get one answer between them."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import pulumi
from pulumi.runtime.settings import get_monitor

from moorings.errors import Refusal

P = ParamSpec("P")
T = TypeVar("T")

# By monitor, which is new in each run: one process may run many programs, as tests do.
_answers: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()


class LookupFailed(Refusal):
    """A mistyped id or the wrong credentials fail a lookup, and deserve no traceback."""


def look_up(function: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
    """Call a function that only reads, such as an SDK's `get_vpc`, unless this run already has."""
    question = repr([args, {key: value for key, value in named.items() if key != "opts"}])
    key = (function, question, _provider(function, named.get("opts")))
    answers = _answers.setdefault(get_monitor(), {})
    if key not in answers:
        try:
            answers[key] = function(*args, **named)
        except Exception as error:  # The SDK raises no narrower type.
            if not str(error).startswith("invoke of "):
                raise
            raise LookupFailed(_explained(str(error))) from error
    answer: T = answers[key]
    return answer


def _provider(function: Callable[..., Any], opts: object) -> pulumi.ProviderResource | None:
    """None is the stack's default one."""
    if not isinstance(opts, pulumi.InvokeOptions):
        return None
    package = function.__module__.partition(".")[0].removeprefix("pulumi_")
    return opts.provider or (opts.parent.get_provider(f"{package}::") if opts.parent else None)


def _explained(message: str) -> str:
    lookup, _, reason = message.removeprefix("invoke of ").partition(" failed: ")
    return (
        f"The lookup {lookup} failed: {reason.rpartition('returned an error: ')[2].strip()}\n"
        "Check your credentials, the region, and the ids in the settings."
    )
