"""``find``: every occurrence of a phrase, in its context."""
