"""Offers each page's links, and scores the waiting ones anew as the crawl learns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from focused.core.document import Link
from focused.core.entry import Entry
from focused.core.reasons import Reason
from focused.core.words import link_words
from focused.strategies.adaptive import evidence
from focused.strategies.adaptive.evidence import Records, has_record, pack, sightings_of, unpack
from focused.strategies.adaptive.features import Links, describe
from focused.strategies.adaptive.scorer import Scorer
from focused.strategies.adaptive.shortlist import CAPACITY, Rows, Shortlist
from focused.strategies.backoff import FAILURES
from focused.strategies.base import Context, Move, Offer, Page, Rescore, Review, Search, Source, Strategy

T = TypeVar("T", Link, Entry)

BATCH = 1000  # links scored at a time
MAX_RESCORING_PERIOD = 6  # fetches; early on, when every page teaches much, it is shorter
RESCORED = 300  # the best links are in every rescoring
TURNS = 6  # and the others in one of so many
REFINED = 200  # the best links, whose words the transformer may read
REVIEWED = 400  # links whose words are read again, as the relevance model's idea of the topic has moved
MIN_REVIEW_PERIOD, MAX_REVIEW_PERIOD = 12, 250  # pages
MAX_STRAYS = 40  # fetched links that were not on the shortlist, after which a review refills it
SEARCH_VOTES = 0.2  # a search result counts as a link on a short page that is on topic


class Adaptive(Strategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.scorer = Scorer(context)
        self.shortlist = Shortlist(self.scorer.matcher.width, self.scorer.experience.yields)
        self.pages = self._strays = self._misses = self._rescorings = 0
        self._next_rescoring = self._next_review = self._reviewed = 0

    def visit(self, page: Page) -> Iterator[Move]:
        self.pages += 1
        self._strays += page.entry.url not in self.shortlist.rows
        link = self._take(page.entry)
        yield from self._offer_links(page, self.scorer.learn(page, link), sightings_of(link.records).trail[0])
        if self.pages >= self._next_rescoring:
            self._next_rescoring = self.pages + min(1 + self.pages // 30, MAX_RESCORING_PERIOD)
            yield self._rescore()
        if self.pages >= self._next_review or self._strays >= MAX_STRAYS:
            yield self._ask_for_review(REVIEWED if self._next_review else CAPACITY)  # a run's first one fills the list

    def discover(self, links: Sequence[Link], source: Source) -> Iterator[Move]:
        for batch in _batches([link for link in links if link.url not in self.shortlist.rows]):
            described = self._describe(batch, unpack([{}] * len(batch)))
            seen = sightings_of(described.records)
            seen.anchor[:] = seen.best_anchor[:] = described.own[:, 0]
            seen.context[:] = self.context.relevance.similarities([link.context for link in batch])
            if isinstance(source, Search):
                seen.reward[:] = seen.read_reward[:] = seen.best_reward[:] = 1
                seen.votes[:] = SEARCH_VOTES
            yield from self._offer(batch, self._put(batch, described), described)

    def review(self, entries: Sequence[Entry]) -> Iterator[Move]:
        shortlist, waiting = self.shortlist, {entry.url for entry in entries}
        worst = max(min(entry.score for entry in entries), 0) if len(entries) >= self._reviewed else 0.0
        shortlist.remove([url for url in shortlist.above(worst) if url not in waiting])  # they no longer wait
        # A full review also takes over links that nobody has evidence on, as after a change of topic.
        is_full = self._reviewed == CAPACITY
        own = (entry for entry in entries if has_record(entry.evidence) or (is_full and not entry.evidence))
        for batch in _batches([entry for entry in own if entry.score < 1 and not entry.listing]):
            links = self._describe(batch, self._records(batch))
            offers = self._offer(batch, self._put(batch, links), links)
            yield Rescore({offer.url: offer.score for offer in offers})

    def miss(self, entry: Entry, reason: Reason) -> Iterator[Move]:
        if reason not in FAILURES:
            self.shortlist.remove([entry.url])
            return
        self.scorer.liveness.learn(self._take(entry), is_page=False)
        self._misses += 1
        if self._misses % MAX_RESCORING_PERIOD == 0:
            yield self._rescore()

    def correct(self, relevances: Mapping[str, float]) -> Iterable[Move]:
        self.scorer.correct(relevances)
        return [self._ask_for_review(CAPACITY)]

    def state(self) -> dict[str, Any]:
        return {"pages": self.pages, **self.scorer.state()}

    def restore(self, state: dict[str, Any]) -> None:
        self.pages = state["pages"]
        self.scorer.restore(state)

    def _offer_links(self, page: Page, reward: float, trail: float) -> Iterator[Offer]:
        """A menu says the same on every page, so a waiting link there is only counted. A seed keeps its place."""
        rows, news, menu = self.shortlist.rows, [], []
        for link in page.links:
            waiting = page.waiting.get(link.url)
            if waiting is None or (link.in_main and waiting.score < 1):
                news.append(link)
            elif link.url in rows:
                menu.append(rows[link.url])
        evidence.count(self.shortlist.links.records, menu, reward)
        positions = evidence.positions_of(page.document) if news else {}
        for batch in _batches(news):
            listed = self._list(batch, page.waiting)
            links, matcher = self.shortlist.links.take(listed), self.scorer.matcher
            seen = evidence.observe(
                page.document, positions, reward, trail, batch, links.own[:, 0], links.records, matcher
            )
            evidence.add(links.records, seen)
            self.shortlist.note(listed, links.records)
            yield from self._offer(batch, listed, links)

    def _list(self, batch: Sequence[Link], waiting: Mapping[str, Entry]) -> Rows:
        """Their rows on the shortlist. Most are there already with the same words, which are not read again."""
        shortlist = self.shortlist
        shortlist.make_room(len(batch))
        if fresh := [link for link in batch if shortlist.text_of(link.url) != link_words(link.anchor, link.url)]:
            known = {row: entry for row, link in enumerate(fresh) if (entry := waiting.get(link.url))}
            known = {row: entry for row, entry in known.items() if has_record(entry.evidence)}
            records = np.zeros(len(fresh), evidence.RECORD)
            if known:
                records[list(known)] = self._records(list(known.values()))
            self._put(fresh, self._describe(fresh, records))
        return np.array([shortlist.rows[link.url] for link in batch])

    def _put(self, batch: Sequence[Link | Entry], links: Links) -> Rows:
        texts = [link_words(link.anchor, link.url) for link in batch]
        return self.shortlist.put([link.url for link in batch], texts, links)

    def _offer(self, batch: Sequence[Link | Entry], rows: Rows, links: Links) -> Iterator[Offer]:
        scores = self.shortlist.offer(rows, self.scorer.scores(links))
        return map(Offer, [link.url for link in batch], scores, pack(links.records), [link.anchor for link in batch])

    def _rescore(self) -> Rescore:
        shortlist, best = self.shortlist, self.shortlist.best(RESCORED)
        rough = best[:REFINED][~shortlist.is_refined[best[:REFINED]]]
        if done := self.context.relevance.refine([shortlist.texts[row] for row in rough]):
            shortlist.refine(rough[:done], *self.scorer.matcher.match([shortlist.texts[row] for row in rough[:done]]))
        self._rescorings += 1
        is_due = np.zeros(CAPACITY, bool)
        is_due[self._rescorings % TURNS :: TURNS] = is_due[best] = True
        rows = np.flatnonzero(is_due & (shortlist.scores > 0))
        return Rescore(shortlist.rescore(rows, self.scorer.scores(shortlist.links.take(rows))) if len(rows) else {})

    def _ask_for_review(self, limit: int) -> Review:
        self._next_review = self.pages + min(max(self.pages, MIN_REVIEW_PERIOD), MAX_REVIEW_PERIOD)
        self._reviewed, self._strays = limit, 0
        return Review(limit)

    def _take(self, entry: Entry) -> Links:
        """The features of a link that has been fetched. It leaves the shortlist."""
        if (row := self.shortlist.rows.get(entry.url)) is None:
            return self._describe([entry], unpack([entry.evidence]))
        link = self.shortlist.links.take([row])
        self.shortlist.remove([entry.url])
        return link

    def _records(self, entries: Sequence[Entry]) -> Records:
        """The shortlist's records also count menus, so they are newer than the frontier's."""
        records, rows = unpack([entry.evidence for entry in entries]), self.shortlist.rows
        listed = [index for index, entry in enumerate(entries) if entry.url in rows]
        records[listed] = self.shortlist.links.records[[rows[entries[index].url] for index in listed]]
        return records

    def _describe(self, links: Sequence[Link | Entry], records: Records) -> Links:
        texts = [link_words(link.anchor, link.url) for link in links]
        return describe([link.url for link in links], texts, records, self.scorer.matcher)


def _batches(links: Sequence[T]) -> Iterator[Sequence[T]]:
    """Each URL once, as a sitemap may repeat it."""
    distinct = list({link.url: link for link in links}.values())
    return (distinct[start : start + BATCH] for start in range(0, len(distinct), BATCH))
