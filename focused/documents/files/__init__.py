"""Readers of PDF, office, data and text files, and of the ZIP archives that hold them."""
