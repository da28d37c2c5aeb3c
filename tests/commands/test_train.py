import re

import pytest

from focused.core.config import DEFAULTS
from focused.relevance.classifier.model import Classifier
from focused.reports.verdicts import train_from_marks
from focused.storage.marks import add_mark
from tests.support.web import A, B, html, page, plain, prose

LEXICAL = ("-s", "FOCUSED_RELEVANCE=lexical", "-s", "DOWNLOAD_DELAY=0")


def advert():
    """As much about birds as the other pages are, but of another kind."""
    return {"title": "Birds for sale", "text": f"{prose(sentences=6)} Price reduced, order today, delivery is free."}


def bird_site(web):
    links = [f"/{kind}/{number}" for kind in ("wild", "sale") for number in range(5)]
    web.pages = {f"{A}{link}": page(**advert()) if "sale" in link else page() for link in links}
    web.pages[f"{A}/"] = page(*links, subject="taxes")
    return [f"{A}/wild/{number}" for number in range(5)], [f"{A}/sale/{number}" for number in range(5)]


def test_a_classifier_from_folders_decides_what_a_crawl_keeps(web, crawl, tmp_path):
    for folder, parts in (("good", dict), ("bad", advert)):
        (tmp_path / folder).mkdir()
        for number in range(6):
            (tmp_path / folder / f"{number}.html").write_text(html(**parts()))
    result = crawl.command("train", "good", "--against", "bad", "-o", "models/wild.json", *LEXICAL)
    assert re.search(r"lexical +1.00 +1.00", result.stdout), result.said
    assert "off topic: bad" in (tmp_path / "models/wild.card.md").read_text()

    wild, adverts = bird_site(web)
    assert crawl(spider="bfs", out="plain").kept == sorted(wild + adverts)
    assert crawl("FOCUSED_CLASSIFIER=models/wild.json", spider="bfs").kept == wild


def test_five_urls_and_no_counterexamples(web, crawl, tmp_path):
    web.pages = {f"{B}/{number}": page() for number in range(6)} | {
        f"{B}/robots.txt": plain("User-agent: *\nDisallow: /5")
    }
    (tmp_path / "good.csv").write_text("name,url\n" + "".join(f"page,{B}/{number}\n" for number in range(6)))
    result = crawl.command("train", "good.csv", *LEXICAL)
    assert "Trained on 5 pages on topic and 0 off topic" in result.stdout, result.said
    assert "precision cannot be measured" in result.stdout
    assert f"{B}/5" in result.said
    assert f"{B}/5" not in web.asked


def test_a_crawls_marks_train_without_fetching(web, crawl, tmp_path):
    wild, adverts = bird_site(web)
    out = crawl(spider="bfs").out
    for url in wild[:4] + adverts[:2]:
        add_mark(out, url, url in wild)
    asked = len(web.hits)

    report = train_from_marks(out, DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"})
    assert "4 pages on topic and 3 off topic" in report  # the home page was rejected by the crawl
    assert Classifier.load(out).lexical[1].weights["text:price"] < 0

    (tmp_path / "marks.txt").write_text(f"{wild[4]} yes\n{adverts[2]} no\n{B}/unseen yes")
    result = crawl.command("train", "--crawl", out, "--marks", "marks.txt", *LEXICAL)
    assert "5 pages on topic and 4 off topic" in result.stdout, result.said
    assert f"{B}/unseen" in result.said
    assert len(web.hits) == asked


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "name some pages"),
        (("good", "--bad", "bad"), "unknown option --bad"),
        (("good", "-o", "notes.txt"), "notes.txt exists and is not a classifier"),
        (("--forms", "gone.jsonl"), "gone.jsonl"),
    ],
)
def test_mistakes(crawl, tmp_path, words, message):
    (tmp_path / "notes.txt").write_text("mine")
    result = crawl.command("train", *words)
    assert (result.status, message in result.said) == (2, True), result.said
    assert (tmp_path / "notes.txt").read_text() == "mine"
