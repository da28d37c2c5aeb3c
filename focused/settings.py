"""The project's settings. Change them here, or for one run with `-s NAME=value`.

The FOCUSED_* values are also the defaults of any other project that adopts the add-on.
"""

import os

BOT_NAME = "focused"
SPIDER_MODULES = ["focused.spiders"]
COMMANDS_MODULE = "focused.commands"
ADDONS = {"focused.addon.Addon": 0}

# --- Scrapy's own ---------------------------------------------------------------------------------------------------

DOWNLOAD_DELAY = 1.0  # seconds between a host's reply and the next request; 0 lifts all waits the site did not ask for
CONCURRENT_REQUESTS = 16
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_TIMEOUT = 60
DOWNLOAD_MAXSIZE = 100 * 1024 * 1024  # admits a large annual report
DOWNLOAD_VERIFY_CERTIFICATES = True
ROBOTSTXT_OBEY = True
DEPTH_LIMIT = 0  # links from a seed; 0 is no limit
LOG_LEVEL = "WARNING"
LOG_FORMAT = "%(asctime)s %(levelname)s: %(message)s"

# --- The crawl ------------------------------------------------------------------------------------------------------

FOCUSED_CONTACT = ""  # your e-mail address or URL, sent in the User-Agent so that site owners can reach you
# These two belong to a machine, so its environment may set them.
FOCUSED_CRAWLS_DIR = os.environ.get("FOCUSED_CRAWLS_DIR") or "crawls"  # where crawl folders go without `out`
FOCUSED_REDIS_URL = os.environ.get("FOCUSED_REDIS_URL", "")  # share the crawl with other workers
FOCUSED_LEASE_SECONDS = 30.0  # after this long a silent worker is taken for dead, and its pages go to the others
FOCUSED_PROGRESS = True  # the progress line and the closing summary

# --- Relevance ------------------------------------------------------------------------------------------------------

FOCUSED_RELEVANCE = "semantic"  # or lexical, which needs no download
FOCUSED_ENCODER = "english"  # or multilingual, or a folder that holds an ONNX sentence encoder
FOCUSED_TAXONOMY = "bundled"  # or a folder of topic files, or none
FOCUSED_CLASSIFIER = ""  # a page classifier from `scrapy train`
FOCUSED_KEEP_THRESHOLD = 0.5  # the relevance from which a page is kept
FOCUSED_FOLLOW_THRESHOLD = 0.3  # the relevance from which a page's links count as promising

# --- Strategies -----------------------------------------------------------------------------------------------------

FOCUSED_STRATEGY = ""  # import path of your own Strategy class, in place of the spider's
FOCUSED_RANDOM_SEED = 0  # for the spiders that draw lots
FOCUSED_FISH_DEPTH = 3  # irrelevant pages in a row that fish and shark swim through
FOCUSED_FISH_WIDTH = 10  # links of a page that fish favours
FOCUSED_SHARK_DECAY = 0.5  # δ: how much of a page's relevance each generation of links inherits
FOCUSED_SHARK_ANCHOR_WEIGHT = 0.8  # β: the anchor against the text around it
FOCUSED_SHARK_INHERITED_WEIGHT = 0.3  # γ: ancestors against the link's own words
FOCUSED_GENETIC_POPULATION = 20  # pages in a generation
FOCUSED_GENETIC_GENERATIONS = 0  # 0 goes on until the budget is spent
FOCUSED_GENETIC_CROSSOVER_RATE = 0.7  # an average page's chance to breed
FOCUSED_GENETIC_MUTATION_RATE = 0.2  # the share of a generation given to search results; 0 sends no search
FOCUSED_DISTILLER = False  # raise the unvisited links of good hubs
FOCUSED_DEEPWEB_RANKERS = ""  # a finished deepweb crawl's folder, whose rankers start this one
FOCUSED_FORM_CLASSIFIER = ""  # one from `scrapy train --forms`, in place of the bundled one
FOCUSED_SURFACE_QUERIES = 0  # queries to send to each GET search form; 0 submits no form

