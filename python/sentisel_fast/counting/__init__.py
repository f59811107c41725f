"""From documents to counts and matrices."""
