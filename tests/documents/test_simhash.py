import random

import pytest

from focused.core.document import Document
from focused.documents.simhash import fingerprint
from tests.support import files
from tests.support.reading import PROSE, reading


def distance(one, other):
    first, second = (Document("", "", text=text) if isinstance(text, str) else text for text in (one, other))
    return (fingerprint(first) ^ fingerprint(second)).bit_count()


def writing(seed, letters, space):
    chance = random.Random(seed)
    return space.join("".join(chance.choices(letters, k=chance.randint(2, 7))) for _ in range(3000))


@pytest.mark.parametrize(
    ("letters", "space"),
    [("etaoinshrdlu", " "), ("оеаинтсрвлк", " "), ("珊瑚礁海水鱼类生物的是在有", ""), ("কখগঘচছজটডতদনপ", " ")],
)
def test_small_edits_are_near_and_other_texts_far(letters, space):
    texts = [writing(seed, letters, space) for seed in range(10)]
    assert sum(distance(text, text[:500] + text[510:]) <= 3 for text in texts) >= 9
    assert min(distance(texts[0], text) for text in texts[1:]) > 12


def test_case_spacing_and_typography_do_not_count():
    assert distance(f"It’s so. {PROSE}", f"IT'S SO\n\n{PROSE.replace(', ', ' — ')}") == 0


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Visitor 8812", "Visitor 19,204"),
        ("You are visitor number 12.", "You are visitor number 13."),
        ("1,204 views", "7 views"),
        ("Last updated 2024-03-05 10:15", "Last updated 2025-11-30 23:59"),
        ("Printed on Monday, 4 March 2024", "Printed on Friday, 1 November 2025"),
        ("As of Mar 4, 2024 at 9:05 am", "As of Dec 25, 2026 at 11:40 pm"),
        ("Mon Mar 4 10:00:00 2024", "Fri Dec 25 02:00:00 2026"),
        ("Stand: 04.03.2024", "Stand: 25.12.2026"),
        ("Page generated in 0.021 seconds", "Page generated in 0.3 seconds"),
        ("© 2019-2024", "© 2019-2025"),
    ],
)
@pytest.mark.parametrize("text", [PROSE, "Deposit | 5.5\nLoan | 9"])
def test_another_counter_or_date_makes_no_new_document(text, one, other):
    assert distance(f"{text}\n\n{one}", f"{text}\n\n{other}") == 0


SHEETS = {
    "html": lambda rows: f"<p>{PROSE * 9}<table>" + "".join(f"<tr><td>{name}<td>{rate}" for name, rate in rows),
    "list": lambda rows: f"<p>{PROSE * 9}<ul>" + "".join(f"<li>{name}: {rate}" for name, rate in rows),
    "pdf": lambda rows: files.pdf([PROSE[:90]] * 9 + [f"{name} {rate}" for name, rate in rows]),
    "xlsx": files.xlsx,
}


@pytest.mark.parametrize("make", SHEETS.values(), ids=SHEETS)
@pytest.mark.parametrize(("old", "new"), [(5.25, 5.5), (500, 600)])
def test_one_new_rate_makes_a_new_sheet(make, old, new):
    one, other = (
        reading(make([("Savings", 3), ("Locker", 2000), ("Loan", rate), ("Online", 4)])) for rate in (old, new)
    )
    assert distance(one, other) > 3


def test_a_rate_is_not_taken_for_a_counter():
    assert distance(f"{PROSE}\nOnline | 4.5", f"{PROSE}\nOnline | 4.6") > 3


def test_a_rate_in_prose_counts():
    assert distance(f"{PROSE * 9} The rate is 5%.", f"{PROSE * 9} The rate is 6%.") > 3


def test_documents_without_text_are_not_each_other():
    assert distance(Document("http://example.org/a", ""), Document("http://example.org/b", "")) > 3


def test_fingerprints_are_stable_since_crawls_store_them():
    assert fingerprint(Document("", "", text=f"{PROSE}\nCover | 31%")) == 5366815090847475264
