"""Topic-weighted link analysis: HITS (Kleinberg; weighted as by Bharat and Henzinger) and PageRank.

`edges` are (source, target) pairs of URLs, ids or any other names. `relevance` is 0 to 1 for the nodes that have been
judged; a node without one takes the mean of the judged nodes that link to it. Scores are scaled so that the best is 1.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DAMPING = 0.85
MAX_ROUNDS = 100
TOLERANCE = 1e-6
Node = TypeVar("Node", bound=Hashable)
Scores = NDArray[np.float64]


class Hits(NamedTuple, Generic[Node]):
    hubs: dict[Node, float]  # pages that link to good authorities
    authorities: dict[Node, float]  # pages on topic that good hubs link to


def hits(
    edges: Iterable[tuple[Node, Node]], relevance: Mapping[Node, float], site: Callable[[Node], Hashable] | None = None
) -> Hits[Node]:
    """If `site` is given, all the links from one site to a page share one vote, so that menus make no authorities."""
    nodes, links, weights = _graph(edges, relevance, site)
    hubs, authorities = hits_of(links, weights)
    return Hits(_named(nodes, hubs), _named(nodes, authorities))


def best(scores: Mapping[Node, float], count: int) -> list[tuple[Node, float]]:
    """The highest scores above 0."""
    return sorted(((node, score) for node, score in scores.items() if score > 0), key=lambda pair: -pair[1])[:count]


def hits_of(links: "csr_array", relevance: Scores) -> tuple[Scores, Scores]:
    """Hubs and authorities of a square matrix whose rows are sources.

    A hub is divided by the root of its number of links, or the page with the most links would always win.
    """
    spread = 1 / np.sqrt(np.maximum(np.diff(links.indptr), 1))
    backward = links.T
    hubs = _scaled(spread * (links @ relevance))
    authorities = np.zeros_like(hubs)
    for _ in range(MAX_ROUNDS):
        authorities = _scaled(relevance * (backward @ hubs))
        hubs, before = _scaled(spread * (links @ authorities)), hubs
        if np.abs(hubs - before).max(initial=0) < TOLERANCE:
            break
    return hubs, authorities


def pagerank_of(links: "csr_array", relevance: Scores) -> Scores:
    """Where a surfer spends their time who prefers relevant pages, both in following links and in jumping."""
    if not relevance.any():
        return np.zeros_like(relevance)
    jump = relevance / relevance.sum()
    outgoing = links @ relevance  # the summed relevance of each page's links
    share = np.divide(DAMPING, outgoing, out=np.zeros_like(outgoing), where=outgoing > 0)
    backward = links.T
    ranks = jump
    for _ in range(MAX_ROUNDS):
        followed = relevance * (backward @ (ranks * share))
        ranks, before = followed + (1 - followed.sum()) * jump, ranks
        if np.abs(ranks - before).sum() < TOLERANCE:
            break
    return _scaled(ranks)


def matrix(sources: NDArray[np.integer], targets: NDArray[np.integer], size: int) -> "csr_array":
    """Each link once, and none from a page to itself."""
    from scipy.sparse import csr_array

    apart = sources != targets
    links = csr_array((np.ones(np.count_nonzero(apart)), (sources[apart], targets[apart])), shape=(size, size))
    links.data[:] = 1
    return links


def filled(links: "csr_array", relevance: Scores) -> Scores:
    """Each NaN replaced by the mean relevance of the judged pages that link there."""
    judged = ~np.isnan(relevance)
    known = np.where(judged, relevance, 0)
    votes = links.T @ judged.astype(float)
    return np.where(judged, known, np.divide(links.T @ known, votes, out=np.zeros_like(known), where=votes > 0))


def _graph(
    edges: Iterable[tuple[Node, Node]], relevance: Mapping[Node, float], site: Callable[[Node], Hashable] | None
) -> tuple[list[Node], "csr_array", Scores]:
    numbers = {node: number for number, node in enumerate(relevance)}
    ends = np.fromiter((numbers.setdefault(node, len(numbers)) for edge in edges for node in edge), np.int32)
    nodes = list(numbers)
    links = matrix(ends[::2], ends[1::2], len(nodes))
    weights = filled(links, np.array([relevance.get(node, np.nan) for node in nodes], float))
    if site:
        _share_votes(links, [site(node) for node in nodes])
    return nodes, links, weights


def _share_votes(links: "csr_array", sites: list[Hashable]) -> None:
    numbers: dict[Hashable, int] = {}
    site_numbers = np.array([numbers.setdefault(site, len(numbers)) for site in sites], np.int64)
    if len(numbers) > 1:  # in a crawl of one site, every page would get the same one vote
        voters = np.repeat(site_numbers, np.diff(links.indptr)) * len(sites) + links.indices
        _, voter, counts = np.unique(voters, return_inverse=True, return_counts=True)
        links.data /= counts[voter]


def _scaled(scores: Scores) -> Scores:
    top = scores.max(initial=0)
    return scores / top if top > 0 else scores


def _named(nodes: list[Node], scores: Scores) -> dict[Node, float]:
    return dict(zip(nodes, scores.tolist(), strict=True))
