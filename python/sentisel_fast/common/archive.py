"""Saved files: one ``.npz`` without pickle, holding a JSON header, the terms, and arrays."""

import json
import os
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .arrays import narrowed
from .atomic import atomic_write

FORMAT_VERSION = 1
_HEADER = "sentisel_fast"
# Each kind's module and class, whose _from_archive takes what its save wrote.
_KINDS = {"counts": ("counts", "Counts"), "classifier": ("classifier", "Classifier")}


def save(
    path: str | os.PathLike[str],
    kind: str,
    header: Mapping[str, Any],
    terms: _core.Terms,
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, "kind": kind, **header})
    utf8, offsets = terms.parts()
    members: dict[str, Any] = {
        _HEADER: np.frombuffer(text.encode(), dtype=np.uint8),
        "term_utf8": utf8,
        "term_lengths": narrowed(np.diff(offsets)),
        **arrays,
    }
    with atomic_write(path) as file:
        np.savez(file, **members)


def is_saved(path: str | os.PathLike[str]) -> bool:
    """Whether ``path`` starts like a file that ``save`` wrote."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        start = file.read(64)
    # A zip file names its first member at byte 30.
    return start.startswith(b"PK") and start[30:].startswith(_HEADER.encode())


def load(path: str | os.PathLike[str]) -> Any:
    """Opens whatever a ``save`` method wrote. Nothing in the file is run as code."""
    return load_as(path, {})


def load_as(path: str | os.PathLike[str], kinds: Mapping[str, tuple[str, str]]) -> Any:
    """``load``, with other classes for ``kinds``."""
    with open(path, "rb") as file:
        if not is_saved(path):
            raise ValueError(f"{path} is not a file that sentisel_fast saved.")
        try:
            with np.load(file, allow_pickle=False) as members:
                header = json.loads(members[_HEADER].tobytes())
                if (version := header["format_version"]) <= FORMAT_VERSION:
                    arrays = {name: members[name] for name in members.files}
                    return _restore(header, arrays, {**_KINDS, **kinds})
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged or cut short: {error}") from error
    raise ValueError(
        f"{path} has format version {version}, newer than the {FORMAT_VERSION} that "
        f"sentisel_fast {_core.__version__} reads. Upgrade sentisel_fast."
    )


# What zipfile, NumPy and json raise for bytes that they cannot make sense of.
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, OSError, SyntaxError),
    *(RuntimeError, zipfile.BadZipFile, zlib.error, tokenize.TokenError),
)


def _restore(
    header: dict[str, Any], arrays: dict[str, NDArray[Any]], kinds: Mapping[str, tuple[str, str]]
) -> Any:
    offsets = np.zeros(len(arrays["term_lengths"]) + 1, dtype=np.uint64)
    np.cumsum(arrays["term_lengths"], dtype=np.uint64, out=offsets[1:])
    terms = _core.Terms(arrays["term_utf8"], offsets)
    module, name = kinds[header["kind"]]
    kind = getattr(import_module(f"..{module}", __package__), name)
    return kind._from_archive(header, terms, arrays)


def plain_labels(classes: NDArray[Any]) -> list[Any]:
    """``classes`` as JSON values that read back equal."""
    # A date's item() can be a bare number of nanoseconds.
    plain = [
        x.item() if isinstance(x, np.generic) and x.dtype.kind not in "mM" else x
        for x in classes.tolist()
    ]
    for label in plain:
        if not isinstance(label, str | int | float):
            raise TypeError(f"The label {label!r} cannot be saved. Use strings or numbers.")
    return plain
