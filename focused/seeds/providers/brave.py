"""The Brave Search API."""

import os
import re
from collections.abc import Iterator
from typing import Any

from focused.core.config import Config
from focused.core.errors import Mistake
from focused.seeds.providers.base import (
    PERMANENT,
    Audience,
    ProviderError,
    SearchResult,
    WebSearchProvider,
    base_url,
    dig,
    results_of,
    rows,
    without_credentials,
)
from focused.seeds.providers.client import MAX_WAIT, ApiClient, ApiResponse, TransientError
from focused.seeds.providers.pacing import RateLimiter

PAGE_SIZE = 20
MAX_PAGES = 10
# The service refuses any other country, and spells some languages its own way.
_COUNTRIES = re.compile(
    r"A[RTU]|B[ER]|C[AHLN]|D[EK]|ES|F[IR]|GB|HK|I[DNT]|JP|KR|M[XY]|N[LOZ]|P[HLT]|RU|S[AE]|T[RW]|US|ZA"
)
_LANGUAGES = {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}
_REGIONAL = {("pt", "PT"): "pt-pt", ("zh", "TW"): "zh-hant", ("zh", "HK"): "zh-hant"}
# Any other error that has a code is about the key's plan or credit, and would only come again.
_NOT_OF_THE_PLAN = ("VALIDATION", "RATE_LIMITED", "NOT_FOUND")


class _InvalidParameter(ProviderError):
    """The service refuses a parameter."""


class Brave(WebSearchProvider):
    name = "brave"

    def __init__(self, config: Config, client: ApiClient) -> None:
        key = os.environ.get("BRAVE_API_KEY", "").strip()
        if not key:
            raise Mistake("the provider brave needs a key in the environment variable BRAVE_API_KEY")
        if not re.fullmatch(r"[!-~]+", key):
            raise Mistake("BRAVE_API_KEY holds spaces or other characters that no key has")
        self._headers = {"X-Subscription-Token": key}
        self._url = base_url("FOCUSED_BRAVE_URL", config.brave_url)
        self._client = client
        self._limiter = RateLimiter()
        self._refused_languages: set[str] = set()
        self.address = without_credentials(self._url)

    def search(self, query: str, limit: int, audience: Audience) -> Iterator[SearchResult]:
        language, country = audience.language or "", audience.country or ""
        language = _REGIONAL.get((language, country)) or _LANGUAGES.get(language, language)
        params = {"q": query, "count": PAGE_SIZE, "country": country if _COUNTRIES.fullmatch(country) else "ALL"}
        for page in range(MAX_PAGES):
            data = self._page({**params, "offset": page}, language)
            yield from results_of(rows(data, "web", "results"), "url", "title", "description")
            if not dig(data, "query", "more_results_available"):
                return

    def _page(self, params: dict[str, Any], language: str) -> dict[str, Any]:
        if language and language not in self._refused_languages:
            try:
                return self._ask({**params, "search_lang": language})
            except _InvalidParameter:  # It accepts only some languages, and the list changes.
                self._refused_languages.add(language)
        return self._ask(params)

    def _ask(self, params: dict[str, Any]) -> dict[str, Any]:
        return self._client.get(f"{self._url}/res/v1/web/search", params, self._read, self._headers, self._limiter)

    def _read(self, response: ApiResponse) -> dict[str, Any]:
        # Only the error's code is used, since its text might quote the key.
        code = dig(dig(response.data, "error") or next(iter(rows(response.data, "errors")), None), "code")
        reset = min(_per_second(response, "X-RateLimit-Reset") or 1, MAX_WAIT)
        if _per_second(response, "X-RateLimit-Remaining") == 0:
            self._limiter.delay(reset)
        if response.status in (401, 403) or code == "SUBSCRIPTION_TOKEN_INVALID":
            raise ProviderError("refuses the key in BRAVE_API_KEY", PERMANENT)
        if code == "QUOTA_LIMITED":
            raise ProviderError("says that the key's monthly quota is spent", PERMANENT)
        if response.status == 402 or (400 <= response.status < 500 and code not in (None, *_NOT_OF_THE_PLAN)):
            named = code if re.fullmatch(r"[A-Z_]{1,40}", str(code)) else f"HTTP {response.status}"
            raise ProviderError(f"says that the key's plan does not allow this search ({named})", PERMANENT)
        if response.status == 429:
            raise TransientError("asks for fewer requests (HTTP 429)", max(reset, response.retry_after))
        if response.status == 422:
            raise _InvalidParameter("refuses the query (HTTP 422)", cooldown=0)
        return response.json()


def _per_second(response: ApiResponse, header: str) -> int | None:
    """The first value of a rate-limit header. The second value is for the month."""
    match = re.match(r"\s*([0-9]{1,9})", response.headers.get(header, ""))
    return int(match[1]) if match else None
