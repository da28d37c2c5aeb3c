"""Harvest on a labelled web that is built from Debian's documentation packages. It needs no other data.

python -m tests.benchmarks.debian [SPIDER ...] [--only WORD] [-s NAME=VALUE ...]

The first run fetches the packages with `apt-get download`, which needs no root, and writes the web as one WARC file
with a list of the pages on topic for each task. Then `scrapy compare` replays that file for every task, from a portal
that only names the sites. A spider may also be the import path of a strategy. The tasks are in debian.toml.
"""

import argparse
import io
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from pathlib import Path
from statistics import mean
from urllib.parse import quote, urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser
from warcio import StatusAndHeaders, WARCWriter

ROOT = Path(__file__).resolve().parents[2]
PORTAL = "https://manuals.example/"
BUDGET = 100  # pages for each task
# A crawl gets no help from a search engine or a bundled topic, and writes only what scoring needs.
SETTINGS = ("FOCUSED_SEARCH=none", "FOCUSED_TAXONOMY=none", "FOCUSED_INDEX=0", "FOCUSED_WARC=none")


def unpack(packages, folder):
    """Unpack the packages' files, and return their /usr/share/doc. Packages that are in `folder` are not fetched."""
    if not shutil.which("dpkg-deb"):
        sys.exit("error: this needs apt-get and dpkg-deb; run it on Debian 12, or in a container of it")
    missing = [name for name in packages if not list(folder.glob(f"{name}_*.deb"))]
    if missing and subprocess.run(["apt-get", "download", *missing], cwd=folder, check=False).returncode:
        sys.exit("error: the packages could not be fetched; they are Debian 12's, and `apt-get update` may be needed")
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, folder / "unpacked"], check=True)
    return folder / "unpacked/usr/share/doc"


def site_files(sites, docs):
    """Every site's HTML files, by URL."""
    files = {}
    for site in sites.values():
        for path in sorted((docs / site["folder"]).rglob("*.html")):
            name = path.relative_to(docs / site["folder"]).as_posix()
            if path.is_file() and not ("skip" in site and re.match(site["skip"], name)):
                files[site["url"] + quote(name)] = path
    return files


def reachable(sites, files):
    """The portal and the pages that links lead to from it, as URLs and bodies. No crawler could find the others."""
    links = "".join(f'<li><a href="{site["url"]}index.html">{site["title"]}</a>' for site in sites.values())
    queue, unseen = [PORTAL], set(files)
    for url in queue:
        body = files[url].read_bytes() if url in files else f"<title>Manuals</title><ul>{links}</ul>".encode()
        yield url, body
        hrefs = {node.attributes["href"] or "" for node in LexborHTMLParser(body).css("a[href]")}
        targets = {urljoin(url, href) for href in {urldefrag(href).url for href in hrefs if "[" not in href}}
        queue += sorted(targets & unseen)
        unseen -= targets


def build(sites, docs, warc):
    """Write the web to a WARC file, and return its URLs."""
    urls = []
    with warc.open("wb") as file:
        writer = WARCWriter(file)
        for url, body in reachable(sites, site_files(sites, docs)):
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            writer.write_record(writer.create_warc_record(url, "response", io.BytesIO(body), http_headers=headers))
            urls.append(url)
    return urls


def on_topic(task, sites, urls):
    """The URLs that a task's expressions match. An expression that matches nothing means that a package has changed."""
    found = []
    for name, paths in task.items():
        pattern = re.compile(f"{re.escape(sites[name]['url'])}(?:{''.join(paths.split())})")
        found += list(filter(pattern.match, urls)) or sys.exit(f"error: no page of {name} matches {paths}")
    return found


def compare(topic, labels, warc, spiders, settings):
    """Each spider's harvest and recall, as `scrapy compare` prints them."""
    with tempfile.TemporaryDirectory() as out:
        arguments = {"topic": topic, "seeds": PORTAL, "replay": warc, "max_pages": BUDGET, "out": out}
        command = [sys.executable, "-m", "scrapy", "compare", *spiders, "--labels", labels]
        command += [f"-a{name}={value}" for name, value in arguments.items()] + [f"-s{each}" for each in settings]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    rows = [line.split() for line in done.stdout.splitlines()]
    return {row[0]: (float(row[3]), float(row[4])) for row in rows if row and row[0] in spiders}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("spiders", nargs="*", default=["bfs", "shark", "adaptive"])
    parser.add_argument("--folder", type=Path, default=ROOT / "build/debian", help="where the web is kept")
    parser.add_argument("--only", default="", metavar="WORD", help="run the tasks whose topic holds this")
    parser.add_argument("-s", dest="settings", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    sites, tasks = map(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).get, ("sites", "tasks"))
    folder = options.folder.resolve()
    warc, listing = folder / "web.warc.gz", folder / "urls.txt"
    if not listing.exists():
        folder.mkdir(parents=True, exist_ok=True)
        docs = unpack([site["package"] for site in sites.values()], folder)
        listing.write_text("\n".join(build(sites, docs, warc)))
        shutil.rmtree(folder / "unpacked")
    urls = listing.read_text().split()
    if not (topics := [topic for topic in tasks if options.only in topic]):
        sys.exit(f"error: no task's topic holds {options.only!r}")

    print(f"{len(urls):,} pages on {len(sites)} sites. Figures are harvest / recall after {BUDGET} pages.")
    print(f"{'topic':40}{'on topic':>9}", *(f"{spider:>12}" for spider in options.spiders))
    scores = defaultdict(list)
    for topic in topics:
        labels, relevant = (
            folder / f"{'-'.join(re.findall(r'[a-zA-Z]+', topic))}.txt",
            on_topic(tasks[topic], sites, urls),
        )
        labels.write_text("\n".join(relevant))
        for spider, score in compare(topic, labels, warc, options.spiders, [*SETTINGS, *options.settings]).items():
            scores[spider].append(score)
        print(f"{topic:40}{len(relevant):9}", *(_cell(*each[-1]) for each in scores.values()), flush=True)
    print(f"{'mean':49}", *(_cell(*map(mean, zip(*each, strict=True))) for each in scores.values()))


def _cell(harvest, recall):
    return f" {harvest:.2f} / {recall:.2f}"


if __name__ == "__main__":
    main()
