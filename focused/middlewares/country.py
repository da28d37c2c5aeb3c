"""Gives each page its country, with the evidence, and keeps a crawl to the countries that were asked for."""

import logging

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.documents.countries.evidence import Evidence
from focused.documents.countries.filter import CountryFilter
from focused.documents.countries.geoip import behind_cdn, open_database
from focused.middlewares.base import Middleware, fetch_of
from focused.storage.fetch import Fetch

logger = logging.getLogger(__name__)


class CountryMiddleware(Middleware):
    """Foreign hosts are refused as a rule of the scope, so their links are neither scored nor queued."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        job, config = self.crawl.job, self.crawl.config
        self.filter = CountryFilter(job.countries, self.crawl.frontier, job.named_hosts, config.keep_threshold)
        self.database = open_database(config.geoip_db)
        self._should_warn = bool(job.countries or config.geoip_db)
        if job.countries:
            self.crawl.scope.rules.append(self.filter.refusal)
        if self.database:
            crawler.signals.connect(self.database.close, signals.engine_stopped)

    def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        if not fetch or not fetch.document:
            return response
        fetch.country, evidence = self.filter.judge(fetch.entry, fetch.document, self._address_evidence(fetch))
        fetch.country_evidence = [piece._asdict() for piece in evidence]
        return response

    def _address_evidence(self, fetch: Fetch) -> Evidence | None:
        if self.database and fetch.address:
            return self.database.evidence(fetch.address, behind_cdn(fetch.headers))
        if self._should_warn:
            self._should_warn = False
            logger.warning("%s, so countries are told by the other evidence: host names and pages", self._cause(fetch))
        return None

    def _cause(self, fetch: Fetch) -> str:
        if self.crawl.job.replay:
            return "a replay has no server addresses"
        if not fetch.address:
            return "behind a proxy the servers' addresses are unknown"
        return "there is no GeoIP database (`scrapy download geoip` fetches one)"
