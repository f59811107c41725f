"""The ``sentisel`` command. It parses options and calls the library, and nothing more.

Commands import the library inside their functions, so that ``--help`` is quick.
"""

from .application import main, sentisel

__all__ = ["main", "sentisel"]
