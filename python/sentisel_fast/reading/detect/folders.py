"""Whether a corpus is a folder for each class, with a file for each review."""

import os
import warnings

from .. import files
from ..fields import listing
from ..files import File
from ..options import Options
from ..streams import Head, open_stream
from . import classes, formats
from .classes import CLASS_WORDS, SPLITS, UNLABELLED


def classify(typed: dict[str, str], options: Options) -> tuple[File, ...]:
    """Settles whether each file of `files.find` is one review, and what its name says."""
    paths = list(typed)
    inner = _in_innermost_folders(paths)
    if options.format == "folders" or (
        not options.format and _are_documents(inner, typed, options)
    ):
        # Beside class folders lie lists and notes, such as the URLs in aclImdb/train.
        if len(inner) < len(paths):
            outer = sorted(map(files.base_name, set(paths).difference(inner)))
            message = f"These files are in no class's folder, and are not read: {listing(outer)}."
            warnings.warn(message, stacklevel=3)
        return tuple(File(x, _folder_class(x), is_document=True, typed=typed[x]) for x in inner)
    named = zip(paths, classes.named_classes(paths, options), strict=True)
    return tuple(File(path, name, typed=typed[path]) for path, name in named)


def _folder_class(path: str) -> str:
    name = files.folder_name(path)
    return "" if name.lower() in UNLABELLED else name


def _are_documents(paths: list[str], typed: dict[str, str], options: Options) -> bool:
    distinct = set(map(files.folder, paths))
    folders = {os.path.basename(folder).lower() for folder in distinct}
    in_class_folders = len(folders) > 1 or folders <= CLASS_WORDS
    if not in_class_folders or (all(map(classes.class_word, paths)) and not folders <= CLASS_WORDS):
        return False
    # One review may look like a table by chance, but not most of them.
    tried = [File(path, typed=typed[path]) for path in paths[:: max(len(paths) // 3, 1)][:3]]
    if any(files.suffix(x.path) in formats.BY_SUFFIX or not x.can_reopen for x in tried):
        return False
    if 2 * sum(_is_prose(file, options) for file in tried) < len(tried):
        return False
    names = set(map(files.base_name, paths))
    # As in en/good.txt, en/bad.txt, de/good.txt and de/bad.txt. Reviews are mostly numbered.
    names_recur = len(paths) == len(names) * len(distinct) > len(names)
    may_name_classes = names_recur and not any(map(str.isdigit, "".join(names)))
    has_other_classes = folders <= SPLITS or (may_name_classes and not folders <= CLASS_WORDS)
    if len(paths) == len(distinct) or has_other_classes:
        raise ValueError(
            f"{tried[0].name} could hold one review or many. Pass "
            'format="lines" (--format lines) if each line is a review, or format="folders" if '
            "each file is one, with its class in the name of its folder."
        )
    return True


def _is_prose(file: File, options: Options) -> bool:
    with file.blamed():
        head = Head(open_stream(file, options.encoding))
        format = formats.detect(file.path, head, options)
        if format == "csv":
            return head.data.strip().count(b"\n") < 2
        return format in ("lines", formats.LINES_OR_TABLE)


def _in_innermost_folders(paths: list[str]) -> list[str]:
    """Without the files whose folder holds the folder of others."""
    folders = list(map(files.folder, paths))
    if len(distinct := set(folders)) == 1:
        return paths
    outer = {name[:end] for name in distinct for end, char in enumerate(name) if char == "/"}
    return [path for path, folder in zip(paths, folders, strict=True) if folder not in outer]
