"""What each part of `adaptive` adds on each web, on topics that took no part in training.

    python -m tests.benchmarks.ablation features    the link network's average precision without a group of features
    python -m tests.benchmarks.ablation crawls      simulated crawls without a part of the strategy

Both need the examples that `python -m tests.benchmarks.link_model crawl` caches.
"""

import argparse
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from sklearn.metrics import average_precision_score

from focused.relevance.encoders import anchors
from focused.strategies.adaptive import experience, networks, scorer
from focused.strategies.distiller import Distiller
from tests.benchmarks import link_model, simulator
from tests.benchmarks.link_model import fold_of

WEBS = ("docs", "wiki", "campus")
FEATURES = {
    "nothing": [],
    "the user's own words": ["cosine", "coverage"],
    "the rarer of them": ["rare_"],
    "contexts and headings": ["context", "heading"],
    "other evidence of parents": ["^evidence.(?!.*(context|heading))"],
    "yields of places": ["^(host|folder|shape|prefix|parent_folder)[.]"],
    "yields of lists": ["^list"],
    "credit": ["credit"],
    "the online regression": ["^learnt"],
}
PARTS = {
    "nothing": [],
    "hubs": [(scorer, "HUB_WEIGHT", 0)],
    "residuals": [(experience.Experience, "residuals", lambda *_: 0)],
    "naming the topic": [(scorer, "NAMING", 0)],
    "crowding": [(scorer, "CROWDING", 0)],
    "failures": [(scorer, "FAILURE_COST", 0)],
    "the page network": [(scorer.Scorer, "reward", lambda _, features, relevance: relevance)],
    "the transformer": [(anchors, "MAX_SAVED_TOKENS", 0)],
}


def precisions(crawls, without=(), webs=WEBS):
    """By web, the mean average precision over the benchmark's crawls, after training on the other topics of `webs`."""
    layers = link_model.fit_links(
        [each for each in crawls if fold_of(each.topic) is None and each.web in webs], without
    )
    network, found = networks.network_of(layers), {}
    for crawl in (each for each in crawls if fold_of(each.topic) is not None and each.links):
        features, labels, _ = link_model.columns([crawl], "links")
        if labels.any():
            found.setdefault(crawl.web, []).append(average_precision_score(labels, network(features)))
    return "  ".join(f"{web} {np.mean(found[web]):.3f}" for web in WEBS)


def crawled(models, tasks, changes=(), advisers=()):
    with ExitStack() as stack:
        for change in changes:
            stack.enter_context(patch.object(*change))
        results = link_model.cross_validate(models, tasks, advisers=advisers)
    return "  ".join(f"{web} {each.harvest:.3f}/{each.recall:.3f}/{each.wasted:.2f}" for web, each in results.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=["features", "crawls"])
    parser.add_argument("--every", type=int, default=1, help="crawl only one task in so many")
    args = parser.parse_args()
    examples = link_model.cached_examples()
    if args.table == "features":
        for name, patterns in FEATURES.items():
            print(f"without {name:26}", precisions(examples, patterns), flush=True)
        for name in WEBS[:2]:
            print(f"trained on {name:23}", precisions(examples, webs=[name]), flush=True)
    else:
        simulator.remember_vectors()
        folds, chosen = link_model.fold_models(examples), link_model.benchmark()[:: args.every]
        for name, patches in PARTS.items():
            print(f"without {name:18}", crawled(folds, chosen, patches), flush=True)
        print(f"{'with the distiller':26}", crawled(folds, chosen, advisers=[Distiller]))
