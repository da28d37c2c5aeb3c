"""The trained networks of models/links.json. They are small perceptrons, which numpy runs from their coefficients."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from focused.core.resources import bundled
from focused.relevance.base import Vectors

VERSION = 1  # of the file


@dataclass
class Network:
    layers: list[tuple[Vectors, Vectors]]  # weights and biases, with rectifiers between the layers

    def __call__(self, features: Vectors) -> Vectors:
        for weights, biases in self.layers[:-1]:
            features = features @ weights
            features += biases
            np.maximum(features, 0, out=features)
        weights, biases = self.layers[-1]
        output: Vectors = features @ weights[:, 0] + biases
        return output


class Networks(NamedTuple):
    page: Network  # the log-odds that a fetched page is on topic
    link: Network  # the log-odds that a link's page is
    hub: Network  # the logarithm of the number of pages on topic that a link opens the way to


def network_of(layers: list[dict[str, Any]]) -> Network:
    return Network([(np.array(layer["weights"], "f4"), np.array(layer["biases"], "f4")) for layer in layers])


def networks_of(content: dict[str, Any]) -> Networks:
    return Networks(*(network_of(content[name]["layers"]) for name in Networks._fields))


@cache
def load_networks() -> Networks:
    return networks_of(json.loads(bundled("models", "links.json").read_bytes()))
