"""Each page's log-odds of being on topic, before any answer: stacked graphical learning (Kou and Cohen, 2007).

One logistic regression scores each page by itself, and a second by those scores of the pages that are like it. Their
weights are trained beforehand, in `models/collective`. A crawl is judged in blocks, each a random sample of its pages,
which bounds time and memory.
"""

import json
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import expit, logit

from focused.core.resources import bundled
from focused.relevance.base import Vectors
from focused.relevance.collective.features import Block, Features, describe, extremes, relational
from focused.relevance.collective.profile import Profile
from focused.relevance.scoring.model import Model
from focused.relevance.scoring.passages import Passages

BLOCK = 800  # pages, at most
TRAINED_SHARE = 0.8  # of the log-odds; the rest is the crawl's own model's, which holds on sites unlike any in training
FEW_PAGES = (15, 60)  # between these sizes of a block, that share grows from nothing
MAX_RISE = 8.0  # log-odds, of a block that is surely all on topic
MAX_FALL = 5.0  # log-odds under its score alone, of a page among a few
SUREST = 1e-3  # no prior probability is nearer to 0 or 1


@dataclass
class Prior:
    """The dot product of two pages' rows, dense and sparse together, is the covariance of their errors."""

    log_odds: Vectors
    dense: Vectors
    sparse: csr_array


@dataclass
class Stack:
    model: Model  # only its topic, settings and encoder are used
    examples: Sequence[tuple[Passages, bool]] = ()  # the topic's, for and against

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process builds a model of its own, once."""
        model = self.model
        parts = (model.topic, model.config, model.language, model.encoder, self.examples)
        return _rebuilt, (pickle.dumps(parts),)

    @property
    def kind(self) -> str:
        """The semantic weights hold only for the encoder that they were trained with."""
        return self.model.name if self.model.config.encoder == "english" else "lexical"

    def describe(self, profiles: Sequence[Profile]) -> Block:
        return describe(self._blank(), profiles, self.kind == "semantic")

    def _blank(self) -> Model:
        model = self.model.blank()
        # Rare terms tell a crawl's pages apart, if meanings can stand in for a key term that is on all of them.
        model.words.by_rarity = self.kind == "semantic"
        for page, on_topic in self.examples:
            model.add_example(page, on_topic)
        return model

    def __call__(self, profiles: Sequence[Profile]) -> Prior:
        block, weights, model = self.describe(profiles), _weights()[self.kind], self.model
        log_odds, online = stacked(block, weights), _log_odds(np.array([each.online for each in profiles], np.float32))
        if len(profiles) < FEW_PAGES[1]:  # a few pages, all on topic, would be graded against each other
            blank = self._blank()
            alone = _log_odds(np.array([blank.relevance_of(each.page) for each in profiles], np.float32))
            log_odds = np.maximum(log_odds, alone - np.float32(np.interp(len(profiles), FEW_PAGES, (0, MAX_FALL))))
        languages = [each.language or model.language or "en" for each in profiles]
        if model.multilingual:  # the words of another language say nothing
            log_odds = np.where(np.array(languages) == (model.language or "en"), log_odds, _log_odds(block.base))
        # A glossary and a classifier have read the whole page, whatever came before it.
        log_odds = np.where(
            [each in model.topic.translations for each in languages], np.maximum(log_odds, online), log_odds
        )
        return prior_of(block, online if model.config.classifier else log_odds, weights["kernel"])


def stacked(block: Block, weights: Mapping[str, Any]) -> Vectors:
    first = linear(block.features, weights["first"])
    second = linear(relational(block, first), weights["second"])
    # Those scores are relative, so all of them rise where the block looks wholly on topic.
    second += MAX_RISE * expit(linear(extremes(block, weights["first"], second), weights["all"])) ** 2
    share = np.interp(len(first), FEW_PAGES, (0, TRAINED_SHARE))
    blended: Vectors = np.clip(share * second + (1 - share) * _log_odds(block.base), logit(SUREST), -logit(SUREST))
    return blended.astype(np.float32)


def linear(features: Features, weights: Mapping[str, float]) -> Vectors:
    total: Vectors = np.sum([weights[name] * values for name, values in features.items()], axis=0) + weights["bias"]
    return total.astype(np.float32)


def prior_of(block: Block, log_odds: Vectors, variances: Mapping[str, float]) -> Prior:
    own = np.column_stack(list(block.features.values()))
    own = (own - own.mean(axis=0)) / (own.std(axis=0) + 0.02) / np.sqrt(own.shape[1])
    views = {**block.views, "features": own, "score": log_odds[:, None] / 2}
    scaled = [(view * variances[name] ** 0.5).astype(np.float32) for name, view in views.items()]
    dense, sparse = ([view for view in scaled if isinstance(view, np.ndarray) == side] for side in (True, False))
    return Prior(log_odds, np.hstack(dense), hstack(sparse, format="csr"))


def _log_odds(probabilities: Vectors) -> Vectors:
    log_odds: Vectors = logit(np.clip(probabilities, SUREST, 1 - SUREST))
    return log_odds


@lru_cache(1)
def _rebuilt(parts: bytes) -> Stack:
    *arguments, examples = pickle.loads(parts)
    return Stack(Model(*arguments), examples)


@cache
def _weights() -> Any:
    return json.loads(bundled("models", "collective", "weights.json").read_text("utf-8"))
