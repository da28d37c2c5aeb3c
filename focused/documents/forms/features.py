"""A form as the classifier sees it: its structure, its words, and the concepts that they name."""

from collections import Counter

from focused.core.document import Field, Form
from focused.documents.forms.vocabulary import concepts_in, words_of

BUTTONS = frozenset({"submit", "image", "button"})
TYPED = frozenset({"text", "search"})
MAX_WORDS = 60  # of each zone
NGRAM = 4  # characters; pieces of words carry over to other spellings and to names run together


def features_of(form: Form) -> dict[str, float]:
    features = dict.fromkeys(_structure(form), 1.0)
    for zone, text in _zones(form).items():
        words = list(dict.fromkeys(words_of(text)))[:MAX_WORDS]
        pieces = {f"{zone}:{word}" for word in words}
        if zone not in ("text", "options"):
            pieces.update(f"~{word[start : start + NGRAM]}" for word in words for start in range(len(word) - NGRAM + 1))
        for piece in pieces:
            features[piece] = features.get(piece, 0.0) + len(pieces) ** -0.5
        for concept in {concept for word in words for concept in concepts_in(word)}:
            features[f"{zone} says {concept}"] = features[f"says {concept}"] = 1.0
    return features


def inputs_of(form: Form) -> list[Field]:
    """The fields that a person fills in."""
    return [field for field in form.fields if field.kind not in BUTTONS and field.kind not in ("hidden", "reset")]


def _structure(form: Form) -> list[str]:
    kinds = Counter(field.kind for field in form.fields)
    typed = sum(kinds[kind] for kind in TYPED)
    inputs = len(inputs_of(form))
    return [
        f"method {form.method}",
        f"method {form.method}, typed {min(typed, 2)}",
        f"typed {min(typed, 4)}",
        f"inputs {min(inputs.bit_length(), 4)}",
        f"lists {min(kinds['select'], 3)}",
        f"buttons {min(sum(kinds[kind] for kind in BUTTONS), 2)}",
        *(f"has {kind}" for kind in kinds),
    ]


def _zones(form: Form) -> dict[str, str]:
    inputs = inputs_of(form)
    return {
        "action": form.action.split("/", 3)[-1],
        "names": " ".join(field.name for field in inputs),
        "labels": " ".join(f"{field.label} {field.value if field.kind in TYPED else ''}" for field in inputs),
        "options": " ".join(field.options[0][1] for field in inputs if field.options),
        "buttons": " ".join(f"{field.label} {field.name}" for field in form.fields if field.kind in BUTTONS),
        "hidden": " ".join(field.name for field in form.fields if field.kind == "hidden"),
        "markup": form.markup,
        "text": form.text[:400],
    }
