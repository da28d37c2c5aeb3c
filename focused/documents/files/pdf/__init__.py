"""Reads PDF files: glyphs become fragments of lines, and those become tables, headings and paragraphs."""
