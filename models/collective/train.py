"""Trains `weights.json` on the crawls that `python -m tests.benchmarks.corpus crawl FOLDER` makes.

    python models/collective/train.py FOLDER [--review] [--further] [--kernel]

It prints figures for topics that took no part, with `--review` also after answers.
`--further` tests the weights on the topics of `tests/benchmarks/training_topics.toml` too.
`--kernel` searches for the Gaussian process's variances again.
"""

import argparse
import json
import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

sys.path.insert(0, str(Path(__file__).parents[2]))

from focused.core.config import DEFAULTS
from focused.relevance.build import base_model
from focused.relevance.collective.features import Block, extremes, relational
from focused.relevance.collective.process import GaussianProcess
from focused.relevance.collective.profile import Profile
from focused.relevance.collective.stacking import Stack, linear, prior_of, stacked
from focused.relevance.topics.topic import Topic
from focused.strategies.adaptive import Adaptive
from tests.benchmarks import simulator
from tests.benchmarks.corpus import f1, labelled_crawls, with_incoming
from tests.benchmarks.link_model import fold_of, training_tasks

WEIGHTS = Path(__file__).with_name("weights.json")
FOLDS, PENALTY = 5, 0.008
RECALL_WEIGHT = 1.5  # of a page on topic: it moves the cut that is best for F1 to a relevance of 0.5
PART_SIZE, PART_WEIGHT = 80, 0.3  # of the made-up crawls in which all, few or no pages are on topic
ANSWERS = (10, 20, 40)
FURTHER_BUDGET, FURTHER_LEAST = 400, 10  # pages of a further crawl, and those on topic that it must find to count


@dataclass
class Sample:
    group: str
    fold: int
    block: Block
    labels: np.ndarray
    is_real: bool


def samples_of(crawls, kind):
    topics, random = sorted({(task.web, task.topic) for task, _, _ in crawls}), np.random.default_rng(0)
    for task, profiles, labels in crawls:
        stack = Stack(base_model(Topic(task.topic, task.topic), DEFAULTS | {"FOCUSED_RELEVANCE": kind}, None))
        on, off = (random.permutation(np.flatnonzero(labels == side)) for side in (True, False))
        parts = {"all": on[:PART_SIZE], "few": [*on[:5], *off[: PART_SIZE - 5]], "none": off[-PART_SIZE:]}
        fold = topics.index((task.web, task.topic)) % FOLDS
        yield Sample("docs" if task.web == "docs" else "wiki, campus", fold, stack.describe(profiles), labels, True)
        for name, part in parts.items():
            if len(part := sorted(part)) >= PART_SIZE / 2:
                yield Sample(name, fold, stack.describe([profiles[at] for at in part]), labels[part], False)


def fit(features, labels, shares, lowest):
    """Logistic regression with no weight under `lowest`. The scaling of the features is folded into the weights."""
    names, labels, shares = list(features[0]), np.concatenate(labels), np.concatenate(shares)
    matrix = np.vstack([np.column_stack([each[name] for name in names]) for each in features]).astype(float)
    mean, scale = matrix.mean(axis=0), matrix.std(axis=0) + 1e-6
    matrix = np.column_stack([np.ones(len(matrix)), (matrix - mean) / scale])
    penalties = np.array([0] + [PENALTY * shares.sum()] * len(names))

    def loss(weights):
        log_odds = matrix @ weights
        value = shares @ (np.logaddexp(0, log_odds) - labels * log_odds) + penalties @ weights**2 / 2
        return value, matrix.T @ (shares * (expit(log_odds) - labels)) + penalties * weights

    bounds = [(None, None)] + [(lowest, None)] * len(names)
    bias, *weights = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return dict(zip(["bias", *names], np.round([bias - weights / scale @ mean, *(weights / scale)], 4), strict=True))


def fit_pages(pairs):
    """Every feature is evidence for a page, so no weight may be negative. Each real crawl weighs the same."""
    features, labels = zip(*((features, each.labels) for each, features in pairs if each.is_real), strict=True)
    return fit(features, labels, [np.where(each, RECALL_WEIGHT, 1) / len(each) for each in labels], lowest=0)


def fit_blocks(pairs):
    """Whether all of a block's pages are on topic."""
    labels = [[each.group == "all"] for each, _ in pairs]
    shares = [[1 if each.is_real else PART_WEIGHT] for each, _ in pairs]
    return fit([features for _, features in pairs], labels, shares, lowest=None)


def by_fold(fitter, samples, features):
    """For each fold, the weights from the others. Under None, those from all."""
    pairs = list(zip(samples, features, strict=True))
    return {fold: fitter([pair for pair in pairs if pair[0].fold != fold]) for fold in (*range(FOLDS), None)}


