"""Training the page classifier, and measuring it by cross-validation."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from focused.core.config import Config
from focused.core.document import Document
from focused.core.errors import Failure, Mistake
from focused.core.userfiles import user_path
from focused.relevance.classifier.features import Features, lead, page_features
from focused.relevance.classifier.model import Classifier, Linear, meaning_features
from focused.relevance.encoders.encoder import Encoder, load_encoder

logger = logging.getLogger(__name__)

MIN_EXAMPLES = 3
FOLDS = 5
MAX_FEATURES = 50_000  # that are saved for each test
# The least similarity to the examples, as a share of their similarity to each other. Counterexamples lower it.
STRICT_SIMILARITY, EASY_SIMILARITY = 0.8, 0.4
SIMILARITY_SLOPE = 12.0

Labels = NDArray[np.bool_]
Test = tuple[NDArray[np.float64], float]  # weights and bias


@dataclass(frozen=True)
class Metrics:
    precision: float | None  # it takes counterexamples to measure
    recall: float


@dataclass(frozen=True)
class Training:
    classifier: Classifier
    examples: int
    counterexamples: int
    figures: dict[str, Metrics]  # for lexical and, with an encoder, semantic


def train(examples: Sequence[Document], counterexamples: Sequence[Document], config: Config) -> Training:
    pages, labels = _distinct(examples, counterexamples)
    if labels.sum() < MIN_EXAMPLES:
        raise Mistake(f"training takes at least {MIN_EXAMPLES} different pages on topic, not {labels.sum()}")
    languages = Counter(page.language for page, label in zip(pages, labels, strict=True) if label and page.language)
    language = max(languages, key=languages.__getitem__, default=None)
    if not all(page.url.startswith("http") for page in pages):  # or having a URL would pass for being on topic
        pages = [replace(page, url="") for page in pages]
    rows = [page_features(page, language) for page in pages]
    if not any(row for row, label in zip(rows, labels, strict=True) if label):
        raise Mistake("the examples have no words to learn from")
    tests, lexical = _learn(rows, labels)
    classifier, figures = Classifier(language, tests, link=_link_test(tests[-1], rows, labels)), {"lexical": lexical}
    if encoder := _encoder(config, language):
        vectors = encoder.encode([lead(page) for page in pages]).tolist()
        rows = [row | meaning_features(vector) for row, vector in zip(rows, vectors, strict=True)]
        classifier.semantic, figures["semantic"] = _learn(rows, labels)
        name = config.encoder
        classifier.encoder = name if name in ("english", "multilingual") else str(user_path(name).resolve())
    return Training(classifier, int(labels.sum()), int((~labels).sum()), figures)


def _distinct(examples: Sequence[Document], counterexamples: Sequence[Document]) -> tuple[list[Document], Labels]:
    """Copies would flatter the cross-validation."""
    right, wrong = ({(page.title, page.text): page for page in group} for group in (examples, counterexamples))
    if both := [right[key].url for key in right if key in wrong]:
        logger.warning("Left out %d given both for and against the topic, such as %s", len(both), both[0])
    chosen = [(page, True) for key, page in right.items() if key not in wrong]
    chosen += [(page, False) for key, page in wrong.items() if key not in right]
    return [page for page, _ in chosen], np.array([label for _, label in chosen], bool)


def _encoder(config: Config, language: str | None) -> Encoder | None:
    name, is_english = config.encoder, language in (None, "en")
    if config.relevance != "semantic" or (name == "english" and not is_english):
        return None
    try:
        encoder = load_encoder(name)
    except Failure as failure:
        logger.warning("Training on words alone: %s", failure)
        return None
    return encoder if is_english or encoder.multilingual else None


def _learn(rows: list[Features], labels: Labels) -> tuple[list[Linear], Metrics]:
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(rows).tocsr()
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)  # for liblinear
    accepted = np.zeros(len(rows), bool)
    for known, held_out in _folds(labels):
        scores = [matrix[held_out] @ weights + bias for weights, bias in _fit(matrix[known], labels[known])]
        accepted[held_out] = np.min(scores, axis=0) >= 0
    hits = (accepted & labels).sum()
    figures = Metrics(None if labels.all() else float(hits / max(accepted.sum(), 1)), float(hits / labels.sum()))
    return [_plain(test, vectorizer.feature_names_) for test in _fit(matrix, labels)], figures


def _folds(labels: Labels) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Each class is dealt out in turn. Unlike scikit-learn's folds, these allow a class of one page, or of none."""
    order = np.random.default_rng(0).permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    parts = [order[fold::FOLDS] for fold in range(min(FOLDS, len(order)))]
    return [(np.setdiff1d(order, part), part) for part in parts]


