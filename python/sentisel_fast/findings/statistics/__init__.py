"""Which texts are comparable, and how sure and how large a difference between them is."""
