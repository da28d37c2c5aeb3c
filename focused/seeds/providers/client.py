"""Asks a JSON service, within limits on time, size and retries. Another thread can cut any wait short."""

import json
import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urljoin, urlsplit

from focused.seeds.providers.base import FOR_GOOD, REST, ProviderError

if TYPE_CHECKING:
    from requests import Response, Session

TIMEOUT = 20.0  # seconds for a whole reply
MAX_BYTES = 8 * 1024 * 1024  # of a reply, unpacked
ATTEMPTS = 3
FIRST_WAIT = 0.5  # seconds before the second attempt; it doubles
MAX_WAIT = 65.0  # a service that asks for a longer wait counts as failed
MAX_REDIRECTS = 3
NOTICEABLE_WAIT = 5.0

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Passing(ProviderError):
    """A fault that is worth another attempt, `after` so many seconds."""

    def __init__(self, why: str, after: float = 0.0) -> None:
        super().__init__(why, max(after, REST))
        self.after = after


class Closed(Exception):
    """The client was closed."""


@dataclass(slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    data: Any  # None if the body is not JSON

    @property
    def retry_after(self) -> float:
        value = self.headers.get("Retry-After", "").strip()
        try:
            return float(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0.0

    def json(self) -> dict[str, Any]:
        """The body of a good reply. A bad one raises what its status means for any service."""
        if self.status == 429:
            raise Passing("asks for fewer requests (HTTP 429)", self.retry_after)
        if self.status >= 500:
            raise Passing(f"failed with HTTP {self.status}", self.retry_after)
        if self.status != 200:
            raise ProviderError(f"answered HTTP {self.status}", FOR_GOOD if self.status in (401, 403, 404) else 0)
        if not isinstance(self.data, dict):
            raise ProviderError("sent something other than JSON results")
        return self.data


class Client:
    def __init__(self, user_agent: str) -> None:
        self.user_agent = user_agent
        self._closed: Future[Any] = Future()
        self._warned = False

    def ask(
        self,
        url: str,
        params: Mapping[str, Any],
        read: Callable[[Reply], dict[str, Any]] = Reply.json,
        headers: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        """What `read` makes of the reply."""
        return self.persist(lambda: read(self.call(lambda: self._get(url, params, headers or {}))))

    def persist(self, attempt: Callable[[], T]) -> T:
        """Try again after a passing fault."""
        for number in range(ATTEMPTS - 1):
            try:
                return attempt()
            except Passing as fault:
                if fault.after > MAX_WAIT:
                    raise
                if fault.after >= NOTICEABLE_WAIT and not self._warned:
                    self._warned = True
                    logger.warning("the search provider %s; waiting %.0f s", fault, fault.after)
                self.sleep(max(fault.after, FIRST_WAIT * 2**number))
        return attempt()

    def call(self, work: Callable[[], T]) -> T:
        """Run blocking work in a thread that can be left behind, as no socket timeout bounds a reply that drips."""
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
                outcome.set_exception(error)

        self.sleep(0)
        threading.Thread(target=run, name="search", daemon=True).start()
        wait([outcome, self._closed], TIMEOUT, FIRST_COMPLETED)
        self.sleep(0)
        if not outcome.done():
            raise _too_slow()
        return outcome.result()

    def sleep(self, seconds: float) -> None:
        if wait([self._closed], max(seconds, 0)).done:
            raise Closed

    def close(self) -> None:
        with suppress(InvalidStateError):
            self._closed.set_result(None)

    def _get(self, url: str, params: Mapping[str, Any], headers: Mapping[str, str]) -> Reply:
        import requests
        from urllib3.exceptions import HTTPError

        agent = f"{self.user_agent} {requests.utils.default_user_agent()}".encode()
        try:
            with requests.Session() as session:
                session.headers.update({"User-Agent": agent, "Accept": "application/json", **headers})
                return _follow(session, url, params)
        except requests.exceptions.SSLError:
            raise ProviderError("has no valid TLS certificate, or speaks no TLS") from None
        except requests.exceptions.ProxyError:
            raise Passing("could not be reached through the proxy") from None
        except requests.Timeout:
            raise _too_slow() from None
        except (OSError, ValueError, HTTPError):  # their messages may quote a key
            raise Passing("could not be reached, or broke off") from None


def _follow(session: "Session", url: str, params: Mapping[str, Any]) -> Reply:
    """Follow redirects only on the same host and never down to plain HTTP, since the headers may hold a key."""
    deadline = time.monotonic() + TIMEOUT
    bodies = []

    def read(response: "Response", **_: Any) -> None:
        # As a hook, because requests would read a redirect's body itself, however large.
        bodies.append(_body(response, deadline))

    for _ in range(MAX_REDIRECTS + 1):
        response = session.get(
            url, params=params, timeout=TIMEOUT, stream=True, allow_redirects=False, hooks={"response": read}
        )
        if not response.is_redirect:
            return Reply(response.status_code, response.headers, _parsed(bodies[-1]))
        here, there = urlsplit(url), urlsplit(urljoin(url, response.headers["Location"]))
        if there.hostname != here.hostname or there.scheme not in (here.scheme, "https"):
            raise ProviderError(f"redirects to {there.scheme}://{there.hostname}")
        url = there._replace(query="").geturl()
    raise ProviderError("redirects in a loop")


def _body(response: "Response", deadline: float) -> bytearray:
    body = bytearray()
    with response:
        for chunk in response.iter_content(16 * 1024):
            body += chunk
            if len(body) > MAX_BYTES:
                raise ProviderError(f"sent more than {MAX_BYTES // 2**20} MiB")
            if time.monotonic() > deadline:
                raise _too_slow()
    return body


def _parsed(body: bytearray) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _too_slow() -> ProviderError:
    return ProviderError(f"sent no whole reply in {TIMEOUT:g} s")
