"""Scores a page against the topic, and learns from the best pages."""
