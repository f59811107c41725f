"""Themes: named sets of phrases, found in a corpus or given in a codebook."""
