"""MediaWiki's Action API, which Wikipedia and Wikidata share: its errors, continuations and rules of pacing."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from focused.core.config import Config
from focused.core.identity import contact_of
from focused.core.urls import host_of, is_under
from focused.seeds.providers.base import PERMANENT, ProviderError, dig, text_of
from focused.seeds.providers.client import MAX_BYTES, ApiClient, ApiResponse, TimedOut, TransientError
from focused.seeds.providers.pacing import RateLimiter

MAX_ROWS = 500  # in one response
MAX_CONTINUATIONS = 3  # requests for one list
# Wikimedia asks for at most 200 requests a minute, and for a pause after each one that was slow to answer.
GAP, SLOW, PAUSE = 0.3, 1.0, 5.0
_BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")
_TRANSIENT = ("internal_api_error", "cirrussearch-backend-error", "readonly")


class MediaWiki:
    def __init__(self, config: Config, client: ApiClient, max_bytes: int = MAX_BYTES) -> None:
        self._client, self._max_bytes = client, max_bytes
        self.has_contact = bool(contact_of(config))

    def call(self, site: str, action: str, **params: Any) -> dict[str, Any]:
        params = {"action": action, "format": "json", "formatversion": 2, "maxlag": 5, **params}
        host = host_of(f"{site}/").rpartition("@")[2]
        is_wikimedia = is_under(host, "wikipedia.org") or is_under(host, "wikidata.org")
        limiter = _limiter("wikimedia" if is_wikimedia else host)
        get = partial(
            self._client.get, f"{site}/w/api.php", params, self._read, limiter=limiter, max_bytes=self._max_bytes
        )
        try:
            return get()
        except TimedOut:  # A first crawl has no other source of seeds, so one slow response must not end it.
            return get()

    def query(self, site: str, requests: int = MAX_CONTINUATIONS, **params: Any) -> Iterator[dict[str, Any]]:
        """The responses to a query and its continuations. One may be empty and still be continued."""
        continuation: Any = {}
        for _ in range(requests):
            data = self.call(site, "query", **params | continuation)
            yield data
            if not isinstance(continuation := data.get("continue"), dict):
                return

    def _read(self, response: ApiResponse) -> dict[str, Any]:
        if response.status in (403, 429) and not self.has_contact:
            why = f"answered HTTP {response.status} (it allows more once FOCUSED_CONTACT holds your e-mail address)"
            raise TransientError(why, response.retry_after) if response.status == 429 else ProviderError(why, PERMANENT)
        data = response.json()
        if "error" not in data:
            return data
        code = text_of(dig(data, "error", "code"))
        if code in _BUSY:
            raise TransientError(f"is too busy ({code})", max(response.retry_after, PAUSE))
        why = f"answered with the error {code}: {text_of(dig(data, 'error', 'info'))}"
        raise TransientError(why, SLOW) if code.startswith(_TRANSIENT) else ProviderError(why, cooldown=0)


@cache
def _limiter(operator: str) -> RateLimiter:
    """All searches in this process share one, as the dashboard runs several at once."""
    return RateLimiter(GAP, SLOW, PAUSE)
