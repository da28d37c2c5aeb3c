"""The spiders that the speed benchmark compares with. Both leave Scrapy's defaults alone, and store nothing."""

from pathlib import Path

from scrapy import Request, Spider
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Stock(CrawlSpider):
    name = "stock"
    rules = (Rule(LinkExtractor(), follow=True),)

    def __init__(self, domain, **arguments):
        super().__init__(allowed_domains=[domain], **arguments)

    async def start(self):
        for url in self.seeds.split(","):
            yield Request(url)


class Idle(Spider):
    """Fetches a list of URLs and parses nothing."""

    name = "idle"

    async def start(self):
        for url in Path(self.urls).read_text().split():
            yield Request(url)

    def parse(self, response):
        pass
