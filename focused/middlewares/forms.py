"""Finds the search forms of every page, whatever the spider."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.documents.forms.classifier import load_classifier
from focused.documents.forms.finder import FormFinder
from focused.middlewares.base import Middleware, fetch_of


class FormsMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.finder = FormFinder(load_classifier(self.crawl.config.form_classifier))

    def process_response(self, request: Request, response: Response) -> Response:
        if (fetch := fetch_of(request)) and fetch.document:
            fetch.search_forms = self.finder.find(fetch.document)
        return response
