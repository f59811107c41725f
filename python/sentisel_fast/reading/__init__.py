"""Settles what a corpus's files are and how each is laid out, and hands them to the Rust reader."""
