"""A row of the frontier."""

from dataclasses import dataclass, field
from typing import Any

Evidence = dict[str, Any]  # a strategy's notes on a link, as plain data: dicts, lists, strings, numbers and bytes


@dataclass(slots=True)
class Entry:
    url: str
    score: float  # 0 to 1, best first and ties in order of discovery; below 0 it is parked until all else runs out
    depth: int = 0
    parent: str | None = None
    anchor: str = ""
    evidence: Evidence = field(default_factory=dict)
    listing: bool = False  # a sitemap or feed, which costs no page of the budget
    attempts: int = 0  # failed tries so far
    hops: int = 0  # redirects that led here
