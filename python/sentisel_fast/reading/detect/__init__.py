"""Everything that guesses: formats, separators, headers, the text and the label, and classes."""
