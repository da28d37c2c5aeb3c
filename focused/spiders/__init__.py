"""One crawl loop; each named spider picks a strategy."""
