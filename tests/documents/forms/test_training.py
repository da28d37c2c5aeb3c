import gzip
import json
import re

import pytest

from focused.core.errors import Mistake
from focused.documents.forms.classifier import load_classifier
from focused.documents.forms.training import train_forms
from tests.support.dry_run import parse
from tests.support.needs import shared

HTML = "<form><input name=zorp></form><form><input name=blick></form><form></form>"
PAGES = [{"url": f"http://site{n}.example/", "html": HTML, "forms": ["search", "login", None]} for n in range(4)]
LINES = "\n".join(map(json.dumps, PAGES))


def test_search_forms_are_told_across_domains_and_the_bundled_model_is_current(tmp_path):
    report = train_forms(shared("sets", "forms", "pages.jsonl.xz"), tmp_path / "forms.json")
    assert float(re.search(r"F1 (\S+)", report)[1]) >= 0.94
    trained, bundled = load_classifier(str(tmp_path / "forms.json")).weights, load_classifier().weights
    assert max(abs(trained.get(name, 0) - bundled.get(name, 0)) for name in trained | bundled) < 0.1


@pytest.mark.parametrize(
    "saved", [LINES.encode(), (LINES + "\n\n").replace("\n", "\r\n").encode("utf-8-sig"), gzip.compress(LINES.encode())]
)
def test_a_users_own_labels_make_a_classifier(tmp_path, saved):
    (tmp_path / "pages").write_bytes(saved)
    assert "8 labelled forms from 4 domains" in train_forms(tmp_path / "pages", tmp_path / "model.json")
    classifier = load_classifier(str(tmp_path / "model.json"))
    search, other, _ = map(classifier.confidence, parse("http://new.example/", HTML).forms)
    assert search > 0.5 > other


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"", "at least 3 domains"),
        (LINES.replace("login", "search").encode(), "of other kinds"),
        (LINES.encode() + b"\nurl,html", "line 5 is not JSON"),
        (b'{"url": "http://a.example/"}', "needs url and html"),
        (b'{"url": "a b", "html": "", "forms": []}', "no http"),
        (b'{"url": "http://a.example/", "html": "", "forms": [1]}', "must hold a kind"),
        (LINES.encode("utf-16"), "UTF-16"),
        (gzip.compress(LINES.encode())[:-20], "cannot read"),
    ],
)
def test_a_bad_file_names_its_fault_and_spares_the_old_model(tmp_path, saved, cause):
    (tmp_path / "pages").write_bytes(saved)
    (tmp_path / "model.json").write_text("old")
    with pytest.raises(Mistake, match=cause):
        train_forms(tmp_path / "pages", tmp_path / "model.json")
    assert (tmp_path / "model.json").read_text() == "old"


@pytest.mark.parametrize("text", ["", "[]", '{"format": "focused form classifier", "version": 99}'])
def test_another_file_is_no_classifier(tmp_path, text):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(Mistake, match="is no form classifier"):
        load_classifier(str(tmp_path / "model.json"))
