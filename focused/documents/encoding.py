"""Bytes to text, as browsers decide it: byte-order mark, header, the file's own declaration, then a guess."""

import codecs
import re

import webencodings

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_IN_HEADER = re.compile(r"""(?i)charset\s*=\s*["']?([\w:.-]+)""")
_IN_MARKUP = re.compile(
    rb"""(?is)<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)"""
)
_SEARCHED = 65_536  # browsers start again when they meet a late <meta>
# Browsers read these labels as the larger encodings that grew out of them.
_SUPERSETS = {"gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949", "big5": "big5hkscs"}
_GUESSES = (
    *("cp1252", "cp1250", "iso8859_2", "cp1251", "koi8_r", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "euc_jp", "gb18030", "big5", "cp949"),
)
_HIGH = bytes(range(128, 256))
_HIGH_RUN = re.compile(rb"[\x80-\xff]{3}")
_WITH_HIGH = re.compile(rb"[^<>\n\x80-\xff]{0,40}+[\x80-\xff][^<>\n]*")
_NOT_WESTERN = re.compile(rb"[a-z][\xa3\xa5\xb1\xb3\xb6\xb9\xbc\xbe\xbf\xf0\xfd\xfe][a-z]")


def decode(body: bytes, content_type: str = "", markup: bool = False) -> tuple[str, str]:
    """The text, and the name of the codec that read it. Bytes that make no character become U+FFFD."""
    codec = marked_codec(body) or _header_codec(content_type) or (_declared_codec(body) if markup else None)
    if codec is None and b"\x1b$B" in body and body.isascii():
        codec = "iso2022_jp"
    if codec in (None, "cp1252"):  # servers claim Latin-1 by default, and no real Latin-1 text is valid UTF-8
        try:
            return body.decode(), codec if codec and body.isascii() else "utf-8"
        except UnicodeDecodeError:
            pass
    codec = codec or _guess(body)
    return body.decode(codec, "replace"), codec


def marked_codec(body: bytes) -> str | None:
    """What a byte-order mark says, or the zero bytes of UTF-16 that lacks one."""
    for mark, codec in _MARKS:
        if body.startswith(mark):
            return codec
    even, odd = body[0:32:2], body[1:32:2]
    if len(odd) == 16 and all(even) != all(odd) and not (any(even) and any(odd)):
        return "utf-16-le" if any(even) else "utf-16-be"
    return None


def _header_codec(content_type: str) -> str | None:
    labels = _IN_HEADER.findall(content_type)
    return _codec_of(labels[-1]) if labels else None


def _declared_codec(body: bytes) -> str | None:
    for match in _IN_MARKUP.finditer(body, 0, _SEARCHED):
        if match[1] and (codec := _codec_of(match[1].decode())):
            return "utf-8" if codec.startswith("utf-16") else codec  # it was just read as ASCII
    return None


def _codec_of(label: str) -> str | None:
    encoding = webencodings.lookup(label)
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        return None
    name: str = encoding.codec_info.name
    return _SUPERSETS.get(name, name)


def _guess(body: bytes) -> str:
    head = body[:500_000]
    high = len(head) - len(head.translate(None, _HIGH))
    if head.decode(errors="replace").count("\ufffd") * 10 <= high:  # UTF-8 with a few stray bytes
        return "utf-8"
    if high < 8 or len(_HIGH_RUN.findall(head)) + len(_NOT_WESTERN.findall(head)) < 2:
        return "cp1252"
    from charset_normalizer import from_bytes

    sample = b"\n".join(_WITH_HIGH.findall(head)[:200])
    best = from_bytes(sample, cp_isolation=list(_GUESSES), preemptive_behaviour=False).best()
    return best.encoding if best else "cp1252"
