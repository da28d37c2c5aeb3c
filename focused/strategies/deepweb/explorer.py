"""Stage two: which of a site's pages to fetch, and when to leave it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from cachetools import LRUCache

from focused.strategies.deepweb.cues import PRIORS
from focused.strategies.deepweb.ranker import Ranker
from focused.strategies.deepweb.site import Site, branches

PATIENCE = 40  # pages without a find, after which a site is left
HALF_LIFE = 20  # such pages, in which the promise of a site's links halves
SURE = 4.0  # the lift of a link that is followed even on a site that has been left
SPREAD = 0.3  # how hard the link tree pushes toward the directories that have had fewest fetches
SAME_PAGE = 0.05  # the worth of a URL that differs from a fetched one only in its query
PATH_CREDIT = (1.0, 0.5, 0.25)  # for the link to a form, and for the links that led to that
REMEMBERED_PATHS = 5000


class Explorer:
    def __init__(self, on_topic: float) -> None:
        self.on_topic = on_topic  # the least relevance of a site that is explored
        self.ranker = Ranker(PRIORS)
        self.paths: LRUCache[str, tuple[list[str], str | None]] = LRUCache(REMEMBERED_PATHS)  # cues and parent, by URL

    def learn(self, url: str, parent: str | None, cues: list[str], is_find: bool) -> None:
        self.ranker.count(cues)
        self.paths[url] = cues, parent
        step: str | None = url
        for credit in PATH_CREDIT if is_find else ():
            if step is not None and step in self.paths:
                cues, step = self.paths[step]
                self.ranker.credit(cues, credit)

    def scores(self, site: Site, links: Mapping[str, Sequence[str]]) -> dict[str, float]:
        """Score a site's links, given with their cues, from 0 to 1; or from -1 to 0 to park them."""
        lifts = {url: self.ranker.lift(cues) for url, cues in links.items()}
        # Each link counts as fetched for those that follow it, so that links fetched at once are spread too.
        tree = Counter(site.tree)
        sizes = Counter(branch for url in links for branch in branches(url))
        scores = {}
        for url in sorted(lifts, key=lifts.__getitem__, reverse=True):
            odds = lifts[url] * self.room(tree, sizes, url, lifts[url]) * self.promise(site)
            is_parked = site.relevance < self.on_topic or (self.is_spent(site) and lifts[url] < SURE)
            scores[url] = odds / (1 + odds) - is_parked
        return scores

    def room(self, tree: Counter[str], sizes: Counter[str], url: str, lift: float) -> float:
        """The link tree's share for a URL, which is then added to it: 1 at most, and less in a well-fetched directory.

        A large directory is no likelier to hold a form than a small one, so its waiting links share one chance,
        unless they speak for themselves.
        """
        way = branches(url)
        repeats = tree[way[-1]] if way[-1].endswith("?") else 0
        fetches = [tree[branch] for branch in way if branch.endswith("/")]
        tree.update(way)
        size = 1 if lift >= SURE else min(sizes[branch] for branch in way if branch.endswith("/"))
        return float((1 + sum(fetches) / len(fetches)) ** -SPREAD / size / (1 + repeats / SAME_PAGE))

    def promise(self, site: Site) -> float:
        return float(site.relevance * 0.5 ** (min(site.fruitless, PATIENCE) / HALF_LIFE))

    def is_spent(self, site: Site) -> bool:
        return site.fruitless >= PATIENCE
