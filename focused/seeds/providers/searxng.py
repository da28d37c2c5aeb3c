"""The user's own SearXNG instance."""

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
    results_of,
    rows,
    text_of,
    without_credentials,
)
from focused.seeds.providers.client import ApiClient, ApiResponse

MAX_PAGES = 20
LIMITER_COOLDOWN = 900.0  # seconds


class Searxng(WebSearchProvider):
    name = "searxng"

    def __init__(self, config: Config, client: ApiClient) -> None:
        if not config.searxng_url:
            raise Mistake("the provider searxng needs the address of your instance in FOCUSED_SEARXNG_URL")
        self._url = base_url("FOCUSED_SEARXNG_URL", config.searxng_url).removesuffix("/search")
        self._client = client
        self.address = without_credentials(self._url)

    def search(self, query: str, limit: int, audience: Audience) -> Iterator[SearchResult]:
        language = "-".join(filter(None, (audience.language, audience.country))) if audience.language else "all"
        seen: set[str] = set()
        for page in range(1, MAX_PAGES + 1):
            params = {"q": query, "format": "json", "pageno": page, "language": language}
            data = self._client.get(f"{self._url}/search", params, _read)
            found = [hit for hit in results_of(data["results"], "url", "title", "content") if hit.url not in seen]
            if not found and not seen and (faults := _faults(data)):
                raise ProviderError(f"got no answer from its engines ({faults})", cooldown=0)  # or there are no hits
            if not found:  # Nothing else marks the last page.
                return
            seen.update(hit.url for hit in found)
            yield from found


def _read(response: ApiResponse) -> dict[str, Any]:
    if response.status == 403:
        raise ProviderError("refuses to send JSON (add json to search.formats in its settings.yml)", PERMANENT)
    if response.status == 429 and not response.retry_after:
        advice = (
            "if that is its limiter, which blocks programs, add this machine's address to pass_ip in its limiter.toml"
        )
        raise ProviderError(f"answered HTTP 429; {advice}", LIMITER_COOLDOWN)
    data = response.json()
    if not isinstance(data.get("results"), list):
        raise ProviderError("sent something other than JSON results")
    return data


def _faults(data: dict[str, Any]) -> str:
    engines = [engine for engine in rows(data, "unresponsive_engines") if isinstance(engine, list)]
    return text_of(", ".join(": ".join(map(text_of, engine)) for engine in engines))
