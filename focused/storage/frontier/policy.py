"""Which host is served next. Every frontier decides by these functions."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from focused.core.frontier import Lull, Rules, Tally
from focused.core.reasons import Reason

HORIZON = 10.0  # seconds beyond the usual delay, for which worse links wait for a better host to be ready
SHARE_FROM = 10  # pages that any site may have, whatever its share
ASKED_BY_HOST = (Reason.RATE_LIMITED, Reason.HOST_REFUSES)  # closures that outlast a resume


class Head(NamedTuple):
    """An open host, with its best waiting link."""

    host: str
    score: float
    ready_at: float  # the later of the host's and its address's
    active: int  # leases: the greater of the host's and its address's
    crawl_delay: float
    host_pages: int  # leases included
    site_pages: int


def has_room(rules: Rules, tally: Tally) -> bool:
    """Every lease may become a page, and a kept one, so it counts against both limits."""
    return tally.pages + tally.leased < rules.max_pages and tally.kept + tally.leased < (rules.max_kept or math.inf)


def choose(
    heads: Iterable[Head], rules: Rules, pages: int, now: float, parked: bool, floor: float = 0.0
) -> Head | Lull:
    """The best host that is free, from `heads` in order of score, unless a far better one will soon be free."""
    floor, retry_in, dry = floor or (-math.inf if parked else 0.0), math.inf, True
    greedy: Head | None = None  # free, but its site has had more than its share
    others_are_good = False
    for head in heads:
        if head.score < floor:
            break
        if is_capped(rules, head.host_pages, head.site_pages):
            continue
        dry = False
        cooling, busy = head.ready_at - now, head.active >= (1 if head.crawl_delay else rules.per_host)
        within_share = not rules.site_share or head.site_pages < max(SHARE_FROM, rules.site_share * pages)
        if cooling <= 0 and not busy:
            if within_share:
                return head
            greedy = greedy or head
        elif not busy:
            retry_in = min(retry_in, cooling)
        # Other links do not wait for a host with a long delay, or with a request that hangs.
        if cooling <= HORIZON + rules.delay and not (busy and cooling < -HORIZON):
            others_are_good |= within_share
            if head.score >= 0:
                floor = max(floor, rules.patience * head.score)
    return greedy if greedy and not others_are_good else Lull(retry_in, dry)


def is_capped(rules: Rules, host_pages: int, site_pages: int) -> bool:
    return 0 < rules.host_cap <= host_pages or 0 < rules.site_cap <= site_pages
