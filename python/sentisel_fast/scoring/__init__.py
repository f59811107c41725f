"""A table of counts, the scores of its terms, and their ranking."""
