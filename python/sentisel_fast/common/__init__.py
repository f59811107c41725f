"""What knows nothing of text: checks, labels, files that appear whole, escaping and resources."""
