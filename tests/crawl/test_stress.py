"""Odd replies in a real crawl, and what must hold for any input to the small parsers."""

import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from focused.core.config import DEFAULTS, read_config
from focused.core.entry import Entry
from focused.core.errors import Mistake
from focused.core.http import LONGEST_RETRY_AFTER, retry_after
from focused.core.reasons import Reason
from focused.core.urls import canonical
from focused.crawl.novelty import Memory
from focused.crawl.traps import Traps, pattern_of
from focused.downloader.robots import LONGEST_CRAWL_DELAY, Robots, rules_text
from focused.storage.job import MOST_PAGES, NAME_LENGTH, domain_of, folder_for, read_fields
from focused.storage.recrawl.schedule import LONGEST_INTERVAL, History, text_digest
from tests.support.web import A, html, page, reply


def soup(*parts):
    return st.lists(st.sampled_from(parts) | st.text(max_size=2), max_size=10).map("".join)


NUMBERS = st.sampled_from(["0", "-1", "7", "0.5", "nan", "inf", "1e999", "9" * 30, "²", "1,000", ""])
PATHS = soup("/", "a", "7", "*", "$", "%", "%2F", "%ff", "?", "=", "&", "#", "[", "..", ";", ":")
NAMES = soup("www.", "example", ".org", ".", "*.", "http://", ":80", "[", "]", "::1", "xn--", "ü", ",", "de", "@")
FIELDS = st.sampled_from(["User-agent", "Allow", "Disallow", "Crawl-delay", "Request-rate", "Visit-time", "Sitemap"])
RULES = st.lists(st.builds("{}: {}".format, FIELDS, PATHS | NUMBERS | NAMES), max_size=8).map("\n".join)
DATES = st.builds("Mon, {} Jan {} {}:00:00 {}".format, NUMBERS, NUMBERS, NUMBERS, NUMBERS | st.just("GMT"))


@given(RULES, st.binary(max_size=8), PATHS)
def test_a_rule_holds_whatever_junk_follows_it(rules, junk, path):
    ours = f"User-agent: *\nDisallow: /{'a' * 50}\nAllow: /{'b' * 50}"  # The longest rule that matches decides.
    robots = Robots(rules_text(200, f"{ours}\n{rules}\n".encode() + junk), "focused")
    assert [robots.allows(canonical(f"{A}/{letter * 50}{path.replace('..', '')}")) for letter in "ab"] == [False, True]
    assert 0 <= robots.crawl_delay <= LONGEST_CRAWL_DELAY


