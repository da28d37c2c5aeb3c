"""Runs a fetched page's scripts in Chromium. Only `policy` may be imported without the render extra."""
