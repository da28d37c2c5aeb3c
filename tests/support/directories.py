"""Loopback stand-ins for Wikidata and Common Crawl, true to their formats, limits and errors."""

import gzip
import json
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.support.providers import Reply, Service, Wikipedia


class Item(NamedTuple):
    id: str
    label: str = ""
    description: str = ""
    claims: tuple = ()  # each from `claim`
    language: str = "en"


def claim(name, value, rank="normal", **qualifiers):
    """A statement as the API sends it. A value of None is "unknown value"."""
    snak = {"snaktype": "somevalue", "property": name}
    if value is not None:
        is_item = re.fullmatch(r"Q\d+", value)
        data = {"entity-type": "item", "numeric-id": int(value[1:]), "id": value} if is_item else value
        snak |= {
            "snaktype": "value",
            "datavalue": {"value": data, "type": "wikibase-entityid" if is_item else "string"},
        }
    more = {key: [claim(key, each)["mainsnak"]] for key, each in qualifiers.items()}
    return {"mainsnak": snak, "type": "statement", "rank": rank, **({"qualifiers": more} if more else {})}


class Wikidata(Wikipedia):
    """`hits` are Items."""

    @property
    def settings(self):
        return {"FOCUSED_SEARCH": "wikidata", "FOCUSED_WIKIDATA_URL": self.url}

    def answer(self, request):
        return (
            self._entities(request.params)
            if request.params.get("action") == "wbgetentities"
            else super().answer(request)
        )

    def _search(self, params):
        query = params["srsearch"]
        filters = re.findall(r"(-?)haswbstatement:(\S+)", query)
        words = re.sub(r"-?haswbstatement:\S+", "", query).lower().split()
        if len(" ".join(words)) > 300:
            return self.error("request_too_long")

        def matches(item):
            stated = set()
            for snak in (each["mainsnak"] for each in item.claims if "datavalue" in each["mainsnak"]):
                value = snak["datavalue"]["value"]
                stated |= {snak["property"], f"{snak['property']}={value['id'] if isinstance(value, dict) else value}"}
            text = [word.removesuffix("s") for word in re.findall(r"\w+", f"{item.label} {item.description}".lower())]
            is_stated = all(bool(stated & set(either.split("|"))) != bool(minus) for minus, either in filters)
            return is_stated and all(word.removesuffix("s") in text for word in words)

        shown, further = self._window(list(filter(matches, self.hits)), params, "srlimit", "sroffset")
        return Reply({**further, "query": {"search": [{"ns": 0, "title": item.id} for item in shown]}})

    def _entities(self, params):
        ids, languages = params["ids"].split("|"), params["languages"].split("|")
        if len(ids) > 50:
            return self.error("toomanyvalues")
        entities = {name: {"id": name, "missing": ""} for name in ids}
        for item in (item for item in self.hits if item.id in ids):
            entity = entities[item.id] = {"type": "item", "id": item.id, "claims": {}}
            for part, text in (("labels", item.label), ("descriptions", item.description)):
                is_sent = text and item.language in languages
                entity[part] = {item.language: {"language": item.language, "value": text}} if is_sent else {}
            for each in item.claims:
                entity["claims"].setdefault(each["mainsnak"]["property"], []).append(each)
        return Reply({"entities": entities, "success": 1})


def surt(url):
    parts = urlsplit(url.lower())
    host = ",".join(reversed(parts.hostname.removeprefix("www.").split(".")))
    return f"{host}){parts.path.rstrip('/') or '/'}{'?' * bool(parts.query)}{'&'.join(sorted(parts.query.split('&')))}"


class CommonCrawl(Service):
    """Both of its hosts. A capture is a URL, or a URL and its status."""

    crawl = "CC-MAIN-2025-33"

    def __init__(self, captures=(), block_lines=5, shard_blocks=7):
        super().__init__()
        lines = sorted(self._line(*(each if isinstance(each, tuple) else (each, 200))) for each in captures)
        self.files, cluster = {}, []
        for number, start in enumerate(range(0, len(lines), block_lines)):
            name, block = (
                f"cdx-{number // shard_blocks:05}.gz",
                gzip.compress("".join(lines[start : start + block_lines]).encode()),
            )
            shard = self.files.setdefault(name, bytearray())
            cluster.append(f"{lines[start].partition(' {')[0]}\t{name}\t{len(shard)}\t{len(block)}\t{number + 1}\n")
            shard += block
        self.files["cluster.idx"] = "".join(cluster).encode()

    @property
    def settings(self):
        urls = dict.fromkeys(("FOCUSED_COMMONCRAWL_INDEX_URL", "FOCUSED_COMMONCRAWL_DATA_URL"), self.url)
        return {"FOCUSED_SEARCH": "commoncrawl", **urls}

    def _line(self, url, status):
        folder = "robotstxt" if url.endswith("/robots.txt") else "warc" if status == 200 else "crawldiagnostics"
        record = {"url": url, "mime": "text/html", "status": str(status), "length": "900", "offset": "0"}
        record["filename"] = f"crawl-data/{self.crawl}/segments/1.0/{folder}/a.warc.gz"
        return f"{surt(url)} 20250803010907 {json.dumps(record)}\n"

    def answer(self, request):
        if request.path == "/collinfo.json":
            return Reply([{"id": name, "name": "An Index"} for name in (self.crawl, "CC-MAIN-2025-05")])
        content = self.files.get(request.path.removeprefix(f"/cc-index/collections/{self.crawl}/indexes/"))
        if content is None:
            return Reply("<Error><Code>NoSuchKey</Code></Error>", 404)
        if not (wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", ""))):
            return Reply(bytes(content))
        start, end = int(wanted[1]), min(int(wanted[2]), len(content) - 1)
        if start > end:
            return Reply("<Error><Code>InvalidRange</Code></Error>", 416)
        headers = {"Content-Range": f"bytes {start}-{end}/{len(content)}", "Content-Type": "application/octet-stream"}
        return Reply(bytes(content[start : end + 1]), 206, headers)
