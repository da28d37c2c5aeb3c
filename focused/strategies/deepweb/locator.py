"""Stage one: which site to try next.

A site waits in the high queue if it is linked from a site with forms or from a centre page (a search result that lists
sites), and otherwise in the low queue. Both queues are bands of the frontier's scores.
"""

import math
from dataclasses import asdict, dataclass, field
from heapq import nlargest
from typing import Any

from focused.strategies.deepweb.features import PRIORS
from focused.strategies.deepweb.ranker import CueRanker
from focused.strategies.deepweb.site import MAX_REFERRERS

MAX_LEADS = 500  # that are ranked anew as the crawl learns; the rest wait with the score they had
LOW = 0.05  # scales the low queue's scores
DRY_AFTER = 8  # pages in a row from known sites, after which the high queue counts as empty
REFILL = 4  # sites that then move up
NEW_SITE_ODDS = 0.06  # for a site that is surely on topic, where the first link into a directory has 1


@dataclass(slots=True)
class CandidateSite:
    """A site that has not been tried."""

    urls: list[str]
    cues: list[str]
    match: float  # how surely it is on topic, by the best link to it
    is_high: bool = False
    referrers: list[str] = field(default_factory=list)  # the sites on topic that link to it


class Locator:
    def __init__(self) -> None:
        self.ranker = CueRanker({cue: lift**0.5 for cue, lift in PRIORS.items()})
        self.leads: dict[str, CandidateSite] = {}  # by host
        self.pages_without_new_site = 0

    def add(self, host: str, new: CandidateSite) -> CandidateSite:
        """Take a link to a site, and return all that is now known of that site."""
        lead = self.leads.setdefault(host, new)
        if new.match > lead.match:
            lead.urls, lead.cues, lead.match = new.urls, new.cues, new.match
        lead.is_high |= new.is_high
        lead.referrers = list(dict.fromkeys(lead.referrers + new.referrers))[:MAX_REFERRERS]
        return lead

    def score(self, lead: CandidateSite, productive: set[str]) -> float:
        """Score a site by its similarity to the `productive` sites, which had forms, and by those that link to it."""
        votes = len(productive.intersection(lead.referrers))
        # A wrong guess costs one page and a right one brings a whole site, so the root softens a poor match.
        likeness = math.sqrt(lead.match * self.ranker.lift(lead.cues))
        odds = NEW_SITE_ODDS * likeness * (1 + votes) * max(len(lead.referrers), 0.5) ** 2
        return odds / (1 + odds) * (1 if lead.is_high or votes else LOW)

    def scores(self, productive: set[str]) -> dict[str, float]:
        """The score of every waiting site's URLs."""
        scores = {host: self.score(lead, productive) for host, lead in self.leads.items()}
        if len(scores) > MAX_LEADS:
            self.leads = {host: self.leads[host] for host in nlargest(MAX_LEADS, scores, scores.__getitem__)}
        return {url: scores[host] for host, lead in self.leads.items() for url in lead.urls}

    def is_dry(self, is_new_site: bool) -> bool:
        """Note a fetched page. True after every DRY_AFTER pages in which no new site came."""
        self.pages_without_new_site = 0 if is_new_site else self.pages_without_new_site + 1
        return self.pages_without_new_site > 0 and self.pages_without_new_site % DRY_AFTER == 0

    def refill(self, productive: set[str]) -> None:
        low = [lead for lead in self.leads.values() if not lead.is_high and productive.isdisjoint(lead.referrers)]
        for lead in nlargest(REFILL, low, lambda lead: self.score(lead, productive)):
            lead.is_high = True

    def state(self) -> dict[str, Any]:
        return {host: asdict(lead) for host, lead in self.leads.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self.leads = {host: CandidateSite(**lead) for host, lead in state.items()}
