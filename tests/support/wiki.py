"""The wiki web as a crawl's folder, for the search benchmarks."""

from warcio.archiveiterator import ArchiveIterator

from focused.documents.reading import read
from tests.support.folders import append_pages, record
from tests.support.needs import SHARED


def wiki_folder(scratch):
    """It is made once in `scratch`."""
    folder = scratch / "wiki"
    return folder if folder.exists() else append_pages(folder, _articles())


def _articles():
    with (SHARED / "webs/wiki.warc.gz").open("rb") as file:
        for entry in ArchiveIterator(file):
            if entry.rec_type == "response" and entry.http_headers.get_statuscode() == "200":
                url, headers = entry.rec_headers["WARC-Target-URI"], {"content-type": "text/html; charset=utf-8"}
                document = read(url, entry.content_stream().read(), headers)
                yield record(url, document.title, document.text)
