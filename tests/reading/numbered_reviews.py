"""A table that is longer than one batch, with a column that no reader should touch."""

ROWS = [(f"review number {number}", number % 5) for number in range(20_000)]
COLUMNS = {
    "id": list(range(len(ROWS))),
    "Review": [text for text, _ in ROWS],
    "stars": [stars for _, stars in ROWS],
    "unreadable": [[1, 2]] * len(ROWS),
}
