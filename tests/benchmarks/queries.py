"""Queries and suggestions on 100,000 indexed pages, in CPU time, beside FTS5's own ranking of every match.

python -m tests.benchmarks.queries SCRATCH [--pages 100000]

Each page is a stretch of a wiki article. As in a focused crawl, the topic's word is on most of them.
"""

import argparse
import gc
import random
import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from statistics import mean, median, quantiles

from focused.core.config import DEFAULTS
from focused.reports.filters import Filters
from focused.search.catalogue import Counts
from focused.search.index import TITLE_WEIGHT
from focused.search.library import Library, SearchRequest
from focused.search.log import MAX_QUERIES, LoggedQuery, QueryLog
from focused.search.professions import profession_of
from focused.search.query import Query
from focused.search.results import ResultPage
from focused.search.users import UserDatabase
from focused.storage.index.indexer import INDEX, discard_index
from focused.storage.reader import CrawlFolder
from tests.support.folders import append_pages, record
from tests.support.wiki import wiki_folder

TOPIC, LENGTH, HOSTS, EACH = "coral", 5000, 2000, 100
LEXICAL = DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"}


def pages_from(articles, count):
    rng = random.Random(0)
    for number in range(count):
        article = rng.choice(articles)
        start = rng.randrange(max(len(article["text"]) - LENGTH, 1))
        words = article["text"][start : start + LENGTH].split(" ")
        for _ in range(rng.choice([0, 1, 2, 4, 8])):
            words.insert(rng.randrange(len(words)), TOPIC)
        url = f"https://site{int(HOSTS * rng.random() ** 3)}.example/{number}"
        title = f"{article['title']} {TOPIC if rng.random() < 0.1 else ''}"
        day = f"{rng.randint(2015, 2025)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        yield record(url, title, " ".join(words), country=rng.choice(["GB", "US", "BD", None]), published=day)


def questions(articles):
    """Words are drawn from running text, so common ones are asked for most."""
    rng = random.Random(1)

    def words(count):
        found = re.findall(r"[A-Za-z]+", rng.choice(articles)["text"])
        start = rng.randrange(len(found) - count)
        return " ".join(found[start : start + count])

    def telling(count):
        return " ".join(word for word in words(30).split()[::2] if len(word) > 4).split()[:count] or ["water"]

    narrowing = [Filters(country="BD"), Filters(site="site1.example"), Filters(since="2024"), Filters(type="html")]
    kinds = {
        "a title": lambda: SearchRequest(Query.parse(rng.choice(articles)["title"])),
        "one word": lambda: SearchRequest(Query.parse(" ".join(telling(1)))),
        "two or three words": lambda: SearchRequest(Query.parse(" ".join(telling(rng.randint(2, 3))))),
        "the topic and a word": lambda: SearchRequest(Query.parse(" ".join([TOPIC, *telling(1)]))),
        "a word and a filter": lambda: SearchRequest(Query.parse(" ".join(telling(1))), filters=rng.choice(narrowing)),
        "a phrase": lambda: SearchRequest(Query.parse(f'"{words(rng.randint(2, 4))}"')),
    }
    return {kind: [make() for _ in range(EACH)] for kind, make in kinds.items()}


def timed(work, *arguments):
    began = time.thread_time()
    result = work(*arguments)
    return 1000 * (time.thread_time() - began), result


def report(name, times):
    high = quantiles(times, n=20, method="inclusive")[-1]
    print(f"{name:34} median {median(times):6.1f} ms   95th {high:6.1f}   most {max(times):6.1f}")


def indexing(folder):
    discard_index(folder)
    with closing(Library(LEXICAL)) as library:
        spent, _ = timed(library.indexes, [folder])
    with CrawlFolder(folder) as crawl:
        sizes = [len(page["text"]) for page in crawl.pages()]
    share = (folder / INDEX).stat().st_size / (folder / "pages.jsonl").stat().st_size
    print(
        f"indexing {len(sizes):,} pages of {mean(sizes):,.0f} characters: {spent / len(sizes):.2f} ms a page;", end=" "
    )
    print(f"the index is {share:.0%} of pages.jsonl")


def searching(folder, asked):
    library, db = Library(LEXICAL), sqlite3.connect(folder / INDEX)
    db.execute("PRAGMA mmap_size = 2000000000")
    exact = f"SELECT -bm25(words, {TITLE_WEIGHT}, 1) FROM words WHERE words MATCH ? ORDER BY 1 DESC LIMIT 10"

    def search(question):
        return library.search(question, library.indexes([folder])[0])

    print(f"the first query of a process: {timed(search, SearchRequest(Query.parse('reef')))[0]:.0f} ms")
    ours, theirs, agreement = [], [], []
    for kind, group in asked.items():
        runs = [timed(search, question) for question in group]
        report(kind, [spent for spent, _ in runs])
        ours += [spent for spent, _ in runs]
        for query in (question.query for question in group if not question.filters):
            spent, best = timed(lambda query: db.execute(exact, (query.expression(),)).fetchall(), query)
            theirs.append(spent)
            if best:
                matches = library.indexes([folder])[0][0].search(query, False, (), Counts(Filters(), {}))
                scores = list(matches.scores.values())[:10]
                agreement.append(sum(score >= best[-1][0] for score in scores) / len(best))
    report("all of these", ours)
    report("FTS5's bare top ten, unfiltered", theirs)
    print(f"of the exact top ten, found: {mean(agreement):.3f}")
    report("the topic alone", [timed(search, SearchRequest(Query.parse(TOPIC)))[0] for _ in range(10)])
    semantic = Library(DEFAULTS)
    semantic.ranker.warm_up()
    indexes, _ = semantic.indexes([folder])
    for name, profession in (("reranked", None), ("reranked, personalised", profession_of("biologist"))):
        sample = [SearchRequest(question.query, profession) for question in asked["one word"][:20]]
        report(f"one word, {name}", [timed(semantic.search, question, indexes)[0] for question in sample])


def suggesting(scratch, asked):
    shutil.rmtree(scratch / "users", ignore_errors=True)
    user_db, rng = UserDatabase(scratch / "users"), random.Random(2)
    with user_db.open() as db:
        pass
    db.execute("PRAGMA synchronous = OFF")  # only to fill it quickly
    log, texts = QueryLog(user_db, "reader"), [question.query.text for group in asked.values() for question in group]
    for number in range(MAX_QUERIES):
        text = " ".join(rng.sample(texts, 2))
        log.record(
            str(number),
            "",
            LoggedQuery(text, False, "", False, 1, [(text, "https://a.example/")], 0),
            ResultPage([], 0),
        )
    typed = [rng.choice([text, text[::-1]])[: rng.randrange(8)] for text in texts]  # backwards, it mostly finds nothing
    report(f"a suggestion, of {MAX_QUERIES:,} queries", [timed(log.suggestions, text)[0] for text in typed])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    options = parser.parse_args()
    wiki, folder = wiki_folder(options.scratch), options.scratch / f"pages-{options.pages}"
    with CrawlFolder(wiki) as crawl:
        articles = [page for page in crawl.pages() if len(page["text"]) > 1000]
    indexing(wiki)
    if not folder.exists():
        indexing(append_pages(folder, pages_from(articles, options.pages)))
    asked = questions(articles)
    gc.freeze()  # as the server does
    searching(folder, asked)
    suggesting(options.scratch, asked)


if __name__ == "__main__":
    main()
