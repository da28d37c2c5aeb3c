"""Saving a trained classifier, with a card that says what it was trained on and how well it did."""

from collections.abc import Sequence
from pathlib import Path

from focused import __version__
from focused.core.errors import Mistake
from focused.core.files import replacing
from focused.core.terminal import printable
from focused.relevance.classifier.model import KIND
from focused.relevance.classifier.training import FOLDS, Training

FEW_EXAMPLES = 20
SHOWN_WORDS = 12


def check_target(out: Path) -> None:
    """Only an older classifier may be written over."""
    if out.is_dir():
        raise Mistake(f"{out} is a folder; name a file for the classifier")
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if KIND.encode() not in file.read(100):
                raise Mistake(f"{out} exists and is not a classifier; name another file")


def save(training: Training, out: Path, sources: Sequence[str]) -> Path:
    """Returns the path of the card."""
    check_target(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    card = out.with_suffix(".card.md")
    for path, text in ((out, training.classifier.dumps()), (card, _card(training, sources))):
        with replacing(path) as draft:
            draft.write_text(text, "utf-8")
    return card


def report(training: Training) -> str:
    lines = [f"Trained on {training.examples:,} pages on topic and {training.counterexamples:,} off topic.", ""]
    lines.append(f"{'cross-validated':18}precision  recall")
    for model, figures in training.figures.items():
        precision = "unknown" if figures.precision is None else f"{figures.precision:.2f}"
        lines.append(f"{model:18}{precision:>9}{figures.recall:8.2f}")
    lines.append("")
    weights = training.classifier.lexical[-1].weights
    for heading, sign in (("For", 1), ("Against", -1)):
        words = [name[5:] for name, weight in weights.items() if name.startswith("text:") and sign * weight > 0]
        if words:
            lines.append(f"{heading}: {printable(', '.join(words[:SHOWN_WORDS]))}")
    if not training.counterexamples:
        lines.append("With no pages off topic, precision cannot be measured. A few would sharpen the classifier.")
    elif min(training.examples, training.counterexamples) < FEW_EXAMPLES:
        lines.append(f"With under {FEW_EXAMPLES} pages of a kind, these figures are rough.")
    return "\n".join(lines)


def _card(training: Training, sources: Sequence[str]) -> str:
    classifier = training.classifier
    data = "\n".join(f"    {printable(source, 300)}" for source in sources)
    figures = "\n".join(f"    {line}".rstrip() for line in report(training).split("\n"))
    meanings = " The semantic model adds the sentence encoder's vector of its opening." if classifier.semantic else ""
    contrast = ", and a logistic regression must set it apart from the pages off topic" * (len(classifier.lexical) > 1)
    return f"""# Page classifier

Made by `scrapy train` of focused {__version__}. Use it with `-s FOCUSED_CLASSIFIER=FILE`.

## Data

{data}

## Method

A page is described by the stems of its text, title and URL, and the shapes of the figures in its title.{meanings}
To be kept it must be near the mean of the pages on topic{contrast}.

## Figures

Each page was judged by a classifier trained without it ({FOLDS} folds). Pages from other sites may fare worse.

{figures}
"""
