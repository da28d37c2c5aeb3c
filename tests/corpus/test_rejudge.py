import pytest

from focused import Results
from focused.core.config import DEFAULTS
from focused.core.errors import Mistake
from focused.corpus.marking import mark
from focused.corpus.rejudge import rejudge, undo_rejudge
from focused.corpus.review import Review
from focused.reports.status import read_status
from focused.storage.files import Files
from focused.storage.marks import read_marks
from focused.storage.writer import Store
from tests.support.mercury import site, urls
from tests.support.released import released_folder
from tests.support.web import A, page, prose

PIPELINE = """
from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

class Own:
    def process_item(self, item):
        if "Secret" in item.title:
            raise DropItem("secret")
        ItemAdapter(item)["shelf"] = 7
        if "Private" in item.title:
            item.text = "[removed]"
        return item
"""


def test_another_topic_needs_no_request_and_can_be_undone(crawled, crawl, web):
    mark(crawled.out, {urls("taxes")[0]: False})
    before, hits = (crawled.out / "pages.jsonl").read_bytes(), len(web.hits)
    times = crawled.query("SELECT url, fetched_at FROM fetches")
    assert len(rejudge(crawled.out, topic="tax refunds and invoices", preview=True).came) == 20
    assert (crawled.out / "pages.jsonl").read_bytes() == before

    said = crawl.command("rejudge", "out", "--topic", "tax refunds and invoices").said
    assert "20 came and 60 went" in said
    assert "set aside" in said
    assert (crawled.kept, len(web.hits), read_marks(crawled.out)) == (urls("taxes"), hits, {})
    assert crawled.query("SELECT url, fetched_at FROM fetches") == times
    assert (read_status(crawled.out).topic, read_status(crawled.out).tally.kept) == ("tax refunds and invoices", 20)

    assert len(undo_rejudge(crawled.out).came) == 60
    assert (crawled.out / "pages.jsonl").read_bytes() == before
    assert read_marks(crawled.out) == {urls("taxes")[0]: False}
    with pytest.raises(Mistake, match="no rejudge to undo"):
        undo_rejudge(crawled.out)


def test_a_resume_follows_the_new_topic(web, crawl):
    web.pages = {f"{A}/": page("/b1|Birds", "/b2|Birds", "/b3|Birds", "/t|Taxes"), f"{A}/t": page(subject="taxes")}
    web.otherwise = lambda url: page()
    out = crawl(max_pages=2).out
    rejudge(out, topic="taxes")
    assert "resume it with that spider and topic" in crawl(max_pages=3).said
    assert crawl(topic="taxes", max_pages=3).kept == [f"{A}/t"]
    with pytest.raises(Mistake, match="no rejudge to undo"):
        undo_rejudge(out)


def test_what_pipelines_did_stands(web, crawl):
    (crawl.folder / "own.py").write_text(PIPELINE)
    web.pages = {f"{A}/": page("/s", "/p"), f"{A}/s": page(title="Secret birds"), f"{A}/p": page(title="Private birds")}
    result = crawl('ITEM_PIPELINES={"own.Own": 500}')
    shelved = {line["url"]: (line["shelf"], line["text"]) for line in result.records}
    assert shelved[f"{A}/p"] == (7, "[removed]")
    assert rejudge(result.out, DEFAULTS | {"FOCUSED_KEEP_THRESHOLD": 1}).kept == 0
    rejudge(result.out, DEFAULTS | {"FOCUSED_KEEP_THRESHOLD": 0.2})
    assert {line["url"]: (line["shelf"], line["text"]) for line in result.records} == shelved


@pytest.mark.parametrize(("owner", "step", "is_done"), [(Store, "commit", False), (Files, "committed", True)])
def test_a_kill_leaves_the_old_corpus_or_the_new(crawled, monkeypatch, owner, step, is_done):
    before = crawled.kept
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, lambda self: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            rejudge(crawled.out, topic="taxes")
    assert read_status(crawled.out).topic == ("taxes" if is_done else "mercury")
    mark(crawled.out, {})
    assert crawled.kept == (urls("taxes") if is_done else before)


def test_without_an_archive_pages_can_only_leave_and_return(web, crawl):
    web.pages = site()
    result = crawl("FOCUSED_WARC=none", topic="mercury", spider="bfs")
    before = result.kept
    change = rejudge(result.out, topic="taxes")
    assert (change.kept, change.unavailable) == (0, 20)
    rejudge(result.out, topic="mercury")
    assert result.kept == before


def test_excluded_words_kept_patterns_and_purged_pages(web, crawl):
    web.pages = {f"{A}/": page("/a", "/t"), f"{A}/a": page(text=prose() + " Zebra."), f"{A}/t": page(subject="taxes")}
    result = crawl()
    (topic := crawl.folder / "birds.toml").write_text('description = "birds"\nexclude = ["zebra"]')
    rejudge(result.out, DEFAULTS | {"FOCUSED_KEEP": "/t$"}, topic=str(topic))
    assert result.kept == [f"{A}/", f"{A}/t"]
    crawl.command("purge", "a.example.org", "out")
    assert not (result.out / "undo").exists()
    assert not result.query("SELECT key FROM spare_lines UNION SELECT key FROM profiles")


def test_the_order_of_fetching_does_not_decide(web, crawl):
    corpora = []
    for order in (1, 2):
        web.pages = site(order)
        records = crawl(topic="mercury orbit", spider="bfs", out=f"out{order}").records
        corpora.append({line["url"]: line["relevance"] for line in records})
    assert corpora[0] == corpora[1]
    assert set(urls("planet")) <= corpora[0].keys()


def test_the_closing_pass_uses_the_pipelines_and_leaves_delivered_pages(web, crawl):
    (crawl.folder / "own.py").write_text(PIPELINE)
    web.pages, own = site(), 'ITEM_PIPELINES={"own.Own": 500}'
    first = crawl(own, "FOCUSED_KEEP_THRESHOLD=1", topic="mercury", spider="bfs", max_pages=30)
    assert first.kept == []
    second = crawl(own, "FOCUSED_KEEP_THRESHOLD=0.5", topic="mercury", spider="bfs", max_pages=60)
    assert set(second.kept) == set(urls("planet", "element", "singer")) & {hit.url for hit in web.hits}
    delivered = second.records
    assert {line["shelf"] for line in delivered} == {7}
    assert crawl(own, "FOCUSED_KEEP_THRESHOLD=1", topic="mercury", spider="bfs").records == delivered


def test_a_folder_of_the_first_release_is_reviewed_and_rejudged(tmp_path):
    folder = released_folder("adaptive", tmp_path)
    before = {line["url"]: line["fetched_at"] for line in Results(folder).pages()}
    assert Review(folder).question().excerpt
    assert len(rejudge(folder).went) <= 1
    assert (
        len({(line["url"], line["fetched_at"]) for line in Results(folder).pages()} & before.items()) >= len(before) - 1
    )


@pytest.mark.parametrize("count", [4, 30, 90])
def test_a_site_that_is_all_on_topic_is_kept_whole(web, crawl, count):
    web.pages = {f"{A}/": page(*(f"/{number}" for number in range(count)))}
    web.otherwise = lambda url: page(title=f"Birds of district {url.rpartition('/')[2]}")
    assert len((result := crawl()).kept) == count + 1
    assert rejudge(result.out).kept == count + 1
