"""Bytes to text, links and forms."""
