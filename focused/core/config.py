"""Every setting, with its type, default and range. `focused init` copies the comments into a user's settings.py."""

import math
import os
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from functools import partial
from typing import Any, Self

from focused.core.errors import Mistake, did_you_mean
from focused.core.values import check_log_level, choice, groups, listed, number, overrules, patterns, truth

PROVIDERS = ("wikipedia", "searxng", "brave", "ddgs", "wikidata", "commoncrawl", "none")
SOURCE_GROUPS = {
    "Wikipedia": ["wikipedia.org"],
    "Google": ["google.com"],
    "LinkedIn": ["linkedin.com"],
    "X/Twitter": ["x.com", "twitter.com"],
    "Facebook": ["facebook.com"],
}
_FOR_THIS_RUN = 30  # Scrapy's priority of a spider's settings, below that of the command line


def _setting(default: Any, parse: Callable[[str, Any], Any]) -> Any:
    return field(default_factory=lambda: parse("", default), metadata={"default": default, "parse": parse})


def _number(default: float, least: float, most: float = math.inf) -> Any:
    return _setting(default, partial(number, kind=type(default), least=least, most=most))


def _text(default: str = "") -> Any:
    return _setting(default, lambda name, value: str(value).strip())


def _list() -> Any:
    return _setting([], lambda name, value: listed(value))


def _one_of(*choices: str) -> Any:
    return _setting(choices[0], partial(choice, choices=choices))


def _some_of(default: Any, *choices: str) -> Any:
    def parse(name: str, value: Any) -> list[str]:
        return [chosen for item in listed(value) if (chosen := choice(name, item, choices)) != "none"]

    return _setting(default, parse)


def _switch() -> Any:
    return _setting(True, partial(truth, strict=True))


@dataclass(frozen=True, repr=False)
class ScrapyConfig:
    """Those of Scrapy's settings that the crawl reads itself. A setting's name is its field's, in capitals."""

    # --- Scrapy's own ---

    # Seconds between a host's reply and the next request; 0 lifts all waits that the site did not ask for.
    download_delay: float = _number(1.0, 0)
    download_delay_jitter: float = _number(0.0, 0)  # lengthens each delay by up to this share
    concurrent_requests: int = _number(16, 1)
    concurrent_requests_per_domain: int = _number(1, 1)
    download_timeout: float = _number(60.0, 0.001)
    download_maxsize: int = _number(100 * 1024 * 1024, 0)  # admits a large annual report
    download_verify_certificates: bool = _switch()
    dns_timeout: float = _number(60.0, 0.001)
    robotstxt_obey: bool = _switch()
    cookies_enabled: bool = _switch()
    retry_enabled: bool = _switch()
    retry_times: int = _number(2, 0)
    redirect_enabled: bool = _switch()
    redirect_max_times: int = _number(10, 0)
    depth_limit: int = _number(0, 0)  # links from a seed; 0 is no limit


