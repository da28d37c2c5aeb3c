"""The crawls that the README and docs/country.md show."""

import pytest

from tests.support.encoder import encoder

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
