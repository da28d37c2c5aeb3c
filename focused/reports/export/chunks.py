"""The rows of `export chunks`: each kept document in pieces that follow its headings."""

import re
from collections.abc import Iterable, Iterator
from textwrap import wrap
from typing import Any

import numpy as np

from focused.core.document import Document
from focused.documents.chunks import DEFAULT_SIZE, chunks
from focused.relevance.encoders.encoder import Encoder

Row = dict[str, Any]

COLUMNS = ("id", "page_id", "site_id", "position", "url", "title", "headings", "text")

_PASSAGE = 450  # characters
_ADDRESS = re.compile(r"\]\([^\s()]+\)")


def chunk_rows(page: Row, document: Document, size: int = DEFAULT_SIZE) -> list[Row]:
    return [
        {
            "id": f"c-{chunk.id}",
            "page_id": page["id"],
            "site_id": page["site_id"],
            "position": position,
            "url": chunk.url,
            "title": page["title"],
            "headings": list(chunk.headings),
            "text": chunk.text,
        }
        for position, chunk in enumerate(chunks(document, size), 1)
    ]


def with_vectors(rows: Iterable[Row], encoder: Encoder) -> Iterator[Row]:
    """Adds a `vector` of length 1 to each row: the mean of its passages', since the encoder reads only short texts."""
    for row in rows:
        words = _ADDRESS.sub("]", "\n".join([row["title"], *row["headings"][:-1], row["text"]]))
        passages = wrap(words, _PASSAGE) or [""]
        mean = np.average(encoder.encode(passages), 0, [len(passage) + 1 for passage in passages])
        yield row | {"vector": np.round(mean / (np.linalg.norm(mean) or 1), 5).tolist()}
