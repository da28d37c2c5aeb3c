"""A crawl's best hubs and authorities."""

from array import array
from dataclasses import dataclass

from focused.documents.urls import site_of
from focused.seeds.graph import best, hits
from focused.store.reader import CrawlFolder

GRAPH_PAGES = 20_000  # the most relevant ones; the others hardly move the result


@dataclass
class Ranked:
    url: str
    title: str
    score: float


def hubs_and_authorities(folder: CrawlFolder, count: int = 10) -> tuple[list[Ranked], list[Ranked]]:
    """Pages that point to the most on the topic, and pages on the topic that those point to."""
    rows = folder.db.execute(
        """SELECT key, url, host, title, relevance, links FROM fetches WHERE id IN (
               SELECT max(id) FROM fetches WHERE relevance IS NOT NULL GROUP BY key ORDER BY relevance DESC LIMIT ?)""",
        (GRAPH_PAGES,),
    )
    pages = {row["key"]: row for row in rows}
    edges = [(key, to) for key, row in pages.items() for to in array("q", row["links"] or b"") if to in pages]
    if not edges:
        return [], []
    scores = hits(edges, {key: row["relevance"] for key, row in pages.items()}, lambda key: site_of(pages[key]["host"]))
    hubs, authorities = (
        [Ranked(pages[key]["url"], pages[key]["title"], score) for key, score in best(kind, count) if score >= 0.01]
        for kind in scores
    )
    return hubs, authorities
