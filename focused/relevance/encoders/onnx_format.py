"""Writes the few ONNX messages that an encoder's graph needs.

The `onnx` package would do this, but it is large and has no wheels for several platforms. The field numbers are those
of onnx.proto.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

FLOAT, INT8, INT64 = 1, 3, 7  # ONNX's element types
IR_VERSION = 8
_TYPES = {"float32": FLOAT, "int8": INT8, "int64": INT64}
_FLOAT_ATTRIBUTE, _INT_ATTRIBUTE = 1, 2


def model(graph: bytes, opsets: Mapping[str, int]) -> bytes:
    return _message({1: IR_VERSION, 7: graph, 8: [_message({1: domain, 2: n}) for domain, n in opsets.items()]})


def graph(nodes: list[bytes], constants: list[bytes], inputs: list[bytes], outputs: list[bytes]) -> bytes:
    return _message({1: nodes, 2: "graph", 5: constants, 11: inputs, 12: outputs})


def node(operator: str, inputs: list[str], output: str, domain: str = "", **attributes: float) -> bytes:
    fields = [
        {1: name, 2: value, 20: _FLOAT_ATTRIBUTE}
        if isinstance(value, float)
        else {1: name, 3: value, 20: _INT_ATTRIBUTE}
        for name, value in attributes.items()
    ]
    return _message({1: inputs, 2: output, 4: operator, 5: list(map(_message, fields)), 7: domain})


def tensor(name: str, array: NDArray[Any]) -> bytes:
    content = np.asarray(array, array.dtype.newbyteorder("<")).tobytes()
    return _message({1: list(array.shape), 2: _TYPES[array.dtype.name], 8: name, 9: content})


def value_info(name: str, element_type: int, shape: Sequence[int | str]) -> bytes:
    """A graph's input or output. A dimension that varies is given by a name."""
    dimensions = [_message({2 if isinstance(size, str) else 1: size}) for size in shape]
    return _message({1: name, 2: _message({1: _message({1: element_type, 2: _message({1: dimensions})})})})


def _message(fields: Mapping[int, Any]) -> bytes:
    """A Protocol Buffers message. A list is a repeated field."""
    parts = []
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                parts += [_varint(number << 3), _varint(value)]
            elif isinstance(value, float):
                parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
            else:
                content = value.encode() if isinstance(value, str) else value
                parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
