"""A random life of one crawl's folder, checked against a simple model of the sites after every step."""

import random
import re
import time

from warcio.archiveiterator import ArchiveIterator

from focused import Results
from tests.support.web import page, prose, reply

HOSTS = [f"site{number}.example.org" for number in range(5)]
SETTINGS = ("RETRY_TIMES=0", "FOCUSED_OUTAGE_WAIT=0", "FOCUSED_KEEP_THRESHOLD=0", "FOCUSED_RECRAWL_ALL=1")
COMMANDS = ("crawl", "crawl", "recrawl", "recrawl", "purge", "repair", "rejudge", "review")
NOTICE = page(title="Birds", text="The birds are back soon.")


class Scenario:
    def __init__(self, web, crawl, seed, pages_per_host=6, latency=0.0):
        self.web, self.crawl, self.rng, self.latency = web, crawl, random.Random(seed), latency
        self.versions = {f"http://{host}/p-{chr(97 + n)}": 0 for host in HOSTS for n in range(pages_per_host)}
        self.texts, self.gone, self.purged, self.trouble = {}, set(), set(), {}
        self.kept, self.budget, self.kills = {}, 0, []
        self.durations = {}
        web.otherwise = self.answer

    def answer(self, url):
        time.sleep(self.latency)
        if trouble := self.trouble.get(url.split("/")[2]):
            return trouble
        if url in self.gone or url not in self.versions:
            return reply(404)
        version = self.versions[url]
        return page(text=self.texts.setdefault((url, version), f"Version {version} of it. {prose()}"))

    def step(self, kill):
        """Changes the sites, and runs one writing command. One that is killed is run again."""
        for url in self.rng.sample(sorted(self.versions), 3):
            self.versions[url] += 1
        if self.rng.random() < 0.2:
            self.gone.add(self.rng.choice(sorted(self.versions)))
        name, start = self._command()
        if kill:
            process = start()
            time.sleep(self.rng.uniform(0, self.durations.get(name, 1)))
            if process.poll() is None:
                process.kill()
                self.kills.append(name)
            process.wait()
        began = time.monotonic()
        result = self.crawl.finish(start())
        self.durations[name] = max(time.monotonic() - began, self.durations.get(name, 0) * 0.7)
        assert result.status == 0 or self.trouble or not self.kept, result.said
        self.check(result)

    def _command(self):
        rng, crawl, self.trouble = self.rng, self.crawl, {}
        name = rng.choice(COMMANDS) if self.kept else "crawl"
        if name in ("crawl", "recrawl") and rng.random() < 0.5:
            host = rng.choice(HOSTS)
            can_be_told = name == "recrawl" and sum(host in url and url not in self.gone for url in self.kept) > 1
            self.trouble = {host: rng.choice([reply(500), *[NOTICE] * can_be_told])}
        if name == "crawl":
            self.budget += rng.randint(4, 12)
            return name, self._resume
        if name == "recrawl":
            return name, self._recrawl
        if name == "purge":
            self.purged.add(host := rng.choice(HOSTS[:2]))
            return name, lambda: crawl.launch("purge", host, "out")
        if name == "review":
            url = rng.choice(sorted(self.kept))
            return name, lambda: crawl.launch("review", "out", "--on-topic", url)
        if name == "repair":
            path = crawl.out / "pages.jsonl"
            path.write_bytes(path.read_bytes()[: rng.randrange(path.stat().st_size)])
        return name, lambda: crawl.launch(name, "out")

    def _resume(self):
        return self.crawl.start(*SETTINGS, seeds=",".join(self.versions), max_pages=self.budget)

    def _recrawl(self):
        return self.crawl.start(*SETTINGS, spider="recrawl", topic=None, seeds=None, max_pages=None)

    def check(self, result):
        """Each page stands once, in a version that its site served, and none is lost or goes back in time."""
        assert [record["url"] for record in result.records if "Version" not in record["text"]] == []
        kept = {record["url"]: int(re.search(r"Version (\d+)", record["text"])[1]) for record in result.records}
        assert len(kept) == len(result.records) == Results(result.out).status()["kept"]
        assert all(self.texts[each["url"], kept[each["url"]]] in each["text"] for each in result.records)
        assert not {url.split("/")[2] for url in kept} & self.purged
        for url, version in self.kept.items():
            assert url in self.gone or self._is_purged(url) or kept.get(url, -1) >= version, url
        self.kept = kept

    def finish(self):
        """Once the sites are well, a resume and two recrawls leave exactly what they now hold."""
        self.trouble, self.budget = {}, 10_000
        for start in (self._resume, self._recrawl, self._recrawl):
            self.check(self.crawl.finish(start()))
        live = {url: n for url, n in self.versions.items() if url not in self.gone and not self._is_purged(url)}
        assert self.kept == live
        for path in self.crawl.out.glob("*.warc.gz"):
            with path.open("rb") as file:
                for record in ArchiveIterator(file, check_digests="raise"):
                    record.content_stream().read()
                    assert not self._is_purged(record.rec_headers.get("WARC-Target-URI", "http://none/"))

    def _is_purged(self, url):
        return url.split("/")[2] in self.purged
