"""Keeping a crawl fresh: which pages are due, what has changed, and what is gone."""
