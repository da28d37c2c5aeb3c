"""What FOCUSED_RENDER=auto renders on a site where scripts fill one page in ten, and its false alarms.

python -m tests.benchmarks.rendering
"""

import base64
import json
import lzma
import tempfile
from pathlib import Path

from focused.core.urls import canonical
from focused.documents.reading import read
from tests.support.needs import SHARED
from tests.support.web import A, Crawls, Web, html, page, plain, reply

PAGES = 100
FORM = '<form action="/search"><input name="q"><button>Search</button></form>'


def site():
    """Every page has a script, which asks for /data: that shows which were rendered."""
    pages = {f"{A}/": page(*(f"/{number}" for number in range(PAGES)))}
    for number in range(PAGES):
        script = f"<script>fetch('/data/{number}').then(r => r.text()).then(t => root.innerHTML = t)</script>"
        pages[f"{A}/{number}"] = page(body=script) if number % 10 else reply(200, f"<div id=root></div>{script}")
        pages[f"{A}/data/{number}"] = plain(html(f"/hidden/{number}", body=FORM))
        pages[f"{A}/hidden/{number}"] = page()
    return pages


def crawl(mode):
    web = Web()
    web.pages = site()
    with tempfile.TemporaryDirectory() as folder:
        result = Crawls(web, Path(folder))(f"FOCUSED_RENDER={mode}", spider="bfs")
        hidden, forms = sum("/hidden/" in url for url in result.kept), len(result.lines("forms.jsonl"))
    web.stop()
    rendered = sum("/data/" in url for url in web.asked)
    print(f"{mode:6} rendered={rendered} hidden pages kept={hidden} forms={forms}", flush=True)


def false_alarms():
    with lzma.open(SHARED / "sets/extraction/pages.jsonl.xz") as lines:
        pages = [json.loads(line) for line in lines]
    documents = (read(canonical(p["url"]) or f"{A}/", base64.b64decode(p["html_b64"]), {}) for p in pages)
    print(f"{sum(document.is_shell for document in documents)} of {len(pages)} real articles are taken for shells")


if __name__ == "__main__":
    crawl("never")
    crawl("auto")
    false_alarms()
