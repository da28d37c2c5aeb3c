"""The peak memory of each export, as PSS summed over its processes, on a crawl of long or of ordinary documents.

    python -m tests.benchmarks.exports FOLDER DOCUMENTS MEGABYTES_EACH [WHAT.FORMAT...]

The folder is made on the first run. Under `taskset -c 0` the times are those of one core.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.frontier import Lease
from focused.relevance.base import Judgement
from focused.storage.fetch import Fetch
from focused.storage.warc import Reply
from focused.storage.writer import Store
from tests.benchmarks.processes import pss
from tests.support.web import prose

EXPORTS = (
    *(f"pages.{kind}" for kind in ("csv", "xlsx", "jsonl", "parquet", "zip", "md")),
    *("sites.csv", "tables.xlsx", "chunks.jsonl", "chunks.parquet"),
)


def make(folder, documents, megabytes):
    paragraphs, draw = [prose() for _ in range(500)], random.Random(0)
    with closing(Store(folder)) as store:
        store.set_meta("job", {"languages": []})
        for number in range(documents):
            url, text = f"http://a.example/{number}", "\n\n".join(draw.choices(paragraphs, k=int(megabytes * 1100) + 1))
            reply = Reply(200, [(b"Content-Type", b"text/plain; charset=utf-8")], text.encode())
            fetch = Fetch(Lease(0, Entry(url, 1), 0), reply=reply, document=Document(url, "text/plain", "Birds", text))
            fetch.judgement, fetch.simhash = Judgement(1, 1, True, True), number
            fetch.line = fetch.page_fields()
            store.record(fetch)
        store.commit()


def measure(folder, name):
    what, kind = name.split(".")
    target = folder.with_name(f"{folder.name}-export")
    command = [sys.executable, "-m", "focused", "export", what, folder, "--format", kind, "-o", target / "out"]
    began, before, peak = time.monotonic(), os.times(), 0
    process = psutil.Popen(command, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, pss(process))
        time.sleep(0.1)
    assert process.returncode == 0
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{name:15} {peak / 1e6:4.0f} MB  {time.monotonic() - began:5.1f} s  {cpu:5.1f} s of CPU", flush=True)
    shutil.rmtree(target)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    if not path.exists():
        make(path, int(sys.argv[2]), float(sys.argv[3]))
    print(f"{(path / 'pages.jsonl').stat().st_size / 1e9:.2f} GB of text")
    for each in sys.argv[4:] or EXPORTS:
        measure(path, each)
