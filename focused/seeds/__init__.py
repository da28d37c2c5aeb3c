"""Where a crawl starts: seed files, search providers and link analysis."""
