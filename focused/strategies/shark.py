"""Shark-search (Hersovici et al., 1998): fish-search with degrees of relevance, which also reads each link's words.

The paper gives up on a path after a run of irrelevant pages. Here a host with such a run is also eased off.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from cachetools import LRUCache

from focused.core.entry import Entry
from focused.core.urls import host_of
from focused.core.words import link_words
from focused.strategies.base import Context, Move, Page, Rescore, Review, Strategy
from focused.strategies.fish import better_offer, child_depth
from focused.strategies.matching import TITLE, Match, Matcher, folder_words

SHARES = {"similarity": 0.5, "cosine": 0.5, "phrase_coverage": 0.2}  # of the ways to match, in a text's similarity
WEIGHTS = np.array([SHARES.get(name, 0) for name in Match._fields], np.float32)
ANCHOR_MATCH = 0.5  # the similarity from which an anchor needs no support from the text around it
BARREN_RUN, FADE, MAX_FADES = 8, 0.7, 5  # each run of so many irrelevant pages scales a host's links by FADE
REVIEWED = 200  # of a host's links are then scored anew
REMEMBERED = 1000  # hosts


class Shark(Strategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.matcher = Matcher(context.topic, context.relevance)
        self.barren: LRUCache[str, float] = LRUCache(REMEMBERED)  # irrelevant pages by host; a relevant one halves them
        self.has_choice = False  # whether any link leads to another host; until then, fading would only upset the order

    def visit(self, page: Page) -> Iterable[Move]:
        config, host = self.context.settings, host_of(page.entry.url)
        beta, gamma = config.shark_anchor_weight, config.shark_inherited_weight
        # A menu says the same on every page, so its links are read once, unless they are parked.
        waiting = page.waiting
        links = [link for link in page.links if link.in_main or link.url not in waiting or waiting[link.url].score < 0]
        texts, folders = (
            [link_words(link.anchor, link.url) for link in links],
            [folder_words(each.url) for each in links],
        )
        # Contexts are long, so an irrelevant page's are read only for the links that are new.
        around = [
            f"{each.heading} {each.context}" if page.judgement.follow or each.url not in waiting else ""
            for each in links
        ]
        similarity = self._similarities([page.document.title[:TITLE], *texts, *folders, *around])
        if done := self.context.relevance.refine(best := sorted(texts, key=lambda text: -similarity[text])):
            similarity |= self._similarities(best[:done])

        relevance = (page.judgement.relevance + similarity[page.document.title[:TITLE]]) / 2
        passed_on = relevance if page.judgement.follow else max(relevance, page.entry.evidence.get("inherited", 0.0))
        inherited = config.shark_decay * passed_on
        evidence = {"depth": child_depth(page, config.fish_depth), "inherited": inherited}
        self.has_choice = self.has_choice or any(host_of(link.url) != host for link in links)
        before, barren = self._fading(host), self.barren.get(host, 0)
        self.barren[host] = barren / 2 if relevance >= config.keep_threshold else barren + 1
        for link, text, folder, context in zip(links, texts, folders, around, strict=True):
            anchor = max(similarity[text], (similarity[text] + similarity[folder]) / 2)
            neighbourhood = beta * anchor + (1 - beta) * (1.0 if anchor >= ANCHOR_MATCH else similarity[context])
            score = gamma * inherited + (1 - gamma) * neighbourhood
            if offer := better_offer(page, link, score * self._fading(host_of(link.url)), evidence | {"score": score}):
                yield offer
        if self._fading(host) != before:
            yield Review(REVIEWED, host)

    def review(self, entries: Sequence[Entry]) -> Iterable[Move]:
        own = [entry for entry in entries if "score" in entry.evidence and 0 <= entry.score < 1]
        return [Rescore({entry.url: entry.evidence["score"] * self._fading(host_of(entry.url)) for entry in own})]

    def state(self) -> dict[str, Any]:
        return {"barren": dict(self.barren)}

    def restore(self, state: dict[str, Any]) -> None:
        self.barren.update(state.get("barren", {}))

    def _fading(self, host: str) -> float:
        return FADE ** min(int(self.barren.get(host, 0) / BARREN_RUN), MAX_FADES) if self.has_choice else 1.0

    def _similarities(self, texts: Sequence[str]) -> dict[str, float]:
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, np.clip(self.matcher.match(distinct)[0] @ WEIGHTS, 0, 0.99).tolist(), strict=True))
