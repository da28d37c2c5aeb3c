"""Trains the main-text classifier: `PYTHONPATH=. python models/main_text/train.py SETS [--folds FOLDER]`.

SETS is a folder that holds `pagetypes/pages.jsonl.xz` and `extraction/pages.jsonl.xz`. With `--folds`, it writes to
FOLDER one model for each fold, trained without that fold's domains, for `tests.benchmarks.extraction`.
"""

import argparse
from base64 import b64decode
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from labels import align, from_snippets, whole_manual, words_of
from network import Example, fit
from plain_pages import Composer
from w3lib.encoding import html_to_unicode

from focused.documents.html.classifier import VERSION
from focused.documents.html.features import Featurizer
from focused.documents.html.head import meta_tags, summary_of
from focused.documents.html.walk import lay_out
from tests.benchmarks.extraction import FOLDS, domain_of, fold_of, pages_in

EPOCHS = 10
MIN_DOMAINS = {"<": 6, ".": 10}  # a token of each kind is known if so many domains have it
SNIPPET_WEIGHT = 0.5
PLAIN_PAGES = 3  # from each article
PLAIN_WEIGHT = 0.3


class Tokens(dict):
    """Numbers every token that it is asked for."""

    def get(self, token):
        return self.setdefault(token, len(self))


def examples_of(typed, snippeted):
    """Each example with its domain, and all the tokens by their numbers."""
    tokens, random, found = Tokens({"": 0}), Random(0), []
    featurizer = Featurizer(tokens)

    def add(page, markup, text, weight):
        layout = lay_out(markup)[1]
        if segments := layout.segments:
            labels = from_snippets(segments, page["with"], page["without"]) if text is None else align(segments, text)
            words = np.array([len(words_of(segment.text)) for segment in segments])
            wanted = len(words_of(text or ""))
            if page.get("kind") == "documentation" and weight == 1:
                wanted = max(wanted, int(whole_manual(layout, labels) @ words))
            graph = featurizer.graph(layout, summary_of(layout, meta_tags(layout)))
            example = Example(graph, labels, words, wanted, weight)
            found.append((domain_of(page), example))
        return layout

    earlier = []
    for page in typed:
        names = [box.attributes.get("class") or "" for box in add(page, page["html"], page["text"], 1).boxes]
        lines = page["text"].splitlines()
        if page["kind"] in ("article", "documentation") and sum(len(line) > 80 for line in lines) > 5:
            for _ in range(PLAIN_PAGES):
                add(page, *Composer(random, lines, earlier, names).page(), PLAIN_WEIGHT)
            earlier = lines
    for page in snippeted:
        add(page, html_to_unicode(None, b64decode(page["html_b64"]))[1], None, SNIPPET_WEIGHT)
    return found, list(tokens)


def train(examples, tokens, epochs=EPOCHS):
    """The arrays of a model file."""
    pairs = {(domain, token) for domain, example in examples for token in set(example.graph.tokens.tolist())}
    domains = Counter(token for _, token in pairs)
    known = [0, *(number for number in range(1, len(tokens)) if domains[number] >= MIN_DOMAINS[tokens[number][0]])]
    numbers = np.zeros(len(tokens), np.intp)
    numbers[known] = range(len(known))
    vocabulary = [tokens[number] for number in known]
    weights = fit([_renumbered(example, numbers) for _, example in examples], vocabulary, epochs)
    return {"vocabulary": np.array(vocabulary), **{name: each.astype(np.float16) for name, each in weights.items()}}


def _renumbered(example, numbers):
    graph = example.graph
    is_known = (numbers[graph.tokens] > 0) | (graph.tokens == 0)
    ends = np.cumsum(is_known)[graph.token_ends - 1]
    return replace(example, graph=replace(graph, tokens=numbers[graph.tokens[is_known]], token_ends=ends))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--folds", type=Path)
    arguments = parser.parse_args()
    examples, tokens = examples_of(pages_in(arguments.sets / "pagetypes"), pages_in(arguments.sets / "extraction"))
    if arguments.folds:
        for fold in range(FOLDS):
            others = [(domain, example) for domain, example in examples if fold_of(domain) != fold]
            np.savez_compressed(arguments.folds / f"{fold}.npz", **train(others, tokens))
    else:
        np.savez_compressed(Path(__file__).with_name(f"weights.v{VERSION}.npz"), **train(examples, tokens))
