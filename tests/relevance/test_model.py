import msgpack
import numpy as np
import pytest

from focused.core.config import DEFAULTS
from focused.core.document import Document
from focused.core.errors import Mistake
from focused.relevance.build import build_relevance
from focused.relevance.topics.topic import Topic
from tests.support.encoder import encoder
from tests.support.web import prose

SNAKE = "The python is a snake that coils around its prey. Pythons shed their scales, lay eggs and bask in the jungle. "
CODE = "Python is a programming language. A Python function returns a value, and the interpreter imports each module. "


@pytest.fixture(params=["lexical", "semantic"])
def build(request):
    if request.param == "semantic":
        encoder()

    def build(description="birds", examples=(), counterexamples=(), settings=None, **fields):
        settings = DEFAULTS | {"FOCUSED_RELEVANCE": request.param} | (settings or {})
        return build_relevance(Topic(description, description, **fields), settings, None, examples, counterexamples)

    return build


def page(text, title=""):
    return Document("http://a.example.org/", "text/html", title, text)


def about(subject):
    return page(prose(subject), subject)


def crawled(model, pages=30):
    for _ in range(pages):
        model.judge(about("birds"))
        model.judge(about("taxes"))
    return model


def test_a_crawl_that_is_all_on_topic_keeps_every_page(build):
    model = build()
    assert all(model.judge(about("birds")).keep for _ in range(150))


def test_a_crawl_that_is_all_off_topic_keeps_and_learns_nothing(build):
    model = build()
    assert not any(model.judge(about("taxes")).follow for _ in range(150))
    assert list(model.lexicon()) == ["birds"]


def test_the_key_term_keeps_its_weight_though_every_page_of_a_good_crawl_has_it(build):
    model, tests = build("software testing and unit tests"), "Each test has fixtures, and a test that fails is shown. "
    for number in range(40):
        model.judge(page(tests * 8 + prose("taxes", 60) + ["", " This software is free."][number % 2], "Tests"))
    resumed = build("software testing and unit tests")
    resumed.restore(model.state())
    for each in (model, resumed):
        assert each.judge(page(tests * 8 + prose("taxes", 60), "Fixtures")).keep
        assert not each.judge(page(f"{prose('taxes')} Each unit of the office has its software.", "Taxes")).keep


def test_a_mention_in_passing_is_not_enough(build):
    assert not build().judge(page(f"{prose('taxes')} The office has a view of birds.", "Taxes")).keep


def test_a_long_page_is_judged_from_all_through_it(build):
    assert build().judge(page(prose("taxes", 20) + prose("birds", 2000))).keep


def test_thresholds_decide_following_and_keeping(build):
    judgement = build(settings={"FOCUSED_KEEP_THRESHOLD": 1.0, "FOCUSED_FOLLOW_THRESHOLD": 0.0}).judge(about("taxes"))
    assert (judgement.follow, judgement.keep) == (True, False)


def test_words_are_learnt_from_the_best_pages(build):
    model = build()
    before = model.similarities(["reeds at dawn"])[0]
    lexicon = crawled(model).lexicon()
    assert next(iter(lexicon)) == "birds"
    assert "heron" in lexicon
    assert "invoice" not in lexicon
    learnt, unrelated = model.similarities(["reeds at dawn", "payroll ledger"])
    assert learnt > max(before + 0.1, unrelated + 0.2)


