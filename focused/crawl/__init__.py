"""The crawl loop and its rules. `loop.py` follows a page from its lease to its record."""
