"""The closing pass, the review and rejudge, on real crawls of the labelled webs.

python -m tests.benchmarks.corpus crawl FOLDER [--spider shark] [--only near]    F1 of the kept pages; keeps the crawls
python -m tests.benchmarks.corpus review FOLDER    F1 after answers, on copies of those
python -m tests.benchmarks.corpus audit FOLDER     how often the audit's intervals hold, likewise
python -m tests.benchmarks.corpus orders FOLDER --only near     the same pages, fetched in three orders
python -m tests.benchmarks.corpus speed FOLDER     10,000 pages: the closing pass, and the time to the next question
python -m tests.benchmarks.corpus memory FOLDER    after `speed`: 100,000 pages judged again
"""

import argparse
import os
import random
import shutil
import sys
import time
from collections import defaultdict
from functools import cache
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from focused.core.urls import key_of
from focused.corpus.audit import Audit
from focused.corpus.pages import reading
from focused.corpus.profiles import Profiles
from focused.corpus.review import Review
from focused.corpus.revising import opened
from focused.relevance.collective.profile import incoming_anchors
from focused.storage.marks import add_mark
from tests.benchmarks.processes import FAST, cpu_seconds, crawl_words, pss, start
from tests.support.needs import SHARED

WEBS = SHARED / "webs"
sys.path.append(str(WEBS))

from replay import Web, serve  # noqa: E402
from score import read_tasks  # noqa: E402

AUDITS = 10
TASKS = {task.name: task for name in ("tasks", "docs-tasks") for task in read_tasks(WEBS / f"{name}.jsonl")}


@cache
def web_of(*names):
    return Web([WEBS / f"{name}.warc.gz" for name in names])


def f1(kept, labels):
    return 2 * (kept & labels).sum() / max(kept.sum() + labels.sum(), 1)


def crawls_in(folder, only=""):
    return [(TASKS[path.name.partition(".")[0]], path) for path in sorted(folder.glob(f"*{only}*")) if "." in path.name]


def labels_of(task, urls):
    relevant, web = task.relevant(), web_of(task.web)
    return np.array([web.find(url) in relevant for url in urls])


def labelled_crawls(folder):
    for task, path in crawls_in(folder):
        with reading(path) as (pages, db):
            profiles = with_incoming(list(Profiles(pages, db, pages.all)))
        yield task, profiles, labels_of(task, [profile.url for profile in profiles])


def with_incoming(profiles):
    anchors = incoming_anchors(profiles, {key_of(profile.url) for profile in profiles})
    for profile in profiles:
        profile.incoming = anchors.get(key_of(profile.url), "")
    return profiles


def corpus_of(task, path):
    """For each judged page, whether it is kept and whether it is relevant."""
    with reading(path) as (pages, _):
        return np.array([not page.reason for page in pages.all]), labels_of(task, [page.url for page in pages.all])


def run(web, spider, *settings, **arguments):
    with serve(web) as proxy:
        return cpu_seconds(start(crawl_words(spider, *FAST, *settings, **arguments), proxy))


def crawl(options):
    for task in (task for task in TASKS.values() if options.only in task.name):
        if not (path := options.folder / f"{task.name}.{options.spider}").exists():
            arguments = {"topic": task.topic, "seeds": ",".join(task.seeds), "max_pages": 2 * len(task.relevant())}
            run(web_of(task.web), options.spider, out=path, **arguments)
        with reading(path) as (pages, db):
            alone = np.array([profile.online >= 0.5 for profile in Profiles(pages, db, pages.all)])
        kept, labels = corpus_of(task, path)
        yield task, {"as crawled": f1(alone, labels), "closing pass": f1(kept, labels)}


def answer(questions, task, count, slips=0.0):
    relevant, chance = task.relevant(), random.Random(task.name)
    while questions.answered < count and (question := questions.question()):
        questions.answer(question.url, (web_of(task.web).find(question.url) in relevant) != (chance.random() < slips))
    questions.apply()


def review(options):
    for task, path in crawls_in(options.folder, options.only):
        figures = {}
        with TemporaryDirectory() as scratch:
            right, slipping = (shutil.copytree(path, Path(scratch, name)) for name in "ab")
            questions = Review(right)
            for count in (20, 40):
                answer(questions, task, count)
                figures[f"{count} answers"] = f1(*corpus_of(task, right))
            answer(Review(slipping), task, 40, slips=0.05)
            figures["40 with slips"] = f1(*corpus_of(task, slipping))
        yield task, figures


def audit(options):
    """Each crawl is audited several times, as one draw for each says little of how often an interval holds."""
    for task, path in crawls_in(options.folder, options.only):
        figures = defaultdict(list)
        for number in range(AUDITS):
            with TemporaryDirectory() as scratch:
                out = shutil.copytree(path, Path(scratch, "out"))
                answer(questions := Audit(out, salt=f"{task.name} {number}"), task, 40)
                (kept, labels), quality = corpus_of(task, out), questions.quality()
            for name, among in (("precision", kept), ("recall", labels)):
                stated, truth = getattr(quality, name), (kept & labels).sum() / max(among.sum(), 1)
                figures[f"{name} covered"].append(stated.low <= truth <= stated.high)
                figures[f"{name} width"].append(stated.high - stated.low)
        yield task, {name: np.mean(values) for name, values in figures.items()}


