"""Reads a domain's part of Common Crawl's URL index with range requests, slowly, within a cap, and through a cache.

The index is sorted by SURT key, such as `org,example)/page`, and stored as gzipped blocks of 3,000 lines. The file
`cluster.idx` has one line for each block, with the block's first key. So a binary search of it finds a domain's blocks.
"""

import json
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from platformdirs import user_cache_path

from focused.core.config import Config
from focused.core.files import replacing
from focused.seeds.providers.base import PERMANENT, ProviderError, base_url, dig
from focused.seeds.providers.client import ApiClient, ApiResponse, TransientError
from focused.seeds.providers.pacing import RateLimiter

GAP = 1.0  # seconds between requests; it doubles whenever the service asks for fewer
SLOW_DOWN_WAIT = 10.0  # seconds
CHUNK = 64 * 1024  # bytes of cluster.idx that one step of the binary search reads
MAX_CHUNKS = 16  # in one request
MAX_BLOCK = 32 * 1024 * 1024  # bytes of an unpacked block; a real one has about 1.5 MB
LIST_MAX_AGE = 7 * 24 * 3600  # seconds for which the name of the latest crawl is kept
_CRAWL = re.compile(r"CC-MAIN-[\d-]{4,20}")
_BLOCK = re.compile(rb"(\S+) \d+\t(cdx-\d+\.gz)\t(\d{1,15})\t(\d{1,9})\t\d+")


class IndexBlock(NamedTuple):
    first_key: bytes
    file: str
    offset: int
    length: int


class CapReached(ProviderError):
    def __init__(self, cap: int) -> None:
        super().__init__(f"stopped at the cap of {cap:,} bytes in FOCUSED_COMMONCRAWL_MAX_BYTES", cooldown=0)


def key_range(domain: str) -> tuple[bytes, bytes]:
    """The keys of a domain and its subdomains lie from the first of these up to the second."""
    reverse = ",".join(reversed(domain.removeprefix("www.").split("."))).encode()
    return reverse + b")", reverse + b"-"  # Only "," lies between them among the characters of host names.


