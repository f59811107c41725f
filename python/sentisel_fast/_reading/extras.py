"""Libraries that only some formats need."""

import importlib
from types import ModuleType


def require(module: str, *, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"Reading {extra.title()} files needs the {extra} extra. In the project's folder, run: "
            f'pip install ".[{extra}]"'
        ) from error
