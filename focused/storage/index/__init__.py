"""The search index of a crawl."""
