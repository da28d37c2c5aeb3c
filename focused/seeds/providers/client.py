"""An HTTP client for search services, with limits on time, size and retries. Another thread can interrupt it."""

import json
import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urljoin, urlsplit

from focused.core.certificates import verify_for
from focused.core.http import retry_after
from focused.seeds.providers.base import COOLDOWN, PERMANENT, ProviderError
from focused.seeds.providers.pacing import RateLimiter

if TYPE_CHECKING:
    from requests import Response, Session

TIMEOUT = 20.0  # seconds for a whole response
MAX_BYTES = 8 * 1024 * 1024  # of a decompressed response
ATTEMPTS = 3
FIRST_BACKOFF = 0.5  # seconds before the second attempt; it doubles for each further one
MAX_WAIT = 65.0  # seconds; a service that asks for a longer wait counts as failed
MAX_REDIRECTS = 3
NOTICEABLE_WAIT = 5.0  # seconds from which the user is told of a wait

logger = logging.getLogger(__name__)
T = TypeVar("T")


class TransientError(ProviderError):
    """An error that is worth another attempt, `after` so many seconds."""

    def __init__(self, why: str, after: float = 0.0) -> None:
        super().__init__(why, max(after, COOLDOWN))
        self.after = after


class TimedOut(ProviderError):
    def __init__(self) -> None:
        super().__init__(f"sent no whole reply in {TIMEOUT:g} s")


class ClientClosed(Exception):
    pass


@dataclass(slots=True)
class ApiResponse:
    status: int
    headers: Mapping[str, str]
    data: Any  # None if the body is not JSON
    body: bytes = b""

    @property
    def retry_after(self) -> float:
        return retry_after(self.headers)

    def json(self) -> dict[str, Any]:
        """The body of a successful response. Any other raises the error that its status means."""
        if self.status == 429:
            raise TransientError("asks for fewer requests (HTTP 429)", self.retry_after)
        if self.status >= 500:
            raise TransientError(f"failed with HTTP {self.status}", self.retry_after)
        if self.status != 200:
            raise ProviderError(f"answered HTTP {self.status}", PERMANENT if self.status in (401, 403, 404) else 0)
        if not isinstance(self.data, dict):
            raise ProviderError("sent something other than JSON results")
        return self.data


class ApiClient:
    def __init__(self, user_agent: str) -> None:
        self.user_agent = user_agent
        self._closed: Future[Any] = Future()
        self._warned = False

    def get(
        self,
        url: str,
        params: Mapping[str, Any],
        read: Callable[[ApiResponse], T],
        headers: Mapping[str, str] | None = None,
        limiter: RateLimiter | None = None,
        max_bytes: int = MAX_BYTES,
    ) -> T:
        """Send a GET request and return what `read` makes of the response. Both are retried on a transient error."""

        def attempt() -> T:
            with (limiter or RateLimiter()).request(self.sleep):
                response = self.call(lambda: self._request(url, params, headers or {}, max_bytes))
            return read(response)

        return self.retry(attempt)

    def retry(self, attempt: Callable[[], T]) -> T:
        for number in range(ATTEMPTS - 1):
            try:
                return attempt()
            except TransientError as error:
                if error.after > MAX_WAIT:
                    raise
                if error.after >= NOTICEABLE_WAIT and not self._warned:
                    self._warned = True
                    logger.warning("the search provider %s; waiting %.0f s", error, error.after)
                self.sleep(max(error.after, FIRST_BACKOFF * 2**number))
        return attempt()

    def call(self, work: Callable[[], T]) -> T:
        """Run blocking work in a thread that can be abandoned: socket timeouts do not stop a very slow sender."""
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:  # noqa: BLE001 (it is raised again in the caller's thread)
                outcome.set_exception(error)

        self.sleep(0)
        threading.Thread(target=run, name="search", daemon=True).start()
        wait([outcome, self._closed], TIMEOUT, FIRST_COMPLETED)
        self.sleep(0)
        if not outcome.done():
            raise TimedOut
        return outcome.result()

    def sleep(self, seconds: float) -> None:
        """Raises ClientClosed as soon as the client is closed."""
        if wait([self._closed], max(seconds, 0)).done:
            raise ClientClosed

    def close(self) -> None:
        with suppress(InvalidStateError):
            self._closed.set_result(None)

    def _request(self, url: str, params: Mapping[str, Any], headers: Mapping[str, str], max_bytes: int) -> ApiResponse:
        import requests
        from urllib3.exceptions import HTTPError

        agent = f"{self.user_agent} {requests.utils.default_user_agent()}".encode()
        try:
            with requests.Session() as session:
                session.headers.update({"User-Agent": agent, "Accept": "application/json", **headers})
                return _follow_redirects(session, url, params, max_bytes)
        except requests.exceptions.SSLError:
            raise ProviderError("has no trusted TLS certificate (SSL_CERT_FILE can name your own authority)") from None
        except requests.exceptions.ProxyError:
            raise TransientError("could not be reached through the proxy") from None
        except requests.Timeout:
            raise TimedOut from None
        except (OSError, ValueError, HTTPError):  # Their messages are not shown, since they may quote a key.
            raise TransientError("could not be reached, or broke off") from None


def _follow_redirects(session: "Session", url: str, params: Mapping[str, Any], max_bytes: int) -> ApiResponse:
    """Follow only those on the same host, and never from HTTPS to HTTP, since the headers may hold a key."""
    deadline = time.monotonic() + TIMEOUT
    bodies = []

    def read(response: "Response", **_: Any) -> None:
        # This is a hook because requests would otherwise read a redirect's body itself, however large it is.
        bodies.append(_body(response, deadline, max_bytes))

    for _ in range(MAX_REDIRECTS + 1):
        response = session.get(
            url,
            params=params,
            timeout=TIMEOUT,
            stream=True,
            allow_redirects=False,
            hooks={"response": read},
            verify=verify_for(url),
        )
        if not response.is_redirect:
            return ApiResponse(response.status_code, response.headers, _parsed(bodies[-1]), bodies[-1])
        here, there = urlsplit(url), urlsplit(urljoin(url, response.headers["Location"]))
        if there.hostname != here.hostname or there.scheme not in (here.scheme, "https"):
            raise ProviderError(f"redirects to {there.scheme}://{there.hostname}")
        url = there._replace(query="").geturl()
    raise ProviderError("redirects in a loop")


def _body(response: "Response", deadline: float, max_bytes: int) -> bytes:
    body = bytearray()
    with response:
        for chunk in response.iter_content(16 * 1024):
            body += chunk
            if len(body) > max_bytes:
                raise ProviderError(f"sent more than {max_bytes // 2**20} MiB")
            if time.monotonic() > deadline:
                raise TimedOut
    return bytes(body)


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
