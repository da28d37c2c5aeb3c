"""Crawls the whole docs web, and lists every URL that a guess left out, to be looked at one by one.

python -m tests.benchmarks.guesses FOLDER
"""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from focused.core.reasons import GUESSES
from tests.benchmarks.processes import FAST, cpu_seconds, crawl_words, free_port, server, start
from tests.support.needs import SHARED


def main(out):
    tasks = map(json.loads, (SHARED / "webs/docs-tasks.jsonl").read_text().splitlines())
    seeds = ",".join({seed for task in tasks for seed in task["seeds"]})
    settings = (*FAST, "FOCUSED_RELEVANCE=lexical", "FOCUSED_KEEP_THRESHOLD=0", "FOCUSED_INDEX=0")
    words = crawl_words("bfs", *settings, topic="software", seeds=seeds, max_pages=20_000, out=out)
    port = free_port()
    with server(SHARED / "webs/replay.py", SHARED / "webs/docs.warc.gz", "--port", port, port=port) as proxy:
        cpu_seconds(start(words, proxy))
    with closing(sqlite3.connect(out / "crawl.sqlite")) as db:
        query = "SELECT reason, url, detail FROM fetches UNION SELECT reason, url, detail FROM refusals"
        guessed = [row for row in db.execute(query) if row[0] in GUESSES]
        [(pages,)] = db.execute("SELECT pages FROM tally")
    print(*("\t".join(row) for row in guessed), f"{len(guessed)} guesses, among {pages} pages", sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
