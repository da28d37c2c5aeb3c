"""The corpus's main clusters: k-means over the latent semantic analysis of its pages, each named by its words."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from focused.core.words import stems, tokens
from focused.corpus.pages import reading
from focused.corpus.profiles import Profiles
from focused.relevance.base import Vectors, unit
from focused.relevance.collective.features import hashed, tfidf
from focused.relevance.collective.profile import Profile

SAMPLE = 400  # pages that set the clusters
LEAST_PAGES, MAX_CLUSTERS, DIMENSIONS = 6, 8, 16
STARTS, ROUNDS = 5, 10  # of k-means
WORDS, TITLES, NAMED_BY = 6, 3, 40  # shown for a cluster, and the pages from which the words come


@dataclass
class Cluster:
    words: list[str]
    titles: list[str]  # of its most typical pages
    urls: list[str]


def find_clusters(folder: Path, sample_only: bool = False) -> list[Cluster]:
    """Of the kept pages, the largest first. `sample_only` bounds the work: the clusters then hold a random sample."""
    with reading(folder) as (pages, db):
        kept = [page for page in pages.all if not page.reason][: SAMPLE if sample_only else None]
        profiles, language = Profiles(pages, db, kept), pages.topic.language
        if len(profiles.keys) < LEAST_PAGES:
            return []
        matrix = tfidf(hashed(stems(" ".join(each.page), language) for each in profiles))
        sample = matrix[:SAMPLE]
        cosines = (sample @ sample.T).toarray()
        values, vectors = (part[..., -DIMENSIONS:] for part in np.linalg.eigh(cosines))
        points = unit(matrix @ (sample.T @ (vectors / np.sqrt(np.maximum(values, 1e-6)))))
        closeness = points @ _best_centroids(points[:SAMPLE]).T
        groups = [np.flatnonzero(closeness.argmax(axis=1) == at) for at in range(closeness.shape[1])]
        groups = [
            group[np.argsort(-closeness[group, at], kind="stable")] for at, group in enumerate(groups) if len(group)
        ]
        groups.sort(key=len, reverse=True)
        typical = [[profiles[profiles.keys[at]] for at in group[:NAMED_BY]] for group in groups]
    return [
        Cluster(
            words, [each.page.title for each in some[:TITLES]], [pages.by_key[profiles.keys[at]].url for at in group]
        )
        for words, some, group in zip(_words(typical, language), typical, groups, strict=True)
    ]


def _best_centroids(points: Vectors) -> Vectors:
    """The number of clusters is the one with the best silhouette. Importing scikit-learn would cost more than this."""
    random, counts = np.random.default_rng(0), range(2, min(MAX_CLUSTERS, len(points) // 3) + 1)
    best = [
        max(
            (_k_means(points, count, random) for _ in range(STARTS)),
            key=lambda found: (points @ found.T).max(axis=1).sum(),
        )
        for count in counts
    ]
    return max(best, key=lambda centroids: _silhouette(points, (points @ centroids.T).argmax(axis=1)))


def _k_means(points: Vectors, count: int, random: np.random.Generator) -> Vectors:
    """Spherical, with the seeding of k-means++."""
    centroids = points[[random.integers(len(points))]]
    while len(centroids) < count:
        distances = np.maximum(1 - (points @ centroids.T).max(axis=1), 1e-6).astype(float) ** 2
        centroids = np.vstack([centroids, points[random.choice(len(points), p=distances / distances.sum())]])
    for _ in range(ROUNDS):
        centroids = unit(np.eye(count, dtype=np.float32)[(points @ centroids.T).argmax(axis=1)].T @ points)
    return centroids


def _silhouette(points: Vectors, labels: np.ndarray) -> float:
    members = labels[:, None] == np.unique(labels)
    sizes, totals = members.sum(axis=0), (1 - points @ points.T) @ members
    own, other = (totals / np.maximum(sizes - 1, 1))[members], np.where(members, 2, totals / sizes).min(axis=1)
    return float(np.mean((other - own) / np.maximum(np.maximum(own, other), 1e-6) * (members @ sizes > 1)))


def _words(groups: list[list[Profile]], language: str | None) -> list[list[str]]:
    """For each group, the words that many of its pages hold and few of the others' do."""
    spellings: dict[str, str] = {}
    counts: list[Counter[str]] = [Counter() for _ in groups]
    for count, group in zip(counts, groups, strict=True):
        for profile in group:
            words = tokens(f"{profile.page.title} {profile.page.lead}")
            count.update({spellings.setdefault(term, word) for word in words for term in stems(word, language)})
    everywhere, pages = sum(counts, Counter[str]()), sum(map(len, groups))

    def best(count: Counter[str], size: int) -> list[str]:
        def weight(word: str) -> float:
            inside, outside = count[word] / size, (everywhere[word] - count[word]) / max(pages - size, 1)
            return inside * math.log((inside + 0.05) / (outside + 0.05))

        return sorted(sorted(count), key=weight, reverse=True)[:WORDS]

    return [best(count, len(group)) for count, group in zip(counts, groups, strict=True)]
