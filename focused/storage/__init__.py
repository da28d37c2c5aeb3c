"""A crawl's folder: its database, its JSON Lines files and its archives."""
