"""Train the networks of `adaptive` by crawling in the simulator, and test them on topics that took no part.

    python -m tests.benchmarks.link_model crawl --rounds 4    add examples to the cache
    python -m tests.benchmarks.link_model fit                 write models/links.json
    python -m tests.benchmarks.link_model test [--webs docs]  cross-validate, perhaps training on some webs alone

A round crawls the tasks with the networks as they stand, and notes the features of fetched pages and of waiting links
beside their true labels. The examples of all rounds are pooled (DAgger), so the networks learn from their own mistakes.
"""

import argparse
import json
import pickle
import random
import re
import tomllib
import warnings
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from focused.relevance.encoders.encoder import cache_folder
from focused.strategies.adaptive import Adaptive, experience, networks, reward, scorer
from tests.benchmarks import simulator
from tests.benchmarks.simulator import Crawl, Task, context_of, parsed, score
from tests.support.needs import ROOT

MODEL, EXAMPLES = ROOT / "models" / "links.json", cache_folder() / "simulator" / "examples.pickle"
MAX_BUDGET = 220  # pages of a training crawl
LEXICAL_SHARE = 0.2  # of the crawls
FOLDS = 3
REPEATS = {"wiki": 3}  # of a web's examples for the link network, as the docs web has over three times as many
SAMPLING_PERIOD = 5  # pages
SAMPLES = {20: 8, 100: 10, 600: 10, 8000: 8}  # links drawn from among the best so many
HOSTS_SAMPLED = 6  # one link is drawn from each, so that small and unknown sites are well represented
MAX_BEHIND = 25  # pages
# A hub's value sums the hidden pages on topic that lie one link behind it, two links behind it, on its site (shared
# among the site's fetches so far), and on unvisited sites that it links to.
BEHIND_WEIGHTS = (1, 0.15, 0.3, 0.1)


@cache
def benchmark():
    return [*simulator.tasks(path="docs-tasks.jsonl"), *simulator.tasks()]


def fold_of(topic):
    """The fold in which a benchmark's topic is tested; None for a topic that is only trained on."""
    topics = list(dict.fromkeys(task.topic for task in benchmark()))
    return topics.index(topic) % FOLDS if topic in topics else None


def training_tasks(chance):
    """Each topic from seeds on it and from far away, and chapters of the manuals under their own titles."""
    for web, topics in tomllib.loads(Path(__file__).with_name("training_topics.toml").read_text()).items():
        starts = [task.seeds for task in benchmark() if task.web == web and task.group != "near"]
        for topic, rule in topics.items():
            relevant = _matching(rule) if web == "docs" else score.Task(topic, web, topic, rule, []).relevant()
            for _ in range(3 if web == "campus" else 1):
                yield Task(topic, web, topic, relevant, chance.sample(sorted(relevant), 3), "near")
                yield Task(topic, web, topic, relevant, chance.choice(starts), "far")
    yield from [task for task in benchmark() if task.web == "campus"] * 2  # that web has few topics
    chapters = list(_chapters())
    titles = Counter(task.topic.lower() for task in chapters)
    for task in chapters:
        if titles[task.topic.lower()] == 1 and all(len(task.relevant & other.relevant) < 5 for other in benchmark()):
            yield task


def _matching(pattern):
    search = re.compile(pattern).search
    return {url for url, page in parsed("docs")[0].items() if search(f"{url} {_own_title(page)}".lower())}


def _own_title(page):
    return re.split(" [—–|-] |: ", page.title)[0]


def _chapters():
    """A folder of a manual is a task that needs no labels: its index page's title is the topic."""
    documents = parsed("docs")[0]
    fronts = [link.url for link in documents["http://directory.example.org/"].links]
    for url, page in documents.items():
        folder, _, name = url.rpartition("/")
        front = next((front for front in fronts if folder.startswith(f"{front.rpartition('/')[0]}/")), None)
        if name == "index.html" and front:
            relevant = {other for other in documents if other.startswith(f"{folder}/")}
            if 15 <= len(relevant) < 200:
                yield Task(folder, "docs", _own_title(page), relevant, [front], "chapter")


@cache
def _graph(web):
    """Each page's number, each one's host, and the pages that each links to, itself included, in CSR form."""
    documents, targets = parsed(web)
    numbers = {url: number for number, url in enumerate(documents)}
    hosts = np.unique([url.split("/")[2].removeprefix("www.") for url in documents], return_inverse=True)[1]
    links = [
        sorted({numbers[url], *(numbers[target] for link in page.links if (target := targets[link.url]) in numbers)})
        for url, page in documents.items()
    ]
    return numbers, hosts, np.concatenate(links), np.cumsum([0, *map(len, links)])