def _fit(matrix: Any, labels: Labels) -> list[Test]:
    against = int((~labels).sum())
    share = EASY_SIMILARITY + (STRICT_SIMILARITY - EASY_SIMILARITY) * 5 / (5 + against)
    centroid = _centroid_test(matrix[labels], share)
    return [centroid, _calibrated_regression(matrix, labels)] if min(against, labels.sum()) >= 2 else [centroid]


def _centroid_test(examples: Any, share: float) -> Test:
    """Similarity to the examples' centroid. It rejects pages that resemble nothing seen in training."""
    count, total = examples.shape[0], np.asarray(examples.sum(axis=0)).ravel()
    usual = max((total @ total - examples.power(2).sum()) / max(count * (count - 1), 1), 0.02)
    return SIMILARITY_SLOPE * total / count / usual, -SIMILARITY_SLOPE * share


def _calibrated_regression(matrix: Any, labels: Labels) -> Test:
    """Logistic regression, with Platt scaling on held-out pages, as it is too sure of those it was trained on."""
    scores = np.zeros(len(labels))
    for known, held_out in _folds(labels):
        weights, bias = _regression(matrix[known], labels[known])
        scores[held_out] = matrix[held_out] @ weights + bias
    middle, spread = (scores[labels].mean() + scores[~labels].mean()) / 2, max(scores.std(), 1e-6)
    scale = LogisticRegression(C=10, class_weight="balanced").fit((scores[:, None] - middle) / spread, labels)
    slope = max(scale.coef_[0, 0], 0.1) / spread
    weights, bias = _regression(matrix, labels)
    return slope * weights, slope * (bias - middle) + scale.intercept_[0]


def _regression(matrix: Any, labels: Labels) -> Test:
    # The IDF is folded into the weights, so that it need not be saved.
    pages = np.bincount(matrix.indices, minlength=matrix.shape[1])
    idf = np.sqrt(1 + np.log((1 + len(labels)) / (1 + pages)))
    model = LogisticRegression(
        C=5, class_weight="balanced", solver="liblinear", dual=True, max_iter=5000, random_state=0
    )
    model.fit(matrix.multiply(idf).tocsr(), labels)
    return model.coef_[0] * idf, float(model.intercept_[0])


def _plain(test: Test, names: list[str]) -> Linear:
    weights, bias = test
    heaviest = np.argsort(-np.abs(weights), kind="stable")[:MAX_FEATURES]
    return Linear(
        round(float(bias), 4), {names[at]: weight for at in heaviest if (weight := round(float(weights[at]), 4))}
    )


def _link_test(test: Linear, rows: list[Features], labels: Labels) -> Linear:
    """An anchor is much like the title of the page that it leads to."""
    titles = Linear(
        0.0, {name: weight for name, weight in test.weights.items() if name.startswith(("title:", "shape:"))}
    )
    usual = float(np.mean([titles.score(row) for row, label in zip(rows, labels, strict=True) if label]))
    return Linear(0.0, {name: round(weight / usual, 4) for name, weight in titles.weights.items()} if usual > 0 else {})
