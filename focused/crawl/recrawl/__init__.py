"""The crawl loop for pages that were fetched before."""
