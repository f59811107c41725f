"""The usual names of classes, and the classes that the names of files and folders give."""

import itertools
import re

from .files import folder_name, plain_name

CLASS_WORDS = frozenset({"pos", "neg", "neu", "positive", "negative", "neutral"})

_NOT_CLASSES = frozenset(
    {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}
)
_WORD = re.compile(r"[^\W_]+")
# A number keeps its sign and its fraction: -1.txt is not 1.txt.
_NAME_PART = re.compile(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?(?![^\W_])|[^\W_]+")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_QUALIFIERS = frozenset(
    {"not", "non", "very", "extremely", "strongly", "somewhat", "slightly", "weakly", "mostly"}
)


def class_word(path: str) -> str | None:
    """The one usual class name in a file's name, as in `tr_polarity.pos` or `negative.review`."""
    found = {
        f"{before}_{word}" if before in _QUALIFIERS else word
        for before, word in itertools.pairwise(["", *_WORD.findall(plain_name(path))])
        if word in CLASS_WORDS
    }
    return found.pop() if len(found) == 1 else None


def named_classes(paths: list[str], *, trusting: bool) -> list[str | None]:
    """The class of each file, from what sets its name apart, or else its folder's.

    Names such as `train` and `part-1` are classes only when `trusting`.
    """
    words = [class_word(path) for path in paths]
    if all(words):
        return words
    folders = [folder_name(path).lower() for path in paths]
    if CLASS_WORDS.issuperset(folders):
        return list(folders)
    names = [_NAME_PART.findall(plain_name(path).removesuffix(".txt")) for path in paths]
    shared = set(names[0]).intersection(*names)
    rests = [[word for word in name if word not in shared] for name in names]
    doubtful = any(
        _NOT_CLASSES.intersection(rest) or re.search(r"\d$", "".join(rest)) for rest in rests
    ) and not all(len(name) == 1 and _NUMBER.fullmatch(name[0]) for name in names)
    if all(rests) and (trusting or not doubtful):
        return ["_".join(rest) for rest in rests]
    return list(folders) if trusting and len(set(folders)) > 1 else words
