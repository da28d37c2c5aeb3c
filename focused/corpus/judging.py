"""Scores for all of a crawl's pages, judged together and corrected by the marks."""

import math
import pickle
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from sqlite3 import Connection
from tempfile import TemporaryFile

import numpy as np
from scipy.sparse import vstack
from scipy.special import expit

from focused.core.urls import key_of
from focused.corpus.pages import Pages
from focused.corpus.profiles import Profiles
from focused.documents.parallel import parallel_map
from focused.relevance.base import Vectors
from focused.relevance.build import base_model
from focused.relevance.collective.process import GaussianProcess
from focused.relevance.collective.profile import Profile, incoming_anchors
from focused.relevance.collective.stacking import BLOCK, Prior, Stack
from focused.relevance.scoring.model import Model
from focused.relevance.scoring.passages import Passages
from focused.storage.corpus import JudgedPage, read_profile
from focused.storage.database import read_note
from focused.storage.forms import record_relevances
from focused.storage.marks import Mark

EXAMPLE = "http://0/{}"  # the URL of one of the topic's examples, which teach as marks do
LEAST = 1e-4  # a relevance of 0 is kept for excluded words and marks
FEW_BLOCKS = 5  # so many are judged sooner than workers could start on them
INDEX_DENSITY = 0.6  # a page with this share of its text in links is an index, whatever its reader made of it
INDEX_SHARE = 0.1  # of the way from the threshold to its score, at which an index of links ranks


class Judging:
    """It holds no connection, so it can outlive the one that it was made from."""

    def __init__(
        self,
        pages: Pages,
        db: Connection,
        model: Model | None = None,
        among: Sequence[JudgedPage] | None = None,
        teachable: bool = False,
    ) -> None:
        """With the crawl's own `model` the work stays in this process. `teachable` prepares for answers to come."""
        profiles = Profiles(pages, db, pages.all if among is None else among)
        carried = {
            key: Profile(mark.url, Passages(*mark.text))
            for key, mark in pages.marks.items()
            if mark.text and key not in pages.by_key
        }
        examples = _examples(pages, db, profiles)
        self._examples = {key_of(EXAMPLE.format(at)): on_topic for at, (_, on_topic) in enumerate(examples)}
        carried |= {key_of(url := EXAMPLE.format(at)): Profile(url, page) for at, (page, _) in enumerate(examples)}
        self.keys, self.made = [*profiles.keys, *carried], profiles.made
        self._carried = carried
        self.places = {key: place for place, key in enumerate(self.keys)}
        self._threshold, self._floors = pages.config.keep_threshold, record_relevances(db)
        self._is_index: list[bool] = []
        self._is_excluded: list[bool] = []
        self.process: GaussianProcess | None = None
        self._log_odds = np.zeros(0, np.float32)
        if not self.keys:
            return
        language = pages.job.languages[0] if pages.job.languages else None
        stack = Stack(model or base_model(pages.topic, pages.config, language), examples)
        blocks, count = self._blocks(profiles, list(carried.values())), math.ceil(len(self.keys) / BLOCK)
        stays_here = model or count <= FEW_BLOCKS
        priors = map(stack, blocks) if stays_here else parallel_map(stack, blocks, total=count, label="Judging block")
        if teachable:
            self.process = GaussianProcess(_joined(priors, len(self.keys)))
            self.teach(pages.marks)
        elif answers := self._answers(pages.marks):
            self._log_odds = _corrected(priors, answers)
        else:
            self._log_odds = np.concatenate([prior.log_odds for prior in priors])

    def teach(self, marks: Mapping[int, Mark]) -> None:
        if self.process:
            self.process.fit(answers := self._answers(marks))
            self._log_odds = self.process.log_odds()
            # A marked page keeps its score from before the answers, for the case that its mark is taken back.
            self._log_odds[list(answers)] = self.process.prior.log_odds[list(answers)]

    def profile(self, db: Connection, key: int) -> Profile:
        return self._carried.get(key) or Profile.unpack(self.made.get(key) or read_profile(db, key) or b"")

    def probabilities(self) -> Vectors:
        probabilities: Vectors = np.where(self._is_excluded, 0, np.maximum(expit(self._log_odds), LEAST))
        return probabilities

    def scores(self) -> dict[int, float]:
        """By key. An index of links may be kept, but ranks below the pages with content."""
        scores = self.probabilities()
        above = np.maximum(scores - self._threshold, 0) * self._is_index
        found = dict(zip(self.keys, (scores - (1 - INDEX_SHARE) * above).tolist(), strict=True))
        return found | {key: max(found[key], floor) for key, floor in self._floors.items() if found.get(key)}

    def _answers(self, marks: Mapping[int, Mark]) -> dict[int, bool]:
        verdicts = self._examples | {key: bool(mark.on_topic) for key, mark in marks.items() if not mark.audit}
        return {self.places[key]: on_topic for key, on_topic in verdicts.items() if key in self.places}

    def _blocks(self, profiles: Profiles, carried: list[Profile]) -> Iterator[list[Profile]]:
        anchors, stream = incoming_anchors(profiles, set(self.keys)), chain(profiles, carried)
        size = math.ceil(len(self.keys) / math.ceil(len(self.keys) / BLOCK))
        while block := list(islice(stream, size)):
            for profile in block:
                profile.incoming, profile.targets, profile.anchors = anchors.get(key_of(profile.url), ""), b"", ()
                self._is_index.append(profile.is_index or profile.link_density > INDEX_DENSITY)
                self._is_excluded.append(profile.online == 0)
            yield block


