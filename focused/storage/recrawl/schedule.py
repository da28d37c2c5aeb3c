"""When to visit a page again, from how often it was seen to change.

No interval is fixed in days: all follow from the user's own rhythm, be it hourly or monthly.
"""

from dataclasses import dataclass
from hashlib import blake2b

from focused.core.document import Document
from focused.documents.stamps import without_stamps

VISITS_PER_CHANGE = 4  # so a page is visited by each of the first four recrawls, however still it stands
LONGEST_INTERVAL = 90 * 24 * 3600.0
MEMORY = 0.95  # each visit fades the earlier ones, as pages change their habits
# Visits that a page is credited with at first. They are few, as most pages change either very often or hardly ever.
PRIOR_STILL, PRIOR_CHANGED = 0.1, 0.2


@dataclass(slots=True)
class History:
    visited_at: float
    visits: float = 0.0  # since the first fetch
    changes: float = 0.0
    watched: float = 0.0  # seconds that those visits span

    def add(self, now: float, changed: bool) -> None:
        self.visits = MEMORY * self.visits + 1
        self.changes = MEMORY * self.changes + changed
        self.watched = MEMORY * self.watched + max(now - self.visited_at, 0)
        self.visited_at = now

    @property
    def due_at(self) -> float:
        return self.visited_at + min(self.watched / (self.changes + 1) / VISITS_PER_CHANGE, LONGEST_INTERVAL)

    def chance_of_change(self, now: float) -> float:
        """That it has changed since the last visit, if changes come at random at a steady rate.

        A visit shows one change where there may have been several, so the rate comes from the share of visits that
        found none (Cho and Garcia-Molina).
        """
        if not self.watched:
            return 1.0
        still = (self.visits - self.changes + PRIOR_STILL) / (self.visits + PRIOR_STILL + PRIOR_CHANGED)
        return float(1 - still ** (max(now - self.visited_at, 0) * self.visits / self.watched))


def text_digest(title: str, text: str) -> bytes:
    """The same for two versions that differ only in stamps, counters and spacing."""
    words = f"{title} {without_stamps(text)}".split()
    return blake2b(" ".join(words).encode(errors="replace"), digest_size=8).digest()


def digest_of(document: Document, body: bytes) -> bytes:
    """A file with no text has only its bytes to go by."""
    return blake2b(body, digest_size=8).digest() if document.unreadable else text_digest(document.title, document.text)