def orders(options):
    for task, path in crawls_in(options.folder, options.only):
        with reading(path) as (pages, _):
            urls, corpora = [page.url for page in pages.all], defaultdict(list)
        for order in range(3):
            with TemporaryDirectory() as scratch:
                random.Random(order).shuffle(urls)
                (seeds := Path(scratch, "seeds.txt")).write_text("\n".join(urls))
                out, budget = Path(scratch, "out"), len(urls)
                run(
                    web_of(task.web),
                    "bfs",
                    "FOCUSED_SITEMAPS=0",
                    topic=task.topic,
                    seeds=seeds,
                    max_pages=budget,
                    out=out,
                )
                with reading(out) as (pages, db):
                    profiles = Profiles(pages, db, pages.all)
                    corpora["as crawled"].append({each.url for each in profiles if each.online >= 0.5})
                    corpora["closing pass"].append({page.url for page in pages.all if not page.reason})
        worst = {name: max(len(a ^ b) for a, b in combinations(sets, 2)) for name, sets in corpora.items()}
        yield task, {name: 1 - count / len(urls) for name, count in worst.items()}


def speed(options):
    """The closing pass is timed in a second run of the finished crawl, less a third run that has nothing to do."""
    task, out = TASKS["computing-near"], options.folder / "large"
    seeds = ",".join([*task.seeds, *TASKS["testing-far"].seeds])
    arguments = {"topic": task.topic, "seeds": seeds, "max_pages": options.pages or 10_000, "out": out}
    crawling = run(web := web_of("wiki", "docs"), "adaptive", "FOCUSED_CLOSING_PASS=0", **arguments)
    with opened(out) as (store, _):
        store.set_meta("provisional", 0)
        store.commit()
    closing, idle = (run(web, "adaptive", "FOCUSED_CLOSING_PASS=1", **arguments) for _ in range(2))
    began, times = time.process_time(), []
    questions = Review(out)
    opening, question = time.process_time() - began, questions.question()
    for number in range(40):
        began = time.process_time()
        questions.answer(question.url, number % 2 == 0)
        question = questions.question()
        times.append(time.process_time() - began)
    figures = {"pages": len(questions.pages.all), "crawl s": crawling, "closing share": (closing - idle) / crawling}
    yield task, figures | {"review opens s": opening, "slowest question s": max(times)}


def memory(options):
    """The archive's shorter pages stand under further URLs, until there are 100,000."""
    with TemporaryDirectory() as scratch:
        out = shutil.copytree(options.folder / "large", Path(scratch, "out"))
        with opened(out) as (store, _):
            columns = [row[1] for row in store.db.execute("PRAGMA table_info(fetches)")][3:]
            query = f"SELECT url, {', '.join(columns)} FROM fetches WHERE reason = 'off_topic' ORDER BY size LIMIT 1000"
            rows, [(pages,)] = store.db.execute(query).fetchall(), store.db.execute("SELECT pages FROM tally")
            for number in range((options.pages or 100_000) - pages):
                url, *rest = rows[number % len(rows)]
                values = (key_of(url := f"{url}?copy={number}"), url, *rest)
                store.db.execute(f"INSERT INTO fetches VALUES (NULL{', ?' * len(values)})", values)
            store.commit()
        add_mark(out, url, False)  # so that the Gaussian process is needed as well
        process, peak = psutil.Process(start(["rejudge", out], "").pid), 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            try:
                peak = max(peak, pss(process))
            except psutil.Error:
                continue
            time.sleep(0.5)
        assert ended[1] == 0
        figures = {"peak MB, all processes": peak / 1e6, "largest process MB": ended[2].ru_maxrss / 1e3}
    yield TASKS["computing-near"], figures | {"CPU s": ended[2].ru_utime + ended[2].ru_stime}


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (crawl, review, audit, orders, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("--spider", default="adaptive")
    parser.add_argument("--only", default="", help="tasks whose name contains this")
    parser.add_argument("--pages", type=int, help="another size for speed and memory")
    options, groups = parser.parse_args(), defaultdict(list)
    for task, figures in benchmarks[options.benchmark](options):
        print(f"{task.name:20}", *(f"{name}={value:.3f}" for name, value in figures.items()), flush=True)
        groups["docs" if task.web == "docs" else "wiki, campus"].append(list(figures.values()))
    for group, rows in groups.items():
        print(f"mean of {group}:", *(f"{n}={value:.3f}" for n, value in zip(figures, np.mean(rows, 0), strict=True)))
