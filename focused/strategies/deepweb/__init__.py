"""The two-stage crawler for search forms, after SmartCrawler (Zhao et al., 2016).

`locator` is stage one, which finds sites; `explorer` is stage two, which finds the forms in a site. Each has a `ranker`
that learns from the `cues` of links, and `strategy` joins them. A `site` holds what is known of one host, by the
directories of its `tree`.
"""

from focused.strategies.deepweb.strategy import DeepWeb

__all__ = ["DeepWeb"]