def _examples(pages: Pages, db: Connection, profiles: Profiles) -> list[tuple[Passages, bool]]:
    """The topic's examples, from what the crawl has learnt. Marked pages stand among them there, and are left out."""
    state = read_note(db, "relevance/semantic") or read_note(db, "relevance/lexical")
    if not state or not (pages.topic.examples or pages.topic.counterexamples):
        return []
    marked = {*map(key_of, read_note(db, "marks") or ()), *pages.marks}
    taught = {profiles[key].page for key in marked.intersection(profiles.keys)}
    taught |= {Passages(*mark.text) for mark in pages.marks.values() if mark.text}
    groups = ((state["exemplars"]["examples"], True), (state["exemplars"]["counterexamples"], False))
    return [(page, side) for group, side in groups for parts in group if (page := Passages(*parts)) not in taught]


def _corrected(priors: Iterator[Prior], answers: Mapping[int, bool]) -> Vectors:
    """In bounded memory: the blocks wait on disk until all marked pages are found, and are then corrected in turn."""
    places, marked, start, log_odds = np.array(sorted(answers)), [], 0, []
    with TemporaryFile() as spool:
        for prior in priors:
            pickle.dump(prior, spool)
            rows = places[(start <= places) & (places < start + len(prior.log_odds))] - start
            marked.append(Prior(prior.log_odds[rows], prior.dense[rows], prior.sparse[rows]))
            start += len(prior.log_odds)
        known = _joined(iter(marked), len(places))
        spool.seek(0)
        for _ in marked:
            prior = pickle.load(spool)
            process = GaussianProcess(_joined(iter([known, prior]), len(places) + len(prior.log_odds)))
            process.fit({row: answers[place] for row, place in enumerate(places.tolist())})
            log_odds.append(process.log_odds()[len(places) :])
    joined = np.concatenate(log_odds)
    joined[places] = known.log_odds
    return joined


def _joined(priors: Iterator[Prior], size: int) -> Prior:
    """The dense rows are the bulk of the memory, so they are written in place."""
    first, log_odds, sparse, start = next(priors), [], [], 0
    dense = np.empty((size, first.dense.shape[1]), np.float32)
    for prior in chain([first], priors):
        dense[start : (start := start + len(prior.dense))] = prior.dense
        log_odds.append(prior.log_odds)
        sparse.append(prior.sparse)
    return Prior(np.concatenate(log_odds), dense, vstack(sparse, format="csr"))
