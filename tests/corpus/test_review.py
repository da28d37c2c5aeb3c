import json
import os
import pty
import subprocess
import sys
import termios

import pytest

from focused.core.config import DEFAULTS
from focused.core.errors import Mistake
from focused.core.urls import key_of
from focused.corpus import judging
from focused.corpus.audit import Audit, read_quality
from focused.corpus.clusters import find_clusters
from focused.corpus.marking import mark
from focused.corpus.pages import reading
from focused.corpus.review import Review
from focused.documents import parallel
from focused.relevance.build import base_model
from focused.reports.card import data_card
from focused.reports.status import read_status
from focused.reports.why import explain
from focused.storage.marks import MODEL, read_marks
from focused.storage.reader import CrawlFolder
from tests.support.encoder import encoder
from tests.support.mercury import answer, sense_of, site, urls
from tests.support.needs import ROOT
from tests.support.web import A, page, slowly, wait_until

PLANET, ELEMENT, TAXES = urls("planet"), urls("element"), urls("taxes")


def why(folder, url):
    with CrawlFolder(folder) as crawl:
        return explain(crawl, url).verdict


def review(folder, *words, **pipes):
    command = [sys.executable, "-m", "focused", "review", str(folder), *words]
    return subprocess.Popen(command, cwd=folder, env={**os.environ, "PYTHONPATH": str(ROOT)}, text=True, **pipes)


def test_a_verdict_wins_everywhere_and_can_be_taken_back(crawled, crawl):
    before, out = crawled.records, crawled.out
    said = crawl.command("review", "out", "--off-topic", PLANET[0], "--on-topic", TAXES[0]).stdout
    assert "1 came and 1 went" in said
    assert crawled.kept == sorted({line["url"] for line in before} - {PLANET[0]} | {TAXES[0]})
    assert read_status(out).tally.kept == len(crawled.kept)
    assert why(out, PLANET[0]) == "fetched, not kept (off_topic): not on topic (marked so by you)"
    assert why(out, TAXES[0]) == "kept, as you marked it on topic"
    found = crawl.command(
        "search", "levy", "-s", f"FOCUSED_CRAWLS_DIR={crawl.folder}", "-s", "FOCUSED_RELEVANCE=lexical"
    ).stdout
    assert TAXES[0] in found

    mark(out, {PLANET[0]: True}, by=MODEL)
    assert PLANET[0] not in crawled.kept
    mark(out, dict.fromkeys([PLANET[0], TAXES[0]]))
    assert sorted(crawled.records, key=str) == sorted(before, key=str)
    assert read_marks(out) == {}
    assert "has not judged" in crawl.command("review", "out", "--on-topic", f"{A}/unseen").said


def test_a_verdict_on_a_page_holds_for_its_copies(web, crawl):
    same = page(title="Herons")
    web.pages = {f"{A}/": page("/a", "/b"), f"{A}/a": same, f"{A}/b": same}
    result = crawl("CONCURRENT_REQUESTS=1")
    mark(result.out, {f"{A}/a": False})
    assert crawl().kept == [f"{A}/"]
    mark(result.out, {f"{A}/a": None})
    assert len(result.kept) == 2