# --- Seeds ----------------------------------------------------------------------------------------------------------

FOCUSED_SEARCH = "wikipedia"  # tried in order, comma-separated: wikipedia, searxng, brave, ddgs; or none
FOCUSED_SEARCH_RESULTS = 20  # results that the seed detector and a live search take
FOCUSED_WIKIPEDIA_URL = "https://{language}.wikipedia.org"  # or another MediaWiki site
FOCUSED_SEARXNG_URL = ""  # base URL of your SearXNG instance
FOCUSED_BRAVE_URL = "https://api.search.brave.com"  # its key is read from the BRAVE_API_KEY environment variable
FOCUSED_SITEMAPS = True  # read the sitemaps and feeds of hosts that prove on topic

# --- Scope ----------------------------------------------------------------------------------------------------------

FOCUSED_ALLOW: list[str] = []  # regular expressions; if there are any, a link must match one
FOCUSED_DENY: list[str] = []  # regular expressions that no URL may match
FOCUSED_EXCLUDE_DOMAINS: list[str] = []  # never fetched, nor are their subdomains
FOCUSED_ALLOW_PRIVATE = False  # fetch private addresses that you did not name in `seeds` or `domains`
FOCUSED_TRUST_SEEDS = True  # turn off where others choose the seeds: then those cannot be private addresses either
FOCUSED_MAX_PAGES_PER_HOST = 0  # 0 is no cap
FOCUSED_MAX_PAGES_PER_SITE = 0  # for a registered domain with all its hosts
FOCUSED_SITE_SHARE = 0.2  # without seeds, one site's share of the pages while other sites have good links
FOCUSED_GEOIP_DB = ""  # an .mmdb file; by default the one from `scrapy download geoip`
FOCUSED_GEOIP_URL = "https://download.db-ip.com/free"  # where `scrapy download geoip` fetches from

# --- Fetching -------------------------------------------------------------------------------------------------------

FOCUSED_PATIENCE = 0.5  # while better hosts cool, fetch no link that scores under this share of their best
FOCUSED_MAX_BYTES_PER_SECOND = 0  # 0 is no cap
FOCUSED_OUTAGE_WAIT = 3600.0  # seconds to wait for the network when all hosts fail
FOCUSED_RENDER = "never"  # or auto, for pages that come as an empty shell, or always
FOCUSED_BROWSER = ""  # path of Chromium; by default it is looked for on PATH

# --- Documents and files --------------------------------------------------------------------------------------------

FOCUSED_EXTRACTOR = "builtin"  # or trafilatura, for the kept text
FOCUSED_MEDIA: list[str] = []  # kinds to download: image, audio, video
FOCUSED_DOCUMENT_MAX_PAGES = 2000  # read from one PDF
FOCUSED_DOCUMENT_TIMEOUT = 120.0  # seconds to read one document
FOCUSED_TDMREP = False  # ask each host for its opt-out from mining, tdmrep.json: one more request a host
FOCUSED_WARC = "all"  # or kept, or none
FOCUSED_WARC_MAX_BYTES = 1024 * 1024 * 1024  # then the next file is begun
FOCUSED_INDEX = True  # keep the search index current while crawling

# --- Long runs ------------------------------------------------------------------------------------------------------

FOCUSED_MIN_HARVEST = 0.0  # stop when the kept share of the last 200 pages falls under this
FOCUSED_RECRAWL_ALL = False  # a recrawl visits every watched page, whether it is due or not
FOCUSED_MAX_WAITING = 10_000_000  # links in the frontier; beyond that the worst are pruned
FOCUSED_MIN_FREE_BYTES = 200 * 1024 * 1024  # pause while the disk has less

# --- Search pages ---------------------------------------------------------------------------------------------------

# The slices of the chart of where results come from. All other sites are "other".
FOCUSED_SOURCE_GROUPS = {
    "Wikipedia": ["wikipedia.org"],
    "Google": ["google.com"],
    "LinkedIn": ["linkedin.com"],
    "X/Twitter": ["x.com", "twitter.com"],
    "Facebook": ["facebook.com"],
}
