"""Stage one: which site to try next.

Sites that a site with forms or a centre page points at wait in the high queue, and all others in the low one. Both
queues are bands of the frontier's scores.
"""

import math
from dataclasses import asdict, dataclass, field
from heapq import nlargest
from typing import Any

from focused.strategies.deepweb.cues import PRIORS
from focused.strategies.deepweb.ranker import Ranker
from focused.strategies.deepweb.site import MAX_REFERRERS

MAX_LEADS = 500  # that are ranked anew as the crawl learns; the rest wait with the score they had
LOW = 0.05  # the low queue's scores, against the high queue's
DRY_AFTER = 8  # pages among which no new site was, after which the high queue has run dry
REFILL = 4  # sites that then move up
EAGERNESS = 0.06  # the odds of a new site that is surely on topic, against the first link into a directory


@dataclass(slots=True)
class Lead:
    """A site that has not been tried."""

    urls: list[str]
    cues: list[str]
    match: float  # how surely it is on topic, by the best link to it
    is_high: bool = False
    referrers: list[str] = field(default_factory=list)  # the sites on topic that link to it


class Locator:
    def __init__(self) -> None:
        self.ranker = Ranker({cue: lift**0.5 for cue, lift in PRIORS.items()})
        self.leads: dict[str, Lead] = {}  # by host
        self.drought = 0

    def add(self, host: str, new: Lead) -> Lead:
        """Take a link to a site, and return all that is now known of that site."""
        lead = self.leads.setdefault(host, new)
        if new.match > lead.match:
            lead.urls, lead.cues, lead.match = new.urls, new.cues, new.match
        lead.is_high |= new.is_high
        lead.referrers = list(dict.fromkeys(lead.referrers + new.referrers))[:MAX_REFERRERS]
        return lead

    def score(self, lead: Lead, rich: set[str]) -> float:
        """By its likeness to the sites that had forms, which are `rich`, and by the sites that link to it."""
        votes = len(rich.intersection(lead.referrers))
        # A wrong guess costs a page, while a right one brings a whole site, so a poor match counts for little.
        likeness = math.sqrt(lead.match * self.ranker.lift(lead.cues))
        odds = EAGERNESS * likeness * (1 + votes) * max(len(lead.referrers), 0.5) ** 2
        return odds / (1 + odds) * (1 if lead.is_high or votes else LOW)

    def scores(self, rich: set[str]) -> dict[str, float]:
        """The score of every waiting site's URLs."""
        scores = {host: self.score(lead, rich) for host, lead in self.leads.items()}
        if len(scores) > MAX_LEADS:
            self.leads = {host: self.leads[host] for host in nlargest(MAX_LEADS, scores, scores.__getitem__)}
        return {url: scores[host] for host, lead in self.leads.items() for url in lead.urls}

    def is_dry(self, is_new_site: bool) -> bool:
        """Note a fetched page. True now and then, for as long as the high queue brings no site."""
        self.drought = 0 if is_new_site else self.drought + 1
        return self.drought > 0 and self.drought % DRY_AFTER == 0

    def refill(self, rich: set[str]) -> None:
        low = [lead for lead in self.leads.values() if not lead.is_high and rich.isdisjoint(lead.referrers)]
        for lead in nlargest(REFILL, low, lambda lead: self.score(lead, rich)):
            lead.is_high = True

    def state(self) -> dict[str, Any]:
        return {host: asdict(lead) for host, lead in self.leads.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self.leads = {host: Lead(**lead) for host, lead in state.items()}
