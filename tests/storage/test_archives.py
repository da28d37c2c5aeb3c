import gzip
import io
import zipfile

import brotli
import pytest
from backports import zstd
from warcio import ArchiveIterator, StatusAndHeaders, WARCWriter

from focused.storage.reader import CrawlFolder
from tests.support.web import A, B, html, in_turn, page, plain, reply


def records(folder):
    with (folder / "crawl-00000.warc.gz").open("rb") as file:
        return [(each.rec_headers, each.http_headers) for each in ArchiveIterator(file, check_digests="raise")]


def test_requests_robots_and_revisits_are_archived_replayed_and_purged(web, crawl):
    web.pages = {
        f"{A}/robots.txt": reply(301, Location="/rules"),
        f"{A}/rules": plain("User-agent: *\nDisallow: /no"),
        f"{A}/": in_turn(reply(200, html(f"{B}/", "/no", "/new"), ETag='"1"', Set_Cookie="seen=1"), reply(304)),
        f"{A}/new": in_turn(page(), page(title="Birds again")),
        f"{B}/": page(),
    }
    crawl()
    refreshed = crawl("FOCUSED_RECRAWL_ALL=1", spider="recrawl", seeds=None, topic=None, max_pages=None)

    found = records(crawl.out)
    first, revisit = (
        fields for fields, _ in found if fields["WARC-Target-URI"] == f"{A}/" and "Concurrent" not in str(fields)
    )
    assert revisit["WARC-Type"] == "revisit"
    assert [revisit[f"WARC-{name}"] for name in ("Refers-To", "Refers-To-Date", "Payload-Digest")] == [
        first[f"WARC-{name}"] for name in ("Record-ID", "Date", "Payload-Digest")
    ]
    requests = [(fields["WARC-Target-URI"], http) for fields, http in found if fields["WARC-Type"] == "request"]
    assert sorted(url for url, _ in requests) == sorted(hit.url for hit in web.hits)
    assert all(http["User-Agent"].startswith("focused/") and not http["Cookie"] for _, http in requests)

    replayed = crawl(replay=crawl.out, out=crawl.folder / "replayed", seeds=None)
    assert {each["text"] for each in replayed.records} == {each["text"] for each in refreshed.records}
    assert replayed.reasons == {f"{A}/no": "robots"}

    crawl.command("purge", "b.example.net", crawl.out)
    left = [str(fields) for fields, _ in records(crawl.out)]
    assert left == [str(fields) for fields, _ in found if B not in fields.get("WARC-Target-URI", "")]
    with CrawlFolder(crawl.out) as folder:
        assert folder.document(f"{A}/new").title == "Birds again"


def other_tools_archive():
    writer = WARCWriter(file := io.BytesIO())

    def write(url, body, date="2020-01-01T00:00:00Z", **fields):
        headers = [("Content-Type", "text/html"), *((name.replace("_", "-"), value) for name, value in fields.items())]
        http = StatusAndHeaders("200 OK", headers, "HTTP/1.1")
        record = writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=http)
        record.rec_headers.replace_header("WARC-Date", date)
        writer.write_record(record)
        return record.rec_headers["WARC-Payload-Digest"]

    write(f"{A}/", html(*PATHS).encode())
    write(f"{A}/br", brotli.compress(html().encode()), Content_Encoding="br")
    write(f"{A}/zstd", zstd.compress(html().encode()), Content_Encoding="zstd")
    packed = gzip.compress(html().encode())
    write(
        f"{A}/chunked",
        b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed),
        Content_Encoding="gzip",
        Transfer_Encoding="chunked",
    )
    write(f"{A}/unpacked", html().encode(), Content_Encoding="br", Transfer_Encoding="chunked")
    write(f"{A}/latest", html().encode(), "2021-01-01T00:00:00Z")
    write(f"{A}/latest", html(subject="taxes").encode())
    digest = write(f"{B}/first", html().encode())
    write(f"{B}/first", html(subject="taxes").encode(), "2021-01-01T00:00:00Z")
    writer.write_record(writer.create_revisit_record(f"{A}/again", digest, f"{B}/first", "2020-01-01T00:00:00Z"))
    body = html().encode()
    writer.write_record(
        writer.create_warc_record(f"{A}/resource", "resource", io.BytesIO(body), len(body), "text/html")
    )
    return file.getvalue()


PATHS = ("/again", "/br", "/chunked", "/latest", "/resource", "/unpacked", "/zstd")


@pytest.mark.parametrize("packing", [None, zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_other_tools_archives_are_replayed(crawl, packing):
    path = crawl.folder / ("a.warc.gz" if packing is None else "a.wacz")
    if packing is None:
        path.write_bytes(other_tools_archive())
    else:
        with zipfile.ZipFile(path, "w", packing) as package:
            package.writestr("datapackage.json", "{}")
            package.writestr("archive/data.warc.gz", other_tools_archive())
    assert crawl(replay=path, seeds=None).kept == [A + path for path in ("/", *PATHS)]
