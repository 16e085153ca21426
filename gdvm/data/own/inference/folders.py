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


NestedFiles = list[tuple[tuple[str, ...], File]]
"""Files, each with the folders of its path that have not been interpreted yet."""


def _children(files: NestedFiles, notes: ImportNotes) -> dict[str, NestedFiles]:
    children = defaultdict(list)
    for folders, file in files:
        if folders:
            children[folders[0]].append((folders[1:], file))
        else:
            notes.lose(file.path, "not in a class's folder")
    return children


def _subfolders(files: NestedFiles) -> set[str]:
    return {folders[0] for folders, _ in files if folders}


def _skip_wrapper_folders(files: NestedFiles, notes: ImportNotes) -> dict[str, NestedFiles]:
    children = _children(files, notes)
    while len(children) == 1 and _subfolders(only := next(iter(children.values()))):
        children = _children(only, notes)
    return children


def _are_split_folders(children: dict[str, NestedFiles]) -> bool:
    """Whether the folders are a training and a test part. Beside "car", "train" is a class."""
    parts = {name: vocabulary.part(name) for name in children}
    if TRAIN not in parts.values():
        return False
    others = [name for name in parts if parts[name] is None]
    if all(_UNLABELLED & {*vocabulary.words(name)} for name in others):
        return set(parts.values()) != {TRAIN}
    nested = any(_subfolders(children[name]) for name in parts if parts[name] == TRAIN)
    return nested and bool(set(parts.values()) - {TRAIN, None})


def _classes(children: dict[str, NestedFiles], part: int, notes: ImportNotes) -> list[LabelledFile]:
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


def label_files(files: Sequence[File], notes: ImportNotes) -> list[LabelledFile]:
    """Label the files by their folders."""
    children = _skip_wrapper_folders([(file.path.parts[:-1], file) for file in files], notes)
    if not _are_split_folders(children):
        return _classes(children, TRAIN, notes)
    labelled = []
    for name, inside in children.items():
        classes = _skip_wrapper_folders(inside, notes)
        # As in test/test/1.jpg or test/unknown/1.jpg, which some loaders ask for.
        is_unlabelled = len(classes) == 1 and {*classes} <= {
            name,
            "images",
            "unknown",
            *_UNLABELLED,
        }
        if (part := vocabulary.part(name)) is not None and not is_unlabelled:
            labelled += _classes(classes, part, notes)
            continue
        for _, file in (entry for files in classes.values() for entry in files):
            notes.lose(file.path, "not in a class's folder for training, validation or test")
    return labelled
