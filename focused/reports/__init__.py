"""What a crawl's records tell: its status, why a page was fetched, the report, comparisons."""
