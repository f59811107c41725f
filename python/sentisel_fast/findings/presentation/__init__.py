"""Findings as a page, a picture, a table and lines in a terminal."""