@given(RULES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_our_own_group_holds_whatever_the_others_say(rules, encoding, newline):
    text = f"User-agent: Focused/1.0\nDisallow: /private\nUser-agent: *\n{rules}".replace("\n", newline)
    robots = Robots(rules_text(200, text.encode(encoding)), "focused")
    assert not robots.allows(f"{A}/private/a")
    assert robots.allows(f"{A}/public")


@given(PATHS)
def test_a_suspected_pattern_refuses_its_links_but_no_seed(path):
    url = canonical(f"{A}/7/{path}") or f"{A}/7"
    assume((pattern := pattern_of(url)) and not Traps().refusal(Entry(url, 0.5, 1)))
    assert Traps([pattern]).refusal(Entry(url, 0.5, 1)).reason is Reason.TRAP
    assert not Traps([pattern]).refusal(Entry(url, 0.5, 0))


@given(st.text())
def test_the_same_text_again_is_no_news(text):
    said = Memory(20)
    said.has_news(f"{A}/1", text, is_series=True)
    assert not said.has_news(f"{A}/1", text, is_series=True)


@given(NUMBERS | DATES | st.text(), DATES | st.text())
def test_any_retry_after_is_a_wait_within_the_limit(value, date):
    assert 0 <= retry_after({"retry-after": value, "date": date}) <= LONGEST_RETRY_AFTER


@pytest.mark.filterwarnings("ignore:Possible nested set")
@given(st.sampled_from(list(DEFAULTS)), NUMBERS | soup("{", "}", "[", "]", "(", '"a"', ":", ",", "on"))
def test_any_setting_is_typed_or_a_mistake_that_names_it(name, value):
    try:
        config = read_config({name: value})
    except Mistake as mistake:
        config, said = None, str(mistake)
    if config is None:
        assert name in said
    else:
        assert all(math.isfinite(each) and each >= 0 for each in config.values() if isinstance(each, int | float))


def outcome(read, *arguments):
    """What a parser returns, or the Mistake that it raises."""
    try:
        return read(*arguments)
    except Mistake as mistake:
        return mistake


def test_every_default_is_accepted_as_it_would_be_typed():
    typed = {name: str(value) for name, value in DEFAULTS.items() if isinstance(value, str | int | float)}
    assert dict(read_config(typed)) == dict(DEFAULTS)


@given(
    st.sampled_from(["max_pages", "max_kept"]), st.integers(-MOST_PAGES, 2 * MOST_PAGES), st.sampled_from(["d", ",d"])
)
def test_a_budget_is_read_exactly_when_it_is_in_range(name, value, style):
    read = outcome(read_fields, {name: format(value, style)})
    assert read == {name: value} if (name == "max_pages") <= value <= MOST_PAGES else name in str(read)


@given(st.sampled_from(["max_pages", "max_kept", "domains", "country", "language"]), NUMBERS | NAMES)
def test_any_argument_is_read_or_a_mistake_that_names_it(name, value):
    if isinstance(fields := outcome(read_fields, {name: value}), Mistake):
        assert name in str(fields)
    else:
        [read] = fields.values()
        assert all(read) if isinstance(read, list) else 0 <= read <= MOST_PAGES


@given(
    soup("a", "7").filter(str.isascii).filter(str.isalnum), st.sampled_from(["", "*.", "www.", " HTTPS://www."]), NAMES
)
def test_a_domain_is_a_bare_name(label, prefix, junk):
    assert domain_of(f"{prefix}x{label}.org", "domains") == f"x{label.lower()}.org"
    read = outcome(domain_of, junk, "domains")
    assert isinstance(read, Mistake) or not set(read) & set("/@* ")


@given(st.text() | PATHS)
def test_any_topic_gets_a_folder_directly_under_the_root(topic):
    folder = folder_for(None, topic, "bfs", "crawls")
    assert str(folder.parent) == "crawls"
    assert len(folder.name) <= NAME_LENGTH + len("-bfs")


@given(st.lists(st.tuples(st.floats(0, 4e9), st.booleans()), max_size=20), st.floats(0, 4e9))
def test_a_schedule_is_sound_even_if_the_clock_jumps(visits, now):
    history = History(1e9)
    for when, changed in visits:
        history.add(when, changed)
    assert history.visited_at <= history.due_at <= history.visited_at + LONGEST_INTERVAL
    assert 0 <= history.chance_of_change(now) <= history.chance_of_change(now + 3600) <= 1


@given(st.text())
def test_a_new_line_of_words_changes_the_digest(text):
    assert text_digest("Birds", text) != text_digest("Birds", f"{text}\n\nHerons nest here")


def test_odd_replies_are_kept_or_named(web, crawl):
    charsets = ("utf-7", "utf-32", "idna", "hex", "undefined", "unicode_escape", '"\xff"')
    kept = {f"charset-{n}": reply(200, html(), Content_Type=f"text/html; charset={c}") for n, c in enumerate(charsets)}
    kept |= {
        "untyped": reply(200, html(), Content_Type=None),
        "headers": reply(200, html(), ETag="\xff", Last_Modified="99 Foo 99999", Link="<http://[>; rel=canonical"),
        "links": page("http://[", "http://a.example.org:99999/", head='<base href="http://[">'),
    }
    named = {
        "empty": (reply(200), Reason.NO_TEXT),
        "empty-file": (reply(200, Content_Type="application/pdf"), Reason.BROKEN_FILE),
        "zeros": (reply(200, bytes(5000)), Reason.UNWANTED_TYPE),
        "partial": (reply(206, html()), Reason.HTTP_ERROR),
        "endless": (reply(200, html(), Content_Length="9" * 30), Reason.TOO_LARGE),
        "nested": (page(body="<div>" * 100_000), Reason.TOO_COMPLEX),
    }
    web.pages = {f"{A}/{name}": answer for name, answer in kept.items()}
    web.pages |= {f"{A}/{name}": answer for name, (answer, _) in named.items()}
    result = crawl(seeds=",".join(web.pages))
    assert result.status == 0
    assert result.kept == sorted(f"{A}/{name}" for name in kept)
    assert result.reasons == {f"{A}/{name}": reason for name, (_, reason) in named.items()}
