"""Sentence encoders, which turn text into vectors."""
