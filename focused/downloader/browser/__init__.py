"""Runs a fetched page's scripts in Chromium. Only `chromium` and `habits` may be imported without the render extra."""
