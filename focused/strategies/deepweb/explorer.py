"""Stage two: which of a site's pages to fetch, and when to leave it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from statistics import fmean

from cachetools import LRUCache

from focused.strategies.deepweb.features import PRIORS
from focused.strategies.deepweb.ranker import CueRanker
from focused.strategies.deepweb.site import TRIAL_PAGES, SiteProfile
from focused.strategies.deepweb.tree import branches, is_index_page, parent_directory

BEST_SITES, MAX_TYPICAL = 6, 0.7  # their mean relevance, up to this, is typical of a site on topic
ON_TOPIC_SHARE = 0.55  # of that, from which a site is explored
PATIENCE = 40  # pages without a find, over which the odds of a site's links halve, and after which it is left
SURE_LIFT = 4.0  # the lift of a link that is followed even on a site that has been left
SPREAD = 0.1  # how hard the link tree pushes toward the directories that have had fewest fetches
LONG_LIST = 20  # items
SECOND_LOOK = 0.016  # times its relative relevance gives the odds of one more page of a site that seems off topic
SAME_PAGE = 0.05  # the weight of a URL that differs from a fetched one only in its query
PATH_CREDIT = (1.0, 0.5, 0.25)  # for the link to a form, and for the links that led to that
REMEMBERED_PATHS = 5000


class Explorer:
    def __init__(self, follow_threshold: float) -> None:
        self.follow_threshold = self.on_topic = follow_threshold  # the least relevance of a site that is explored
        self.typical = max(follow_threshold / ON_TOPIC_SHARE, 0.01)
        self.ranker, self.patience = CueRanker(PRIORS), PATIENCE
        self.paths: LRUCache[str, tuple[list[str], str | None]] = LRUCache(REMEMBERED_PATHS)  # cues and parent, by URL

    def calibrate(self, sites: Iterable[SiteProfile]) -> None:
        """Broad topics give low relevances and narrow ones high, so a site is compared with the best of the others."""
        if best := nlargest(BEST_SITES, (site.relevance for site in sites if site.pages >= TRIAL_PAGES)):
            self.typical = min(max(fmean(best), self.follow_threshold / 2, 0.01), MAX_TYPICAL)
            self.on_topic = ON_TOPIC_SHARE * self.typical

    def learn(self, url: str, parent: str | None, cues: list[str], is_find: bool) -> None:
        self.ranker.count(cues)
        self.paths[url] = cues, parent
        step: str | None = url
        for credit in PATH_CREDIT if is_find else ():
            if step is not None and step in self.paths:
                cues, step = self.paths[step]
                self.ranker.credit(cues, credit)

    def scores(self, site: SiteProfile, links: Mapping[str, Sequence[str]]) -> dict[str, float]:
        """Score a site's links, given with their cues, from 0 to 1; or from -1 to 0 to park them."""
        lifts = {url: self.ranker.lift([*cues, *site.cues_of(url)]) for url, cues in links.items()}
        # Each link counts as fetched for those that follow it, so that links fetched at once are spread too.
        tree = Counter(site.tree)
        scores = {}
        for url in sorted(lifts, key=lifts.__getitem__, reverse=True):
            is_sure = lifts[url] >= SURE_LIFT
            stands_out = is_sure or "place:margin" in links[url]  # a menu is no list of items
            odds = lifts[url] * self.tree_share(tree, site, url, stands_out) * self.promise(site)
            is_parked = site.relevance < self.on_topic or (site.fruitless >= self.patience and not is_sure)
            scores[url] = odds / (1 + odds) - is_parked
        if scores and site.relevance < self.on_topic and site.pages < TRIAL_PAGES:
            scores[max(scores, key=scores.__getitem__)] = self.second_look(site)
        return scores

    def tree_share(self, tree: Counter[str], site: SiteProfile, url: str, stands_out: bool) -> float:
        """A factor of at most 1 that spreads fetches over a site's directories. The URL is then added to `tree`.

        The items of a long list are probably articles, so they are scaled down by its length. A page in an unseen
        directory is taken for such an item, so that the directory's index page goes first.
        """
        way = branches(url)
        repeats = tree[way[-1]] if way[-1].endswith("?") else 0
        fetches = [tree[branch] for branch in way if branch.endswith("/")]
        tree.update(way)
        items = site.lists.get(parent_directory(url), 1 if is_index_page(url) else LONG_LIST)
        size = 1 if stands_out else min(items, LONG_LIST)
        return float((1 + sum(fetches) / len(fetches)) ** -SPREAD / size**2 / (1 + repeats / SAME_PAGE))

    def second_look(self, site: SiteProfile) -> float:
        """A site that seems off topic gets another page if it was nearly on topic, or if good sites link to it."""
        odds = SECOND_LOOK * site.relevance / self.typical * max(len(site.referrers), 1) ** 2 / site.pages
        return odds / (1 + odds)

    def promise(self, site: SiteProfile) -> float:
        return float(min(site.relevance / self.typical, 1) * 0.5 ** (min(site.fruitless, PATIENCE) / PATIENCE))
