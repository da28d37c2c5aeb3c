"""Trains the spelling model: `pip install wordfreq`, then `python models/spelling/train.py`."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import softmax
from wordfreq import top_n_list

from focused.documents.spelling import BUCKETS, SCALE, VERSION, features

LANGUAGES = "en de fr es pt it ca ro nl sv da nb is fi hu pl cs sk sl sh lt lv tr id fil vi ru uk bg mk ar fa ur"
NOT_LATIN = ("ru", "uk", "bg", "mk", "ar", "fa", "ur")
LENDERS = ("de", "es", "fr", "it", "pt", "nl")  # whose words turn up most in English text
RENAMED = {"nb": "no", "sh": "hr", "fil": "tl"}
WORDS, EPOCHS, BATCH, RATE = 30_000, 4, 8192, 0.2


def examples():
    """Each language's commonest words, less those that have strayed in from a language where they are far commoner."""
    lists = {language: top_n_list(language, WORDS * (3 if language == "en" else 1)) for language in LANGUAGES.split()}
    ranks = {language: {word: rank for rank, word in enumerate(words)} for language, words in lists.items()}
    for label, (language, words) in enumerate(lists.items()):
        sources, factor = (LENDERS, 8) if language == "en" else (["en"], 2)
        for rank, word in enumerate(words):
            is_stray = any(ranks[source].get(word, rank) * factor < rank - 2000 for source in sources)
            if word.isalpha() and not is_stray and not (language in NOT_LATIN and word.isascii()):
                yield features(word), label, 3 * (1 + rank / 100) ** -0.4


def train():
    """Softmax regression by AdaGrad."""
    rows, labels, importance = zip(*((np.int32(row), *rest) for row, *rest in examples()), strict=True)
    labels, importance, columns = np.array(labels), np.float32(importance), np.concatenate(rows)
    ends = np.cumsum([0, *map(len, rows)])
    matrix = csr_matrix((np.ones(len(columns), np.float32), columns, ends), shape=(len(rows), BUCKETS))
    weights = np.zeros((BUCKETS, labels.max() + 1), np.float32)
    squares = np.ones_like(weights)
    random = np.random.default_rng(0)
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(rows)), len(rows) // BATCH):
            errors = softmax(matrix[batch] @ weights, axis=1)
            errors[np.arange(len(batch)), labels[batch]] -= 1
            gradient = matrix[batch].T @ (errors * importance[batch, None])
            squares += gradient**2
            weights -= RATE * gradient / np.sqrt(squares)
    return np.round(weights * SCALE).clip(-127, 127).astype(np.int8)


if __name__ == "__main__":
    names = [RENAMED.get(language, language) for language in LANGUAGES.split()]
    np.savez_compressed(Path(__file__).with_name(f"weights.v{VERSION}.npz"), languages=names, weights=train())
