"""Readers of HTML."""
