"""The crawls that the README and docs/country.md show."""

import csv
import zipfile

import pytest

from focused.crawl import demo
from tests.support.encoder import encoder
from tests.support.web import reply

RESERVE, BANK = "https://fictional-reserve.org.bd", "https://paper-boat-bank.example.com"
DEMO = {"replay": "demo", "seeds": None}


@pytest.mark.parametrize("relevance", ["lexical", "semantic"])
def test_shark_beats_bfs_on_coral_reefs(crawl, web, tmp_path, relevance):
    if relevance == "semantic":
        encoder()
    settings = (f"FOCUSED_RELEVANCE={relevance}", "FOCUSED_TAXONOMY=bundled")
    shark, bfs = (
        crawl(*settings, spider=spider, topic="coral reefs", max_pages=30, out=tmp_path / spider, **DEMO)
        for spider in ("shark", "bfs")
    )
    assert len(shark.kept) >= max(12, 3 * len(bfs.kept))
    assert not web.hits


def test_a_whole_crawl_meets_each_feature_of_the_demo(crawl):
    result = crawl(topic="coral reefs", **DEMO)
    reasons = result.reasons
    assert reasons["https://reef-atlas.example/drafts/reef-map"] == "robots"
    assert reasons["https://reef-atlas.example/bleaching-survey"] == "not_found"
    assert reasons["https://slow-travel.example/island-ferry"] == "off_topic"
    assert "https://dive-log.example/night" in result.kept
    assert [url.rpartition("/")[2] for url, reason in reasons.items() if reason == "duplicate"] == ["bleaching"]
    assert [form["url"] for form in result.lines("forms.jsonl")] == ["https://reef-rescue.example/species"]


def test_bangladeshs_finance(crawl):
    result = crawl("FOCUSED_TAXONOMY=bundled", topic="finance", country="bd", **DEMO)
    records = {record["url"]: record for record in result.records}
    assert {record["country"] for record in records.values()} == {"BD"}
    assert {url.split("/")[2] for url in records} == {
        "fictional-reserve.org.bd",
        "bangla.fictional-reserve.org.bd",
        "fictional-shares.com.bd",
        "paper-boat-bank.example.com",
    }
    assert records["https://bangla.fictional-reserve.org.bd/loans"]["language"] == "bn"
    assert "Non-performing loans" in records[f"{RESERVE}/annual-report.pdf"]["text"]
    assert "8.25" in records[f"{RESERVE}/rates.csv"]["text"]
    assert "+880" in [piece["detail"] for piece in records[f"{BANK}/remittances"]["country_evidence"]]
    assert result.reasons[f"{RESERVE}/canteen"] == "off_topic"
    fetched = [url for (url,) in result.query("SELECT url FROM fetches")]
    assert [url for url in fetched if "thistle" in url or "tumbleweed" in url] == [
        "https://tumbleweed-bank.example.net/"
    ]


def test_bangladeshs_finance_is_refreshed_and_exported(crawl, web, tmp_path):
    def serve(url, old=b"https:", new=b"http:"):
        status, headers, body = demo.respond(url)
        return reply(status, body.replace(old, new), Content_Type=headers["Content-Type"])

    rates, web.otherwise = "http://fictional-reserve.org.bd/rates.csv", serve
    first = crawl("FOCUSED_TAXONOMY=bundled", topic="finance", country="bd", seeds="http://portal.example/money").kept
    web.pages[rates] = serve(rates, b"8.25", b"8.75")
    again = crawl(spider="recrawl", topic=None, seeds=None, max_pages=None)
    assert again.kept == first
    assert [record["url"] for record in again.records if "8.75" in record["text"]] == [rates]
    assert not web.times("http://fictional-thistle-bank.co.uk")

    crawl.command("export", "pages", crawl.out, "-o", "bd.csv")
    with (tmp_path / "bd.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert sorted((row["url"], row["country"]) for row in rows) == [(url, "BD") for url in first]
    assert any("সুদের হার" in row["title"] for row in rows)
    crawl.command("export", "pages", crawl.out, "--type", "pdf,csv", "-o", "documents.zip")
    with zipfile.ZipFile(tmp_path / "documents.zip") as archive:
        assert demo.respond(f"{RESERVE}/annual-report.pdf")[2] in map(archive.read, archive.namelist())
