"""The ddgs package, which reads other engines' result pages and needs no key."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

from focused.core.certificates import ca_file
from focused.core.config import Config
from focused.core.errors import Mistake
from focused.seeds.providers.base import COMMON_WORD, Audience, SearchResult, WebSearchProvider, results_of
from focused.seeds.providers.client import ApiClient, TransientError

MAX_PAGES = 5
THROTTLED_WAIT = 2.0  # seconds


class Ddgs(WebSearchProvider):
    name = "ddgs"
    address = "the ddgs package"

    def __init__(self, config: Config, client: ApiClient) -> None:
        if not find_spec("ddgs"):
            raise Mistake("the provider ddgs needs an extra: pip install 'focused[ddgs]'")
        self._client = client

    def search(self, query: str, limit: int, audience: Audience) -> Iterator[SearchResult]:
        country = (audience.country or "us").lower()
        region = f"{'uk' if country == 'gb' else country}-{audience.language or 'en'}"
        seen: set[str] = set()
        for page in range(1, MAX_PAGES + 1):
            ask = partial(_checked_text, query, region=region, max_results=limit, page=page)
            hits = results_of(self._client.retry(partial(self._client.call, ask)), "href", "title", "body")
            if not (found := [hit for hit in hits if hit.url not in seen]):
                return
            seen.update(hit.url for hit in found)
            yield from found


def _checked_text(query: str, **options: Any) -> list[dict[str, Any]]:
    """The package reports throttling as no hits. A word that always has hits tells the two apart."""
    found = _text(query, **options)
    if not found and options["page"] == 1 and not _text(COMMON_WORD, **options):
        raise TransientError("finds nothing even for a common word, so its engines are throttling it", THROTTLED_WAIT)
    return found


def _text(query: str, **options: Any) -> list[dict[str, Any]]:
    from urllib.request import getproxies

    import ddgs
    from ddgs.exceptions import TimeoutException

    verify = ca_file() or True
    try:
        return ddgs.DDGS(proxy=getproxies().get("https"), timeout=5, verify=verify).text(query, **options)
    except TimeoutException:
        raise TransientError("got no answer from its engines in time") from None
    except Exception as error:  # noqa: BLE001 (its HTTP client's errors are not wrapped)
        if str(error).startswith("No results found"):
            return []
        # Throttling has no class of its own that can be relied on. The text may quote a proxy's password.
        raise TransientError("got no answer from its engines, which may be throttling it", THROTTLED_WAIT) from None
