"""Saved files, and the version of pickles.

A file is one ``.npz`` without pickle, holding a JSON header, the terms, and arrays.
"""

import io
import json
import os
from collections.abc import Callable, Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _core, old_forms
from .arrays import narrowed
from .atomic import atomic_write

if TYPE_CHECKING:
    import zipfile

FORMAT_VERSION = 3
_HEADER = "sentisel_fast"
_TERMS_PER_PART = 1 << 16
# Each kind of file, as messages call it.
_KINDS = {"counts": "counts", "classifier": "a model"}

_Restored = TypeVar("_Restored")


class Saved(NamedTuple):
    """What ``save`` was given. The header also has the ``"kind"``."""

    header: dict[str, Any]
    terms: _core.Terms
    arrays: dict[str, NDArray[Any]]


def save(
    path: str | os.PathLike[str],
    kind: str,
    header: Mapping[str, Any],
    terms: _core.Terms,
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    import zipfile

    text = json.dumps({"format_version": FORMAT_VERSION, "kind": kind, **header})
    lengths = np.concatenate([narrowed(np.diff(offsets)) for _, offsets in _spelt_in_parts(terms)])
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as members:

        def member(name: str) -> IO[bytes]:
            return members.open(f"{name}.npy", "w", force_zip64=True)

        with member(_HEADER) as out:
            np.save(out, np.frombuffer(text.encode(), dtype=np.uint8))
        with member("term_utf8") as out:
            layout = {"descr": "|u1", "fortran_order": False, "shape": (int(lengths.sum()),)}
            np.lib.format.write_array_header_1_0(out, layout)
            for utf8, _ in _spelt_in_parts(terms):
                out.write(utf8.data)
        for name, array in {"term_lengths": lengths, **arrays}.items():
            with member(name) as out:
                np.save(out, array, allow_pickle=False)


def _spelt_in_parts(terms: _core.Terms) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Spelt out all at once, n-grams would take several times the memory of their counts."""
    for start in range(0, max(len(terms), 1), _TERMS_PER_PART):
        yield terms.take(np.arange(start, min(start + _TERMS_PER_PART, len(terms)))).parts()


def is_saved(path: str | os.PathLike[str]) -> bool:
    """Whether ``path`` starts like a file that ``save`` wrote."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        start = file.read(64)
    # A zip file names its first member at byte 30.
    return start.startswith(b"PK") and start[30:].startswith(_HEADER.encode())


def load(
    path: str | os.PathLike[str], restore: Callable[[Saved], _Restored], kind: str | None = None
) -> _Restored:
    """What ``restore`` makes of a file, which must be of ``kind`` if that is given.

    ``restore`` raises ``ValueError`` for contents that do not fit together.
    """
    import tokenize
    import zipfile
    import zlib

    # What zipfile, NumPy and json raise for bytes that they cannot make sense of.
    damage = (
        *(ValueError, LookupError, TypeError, AttributeError, EOFError, OSError, SyntaxError),
        *(RuntimeError, OverflowError, zipfile.BadZipFile, zlib.error, tokenize.TokenError),
    )
    with open(path, "rb") as file:
        if not is_saved(path):
            raise ValueError(f"{path} is not a file that sentisel_fast saved.")
        try:
            with zipfile.ZipFile(file) as members:
                header = json.loads(_array(members, f"{_HEADER}.npy").tobytes())
                if (version := header["format_version"]) > FORMAT_VERSION:
                    problem = _too_new(version)
                elif kind in (None, header["kind"]):
                    return restore(_contents(header, members))
                else:
                    problem = f"holds {_KINDS[header['kind']]}, not {_KINDS[kind or '']}."
        except damage as error:
            raise ValueError(f"{path} is damaged or cut short: {error}") from error
    raise ValueError(f"{path} {problem}")


def _contents(header: dict[str, Any], members: "zipfile.ZipFile") -> Saved:
    arrays = {name.removesuffix(".npy"): _array(members, name) for name in members.namelist()}
    old_forms.upgrade_file(header, arrays)
    offsets = np.zeros(len(arrays["term_lengths"]) + 1, dtype=np.uint64)
    np.cumsum(arrays["term_lengths"], dtype=np.uint64, out=offsets[1:])
    return Saved(header, _core.Terms(arrays["term_utf8"], offsets), arrays)


def _array(members: "zipfile.ZipFile", name: str) -> NDArray[Any]:
    # Read whole first, since zipfile verifies a member's checksum only at its end.
    return np.lib.format.read_array(io.BytesIO(members.read(name)), allow_pickle=False)


def versioned(state: Mapping[str, Any]) -> dict[str, Any]:
    """For ``__getstate__``. ``state`` holds only plain values, arrays and public classes.

    The exception is ``_terms``, which may be the core's list of terms.
    """
    terms = {} if state.get("_terms") is None else {"_terms": state["_terms"].parts()}
    return {**state, **terms, "format_version": FORMAT_VERSION}


def current(kind: str, state: dict[str, Any]) -> dict[str, Any]:
    """For ``__setstate__`` of the class ``kind``: what ``versioned`` would be given today."""
    if (version := state.get("format_version", 0)) > FORMAT_VERSION:
        raise ValueError(f"This pickled {kind} {_too_new(version)}")
    state = dict(old_forms.upgraded_state(kind, state))
    state.pop("format_version", None)
    if state.get("_terms") is not None:
        state["_terms"] = _core.Terms(*state["_terms"])
    return state


def _too_new(version: int) -> str:
    return (
        f"has format version {version}, newer than the {FORMAT_VERSION} that "
        f"sentisel_fast {_core.__version__} reads. Upgrade sentisel_fast."
    )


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