@dataclass(frozen=True, repr=False)
class Config(ScrapyConfig, Mapping[str, Any]):
    """`config.keep_threshold` is FOCUSED_KEEP_THRESHOLD.

    It is also a mapping by those names, which reaches the settings that it does not declare, such as a strategy's own.
    """

    # --- The crawl ---

    contact: str = _text()  # your e-mail address or URL, sent in the User-Agent so that site owners can reach you
    # These two belong to a machine, so its environment may set them.
    crawls_dir: str = _text(os.environ.get("FOCUSED_CRAWLS_DIR") or "crawls")  # where crawl folders go without `out`
    redis_url: str = _text(os.environ.get("FOCUSED_REDIS_URL", ""))  # share the crawl with other workers
    # After this long a silent worker is taken for dead, and its pages go to the others.
    lease_seconds: float = _number(30.0, 1)
    progress: bool = _setting(True, truth)  # the progress line and the closing summary

    # --- Relevance ---

    relevance: str = _one_of("semantic", "lexical")  # or lexical, which needs no download
    encoder: str = _text("english")  # or multilingual, or a folder that holds an ONNX sentence encoder
    taxonomy: str = _text("bundled")  # or a folder of topic files, or none
    classifier: str = _text()  # a page classifier from `scrapy train`
    keep_threshold: float = _number(0.5, 0, 1)  # the relevance from which a page is kept
    closing_pass: bool = _setting(True, truth)  # judge a run's pages together when it ends
    marks: str = _text()  # another crawl's folder or a file, whose verdicts this crawl takes over
    follow_threshold: float = _number(0.3, 0, 1)  # the relevance from which a page's links count as promising

    # --- Strategies ---

    strategy: str = _text()  # import path of your own Strategy class, in place of the spider's
    random_seed: int = _number(0, 0)  # for the spiders that draw lots
    fish_depth: int = _number(3, 1)  # irrelevant pages in a row that fish and shark swim through
    fish_width: int = _number(10, 1)  # links of a page that fish favours
    shark_decay: float = _number(0.5, 0, 1)  # δ: how much of a page's relevance each generation of links inherits
    shark_anchor_weight: float = _number(0.8, 0, 1)  # β: the anchor against the text around it
    shark_inherited_weight: float = _number(0.3, 0, 1)  # γ: ancestors against the link's own words
    genetic_population: int = _number(20, 1)  # pages in a generation
    genetic_generations: int = _number(0, 0)  # 0 goes on until the budget is spent
    genetic_crossover_rate: float = _number(0.7, 0, 1)  # an average page's chance to breed
    # The share of a generation given to search results; 0 sends no search.
    genetic_mutation_rate: float = _number(0.2, 0, 1)
    distiller: bool = _setting(False, truth)  # raise the unvisited links of good hubs
    deepweb_rankers: str = _text()  # a finished deepweb crawl's folder, whose rankers start this one
    form_classifier: str = _text()  # one from `scrapy train --forms`, in place of the bundled one
    surface_queries: int = _number(0, 0)  # queries to send to each search form; 0 submits no form
    surface_post: list[str] = _list()  # hosts whose POST search forms may be queried too

    # --- Seeds ---

    search: list[str] = _some_of("wikipedia", *PROVIDERS)  # tried in order, comma-separated; or none
    search_results: int = _number(20, 1)  # results that the seed detector and a live search take
    wikipedia_url: str = _text("https://{language}.wikipedia.org")  # or another MediaWiki site
    searxng_url: str = _text()  # base URL of your SearXNG instance
    # Its key is read from the BRAVE_API_KEY environment variable.
    brave_url: str = _text("https://api.search.brave.com")
    directory_results: int = _number(200, 0, 100_000)  # sites that the seed detector takes from each directory
    wikidata_url: str = _text("https://www.wikidata.org")  # leave it empty to keep country crawls from asking it
    commoncrawl_index_url: str = _text("https://index.commoncrawl.org")  # where Common Crawl lists its crawls
    commoncrawl_data_url: str = _text("https://data.commoncrawl.org")  # where it keeps their index files
    commoncrawl_max_bytes: int = _number(32 * 1024 * 1024, 1)  # downloaded from it in one run
    sitemaps: bool = _setting(True, truth)  # read the sitemaps and feeds of hosts that prove on topic

    # --- Scope ---

    allow: list[str] = _setting([], patterns)  # regular expressions; if there are any, a link must match one
    deny: list[str] = _setting([], patterns)  # regular expressions that no URL may match
    exclude_domains: list[str] = _list()  # never fetched, nor are their subdomains
    # Fetch private addresses that you did not name in `seeds` or `domains`.
    keep: list[str] = _setting([], patterns)  # regular expressions; a page that matches is kept whatever its relevance
    overrule: list[str] = _setting([], overrules)  # guesses not to make, such as trap or duplicate:/districts/
    allow_private: bool = _setting(False, truth)
    # Turn off where others choose the seeds: then those cannot be private addresses either.
    trust_seeds: bool = _setting(True, truth)
    max_pages_per_host: int = _number(0, 0)  # 0 is no cap
    max_pages_per_site: int = _number(0, 0)  # for a registered domain with all its hosts
    # Without seeds, one site's share of the pages while other sites have good links.
    site_share: float = _number(0.2, 0, 1)
    geoip_db: str = _text()  # an .mmdb file; by default the one from `scrapy download geoip`
    geoip_url: str = _text("https://download.db-ip.com/free")  # where `scrapy download geoip` fetches from

    # --- Fetching ---

    # While better hosts cool, fetch no link that scores under this share of their best.
    patience: float = _number(0.5, 0, 1)
    max_bytes_per_second: int = _number(0, 0)  # 0 is no cap
    # Beyond this, large downloads wait for the oldest to be stored; 0 is no cap.
    max_bytes_in_flight: int = _number(128 * 1024 * 1024, 0)
    outage_wait: float = _number(3600.0, 0)  # seconds to wait for the network when all hosts fail
    logins: str = _text()  # a TOML file of passwords, headers and cookie files for your own sites
    render: str = _one_of("never", "auto", "always")  # or auto, for pages that come as an empty shell, or always
    browser: str = _text()  # path of Chromium; by default it is looked for on PATH

    # --- Documents and files ---

    extractor: str = _one_of("builtin", "trafilatura")  # or trafilatura, for the kept text
    media: list[str] = _some_of([], "image", "audio", "video")  # kinds to download: image, audio, video
    document_max_pages: int = _number(2000, 1)  # read from one PDF
    document_timeout: float = _number(120.0, 1)  # seconds to read one document
    ocr_pages: int = _number(30, 0)  # scanned pages of a PDF to recognise, where Tesseract is installed
    # Ask each host for its opt-out from mining, tdmrep.json: one more request a host.
    tdmrep: bool = _setting(False, truth)
    # Leave out the pages that refuse one of these uses: ai-train, ai-input, search, tdm.
    opt_outs: list[str] = _some_of([], "ai-train", "ai-input", "search", "tdm", "none")
    markdown: bool = _setting(False, truth)  # a `markdown` field in pages.jsonl
    warc: str = _one_of("all", "kept", "none")  # or kept, or none
    warc_max_bytes: int = _number(1024 * 1024 * 1024, 1)  # then the next file is begun
    index: bool = _setting(True, truth)  # keep the search index current while crawling

    # --- Long runs ---

    min_harvest: float = _number(0.0, 0, 1)  # stop when the kept share of the last 200 pages falls under this
    webhook: str = _text()  # a URL to which a recrawl posts the changes that it found, as JSON
    recrawl_all: bool = _setting(False, truth)  # a recrawl visits every watched page, whether it is due or not
    max_waiting: int = _number(10_000_000, 1)  # links in the frontier; beyond that the worst are pruned
    min_free_bytes: int = _number(200 * 1024 * 1024, 0)  # pause while the disk has less

    # --- Search pages ---

    source_groups: dict[str, list[str]] = _setting(SOURCE_GROUPS, groups)  # the slices of the chart of results' sources

    given: Mapping[str, Any] = field(default_factory=dict)  # what the user chose, by name and as it was typed
    others: Mapping[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, _FIELDS[name].name) if name in _FIELDS else self.others[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_FIELDS)

    def __len__(self) -> int:
        return len(_FIELDS)

    def __or__(self, settings: Mapping[str, Any]) -> Self:
        """A copy with these settings, checked."""
        ours = {name: value for name, value in settings.items() if name in _FIELDS and value is not None}
        parsed = {_FIELDS[name].name: _FIELDS[name].metadata["parse"](name, value) for name, value in ours.items()}
        others = {name: value for name, value in settings.items() if name not in _FIELDS}
        return replace(self, **parsed, given={**self.given, **settings}, others={**self.others, **others})


