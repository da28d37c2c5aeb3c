"""Splits the pages of a list into records with named fields, by their repeating structure."""
