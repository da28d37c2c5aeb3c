"""The page classifier on the labelled campus web: train on three departments, and test on the fourth.

python -m tests.benchmarks.classifier [--kind course] [--draws 5] [--examples 20] [--counterexamples 100] [--crawl]
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

from sklearn.metrics import precision_recall_fscore_support
from warcio.archiveiterator import ArchiveIterator

from focused.core.config import DEFAULTS
from focused.documents.reading import read
from focused.relevance.classifier.training import train
from focused.relevance.encoders.encoder import load_encoder
from tests.support.needs import SHARED

CRAWL = (
    "scrapy crawl shark -a topic={topic} -a seeds={seeds} -a max_pages={budget} -a out={dir} "
    "-s DOWNLOAD_DELAY=0 -s CONCURRENT_REQUESTS=1 -s FOCUSED_SEARCH=none -s FOCUSED_TAXONOMY=none"
)


def campus_pages():
    """(department, kind, document), less the kind `other`, which holds courses' subpages."""
    lines = (SHARED / "webs/campus.labels.tsv").read_text("utf-8").splitlines()
    labels = {url: label.split(".") for url, label in (line.split("\t") for line in lines)}
    with (SHARED / "webs/campus.warc.gz").open("rb") as file:
        for record in ArchiveIterator(file):
            url = record.rec_headers["WARC-Target-URI"]
            if record.rec_type == "response" and url in labels and labels[url][1] != "other":
                headers = {"content-type": record.http_headers["content-type"]}
                yield *labels[url], read(url, record.content_stream().read(), headers)


def trained_without(department, pages, options, draw):
    choose = random.Random(draw).sample
    known = [(kind == options.kind, page) for name, kind, page in pages if name != department]
    examples = choose([page for wanted, page in known if wanted], options.examples)
    counterexamples = choose([page for wanted, page in known if not wanted], options.counterexamples)
    return train(examples, counterexamples, DEFAULTS).classifier


def split_scores(pages, department, options, draw):
    """Precision, recall and F1 of each model."""
    classifier = trained_without(department, pages, options, draw)
    truth, unseen = zip(
        *((kind == options.kind, page) for name, kind, page in pages if name == department), strict=True
    )
    for model, encoder in (("lexical", None), ("semantic", load_encoder("english"))):
        found = [classifier.probability(page, encoder) >= 0.5 for page in unseen]
        yield model, precision_recall_fscore_support(truth, found, average="binary", zero_division=0)[:3]


def crawl_scores(pages, options):
    """Shark crawls each department for its courses, with and without a classifier from the other three."""
    tasks = map(json.loads, (SHARED / "webs/tasks.jsonl").read_text("utf-8").splitlines())
    courses = next(task for task in tasks if task["name"] == "courses")
    with tempfile.TemporaryDirectory() as folder:
        task_file, model = Path(folder, "task.jsonl"), Path(folder, "classifier.json")
        for label, seed in zip(courses["labels"], courses["seeds"], strict=True):
            task_file.write_text(json.dumps(courses | {"name": label, "labels": [label], "seeds": [seed]}))
            model.write_text(trained_without(label.partition(".")[0], pages, options, 0).dumps(), "utf-8")
            for name, setting in (("topic", ""), ("classifier", model)):
                command = [SHARED / "webs/score.py", "--tasks", task_file, f"{CRAWL} -s FOCUSED_CLASSIFIER={setting}"]
                said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
                print(f"{name:11}{said.splitlines()[0]}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", default="course")
    parser.add_argument("--draws", type=int, default=5, help="random training sets for each department")
    parser.add_argument("--examples", type=int, default=20)
    parser.add_argument("--counterexamples", type=int, default=100)
    parser.add_argument("--crawl", action="store_true", help="measure crawls for courses instead")
    options, pages, results = parser.parse_args(), list(campus_pages()), {}
    if options.crawl:
        crawl_scores(pages, options)
        return
    for department in sorted({name for name, _, _ in pages}):
        for draw in range(options.draws):
            for model, scores in split_scores(pages, department, options, draw):
                for group in (department, "mean"):
                    results.setdefault((model, group), []).append(scores)
    for (model, group), rows in sorted(results.items(), key=lambda item: (item[0][0], item[0][1] == "mean")):
        precision, recall, f1 = map(mean, zip(*rows, strict=True))
        print(f"{model:9}{group:11} precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")


if __name__ == "__main__":
    main()