def test_the_topic_does_not_drift_to_what_its_pages_also_mention(build):
    model = build()
    for taxes in range(60):
        model.judge(page(prose("birds", max(12 - taxes // 3, 0)) + prose("taxes", taxes // 3)))
    assert not model.judge(about("taxes")).keep
    assert model.judge(about("birds")).keep


def test_copies_of_one_page_do_not_become_the_measure_of_the_others(build):
    model = build()
    for year in range(60):
        model.judge(page(f"No bird walks in {year}. Next birds", f"Birds {year}"))
    assert model.judge(about("birds")).keep


def test_excluded_phrases_rule_out_pages_and_links(build):
    model = build(exclude=["bird flu"])
    judgement = model.judge(page(f"{prose('birds', 500)} A case of Bird Flu. {prose('birds', 500)}"))
    assert (judgement.relevance, judgement.keep) == (0, False)
    assert model.judge(page(f"The flu of a bird. {prose()}")).keep
    assert [value > 0 for value in model.similarities(["birds' flu", "birds"])] == [False, True]


def test_keywords_count_by_their_weights(build):
    texts = ["mortgage", "lighthouse"]
    first = build(keywords={"mortgage": 3, "lighthouse": 1}).similarities(texts)
    second = build(keywords={"mortgage": 1, "lighthouse": 3}).similarities(texts)
    assert first[0] > first[1]
    assert second[0] < second[1]


def test_a_keyword_phrase_counts_more_than_its_words_apart(build):
    together, apart = build("money", keywords={"interest rate": 1}).similarities(["interest rates", "rates interest"])
    assert together > apart


def test_related_terms_count_for_links_and_not_for_pages(build):
    plain, related, taxes = build(), build(related={"tax": 0.5}), about("taxes")
    assert related.similarities(["tax"])[0] > plain.similarities(["tax"])[0] + 0.05
    assert related.judge(taxes).relevance == pytest.approx(plain.judge(taxes).relevance, abs=0.01)


def test_examples_tell_two_senses_apart(build):
    model = build("python", [page(SNAKE * 3)], [page(CODE * 3)])
    assert model.judge(page("A python is a large snake. This python lays eggs in the jungle and hunts prey.")).keep
    assert not model.judge(page("Write a Python function in a module. The Python interpreter returns its value.")).keep


def test_a_mark_steers_and_can_be_taken_back(build):
    model, code = build("python"), page(CODE * 3)
    assert model.judge(code).keep
    model.mark(code, on_topic=False)
    assert not model.judge(code).keep
    model.mark(code, on_topic=True)
    assert model.judge(code).keep


def test_what_was_learnt_survives_a_resume(build):
    first, second = crawled(build()), build()
    first.mark(page(CODE), on_topic=False)
    second.restore(msgpack.unpackb(msgpack.packb(first.state())))
    assert second.lexicon().keys() == first.lexicon().keys()
    mixed = page(prose("birds", 4) + prose("taxes", 8))
    assert second.judge(mixed).relevance == pytest.approx(first.judge(mixed).relevance, abs=0.02)


def test_a_state_of_another_version_is_ignored(build):
    model = build()
    model.restore(crawled(build(), 3).state() | {"version": 0})
    assert list(model.lexicon()) == ["birds"]


@pytest.mark.parametrize("text", ["", " ", "\x00\ud800", "9" * 50_000, "鳥" * 5000])
def test_odd_text_is_judged_off_topic(build, text):
    model = build("taxes")
    assert not model.judge(page(text, text)).keep
    assert 0 <= model.similarities([text])[0] <= 1
    assert model.similarities([]) == []


def test_pages_and_short_texts_share_a_space(build):
    model = build()
    vectors = model.embed(["heron", "invoice"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1], abs=1e-4)
    near, far = vectors @ model.judge(page(f"{prose()} heron")).vector
    assert near > far


def test_meanings_find_what_words_do_not():
    encoder()
    model = build_relevance(Topic("birds", "birds"), DEFAULTS)
    near, far = model.similarities(["Emperor Penguin", "Emperor Augustus"])
    assert near > far + 0.1


@pytest.mark.parametrize(
    ("topic", "language", "on", "off"),
    [
        ("arrecifes", "es", "El arrecife vive en el mar. Los arrecifes crecen.", "El banco sube los impuestos."),
        ("পাখি", "bn", "পাখিরা গান গায়। পাখির বাসা গাছে।", "ব্যাংক ঋণ দেয় এবং কর নেয়।"),
        ("珊瑚礁", None, "珊瑚礁是海洋生态系统。保护珊瑚礁很重要。", "银行提高了贷款利率和税收。"),
    ],
)
def test_a_topic_in_another_language_is_lexical_and_says_so(topic, language, on, off, caplog):
    model = build_relevance(Topic(topic, topic, language=language), DEFAULTS)
    assert model.name == "lexical"
    assert ["FOCUSED_ENCODER=multilingual" in message for message in caplog.messages] == [True]
    assert [model.judge(page(text * 3)).keep for text in (on, off)] == [True, False]


def test_a_lexical_topic_needs_a_telling_word():
    with pytest.raises(Mistake, match="add a telling word"):
        build_relevance(Topic("the 100", "the 100"), DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"})
