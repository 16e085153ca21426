"""Read a user's files into a data set and a report of the guesses made."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gdvm.data.backbones import class_vectors
from gdvm.data.own import vocabulary
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats import file_types, kinds, parquet, weka
from gdvm.data.own.formats.files import File, Source, Unreadable, open_files
from gdvm.data.own.import_notes import ImportNotes, counted, listed
from gdvm.data.own.inference import attributes, features, image_examples, losses, table_examples
from gdvm.data.own.limits import LIMITS, Limits, within
from gdvm.data.own.parsed_data import ParsedData
from gdvm.data.own.raw_table import RawTable
from gdvm.errors import InputError
from gdvm.progress import Report

_MOST_TABLES = 20  # More tables than this, beside images, describe single images and are no labels.
_FEW_EXAMPLES = 5


def images_and_tables(files: Sequence[File], notes: ImportNotes) -> tuple[list[File], list[File]]:
    """Sort files into images and tables. A single file of an unknown kind is tried as a table."""
    image_files = [file for file in files if file.suffix in kinds.IMAGES]
    table_files = [file for file in files if file.suffix in kinds.TABLES]
    if image_files or not table_files:
        table_files += [
            file
            for file in files
            if file.suffix in kinds.MAYBE_TABLES
            and not {"readme", "license", "licence", "source"} & {*vocabulary.words(file.stem)}
        ]
    if len(files) == 1 and not image_files:
        if files[0].suffix in kinds.BY_SUFFIX:
            raise InputError(f"{files[0].path} is {file_types.unsupported_reason(files[0])}.")
        table_files = list(files)
    used = {file.path for file in (*image_files, *table_files)}
    is_project = any("-!-" in file.stem for file in image_files)  # A Teachable Machine project.
    for file in files:
        if file.path not in used and not (is_project and file.path.name == "manifest.json"):
            notes.skip(file.path, file_types.unsupported_reason(file))
    if not used:
        reason = Counter(reason for _, reason in notes.skipped).most_common(1)[0][0]
        name = next(name for name, why in notes.skipped if why == reason)
        raise InputError(f"There is no image or table to read: {name} is {reason}.")
    return image_files, table_files


def _read_side_tables(
    files: Sequence[File], choices: Choices, notes: ImportNotes
) -> dict[RawTable, ImportNotes]:
    """Read tables that may turn out to be unused, each with the notes to show if it is used."""
    notes_by_table = {}
    for index, file in enumerate(
        sorted(files, key=lambda f: (f.suffix not in kinds.TABLES, -f.size))
    ):
        try:
            if index >= _MOST_TABLES:
                raise Unreadable(file.path, "not an image")
            table_notes = ImportNotes()
            notes_by_table[file_types.read_table(file, choices, table_notes)] = table_notes
        except InputError as error:
            if file.suffix in kinds.TABLES and index < _MOST_TABLES:
                notes.warnings.append(str(error))
            notes.skip(file.path, getattr(error, "reason", "not a table that can be read"))
    return notes_by_table


def _with_attributes(
    parsed: ParsedData, tables: list[RawTable], choices: Choices, notes: ImportNotes
) -> ParsedData:
    """Make the task zero-shot if one of `tables` describes the classes, and remove that table."""
    for table in tables if parsed.task == "multiclass" else ():
        table_notes = ImportNotes()
        class_attributes = attributes.read(table, parsed.classes, choices, table_notes)
        if not class_attributes:
            continue
        if len(parsed.classes) < attributes.FEWEST_CLASSES:
            message = (
                f"Zero-shot learning from {table.name} needs {attributes.FEWEST_CLASSES} classes, "
                f"two each to train, validate and test on, and there are {len(parsed.classes)}."
            )
            if choices.task == "zeroshot":
                raise InputError(f"{message} Add classes, or choose multiclass.")
            notes.warnings.append(message)
            return parsed
        parsed = replace(parsed, tasks=(*parsed.tasks, "zeroshot"))
        if choices.task not in (None, "zeroshot"):
            return parsed
        tables.remove(table)
        notes.add(table_notes)
        notes.info.append(
            f"{table.name} describes each class by "
            f"{counted(len(class_attributes.names), 'attribute')}, "
            "so the task is zero-shot: the test is on classes that are not trained on."
        )
        return replace(parsed, attributes=class_attributes)
    return parsed


def _with_name_vectors(
    parsed: ParsedData, tables: list[RawTable], choices: Choices, notes: ImportNotes, report: Report
) -> ParsedData:
    """Offer zero-shot from the classes' names, unless a table was meant to describe them."""
    has_table = any(vocabulary.is_about_attributes(table.name) for table in tables)
    is_possible = parsed.task == "multiclass" and attributes.can_describe(parsed.classes)
    if is_possible and not has_table and "zeroshot" not in parsed.tasks:
        parsed = replace(parsed, tasks=(*parsed.tasks, "zeroshot"))
        if choices.task == "zeroshot":
            report("Encoding the classes’ names", 0, 0)
            notes.info.append(
                f"Each class is described by its name, through the English sentence encoder "
                f"{class_vectors.ENCODER.title}. The test is on classes that are not trained on."
            )
            return replace(parsed, attributes=attributes.from_names(parsed.classes))
    if choices.task == "zeroshot" and not parsed.attributes:
        raise Ambiguous(
            f"Zero-shot learning needs one label for each example, and {attributes.FEWEST_CLASSES} "
            "classes or more. Name them in words, or add a table attributes.csv with a row for "
            "each class: its name, then numbers. Or choose another task.",
            "task",
            parsed.tasks,
        )
    return parsed


