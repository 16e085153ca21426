"""Give a zero-shot model new classes, from a table of their attributes or a list of names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from gdvm.analysis.separation import Floats
from gdvm.analysis.tasks import ZeroShot
from gdvm.data import fileio, own
from gdvm.data.backbones import class_vectors
from gdvm.data.own.formats import file_types, numbers
from gdvm.data.own.formats.files import File, open_files
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.inference import attributes
from gdvm.data.own.limits import Limits, within
from gdvm.data.own.raw_table import RawTable
from gdvm.errors import InputError
from gdvm.storage.files import Record

_MOST_NAMES = 2000


@contextmanager
def _opened(source: own.Source, notes: ImportNotes, limits: Limits) -> Iterator[File]:
    with within(limits), notes.explaining_errors(), open_files(source, notes) as (title, files):
        if len(files) != 1:
            raise InputError(f"{title} must be one file that describes the new classes.")
        yield files[0]


def _named_classes(file: File) -> dict[str, Floats]:
    """The sentence encoder's vector of each name in a list, which has one name on each line."""
    classes = list(dict.fromkeys(fileio.names(file.read(), file.path)))
    if any(re.search(r"[,;\t]\s*-?[\d.]", line) for line in classes):
        raise InputError(
            f"{file.path} has columns of numbers, but this model learnt from class names. "
            "Give only a name on each line."
        )
    if len(classes) > _MOST_NAMES:
        raise InputError(f"{file.path} has over {_MOST_NAMES:,} lines. List only the new classes.")
    return dict(zip(classes, class_vectors.of(classes), strict=True))


def _read_table(file: File, names: Sequence[str], notes: ImportNotes) -> RawTable:
    """Read the table with a row for each class. It has a header if the model's table had one."""
    choices = own.Choices(header=not names[0].startswith("column "))
    table = file_types.read_table(file, choices, notes)
    return attributes.transposed(table) if names[0] in table.columns[0].texts() else table


def _described_classes(table: RawTable, names: Sequence[str]) -> dict[str, Floats]:
    """Each class's attributes, in the order of `names`."""
    columns = {column.name: column for column in table.columns}
    if lacking := [name for name in names if name not in columns]:
        raise InputError(f"{table.name} lacks {listed(lacking)}. Give the model’s attributes.")
    mark, matrix = numbers.decimal_mark(table, own.Choices()), []
    for name in names:
        values = attributes.values_in(columns.pop(name), table, mark)
        if values is None or np.isnan(values).any():
            raise InputError(f"Column {name!r} of {table.name} needs a number for every class.")
        matrix.append(values)
    # A column of words names the classes, in preference to one that numbers them.
    others = sorted(columns.values(), key=lambda column: "".join(column.texts()).isdecimal())
    classes = others[0].texts() if others else []
    if len({*map(attributes.class_key, classes)} - {""}) < len(table):
        raise InputError(f"{table.name} needs a column that gives each class a name of its own.")
    return dict(zip(classes, np.stack(matrix, axis=1), strict=True))


def added_to(card: Record, source: own.Source, limits: Limits) -> Record:
    """The model's card, with the table's new classes in place of its own unseen ones."""
    if card["task"] != "zeroshot":
        raise InputError("Only a zero-shot model takes new classes. Leave their attributes out.")
    if not (names := card.get("attribute_names")):
        raise InputError("This model was exported without its attributes. Export it again.")
    rows = zip(card["classes"], card["attributes"], card["seen"], strict=True)
    trained = {name: values for name, values, is_seen in rows if is_seen}
    known, notes = {*map(attributes.class_key, trained)}, ImportNotes()
    with _opened(source, notes, limits) as file:
        if tuple(names) == class_vectors.ATTRIBUTE_NAMES:
            described = _named_classes(file)
        else:
            described = _described_classes(_read_table(file, names, notes), names)
    new = {name: row for name, row in described.items() if attributes.class_key(name) not in known}
    if not new:
        raise InputError(f"The model trained on every class in {file.path}. Add the new ones.")
    shift = card["preprocessing"].get("attribute_shift")
    if not shift and np.min(list(new.values())) < 0:
        raise InputError(
            f"{file.path} has negative values, and the model’s attributes have none. Use the "
            "same scale. If the training table had some, add that data again and train anew."
        )
    matrix = np.vstack([list(trained.values()), np.add(list(new.values()), shift or 0)])
    seen = np.arange(len(matrix)) < len(trained)
    task = ZeroShot.describing(matrix, seen, rectified=card["recipe"]["head"] == "relu")
    return card | {
        "classes": [*trained, *new],
        "attributes": matrix.tolist(),
        "class_vectors": task.vectors.tolist(),
        "seen": seen.tolist(),
    }
