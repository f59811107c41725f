"""The usual names of classes, and the classes that the names of files and folders give."""

import itertools
import re

from ..._core import parse_label
from ..files import base_name, folder_name
from ..options import Options

CLASS_WORDS = frozenset({"pos", "neg", "neu", "positive", "negative", "neutral"})
UNLABELLED = frozenset({"unsup", "unsupervised", "unlabeled", "unlabelled"})
SPLITS = frozenset({"train", "training", "test", "testing", "dev", "val", "valid", "validation"})

_WORD = re.compile(r"[^\W_]+")
# A number keeps its sign and its fraction: -1.txt is not 1.txt.
_NAME_PART = re.compile(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?(?![^\W_])|[^\W_]+")
_NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?\s*")
_QUALIFIERS = frozenset(
    {"not", "non", "very", "extremely", "strongly", "somewhat", "slightly", "weakly", "mostly"}
)


def is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))


def is_class(value: str) -> bool:
    return is_number(value) or value.strip().lower() in CLASS_WORDS


def _words(path: str) -> list[str]:
    return _WORD.findall(base_name(path).lower())


def class_word(path: str) -> str | None:
    """The one usual class name in a file's name, as in `tr_polarity.pos` or `negative.review`."""
    found = {
        f"{before}_{word}" if before in _QUALIFIERS else word
        for before, word in itertools.pairwise(["", *_words(path)])
        if word in CLASS_WORDS
    }
    return found.pop() if len(found) == 1 else None


def named_classes(paths: list[str], options: Options) -> list[str | None]:
    """The class of each file, which is empty for one such as `unlabeled.txt` beside others."""
    labelled = [path for path in paths if UNLABELLED.isdisjoint(_words(path))] or paths
    found = dict(zip(labelled, _distinctive_names(labelled, options), strict=True))
    return [found.get(path, "" if any(found.values()) else None) for path in paths]


def _distinctive_names(paths: list[str], options: Options) -> list[str | None]:
    """What sets each file's name apart, or else its folder's.

    Names such as `train` and `part-1` are classes only under `format="lines"`.
    """
    words = [class_word(path) for path in paths]
    any_name_counts = options.format == "lines" and not all(words)
    folders = [folder_name(path) for path in paths]
    if all(words) and len(set(words)) > 1:
        return words
    if CLASS_WORDS.issuperset(map(str.lower, folders)) and not all(words):
        return [folder.lower() for folder in folders]
    names = [_NAME_PART.findall(re.sub(r"(?i)\.txt$", "", base_name(path))) for path in paths]
    shared = set.intersection(*({word.lower() for word in name} for name in names))
    remainders = [
        "_".join(_as_label_word(x, options) for x in name if x.lower() not in shared)
        for name in names
    ]
    doubtful = any(
        SPLITS.intersection(rest.lower().split("_")) or rest[-1:].isdigit() for rest in remainders
    ) and not all(len(name) == 1 and is_number(name[0]) for name in names)
    if all(remainders) and (any_name_counts or not doubtful):
        return list(remainders)
    return list(folders) if any_name_counts and len(set(folders)) > 1 else words


def _as_label_word(word: str, options: Options) -> str:
    """Lower-cases a plain word, since joined by underscores it would pass for a code."""
    return word if parse_label(word, options.exact_labels) == word else word.lower()


def refuse_list_of_labels(path: str, start: bytes) -> None:
    lines = start.decode(errors="replace").splitlines()[:50]
    is_named_so = {"label", "labels"} & set(_words(path)) and " " not in "".join(lines).strip()
    if is_named_so or (len(lines) > 2 and all(map(is_class, lines))):
        raise ValueError(
            "this file seems to hold the labels of another's lines. Join the two, as in `paste "
            'texts.txt labels.txt > both.tsv`, or pass format="lines" if its name is a class.'
        )