def _add_data_warnings(parsed: ParsedData, notes: ImportNotes) -> None:
    """Add notes and warnings about anything in the data that could make results misleading."""
    loss_warnings = losses.warnings(parsed.classes, parsed.n_samples, notes)
    notes.warnings[:0] = [*loss_warnings, *(leak.warning for leak in parsed.leaks)]
    counts = dict(zip(parsed.classes, parsed.counts, strict=True))
    if single_example := [name for name, count in counts.items() if count == 1]:
        notes.warnings.append(
            f"Only one example of {listed(single_example)}: too few both to learn and to test "
            "a class."
        )
    if few := [name for name, count in counts.items() if 1 < count < _FEW_EXAMPLES]:
        notes.warnings.append(f"Fewer than {_FEW_EXAMPLES} examples of {listed(few)}.")
    if near_duplicates := features.similar_names(parsed.classes):
        notes.warnings.append(
            f"{listed(near_duplicates)} are separate classes. If not, spell them alike."
        )
    notes.info[:0] = parsed.grouping
    tested = parsed.own_parts() == vocabulary.TEST
    if parsed.attributes and not tested.any():
        notes.info.append("A fifth of the classes, chosen at random, are the unseen ones.")
    elif tested.any():
        notes.info.append(f"Your own test part is kept: {counted(int(tested.sum()), 'example')}.")
        if parsed.task == "multiclass" and len(
            test_only := np.setdiff1d(parsed.y, parsed.y[~tested])
        ):
            names = listed(parsed.classes[index] for index in test_only)
            notes.warnings.append(f"Only the test part has {names}, which cannot be learnt.")
    trained = np.isin(parsed.groups, parsed.groups[parsed.parts == vocabulary.TRAIN])
    if moved := int((trained & (parsed.parts != vocabulary.TRAIN)).sum()):
        notes.warnings.append(
            f"Your test or validation part has {counted(moved, 'example')} that the training "
            "part has too, as a copy, a near copy or by its identifier. "
            + ("These count as training data." if tested.any() else "So the split is made anew.")
        )
    if notes.skipped:
        name, reason = notes.skipped[0]
        more = f", and {len(notes.skipped) - 1:,} more" if len(notes.skipped) > 1 else ""
        notes.info.append(f"Skipped: {name} ({reason}){more}.")
    if notes.left_out:
        notes.info.append(f"Columns left out: {listed((n for n, _ in notes.left_out), 10)}.")


def silent(text: str, done: int, total: int) -> None:
    """A `Report` that shows no progress."""


def read(
    source: Source,
    choices: Choices | None = None,
    report: Report | None = None,
    limits: Limits = LIMITS,
) -> ParsedData:
    """Read a user's files.

    Raises `Ambiguous` if a field of `Choices` would resolve the problem, and otherwise
    `InputError`.
    """
    choices, report, notes = choices or Choices(), report or silent, ImportNotes()
    with (
        within(limits),
        notes.explaining_errors(),
        open_files(source, notes, choices.encoding) as (title, files),
    ):
        files, choices = weka.with_mulan_labels(files, choices, notes)
        image_files, table_files = images_and_tables(files, notes)
        used = {file.path for file in (*image_files, *table_files)}
        unread = [file for file in files if file.path not in used]
        image_files += [image for file in table_files for image in parquet.images_in(file, choices)]
        parsed, side_notes = None, ImportNotes()
        if image_files:
            notes_by_table = _read_side_tables(table_files, choices, side_notes)
            tables = list(notes_by_table)
            parsed = image_examples.read(title, image_files, unread, tables, choices, notes, report)
            if not parsed and (
                not table_files or len(image_files) > image_examples.MOST_BESIDE_A_TABLE
            ):
                skipped = [f"{name} is {reason}." for name, reason in notes.skipped]
                raise InputError(
                    f"Nothing gives the images in {title} two or more classes. Put each class in "
                    "a folder of its own, or add a table with a column of file names and one of "
                    f"labels. {' '.join([*side_notes.warnings, *skipped][:1])}".strip()
                )
        if not parsed:
            for file in image_files:
                notes.skip(file.path, "an image beside a table that does not name it")
            attribute_files = [
                file for file in table_files if vocabulary.is_about_attributes(file.stem)
            ]
            attribute_files = attribute_files if len(attribute_files) < len(table_files) else []
            side_notes = ImportNotes()
            encoding_only = Choices(encoding=choices.encoding)
            notes_by_table = _read_side_tables(attribute_files, encoding_only, side_notes)
            tables = list(notes_by_table)
            example_files = [file for file in table_files if file not in attribute_files]
            if title in (file.stem for file in attribute_files):
                title = example_files[0].stem
            report(f"Reading {title}", 0, 0)
            parsed = table_examples.read(title, example_files, choices, notes)
    parsed = _with_attributes(parsed, tables, choices, notes)
    parsed = _with_name_vectors(parsed, tables, choices, notes, report)
    notes.add(side_notes)
    for table, table_notes in notes_by_table.items():
        if table in tables:
            notes.skip(table.name, "a table that gives neither labels nor attributes in use")
        else:
            notes.add(table_notes)
    _add_data_warnings(parsed, notes)
    result = replace(
        parsed,
        notes=tuple(dict.fromkeys(notes.info)),
        warnings=tuple(dict.fromkeys(notes.warnings)),
        skipped=tuple(notes.skipped),
        left_out=tuple(notes.left_out),
    )
    # Copy the cached property, which is slow to compute again.
    vars(result).update(leaks=parsed.leaks)
    return result
