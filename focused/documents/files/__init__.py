"""Readers of PDF, Word, spreadsheet and text files."""
