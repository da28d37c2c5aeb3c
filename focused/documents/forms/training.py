"""Trains the form classifier on labelled pages, and cross-validates it by domain."""

import gzip
import json
import lzma
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from focused.core.document import Form
from focused.core.errors import Mistake
from focused.core.urls import canonical, host_of, site_of
from focused.documents.forms.classifier import THRESHOLD, FormClassifier
from focused.documents.forms.features import features_of
from focused.documents.html.forms import read_forms

FOLDS = 10
MIN_DOMAINS = 3  # with search forms, and as many with other forms
MAX_LINE_BYTES = 20 * 1024 * 1024
MAX_EXAMPLES = 100_000
_REGULARISATION = 5.0  # scikit-learn's C


class Example(NamedTuple):
    form: Form
    is_search: bool
    domain: str


def train_forms(path: Path, out: Path) -> str:
    """Write a classifier trained on the pages in `path` to `out`, and return the report."""
    if out.exists() and out.samefile(path):
        raise Mistake(f"{out} is the training file; name another file for the classifier")
    examples, skipped = read_examples(path)
    for is_search, kind in ((True, 'labelled "search"'), (False, "of other kinds")):
        if len({example.domain for example in examples if example.is_search == is_search}) < MIN_DOMAINS:
            raise Mistake(f"{path} needs forms {kind} from at least {MIN_DOMAINS} domains")
    report = _cross_validate(examples)
    classifier = fit(examples)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(classifier.dumps(), encoding="utf-8")
    searches, domains = sum(example.is_search for example in examples), len({example.domain for example in examples})
    lines = [f"{len(examples):,} labelled forms from {domains:,} domains, of which {searches:,} are search forms"]
    if skipped:
        lines.append(f"{skipped:,} pages left out, as they have more or fewer forms than labels")
    return "\n".join([*lines, *report, f"Wrote {len(classifier.weights):,} coefficients to {out}"])


def fit(examples: Sequence[Example]) -> FormClassifier:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    rows = [features_of(example.form) for example in examples]
    # A feature of one domain alone teaches nothing about other sites.
    pairs = {(name, example.domain) for example, row in zip(examples, rows, strict=True) for name in row}
    shared = {name for name, domains in Counter(name for name, _ in pairs).items() if domains > 1}
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([{name: row[name] for name in row.keys() & shared} for row in rows])
    model = LogisticRegression(C=_REGULARISATION, max_iter=1000).fit(matrix, [each.is_search for each in examples])
    weights = zip(vectorizer.feature_names_, model.coef_[0].round(3).tolist(), strict=True)
    return FormClassifier(round(float(model.intercept_[0]), 3), {name: weight for name, weight in weights if weight})


def _cross_validate(examples: Sequence[Example]) -> list[str]:
    from sklearn.metrics import precision_recall_fscore_support

    # Domains go to the folds in turn, those with search forms first, so that every fold trains on both kinds.
    kinds = {(example.domain, example.is_search) for example in examples}
    domains = sorted(
        {domain for domain, _ in kinds}, key=lambda d: ((d, True) not in kinds, (d, False) not in kinds, d)
    )
    folds = min(FOLDS, len(domains))
    truth, predictions, seconds = [], [], 0.0
    for fold in range(folds):
        held_out = set(domains[fold::folds])
        classifier = fit([example for example in examples if example.domain not in held_out])
        tests = [example for example in examples if example.domain in held_out]
        start = time.process_time()
        predictions += [classifier.confidence(example.form) >= THRESHOLD for example in tests]
        seconds += time.process_time() - start
        truth += [example.is_search for example in tests]
    precision, recall, f1, _ = precision_recall_fscore_support(truth, predictions, average="binary", zero_division=0)
    return [
        f"Search forms, in {folds} folds by domain: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}",
        f"{1000 * seconds / len(examples):.2f} ms of CPU time a form",
    ]


def read_examples(path: Path) -> tuple[list[Example], int]:
    """The labelled forms, and the number of pages whose labels cannot be matched to their forms."""
    examples: list[Example] = []
    skipped = 0
    for number, line in _lines(path):
        url, domain, html, labels = _page(line, f"{path}, line {number}")
        forms = read_forms(LexborHTMLParser(html), url)
        if len(forms) != len(labels):
            skipped += 1
            continue
        pairs = zip(forms, labels, strict=True)
        examples += [Example(form, label.strip().lower() == "search", domain) for form, label in pairs if label]
        if len(examples) > MAX_EXAMPLES:
            raise Mistake(f"{path} holds more than {MAX_EXAMPLES:,} labelled forms")
    return examples, skipped


def _page(line: bytes, place: str) -> tuple[str, str, str, list[str | None]]:
    try:
        page = json.loads(line)
    except (ValueError, RecursionError):
        raise Mistake(f"{place} is not JSON in UTF-8; each line must be an object with url, html and forms") from None
    match page:
        case {"url": str(address), "html": str(html), "forms": list(labels)}:
            if not all(label is None or isinstance(label, str) for label in labels):
                raise Mistake(f'{place}: forms must hold a kind, such as "search", or null for each form')
            if (url := canonical(address)) is None:
                raise Mistake(f"{place}: {address[:100]!r} is no http(s) URL")
            return url, str(page.get("domain") or site_of(host_of(url))), html, labels
    raise Mistake(f"{place} needs url and html as text, and forms as a list")


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        with _open(path) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
                if len(line) > MAX_LINE_BYTES:
                    raise Mistake(f"{path}, line {number} is longer than {MAX_LINE_BYTES // 2**20} MiB")
                if line.strip():
                    yield number, line
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise Mistake(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _open(path: Path) -> IO[bytes] | gzip.GzipFile:
    with path.open("rb") as file:
        start = file.read(6)
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Mistake(f"{path} is saved as UTF-16; save it as UTF-8")
    if start == b"\xfd7zXZ\x00":
        return lzma.open(path)
    return gzip.open(path) if start.startswith(b"\x1f\x8b") else path.open("rb")
