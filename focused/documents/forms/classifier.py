"""Tells search forms from the rest, by the coefficients of a logistic regression."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from focused.core.document import Form
from focused.core.errors import Mistake
from focused.core.resources import bundled
from focused.documents.forms.features import features_of

FORMAT = "focused form classifier"
VERSION = 1
THRESHOLD = 0.5
MAX_BYTES = 50 * 1024 * 1024


@dataclass(frozen=True)
class FormClassifier:
    bias: float
    weights: dict[str, float]

    def confidence(self, form: Form) -> float:
        """The probability that this is a search form."""
        weight = self.weights.get
        odds = self.bias + sum(weight(name, 0.0) * value for name, value in features_of(form).items())
        return (1 + math.tanh(odds / 2)) / 2  # the logistic function, in a shape that cannot overflow

    def dumps(self) -> str:
        model = {"format": FORMAT, "version": VERSION, "bias": self.bias, "weights": self.weights}
        return json.dumps(model, ensure_ascii=False, indent=0) + "\n"


def load_classifier(path: str = "") -> FormClassifier:
    """The classifier that `scrapy train --forms` wrote to this file, or else the bundled one."""
    try:
        with (Path(path).expanduser() if path else bundled("models", "forms.json")).open("rb") as file:
            model = json.loads(file.read(MAX_BYTES))
        if (model["format"], model["version"]) != (FORMAT, VERSION):
            raise ValueError
        return FormClassifier(float(model["bias"]), {name: float(value) for name, value in model["weights"].items()})
    except OSError as error:
        raise Mistake(f"cannot read the form classifier {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Mistake(f"{path} is no form classifier of version {VERSION}; `scrapy train --forms` makes one") from None
