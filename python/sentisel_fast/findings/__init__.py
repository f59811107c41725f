"""From counts back to the texts: what sets a class apart, and where it is said."""
