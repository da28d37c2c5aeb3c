"""A crawl's results as tables and files for other programs."""
