"""Asking crawls things: the index, queries, live search, professions, the query log and accounts."""
