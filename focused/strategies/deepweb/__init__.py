"""The two-stage crawler for search forms, after SmartCrawler (Zhao et al., 2016).

Stage one (`locator`) finds sites, and stage two (`explorer`) finds the forms in a site. Each has a `ranker` that learns
from the `features` of links, and `strategy` joins them. A "find" is a page with a new search form.
"""

from focused.strategies.deepweb.strategy import DeepWeb

__all__ = ["DeepWeb"]
