"""A crawl's best hubs and authorities."""

from array import array
from collections import defaultdict
from dataclasses import dataclass

from focused.core.graph import best, hits
from focused.core.reasons import Reason
from focused.core.urls import site_of
from focused.storage.journal import Journal
from focused.storage.reader import CrawlFolder

GRAPH_PAGES = 20_000  # the most relevant ones; the others hardly move the result


@dataclass
class Ranked:
    url: str
    title: str
    score: float


def hubs_and_authorities(folder: CrawlFolder, count: int = 10) -> tuple[list[Ranked], list[Ranked]]:
    """Pages that point to the most on the topic, and pages on the topic that those point to."""
    pages = {row["key"]: row for row in Journal(folder.db).link_graph(GRAPH_PAGES)}
    edges = [(key, to) for key, row in pages.items() for to in array("q", row["links"] or b"") if to in pages]
    if not edges:
        return [], []
    # Pages off topic count for nothing, or a dense community of them would outweigh the topic.
    weights = {key: row["relevance"] * (row["reason"] != Reason.OFF_TOPIC) for key, row in pages.items()}
    authority = hits(edges, weights, lambda key: site_of(pages[key]["host"])).authorities
    pointing: dict[int, float] = defaultdict(float)
    for key, to in edges:
        pointing[key] += authority[to] * (key != to)
    most = max(pointing.values()) or 1
    scores = ({key: score / most for key, score in pointing.items()}, authority)
    hubs, authorities = (
        [Ranked(pages[key]["url"], pages[key]["title"], score) for key, score in best(kind, count) if score >= 0.01]
        for kind in scores
    )
    return hubs, authorities
