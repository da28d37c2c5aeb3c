"""Every fetched page labels the link that led to it, and the waiting links are scored anew by what that teaches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from focused.core.document import Link
from focused.core.entry import Entry
from focused.core.reasons import Reason
from focused.core.words import link_words
from focused.relevance.base import Vectors
from focused.strategies.adaptive.evidence import KEY, Records, observe, pack, sightings_of, unpack
from focused.strategies.adaptive.features import HOST, PRIOR, SLOTS, Features, features, host_slot
from focused.strategies.adaptive.learner import Learner
from focused.strategies.adaptive.shortlist import Shortlist
from focused.strategies.base import Context, Move, Offer, Page, Rescore, Review, Search, Source, Strategy

BATCH = 1000  # links scored at a time
MAX_RESCORING_PERIOD = 8  # pages; early on, when every page teaches much, it is shorter
REVIEWED = 600  # links whose words are read again, as the topic has moved
FIRST_REVIEW, MAX_REVIEW_PERIOD = 12, 250  # pages
MAX_STRAYS = 40  # fetched links that were not on the shortlist, after which a review refills it
CREDIT = 0.5  # the share of a page's reward that goes to the page before it, and so on back
CREDITED_PAGES = 300  # the latest ones
CROWDING = 0.3  # the share of its score that a link loses if all the latest pages came from its host
CROWD_MEMORY = 50  # pages
FULL_WORTH = 0.88  # the relevance beyond which a page is no better a find
NAME_SHARE = 0.35  # links are worded unlike pages, so a page is also known by the words of the link that led to it
SEARCH_VOTES = 0.2  # a search result counts as a link on a short page that is on topic


@dataclass(slots=True)
class FetchedLink:
    link: Features
    parent: str | None
    reward: float


class Adaptive(Strategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        width = context.relevance.embed([context.topic.name]).shape[1]
        self.learner, self.shortlist = Learner(width), Shortlist(len(PRIOR) + width)
        self.steps: dict[str, FetchedLink] = {}
        self.crowds = np.zeros(SLOTS, np.float32)  # each host's share of the latest pages
        self.pages = self.strays = self.next_rescoring = 0
        self.next_review = FIRST_REVIEW

    def visit(self, page: Page) -> Iterator[Move]:
        self.pages += 1
        worth = min(page.judgement.relevance / FULL_WORTH, 1) ** 1.4
        self._learn(page, worth)
        for batch in _batches([link for link in page.links if _is_news(link, page.waiting.get(link.url))]):
            urls, texts = [link.url for link in batch], [_text(link) for link in batch]
            similarities, vectors = self._read(texts)
            records = observe(page, worth, batch, similarities, self.context.relevance)
            scores = self._shortlist(urls, features(urls, texts, records, similarities, vectors))
            yield from map(Offer, urls, scores, pack(records), [link.anchor for link in batch])
        if self.pages >= self.next_rescoring:
            self.next_rescoring = self.pages + min(1 + self.pages // 50, MAX_RESCORING_PERIOD)
            yield Rescore(self.shortlist.rescore(self._scores(self.shortlist.features())))
        if self.pages >= self.next_review or self.strays >= MAX_STRAYS:
            self.next_review, self.strays = self.pages + min(self.pages, MAX_REVIEW_PERIOD), 0
            yield Review(REVIEWED)

    def discover(self, links: Sequence[Link], source: Source) -> Iterator[Move]:
        for batch in _batches([link for link in links if link.url not in self.shortlist]):
            urls, records = [link.url for link in batch], unpack([{}] * len(batch))
            notes = sightings_of(records)
            notes.anchor[:] = self.context.relevance.similarities([_text(link) for link in batch])
            notes.context[:] = self.context.relevance.similarities([link.context for link in batch])
            if isinstance(source, Search):
                notes.worth[:], notes.votes[:] = 1, SEARCH_VOTES
            scores = self._shortlist(urls, self._features(batch, records))
            yield from map(Offer, urls, scores, pack(records), [link.anchor for link in batch])

    def review(self, entries: Sequence[Entry]) -> Iterator[Move]:
        waiting = {entry.url for entry in entries}
        worst = min(entry.score for entry in entries) if len(entries) >= REVIEWED else 0.0
        self.shortlist.remove([url for url in self.shortlist.above(worst) if url not in waiting])  # they are gone
        if own := [entry for entry in entries if KEY in entry.evidence and entry.score < 1]:
            urls = [entry.url for entry in own]
            scores = self._shortlist(urls, self._features(own, unpack([entry.evidence for entry in own])))
            yield Rescore(dict(zip(urls, scores, strict=True)))

    def miss(self, entry: Entry, reason: Reason) -> Iterable[Move]:
        self.shortlist.remove([entry.url])
        return ()

    def state(self) -> dict[str, Any]:
        return {"pages": self.pages, "learner": self.learner.state()}

    def restore(self, state: dict[str, Any]) -> None:
        self.pages = self.next_review = state["pages"]  # the review refills the shortlist
        self.learner.restore(state["learner"])

    def _learn(self, page: Page, reward: float) -> None:
        entry = page.entry
        self.strays += entry.url not in self.shortlist
        self.shortlist.remove([entry.url])
        self.crowds *= 1 - 1 / CROWD_MEMORY
        self.crowds[host_slot(entry.url)] += 1 / CROWD_MEMORY
        if KEY in entry.evidence:
            link = self._features([entry], unpack([entry.evidence]))
            self.learner.learn(link, reward)
            self._credit(entry.parent, CREDIT * reward)
            self.steps[entry.url] = FetchedLink(link, entry.parent, reward)
            if len(self.steps) > CREDITED_PAGES:
                del self.steps[next(iter(self.steps))]
        if (vector := page.judgement.vector) is not None:
            name = self.context.relevance.embed([_text(entry) if entry.anchor else page.document.title])[0]
            self.learner.see_page(vector + NAME_SHARE * (name - vector), reward)

    def _credit(self, url: str | None, reward: float) -> None:
        """An index or a home page is off topic itself, and yet its link paid if it led on to a page that is not."""
        while (step := self.steps.get(url or "")) and reward > step.reward + 0.1:
            self.learner.learn(step.link, reward)
            step.reward, url, reward = reward, step.parent, CREDIT * reward

    def _read(self, texts: Sequence[str]) -> tuple[Vectors, Vectors]:
        relevance = self.context.relevance
        return np.array(relevance.similarities(texts), np.float32), relevance.embed(texts)

    def _features(self, links: Sequence[Link | Entry], records: Records) -> Features:
        texts = [_text(link) for link in links]
        return features([link.url for link in links], texts, records, *self._read(texts))

    def _scores(self, links: Features) -> Vectors:
        return self.learner.predict_proba(links) * (1 - CROWDING * self.crowds.take(links.names[:, HOST]))

    def _shortlist(self, urls: Sequence[str], links: Features) -> list[float]:
        self.shortlist.put(urls, links, scores := self._scores(links))
        return list(map(float, scores))


def _is_news(link: Link, waiting: Entry | None) -> bool:
    """A menu says the same on every page of its site, so it counts once. A seed keeps its place at the head."""
    return waiting is None or (link.in_main and waiting.score < 1)


def _text(link: Link | Entry) -> str:
    return link_words(link.anchor, link.url)


def _batches(links: Sequence[Link]) -> Iterator[Sequence[Link]]:
    return (links[start : start + BATCH] for start in range(0, len(links), BATCH))
