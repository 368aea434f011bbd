"""A JSON client whose token goes to one address, and into no message.

It uses the standard library, since the gate's install has no HTTP client.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from moorings.exits import CouldNotRun

_SECONDS_FOR_A_CALL = 30
_SHOWN_OF_AN_ERROR = 300
_CHECK_THE_ADDRESS = "Check the API's address, and any proxy in front of it."


class Unavailable(CouldNotRun):
    """A failure that may pass, such as a lost connection or a rate limit."""


class _NoRedirects(HTTPRedirectHandler):
    """urllib would send the token along, to any host."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


@dataclass(frozen=True)
class Api:
    token: str = field(repr=False)
    needs: str
    """What the token must be allowed, for the message when it is refused."""

    def call(self, method: str, url: str, content: Any = None) -> Any:
        return self._exchange(method, url, content)[0]

    def listed(self, url: str, query: str = "") -> Iterator[Any]:
        """Every page's items. A short page need not be the last: GitLab filters after paging."""
        for page in count(1):
            # The link itself may name another host, such as a proxy's backend.
            items, links = self._exchange("GET", f"{url}?{query}per_page=100&page={page}", None)
            yield from items
            if not re.search(r'rel="?next\b', links):
                return

    def _exchange(self, method: str, url: str, content: Any) -> tuple[Any, str]:
        """The answer's content and its Link header."""
        headers = {
            "Accept": "application/json",
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            "User-Agent": "moorings",
        }
        body = None if content is None else json.dumps(content).encode()
        request, call = Request(url, body, headers, method=method), f"{method} {url}"
        try:
            with build_opener(_NoRedirects).open(request, timeout=_SECONDS_FOR_A_CALL) as answer:
                return json.load(answer), answer.headers.get("Link", "")
        except HTTPError as error:
            with error:
                raise self._refusal(call, error) from None
        except (OSError, HTTPException) as error:
            reason = self._quoted(str(getattr(error, "reason", error)))
            raise Unavailable(f"{call} failed: {reason}. {_CHECK_THE_ADDRESS}") from None
        except ValueError:
            raise CouldNotRun(f"{call} did not answer in JSON. {_CHECK_THE_ADDRESS}") from None

    def _refusal(self, call: str, error: HTTPError) -> CouldNotRun:
        if error.code < HTTPStatus.BAD_REQUEST:
            return CouldNotRun(
                f"{call} was redirected, and the token follows no redirect. {_CHECK_THE_ADDRESS}"
            )
        said = (
            f"{call} answered {error.code}: {self._quoted(error.read().decode(errors='replace'))}"
        )
        is_limited = error.code == HTTPStatus.TOO_MANY_REQUESTS or "Retry-After" in error.headers
        if is_limited or error.code >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return Unavailable(f"{said}\nRun the job again later.")
        return CouldNotRun(f"{said}\n{self.needs}")

    def _quoted(self, text: str) -> str:
        return " ".join(text.replace(self.token, "[token]").split())[:_SHOWN_OF_AN_ERROR]
