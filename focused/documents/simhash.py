"""A 64-bit fingerprint that near-duplicate documents share, to within 3 bits (Charikar; Manku, Jain and Das Sarma).

A shingle is the 16 bytes of UTF-8 from the start of a word, or from any character of a script without spaces. That is
about three words or five characters, and it lets numpy hash them all at once.
"""

from hashlib import blake2b

import numpy as np

from focused.core.document import Document
from focused.documents.figures import split_figures

_SHINGLE = 16
_COMPARED = 1_000_000  # characters; what follows them must be the very same
_SPACE = 32
# ASCII letters go to lower case, and the rest of ASCII to spaces.
_FOLD = bytes(code if code > 127 else ord(chr(code).lower()) if chr(code).isalpha() else _SPACE for code in range(256))
_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_HALF = np.uint64(32)


def fingerprint(document: Document) -> int:
    """The simhash of the words, scrambled by a hash of the figures: one new rate makes a rate sheet a new one.

    A document with no text has a fingerprint of its URL, and so no duplicates.
    """
    if not document.text:
        return _hash(document.url)
    words, figures = split_figures(document.text[:_COMPARED])
    figures += [rest] if (rest := document.text[_COMPARED:]) else []
    return _simhash(words) ^ (_hash(" ".join(figures)) if figures else 0)


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


def _simhash(text: str) -> int:
    for mark in "’‘“”–—":  # copies differ in their typography
        text = text.replace(mark, " ")
    codes = np.frombuffer(f" {text} ".encode(errors="replace").translate(_FOLD), np.uint8)
    is_letter = codes != _SPACE
    letters = b" " + codes[1:][is_letter[1:] | is_letter[:-1]].tobytes()  # with single spaces
    codes = np.frombuffer(letters, np.uint8)
    starts = np.flatnonzero((codes[:-1] == _SPACE) | (codes[1:] >= 0xE0)) + 1
    eights = np.ndarray((len(letters) + 8,), "<u8", letters + bytes(_SHINGLE), strides=(1,))
    hashes = eights[starts] * _ODD[0]
    hashes = (hashes ^ (hashes >> _HALF) ^ eights[starts + 8]) * _ODD[1]
    hashes = (hashes ^ (hashes >> _HALF)) * _ODD[2]
    hashes ^= hashes >> _HALF
    hashes.sort()
    hashes = np.concatenate((hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]))  # or a refrain would outvote the rest
    bits = np.unpackbits(hashes.astype("<u8").view(np.uint8)).reshape(-1, 64)
    votes = bits.sum(axis=0, dtype=np.uint16 if len(hashes) < 2**16 else np.uint32)
    return int.from_bytes(np.packbits(votes > len(hashes) // 2).tobytes())