def test_a_program_answers_and_the_whole_corpus_follows(crawled, web):
    hits, asked = len(web.hits), []
    with review(crawled.out, "--json", "--questions", "9", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line in process.stdout:
            asked.append(question := json.loads(line))
            word = "s" if len(asked) == 1 else "Y\r" if sense_of(question["url"]) == "planet" else "n"
            print(word, file=process.stdin, flush=True)
    assert (process.returncode, len(asked), len(web.hits)) == (0, 9, hits)
    assert all(list(question) == ["url", "title", "excerpt"] and all(question.values()) for question in asked)
    assert len(read_marks(crawled.out)) == 8
    assert crawled.kept == PLANET


def test_single_keys_in_a_terminal(crawled):
    keyboard, terminal = pty.openpty()
    with review(crawled.out, stdin=terminal, stdout=subprocess.PIPE) as process:
        for key in "nuxmyq":
            said = ""
            while not said.endswith("[q]uit "):
                said += process.stdout.read(1) or pytest.fail(said)
            wait_until(lambda: not termios.tcgetattr(terminal)[3] & termios.ICANON)
            os.write(keyboard, key.encode())
        assert "The corpus holds" in process.stdout.read()
    assert list(read_marks(crawled.out).values()) == [True]


def test_a_wrong_answer_does_little_harm_and_the_preview_is_true(crawled):
    questions = Review(crawled.out)
    questions.answer(ELEMENT[0], True)
    questions.answer(ELEMENT[1], True)
    assert questions.undo() == ELEMENT[1]
    while questions.answered < 20:
        questions.answer(url := questions.question().url, sense_of(url) == "planet")
    assert questions.preview() == questions.apply()
    assert set(PLANET) <= set(crawled.kept)
    assert len(crawled.kept) <= len(PLANET) + 2
    with pytest.raises(Mistake, match="has not judged"):
        questions.answer(f"{A}/unseen", True)


def test_answers_hold_for_a_resume_and_for_another_crawl(web, crawl):
    web.pages = site()
    first = crawl(topic="mercury", spider="bfs", max_pages=41)
    answer(Review(first.out), 12)
    assert crawl(topic="mercury", spider="bfs").kept == PLANET
    web.pages = {url.replace("a.example", "c.example"): reply for url, reply in site().items()}
    moved = {url.replace("a.example", "c.example") for url in PLANET}
    seeds = ",".join(url for url in web.pages if not url.endswith("/"))
    kept = crawl(f"FOCUSED_MARKS={first.out}", topic="mercury", seeds=seeds, out="other").kept
    assert moved <= set(kept)
    assert len(kept) < 45  # of the 60 on mercury


def test_a_running_crawl_takes_a_mark_at_once(web, crawl):
    web.pages = {f"{A}/": page("/a", "/b", "/0"), f"{A}/a": page(), f"{A}/b": page(subject="taxes")}
    web.otherwise = lambda url: slowly(page(f"/{int(url.rpartition('/')[2]) + 1}"), 0.3)(None)
    process = crawl.start(spider="bfs")

    def kept():
        with CrawlFolder(crawl.out) as folder:
            return {line["url"] for line in folder.pages()}

    wait_until(lambda: (crawl.out / "pages.jsonl").exists() and f"{A}/1" in (crawl.out / "pages.jsonl").read_text())
    assert mark(crawl.out, {f"{A}/a": False, f"{A}/b": True}).pending
    wait_until(lambda: f"{A}/b" in kept(), 30)
    assert f"{A}/a" not in kept()
    assert process.poll() is None


def test_the_audit_measures_and_teaches_nothing(crawled, crawl):
    out, before = crawled.out, set(crawled.kept)
    assert json.loads(crawl.command("status", "out", "--json").stdout)["quality"] is None
    assert "the model's own opinion" in crawled.said
    answer(Audit(out, salt="0"), 30)
    assert before - set(crawled.kept) == before & {url for url, on_topic in read_marks(out).items() if not on_topic}
    stated = json.loads(crawl.command("status", "out", "--json").stdout)["quality"]
    assert stated["precision"]["low"] <= len(PLANET) / len(crawled.kept) <= stated["precision"]["high"] < 0.8
    assert stated["recall"]["high"] == 1
    assert not Review(out).preview().went
    with CrawlFolder(out) as folder:
        card = data_card(folder)
    assert f"| Precision | {read_quality(out).precision} |" in card
    assert f"| a.example.org | {len(crawled.kept)} |" in card

    answer(Review(out), 10)  # the sample stays sound for the corrected corpus
    assert crawled.kept == PLANET
    assert read_quality(out).precision.low > 0.7
    answer(Audit(out), 100)
    assert read_quality(out).precision.low == read_quality(out).recall.low == 1


def test_mercury_splits_into_its_senses(crawled):
    clusters = find_clusters(crawled.out)
    assert sorted(sorted(cluster.urls) for cluster in clusters) == sorted([PLANET, ELEMENT, urls("singer")])
    report = (crawled.out / "report.html").read_text()
    for cluster in clusters:
        assert "mercury" not in cluster.words
        assert f">{cluster.words[0]}<" in report


@pytest.mark.parametrize("relevance", ["lexical", "semantic"])
def test_workers_judge_blocks_as_this_process_does(crawled, monkeypatch, relevance):
    assert relevance == "lexical" or encoder()
    monkeypatch.setattr(judging, "BLOCK", 20)
    monkeypatch.setattr(judging, "FEW_BLOCKS", 0)
    monkeypatch.setattr(parallel, "_SERIAL_SECONDS", 0)
    with reading(crawled.out, DEFAULTS | {"FOCUSED_RELEVANCE": relevance}) as (pages, db):
        model = base_model(pages.topic, pages.config, None)
        assert model.name == relevance
        here, there = (judging.Judging(pages, db, each).scores() for each in (model, None))
    assert there == pytest.approx(here, abs=1e-4)


def test_blocks_corrected_in_turn_score_as_all_at_once(crawled, monkeypatch):
    monkeypatch.setattr(judging, "BLOCK", 20)
    mark(crawled.out, {PLANET[0]: True, ELEMENT[0]: False})
    with reading(crawled.out) as (pages, db):
        model = base_model(pages.topic, pages.config, None)
        in_turn, at_once = (judging.Judging(pages, db, model, teachable=each).scores() for each in (False, True))
    assert in_turn == pytest.approx(at_once, abs=1e-4)
    assert in_turn[key_of(ELEMENT[1])] < in_turn[key_of(PLANET[1])]
