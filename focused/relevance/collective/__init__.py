"""Collective classification: the pages of a crawl are judged together, and corrected by the user's answers."""
