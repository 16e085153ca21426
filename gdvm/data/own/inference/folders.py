"""Take each image's class, and any training or test part, from the folders that it lies in."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gdvm.data.own import vocabulary
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes
from gdvm.data.own.inference.labels import Tags
from gdvm.data.own.vocabulary import TRAIN

_UNLABELLED = {"pred", "predict", "prediction", "unlabeled", "unlabelled"}


class LabelledFile(NamedTuple):
    file: File
    tags: Tags
    part: int


Below = list[tuple[tuple[str, ...], File]]
"""Files, each with the folders that are still to be explained."""


def _children(files: Below, notes: ImportNotes) -> dict[str, Below]:
    found = defaultdict(list)
    for folders, file in files:
        if folders:
            found[folders[0]].append((folders[1:], file))
        else:
            notes.lose(file.path, "not in a class's folder")
    return found


def _subfolders(files: Below) -> set[str]:
    return {folders[0] for folders, _ in files if folders}


def _unwrapped(files: Below, notes: ImportNotes) -> dict[str, Below]:
    children = _children(files, notes)
    while len(children) == 1 and _subfolders(only := next(iter(children.values()))):
        children = _children(only, notes)
    return children


def _is_divided(children: dict[str, Below]) -> bool:
    """Beside "car" and "plane", "train" is a class."""
    parts = {name: vocabulary.part(name) for name in children}
    if TRAIN not in parts.values():
        return False
    others = [name for name in parts if parts[name] is None]
    if all(_UNLABELLED & {*vocabulary.words(name)} for name in others):
        return set(parts.values()) != {TRAIN}
    nested = any(_subfolders(children[name]) for name in parts if parts[name] == TRAIN)
    return nested and bool(set(parts.values()) - {TRAIN, None})


def _classes(children: dict[str, Below], part: int, notes: ImportNotes) -> list[LabelledFile]:
    inner = {name for files in children.values() for name in _subfolders(files)}
    if inner and all(vocabulary.part(name) is not None for name in inner):  # cat/train/1.jpg
        return [
            LabelledFile(file, (name,), (vocabulary.part(folders[0]) or part) if folders else part)
            for name, files in children.items()
            for folders, file in files
        ]
    if any(len(_subfolders(files)) > 1 for files in children.values()):
        notes.warnings.append(
            "Some class folders have several folders in them. Their images count for the outer one."
        )
    return [
        LabelledFile(file, (name,), part) for name, files in children.items() for _, file in files
    ]


def placed(files: Sequence[File], notes: ImportNotes) -> list[LabelledFile]:
    children = _unwrapped([(file.path.parts[:-1], file) for file in files], notes)
    if not _is_divided(children):
        return _classes(children, TRAIN, notes)
    found = []
    for name, inside in children.items():
        classes = _unwrapped(inside, notes)
        # As in test/test/1.jpg or test/unknown/1.jpg, which some loaders ask for.
        is_heap = len(classes) == 1 and {*classes} <= {name, "images", "unknown", *_UNLABELLED}
        if (part := vocabulary.part(name)) is not None and not is_heap:
            found += _classes(classes, part, notes)
            continue
        for _, file in (entry for files in classes.values() for entry in files):
            notes.lose(file.path, "not in a class's folder for training, validation or test")
    return found