class CdxIndex:
    def __init__(self, config: Config, client: ApiClient) -> None:
        self.index_url = base_url("FOCUSED_COMMONCRAWL_INDEX_URL", config.commoncrawl_index_url)
        self._data_url = base_url("FOCUSED_COMMONCRAWL_DATA_URL", config.commoncrawl_data_url)
        self._cache = user_cache_path("focused", appauthor=False) / "commoncrawl-v1"
        self._client, self._limiter = client, RateLimiter(GAP)
        self._cap, self._downloaded = config.commoncrawl_max_bytes, 0
        self._crawl = ""

    def latest_crawl(self) -> str:
        """The name of the newest crawl, from the service."""
        crawls = self._client.get(f"{self.index_url}/collinfo.json", {}, self._checked, limiter=self._limiter).data
        name = str(dig(crawls[0], "id")) if isinstance(crawls, list) and crawls else ""
        if not _CRAWL.fullmatch(name):
            raise ProviderError("sent something other than its list of crawls")
        return name

    def blocks(self, domain: str) -> list[tuple[IndexBlock, bytes]]:
        """The blocks that may hold the domain's URLs, each with the first key of the block after it."""
        low, high = key_range(domain)
        first, last = 0, (self._read("cluster.idx", 0, CHUNK)[1] - 1) // CHUNK
        while first < last:  # Find the last chunk whose first whole line comes before the domain.
            middle = (first + last + 1) // 2
            line = self._read("cluster.idx", middle * CHUNK, CHUNK)[0].partition(b"\n")[2]
            first, last = (middle, last) if line and line < low else (first, middle - 1)
        blocks = []
        for block in self._blocks_from(first * CHUNK):
            blocks.append(block)
            if block.first_key >= high:
                break
        else:
            blocks.append(IndexBlock(b"\xff", "", 0, 0))
        return [(block, after.first_key) for block, after in pairwise(blocks) if after.first_key >= low]

    def captures(self, block: IndexBlock, domain: str) -> Iterator[tuple[str, Any]]:
        """The key and the record of each page that was fetched from the domain, in one block."""
        low, high = key_range(domain)
        packed = self._read(block.file, block.offset, block.length)[0]
        try:
            lines = zlib.decompressobj(31).decompress(packed, MAX_BLOCK).splitlines()
        except zlib.error:
            self._path(block.file, block.offset, block.length).unlink(missing_ok=True)
            raise ProviderError("sent a damaged part of its index") from None
        for line in lines:
            if low <= line < high:
                with suppress(ValueError):
                    key, _, text = line.split(b" ", 2)
                    record = orjson.loads(text)
                    # Redirects, errors and robots.txt files are in the index too, but in other folders.
                    if dig(record, "status") == "200" and "/robotstxt/" not in str(dig(record, "filename")):
                        yield key.decode(), record

    def is_cached(self, block: IndexBlock) -> bool:
        return self._path(block.file, block.offset, block.length).exists()

    def _blocks_from(self, offset: int) -> Iterator[IndexBlock]:
        rest, is_cut = b"", offset > 0
        for step in count():
            chunk, size = self._read("cluster.idx", offset, min(2**step, MAX_CHUNKS) * CHUNK)
            offset += len(chunk)
            *lines, rest = (rest + chunk + b"\n" * (offset >= size)).split(b"\n")
            for line in filter(None, lines[is_cut:]):
                if not (parts := _BLOCK.fullmatch(line)):
                    raise ProviderError("sent an index in an unknown format", PERMANENT)
                yield IndexBlock(parts[1], parts[2].decode(), int(parts[3]), int(parts[4]))
            is_cut = False
            if offset >= size:
                return

    def _read(self, file: str, offset: int, length: int) -> tuple[bytes, int]:
        """A part of a file, and the size of the whole. A crawl's index never changes, so parts are cached for good."""
        path = self._path(file, offset, length)
        with suppress(OSError, ValueError):
            size, _, content = path.read_bytes().partition(b"\n")
            if len(content) == min(length, int(size) - offset):
                return content, int(size)
        if self._downloaded + length > self._cap:
            raise CapReached(self._cap)
        self._downloaded += length
        url = f"{self._data_url}/cc-index/collections/{self._crawl}/indexes/{file}"
        headers = {"Range": f"bytes={offset}-{offset + length - 1}", "Accept": "*/*", "Accept-Encoding": "identity"}
        content, total = self._client.get(url, {}, partial(self._part, offset, length), headers, self._limiter)
        _save(path, b"%d\n%b" % (total, content))
        return content, total

    def _part(self, offset: int, length: int, response: ApiResponse) -> tuple[bytes, int]:
        sent = re.fullmatch(rf"bytes {offset}-\d+/(\d+)", self._checked(response).headers.get("Content-Range", ""))
        if not sent or not 0 < len(response.body) == min(length, int(sent[1]) - offset):
            raise ProviderError("did not send the part of its index that was asked for")
        return response.body, int(sent[1])

    def _checked(self, response: ApiResponse) -> ApiResponse:
        if response.status == 403:
            raise ProviderError("refuses further requests (HTTP 403); it asks that you wait a day", PERMANENT)
        if response.status in (429, 503):
            self._limiter.gap *= 2
            why = f"asks for fewer requests (HTTP {response.status})"
            raise TransientError(why, max(response.retry_after, SLOW_DOWN_WAIT))
        if response.status not in (200, 206):
            response.json()
        return response

    def _path(self, file: str, offset: int, length: int) -> Path:
        self._crawl = self._crawl or self._current_crawl()
        return self._cache / self._crawl / f"{file}-{offset}-{length}"

    def _current_crawl(self) -> str:
        """The latest crawl's name, asked for once a week. The cached parts of earlier crawls are then deleted."""
        path = self._cache / "latest.json"
        with suppress(OSError, ValueError, TypeError):
            source, name = json.loads(path.read_bytes())
            if source == self.index_url and 0 <= time.time() - path.stat().st_mtime < LIST_MAX_AGE:
                return str(name)
        name = self.latest_crawl()
        for folder in self._cache.glob("CC-MAIN-*"):
            if folder.name != name:
                shutil.rmtree(folder, ignore_errors=True)
        _save(path, json.dumps([self.index_url, name]).encode())
        return name


def _save(path: Path, content: bytes) -> None:
    """A cache that cannot be written only costs another request."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