_FIELDS = {
    ("" if each in fields(ScrapyConfig) else "FOCUSED_") + each.name.upper(): each
    for each in fields(Config)
    if each.metadata
}
DEFAULTS = Config()


def default_settings() -> dict[str, Any]:
    return {name: deepcopy(each.metadata["default"]) for name, each in _FIELDS.items()}


def read_config(settings: Mapping[Any, Any]) -> Config:
    """From Scrapy's settings, whose own defaults are ignored, or from any mapping."""
    priority = getattr(settings, "getpriority", lambda name: _FOR_THIS_RUN)
    values = {name: settings[name] for name in settings if isinstance(name, str) and priority(name)}
    for name in values:
        # A strategy of the user's may have FOCUSED_ settings of its own, so then only near misses are refused.
        likeness = 0.9 if values.get("FOCUSED_STRATEGY") else 0
        ours = name.upper().startswith("FOCUSED_") and name not in _FIELDS
        if ours and get_close_matches(name.upper(), _FIELDS, cutoff=likeness):
            raise Mistake(f"unknown setting {name}; {did_you_mean(name.upper(), _FIELDS)}")
    check_log_level(values.get("LOG_LEVEL", "INFO"))
    config = DEFAULTS | values
    changed = {name for name in _FIELDS if config[name] != DEFAULTS[name]}
    given = {name: value for name, value in values.items() if name in changed or priority(name) >= _FOR_THIS_RUN}
    return replace(config, given=given)
