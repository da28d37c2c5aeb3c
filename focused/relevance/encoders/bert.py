"""A BERT encoder's weights as an ONNX graph with 8-bit matrices, so that it runs without torch."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from focused.relevance.encoders import onnx_format as onnx

Weights = Callable[[str], NDArray[np.float32]]

_FUSED = "com.microsoft"  # onnxruntime's own operators for transformers


def to_onnx(weights: Weights, config: Mapping[str, Any]) -> bytes:
    """Token ids in, a vector for each token out. There is no mask: rows must not be padded."""
    graph = _Graph(weights, config)
    states = graph.embeddings("input_ids")
    for layer in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{layer}")
    ids = onnx.value_info("input_ids", onnx.INT64, ["rows", "tokens"])
    output = onnx.value_info(states, onnx.FLOAT, ["rows", "tokens", config["hidden_size"]])
    return onnx.model(onnx.graph(graph.nodes, graph.constants, [ids], [output]), {"": 17, _FUSED: 1})


def _quantised(matrix: NDArray[np.float32], axis: int, largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.maximum(matrix.max(axis, keepdims=True), -matrix.min(axis, keepdims=True)), 1e-9) / largest
    scaled = matrix / scales
    return np.rint(scaled, out=scaled).astype(np.int8), scales


class _Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[bytes] = []
        self.constants: list[bytes] = []

    def embeddings(self, ids: str) -> str:
        table, scales = _quantised(self.weights("embeddings.word_embeddings.weight"), axis=1, largest=127)
        words = self._node("Cast", self._node("Gather", table, ids), to=onnx.FLOAT)
        words = self._node("Mul", words, self._node("Gather", scales, ids))
        positions = self.weights("embeddings.position_embeddings.weight")
        positions = positions + self.weights("embeddings.token_type_embeddings.weight")[0]
        places = self._node("Slice", positions, np.zeros(1, np.int64), self._node("Shape", ids, start=1))
        return self._normalised(words, places, "embeddings")

    def layer(self, states: str, name: str) -> str:
        parts = [self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        mixed = self._node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=self.config["num_attention_heads"])
        states = self._normalised(
            states, self._dense(mixed, f"{name}.attention.output.dense"), f"{name}.attention.output"
        )
        wide = self._node("Gelu", self._dense(states, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._normalised(states, self._dense(wide, f"{name}.output.dense"), f"{name}.output")

    def _dense(self, states: str, name: str) -> str:
        # The weights get 7 bits, since sums of 8-bit products overflow on processors without VNNI.
        matrix, scales = _quantised(self.weights(f"{name}.weight").T, axis=0, largest=63)
        bias = self.weights(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", states, matrix, scales[0], "", bias, domain=_FUSED)

    def _normalised(self, first: str, second: str, name: str) -> str:
        gain, bias = self.weights(f"{name}.LayerNorm.weight"), self.weights(f"{name}.LayerNorm.bias")
        total = self._node("Add", first, second)
        return self._node("LayerNormalization", total, gain, bias, epsilon=self.config["layer_norm_eps"])

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"result{len(self.nodes)}"
        self.nodes.append(onnx.node(operator, names, result, **attributes))
        return result

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(onnx.tensor(name, value))
        return name
