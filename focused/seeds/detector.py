"""The seed detector: which search results are worth starting from?"""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from focused.documents.model import Document
from focused.errors import Failure
from focused.relevance.base import Relevance
from focused.relevance.topic import Topic
from focused.seeds.queries import plain
from focused.seeds.searcher import HOW_TO_PASS_SEEDS, Searcher


@dataclass(frozen=True)
class Seed:
    url: str
    title: str
    score: float  # 0 to 1
    reason: str


def find_seeds(
    topic: Topic,
    relevance: Relevance,
    searcher: Searcher,
    limit: int,
    neighbourhood: Callable[[list[str]], list[Document]] | None = None,
) -> list[Seed]:
    """Up to `limit` seeds, best first. Raises Failure if there are none."""
    results = searcher.results(topic.name, limit)
    if not results:
        raise Failure(f"the search found nothing for {topic.name!r}; try other words, or {HOW_TO_PASS_SEEDS}")
    matches = relevance.similarities([f"{r.anchor} {r.context} {plain(unquote(r.url))}" for r in results])
    top = max(matches) or 1
    seeds = [
        Seed(r.url, r.anchor, 0.5 + 0.5 * m / top, f"match {m:.2f}") for r, m in zip(results, matches, strict=True)
    ]
    return sorted(seeds, key=lambda seed: -seed.score)