def review(sample, log_odds, kernel, slips=0.0):
    """F1 after each number of answers."""
    process, answers, scores = GaussianProcess(prior_of(sample.block, log_odds, kernel)), {}, []
    given = sample.labels ^ (np.random.default_rng(len(log_odds)).random(len(log_odds)) < slips)
    unasked = np.ones(len(given), bool)
    for count in range(1, ANSWERS[-1] + 1):
        if (at := process.most_informative(unasked)) is not None:
            answers[at], unasked[at] = given[at], False
            process.fit(answers)
        if count in ANSWERS:
            scores.append(f1(np.where(unasked, process.log_odds() >= 0, given), sample.labels))
    return scores


def search_kernel(kernel, crawls):
    """One sweep of a coordinate search, for the best mean F1 of a review."""

    def score(candidate):
        return np.mean([review(sample, log_odds, candidate) for sample, log_odds in crawls])

    best = score(kernel)
    for name in kernel:
        for factor in (3, 1 / 3):
            if (found := score(candidate := kernel | {name: round(kernel[name] * factor, 2)})) > best + 0.001:
                best, kernel = found, candidate
                break
    return kernel


def train(samples, kernel, search, reviews):
    first = by_fold(fit_pages, samples, [each.block.features for each in samples])
    features = [relational(each.block, linear(each.block.features, first[each.fold])) for each in samples]
    second = by_fold(fit_pages, samples, features)
    features = [
        extremes(each.block, first[each.fold], linear(own, second[each.fold]))
        for each, own in zip(samples, features, strict=True)
    ]
    stages = {"first": first, "second": second, "all": by_fold(fit_blocks, samples, features)}
    weights = {fold: {name: stage[fold] for name, stage in stages.items()} for fold in first}
    scored = [(each, stacked(each.block, weights[each.fold])) for each in samples]
    if search:  # on two folds, so that the others can judge the result
        kernel = search_kernel(kernel, [pair for pair in scored if pair[0].is_real and pair[0].fold < 2])
    report(scored, kernel, reviews)
    return weights[None] | {"kernel": kernel}


def report(scored, kernel, reviews):
    figures = defaultdict(list)
    for each, log_odds in scored:
        kept = [each.block.base >= 0.5, log_odds >= 0]
        if each.group in ("all", "none"):
            figures[f"{each.group} on topic: share kept alone, together"].append(np.mean(kept, axis=1))
            continue
        figures[f"{each.group}: F1 alone, together"].append([f1(pages, each.labels) for pages in kept])
        if each.is_real and reviews:
            scores = [*review(each, log_odds, kernel), review(each, log_odds, kernel, slips=0.05)[-1]]
            figures[f"{each.group}: F1 after {ANSWERS} answers, and with slips"].append(scores)
    for name, rows in sorted(figures.items()):
        print(f"  {name:75}", np.mean(rows, axis=0).round(3), flush=True)


def further_crawls():
    """Simulated crawls on the link model's training topics, from seeds on topic and from far away in turn."""
    simulator.remember_vectors()
    starts = defaultdict(list)
    for task in training_tasks(Random(7)):
        if task.group in ("near", "far") and fold_of(task.topic) is None:
            starts[task.topic].append(task)
    for task in (tasks[number % 2] for number, tasks in enumerate(starts.values())):
        context = simulator.context_of(task)
        context = replace(context, budget=min(context.budget, FURTHER_BUDGET))
        (crawl := simulator.Crawl(context, [Adaptive(context)], task.web)).run(task.seeds)
        profiles = [Profile.of(crawl.documents[url], "", 0.5) for url in crawl.served]
        if (labels := np.array([url in task.relevant for url in crawl.served])).sum() >= FURTHER_LEAST:
            yield task, with_incoming(profiles), labels


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kernel", action="store_true")
    parser.add_argument("--review", action="store_true")
    parser.add_argument("--further", action="store_true")
    options = parser.parse_args()
    weights, crawls = json.loads(WEIGHTS.read_text()), list(labelled_crawls(options.folder))
    further = list(further_crawls()) if options.further else []
    for kind in ("semantic", "lexical"):
        print(kind)
        weights[kind] = train(list(samples_of(crawls, kind)), weights[kind]["kernel"], options.kernel, options.review)
        if further:
            print(f"{kind}, on {len(further)} further topics")
            scored = [(each, stacked(each.block, weights[kind])) for each in samples_of(further, kind)]
            report(scored, weights[kind]["kernel"], options.review)
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")
