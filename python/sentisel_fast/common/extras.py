"""Libraries that only some features need."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needed(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports of ``extra``: if one fails, the error says how to install it."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs the {extra} extra. In the project's folder, run: "
            f'pip install ".[{extra}]"'
        ) from error
