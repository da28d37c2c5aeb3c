import json
import random
import subprocess
import sys

import pytest

from focused.core.config import DEFAULTS
from focused.core.document import Document
from focused.core.errors import Mistake
from focused.relevance.classifier.model import Classifier
from focused.relevance.classifier.training import train
from tests.support.encoder import encoder
from tests.support.web import prose

LEXICAL = DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"}
SOUP = Document("http://a.org/", "text/html", "Soup", "Chop the onions, fry them in butter and add the stock.")


def pages(subject, count):
    return [Document("http://a.org/", "text/html", subject, prose(subject, 4), language="en") for _ in range(count)]


@pytest.mark.parametrize(("examples", "counterexamples"), [(3, 0), (5, 0), (5, 1), (3, 2), (20, 40)])
def test_unseen_pages_are_told_apart(examples, counterexamples):
    training = train(pages("birds", examples), pages("taxes", counterexamples), LEXICAL)
    unseen = [*pages("birds", 3), *pages("taxes", 3), SOUP, Document("http://a.org/", "text/html")]
    assert [training.classifier.probability(page) >= 0.5 for page in unseen] == [True] * 3 + [False] * 5
    assert training.figures["lexical"].precision == (1 if counterexamples else None)


def test_the_figures_come_from_pages_that_were_held_out():
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfgklmnprtvz", k=7)) for _ in range(200)]
    noise = [Document("", "text/html", text=" ".join(rng.sample(words, 40))) for _ in range(80)]
    training = train(noise[:40], noise[40:], LEXICAL)
    assert training.figures["lexical"].precision < 0.7


def test_the_encoder_adds_meaning():
    def page(text):
        return Document("", "text/html", text=text, language="en")

    model = encoder()
    birds = ["Herons wade in marshes", "Owls hunt at night", "Swallows migrate south", "Robins sing at dawn"]
    money = ["File your tax return", "Invoices are due monthly", "Payroll software", "Mortgage rates rose"]
    classifier = train(list(map(page, birds)), list(map(page, money)), DEFAULTS).classifier
    assert classifier.probability(page("Sparrows and finches"), model) > 0.5
    assert classifier.probability(page("Sparrows and finches")) < 0.5
    assert classifier.probability(page("Bank accounts"), model) < 0.5


def test_copies_and_contradictions_do_not_count(caplog):
    first, second, disputed = pages("birds", 3)
    with pytest.raises(Mistake, match="at least 3 different pages on topic, not 2"):
        train([first, first, second, disputed], [disputed], LEXICAL)
    assert "both for and against" in caplog.text


@pytest.fixture(scope="module")
def trained():
    return train(pages("birds", 5), pages("taxes", 5), LEXICAL).classifier


def test_a_saved_classifier_is_the_same_and_needs_no_scikit_learn(trained, tmp_path):
    (tmp_path / "classifier.json").write_text(trained.dumps(), "utf-8")
    assert Classifier.load(tmp_path) == trained
    code = (
        "import sys, focused.relevance.classifier.model; sys.exit('sklearn' in sys.modules or 'scipy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "format 99"),
        ({"kind": "forms"}, "not a page classifier"),
        ({"lexical": []}, "damaged"),
        ({"lexical": [{"bias": "NaN", "weights": {}}]}, "damaged"),
        ({"link": None}, "damaged"),
        ({"language": 3}, "damaged"),
    ],
)
def test_a_bad_file_is_refused(trained, tmp_path, change, message):
    (tmp_path / "c.json").write_text(json.dumps(json.loads(trained.dumps()) | change))
    with pytest.raises(Mistake, match=message):
        Classifier.load(tmp_path / "c.json")