class Oracle:
    """Knows which pages on topic lie behind each page. A set of them is a row of bits."""

    def __init__(self, task):
        self.numbers, self.hosts, ends, bounds = _graph(task.web)
        self.relevant = [url for url in task.relevant if url in self.numbers]
        rows, bits = [self.numbers[url] for url in self.relevant], np.arange(len(self.relevant), dtype=np.uint64)
        self.own = np.zeros((len(self.numbers), len(rows) // 64 + 1), np.uint64)
        self.own[rows, bits // 64] = 1 << bits % 64
        self.closure = self.own.copy()  # those that are reached through pages on topic alone
        for row in rows * 4:
            self.closure[row] = np.bitwise_or.reduce(self.closure[ends[bounds[row] : bounds[row + 1]]])
        self.sites = np.zeros((self.hosts.max() + 1, self.own.shape[1]), np.uint64)
        np.bitwise_or.at(self.sites, self.hosts, self.own)
        self.near = np.bitwise_or.reduceat(self.closure[ends], bounds[:-1])
        self.far = np.bitwise_or.reduceat(self.near[ends], bounds[:-1])
        self.abroad = np.bitwise_or.reduceat(self.sites[self.hosts[ends]], bounds[:-1])

    def behind(self, pages, crawl):
        """For each page, the four counts of BEHIND_WEIGHTS and the number of fetches from its site."""
        urls = {crawl.documents[url].url: self.numbers[url] for url in self.relevant}
        found = [number for url, number in urls.items() if url in crawl.taken or url in crawl.waiting]
        hidden, hosts = ~np.bitwise_or.reduce(self.closure[found]), self.hosts[pages]
        fetches = np.bincount(self.hosts[[self.numbers[url] for url in crawl.served]], minlength=len(self.sites))
        abroad = self.abroad[pages] & ~np.bitwise_or.reduce(self.sites[fetches > 0]) & ~self.sites[hosts]
        sets = (self.near[pages], self.far[pages], self.sites[hosts], abroad)
        counts = [np.bitwise_count(each & hidden).sum(axis=1) for each in sets]
        return np.column_stack([*counts, fetches[hosts]]).astype(np.float32)


@dataclass
class Examples:
    """Those of one crawl."""

    topic: str
    web: str
    pages: list = field(default_factory=list)  # features and label
    links: list = field(default_factory=list)  # features, labels and `Oracle.behind`


class Recorder(Adaptive):
    """Notes what the networks see, beside what they should have said."""

    def __init__(self, context, task, chance):
        super().__init__(context)
        self.task, self.chance, self.oracle = task, chance, Oracle(task)
        self.crawl, self.examples = Crawl(context, [self], task.web), Examples(task.topic, task.web)
        self.scorer.reward = self._reward

    def visit(self, page):
        yield from super().visit(page)
        if self.pages % SAMPLING_PERIOD == 0 or self.pages < SAMPLING_PERIOD:
            self._sample()

    def _reward(self, features, relevance):
        self.examples.pages.append((features, self.crawl.served[-1] in self.task.relevant))
        return scorer.Scorer.reward(self.scorer, features, relevance)

    def _sample(self):
        """Dead links are left out, as each crawl learns about those for itself."""
        shortlist, sample = self.shortlist, self.chance.sample
        best = shortlist.best(max(SAMPLES)).tolist()

        def page_of(row):
            return self.oracle.numbers.get(self.crawl.targets.get(shortlist.urls[row]))

        drawn = {row for most, size in SAMPLES.items() for row in sample(best[:most], min(size, len(best)))}
        hosts = {shortlist.links.slots[row, 0]: row for row in sample(best, min(len(best), 1500)) if page_of(row)}
        drawn.update(sample(list(hosts.values()), min(len(hosts), HOSTS_SAMPLED)))
        if rows := [row for row in sorted(drawn) if page_of(row) is not None]:
            pages, features = list(map(page_of, rows)), self.scorer.experience.features(shortlist.links.take(rows))
            labels = self.oracle.own[pages].any(axis=1)
            self.examples.links.append((features, labels, self.oracle.behind(pages, self.crawl)))


def record(task, model, chance, budget=MAX_BUDGET, lexical_share=LEXICAL_SHARE):
    context = context_of(task, {"FOCUSED_RELEVANCE": "lexical"} if chance.random() < lexical_share else {})
    with using(model):
        recorder = Recorder(replace(context, budget=min(context.budget, budget)), task, chance)
    recorder.crawl.run(task.seeds)
    return recorder


def using(model):
    return patch.object(scorer, "load_networks", lambda: networks.networks_of(model))


def fit(kind, features, targets, hidden, epochs, ignored=(), **options):
    """The layers of a perceptron. Standardising is folded into the first, and `ignored` columns get no weight."""
    mean, scale = features.mean(axis=0, dtype=float), 1 / (features.std(axis=0, dtype=float) + 0.01)
    scale[list(ignored)] = 0
    standard = (features - mean.astype("f4")) * scale.astype("f4")
    model = kind(hidden_layer_sizes=hidden, batch_size=512, random_state=0, **options)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.set_params(learning_rate_init=0.003, max_iter=epochs).fit(standard, targets)
        model.set_params(learning_rate_init=0.0003, max_iter=1, warm_start=True).fit(standard, targets)
    weights, biases = list(model.coefs_), list(model.intercepts_)
    weights[0] = weights[0] * scale[:, None]
    biases[0] = biases[0] - mean @ weights[0]
    rounded = [
        [array.astype(float).round(4).tolist() for array in layer] for layer in zip(weights, biases, strict=True)
    ]
    return [{"weights": layer[0], "biases": layer[1]} for layer in rounded]


def columns(crawls, part):
    return [
        np.concatenate(each) for each in zip(*(row for crawl in crawls for row in getattr(crawl, part)), strict=True)
    ]


def fit_links(crawls, without=()):
    """The link network. It ignores the features whose names match a pattern of `without`."""
    features, labels, _ = columns([crawl for crawl in crawls for _ in range(REPEATS.get(crawl.web, 1))], "links")
    return fit(MLPClassifier, features, labels, 32, 2, _matches(without), alpha=5)


def train(crawls, without=()):
    """The content of links.json."""
    pages, labels = zip(*(page for crawl in crawls for page in crawl.pages), strict=True)
    features, _, behind = columns(crawls, "links")
    features, behind = features[behind[:, 0] >= 0], behind[behind[:, 0] >= 0]
    counts = np.minimum(behind[:, :4], MAX_BEHIND)
    counts[:, 2] /= 1 + behind[:, 4]
    values = counts @ np.array(BEHIND_WEIGHTS, np.float32)
    layers = {
        "page": fit(MLPClassifier, np.concatenate(pages), np.array(labels), 24, 10, alpha=6),
        "link": fit_links(crawls, without),
        "hub": fit(MLPRegressor, features, values, 24, 2, _matches(without), alpha=2, loss="poisson"),
    }
    names = {"page": reward.FEATURES, "link": experience.FEATURES, "hub": experience.FEATURES}
    return {"version": networks.VERSION, **{name: {"features": names[name], "layers": layers[name]} for name in layers}}


def _matches(patterns):
    return [column for column, name in enumerate(experience.FEATURES) if any(re.search(p, name) for p in patterns)]


def fold_models(crawls, without=()):
    return [train([crawl for crawl in crawls if fold_of(crawl.topic) != fold], without) for fold in range(FOLDS)]


def cross_validate(models, tasks, **options):
    """The mean Result on each web, each task being crawled with the model that has not seen its topic."""
    results = {}
    for task in tasks:
        with using(models[fold_of(task.topic)]):
            results.setdefault(task.web, []).append(simulator.simulate(Adaptive, task, **options))
    return {web: simulator.Result(*np.mean(rows, axis=0)) for web, rows in results.items()}


def cached_examples():
    return [Examples(**each) for each in pickle.loads(EXAMPLES.read_bytes())] if EXAMPLES.exists() else []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["crawl", "fit", "test"])
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--webs", nargs="+", default=["docs", "wiki", "campus"], help="those to train on")
    args = parser.parse_args()
    simulator.remember_vectors()
    pooled = [crawl for crawl in cached_examples() if crawl.web in args.webs]
    if args.step == "crawl":
        for _ in range(args.rounds):
            dice = random.Random(len(pooled))
            current = train(pooled) if pooled else json.loads(MODEL.read_bytes())
            pooled += [record(task, current, dice).examples for task in [*training_tasks(dice), *benchmark()]]
            EXAMPLES.write_bytes(pickle.dumps(list(map(vars, pooled))))
    elif not pooled:
        parser.error("there are no examples yet; run the step `crawl` first")
    elif args.step == "fit":
        MODEL.write_text(json.dumps(train(pooled), separators=(",", ":")) + "\n")
    else:
        for name, result in cross_validate(fold_models(pooled), benchmark()).items():
            print(f"{name:8} {result}")
