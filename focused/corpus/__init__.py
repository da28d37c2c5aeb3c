"""The corpus is derived from the archive: judging a crawl's pages again, by the user's answers, and measuring it."""
