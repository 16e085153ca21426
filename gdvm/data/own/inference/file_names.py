"""Take each image's class from its file name, as in cat.12.jpg, where no folder gives it."""

import re
from collections import Counter
from collections.abc import Sequence

from gdvm.data.own import vocabulary
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.inference.folders import LabelledFile

_TEACHABLE_MACHINE = re.compile(r"(.+)-!-\d+")
# The first of these that gives a few classes is taken. Its group is the class.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(.*?[^\W\d_].*?)(?:[\W_]+\d+)+\)?",  # cat.12, type1_004, great_dane (3)
        r"(.*[^\W\d_])\d+",  # cat12
        r"(.*[^\W_])[\W_]+\d+\)?",  # class_1_004, 7_004
        r"\d+[\W_]*([^\W\d_].*)",  # 004_cat
        r"(\D*[^\W\d_])[\W_]+\d+[\W_].*",  # red-fox-4-a8f3e
        r"([^\W_]+)[\W_].*",  # cat_a8f3e
        r".*[\W_]([^\W\d_][^\W_]*)",  # img_004_cat
    )
]
_FROM_A_CAMERA = re.compile(
    r"(img|dsc[nf]?|pxl|mvimg|screen ?shot|whatsapp image)([\W_\d]+(at[\W\d]*)?)?|[\W\d_]{4,}", re.I
)
_GENERIC_NAME = re.compile(r"(image|pic|picture|photo|frame|scan|copy)[\W_\d]*", re.I)


def _classes(stems: Sequence[str], pattern: re.Pattern[str]) -> list[str | None]:
    names = (match[1].strip() if (match := pattern.fullmatch(stem)) else "" for stem in stems)
    return [name if name and not _FROM_A_CAMERA.fullmatch(name) else None for name in names]


def _are_classes(names: Sequence[str | None], tested: int) -> bool:
    """Whether the names look like classes. The `tested` files of a test set may lack one."""
    counts = Counter(filter(None, names))
    if counts.total() < 0.8 * (len(names) - tested) or not 2 <= len(counts) <= counts.total() / 2:
        return False
    return not all(
        vocabulary.part(name) is not None or _GENERIC_NAME.fullmatch(name) for name in counts
    )


def _part(file: File) -> int:
    parts = (vocabulary.part(name) for name in reversed(file.path.parent.parts))
    return next((part for part in parts if part is not None), vocabulary.TRAIN)


def label_files(files: Sequence[File], notes: ImportNotes) -> list[LabelledFile]:
    """Label the files by their names. The result is empty unless they fall into a few classes."""
    stems, parts = [file.stem for file in files], list(map(_part, files))
    if all(marked := list(map(_TEACHABLE_MACHINE.fullmatch, stems))):
        return [LabelledFile(f, (m[1],), 0) for f, m in zip(files, marked, strict=True) if m]
    tested = len(parts) - parts.count(vocabulary.TRAIN)
    readings = (_classes(stems, pattern) for pattern in _PATTERNS)
    if (
        names := next((reading for reading in readings if _are_classes(reading, tested)), None)
    ) is None:
        return []
    labelled = []
    for file, name, part in zip(files, names, parts, strict=True):
        if name:
            labelled.append(LabelledFile(file, (name,), part))
        else:
            notes.lose(file.path, "its name has no class in it")
    first, tags = labelled[0].file.path.name, labelled[0].tags or ()
    are_numbers = not any(map(str.isalpha, tags[0]))
    (notes.warnings if are_numbers else notes.info).append(
        f"The classes are taken from the files' names, such as {listed(tags)} from {first}."
    )
    return labelled
