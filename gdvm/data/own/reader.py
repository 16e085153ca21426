"""Read a user's files into a data set and a report of the guesses made."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gdvm.data.own import splits, vocabulary
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats import file_types, kinds, parquet, weka
from gdvm.data.own.formats.files import File, Source, Unreadable, gathered
from gdvm.data.own.import_notes import ImportNotes, counted, listed
from gdvm.data.own.inference import attributes, features, image_examples, losses, table_examples
from gdvm.data.own.limits import LIMITS, Limits, within
from gdvm.data.own.parsed_data import ParsedData
from gdvm.data.own.raw_table import RawTable
from gdvm.errors import InputError
from gdvm.progress import Report

_MOST_TABLES = 20  # More, beside images, are a note on each image and not their labels.
_FEW = 5


def sort(files: Sequence[File], notes: ImportNotes) -> tuple[list[File], list[File]]:
    """Images and tables. A lone file of an unknown kind is tried as a table."""
    pictures = [file for file in files if file.suffix in kinds.IMAGES]
    found = [file for file in files if file.suffix in kinds.TABLES]
    if pictures or not found:
        found += [
            file
            for file in files
            if file.suffix in kinds.MAYBE_TABLES
            and not {"readme", "license", "licence", "source"} & {*vocabulary.words(file.stem)}
        ]
    if len(files) == 1 and not pictures:
        if files[0].suffix in kinds.BY_SUFFIX:
            raise InputError(f"{files[0].path} is {file_types.why_not(files[0])}.")
        found = list(files)
    used = {file.path for file in (*pictures, *found)}
    is_project = any("-!-" in file.stem for file in pictures)  # Teachable Machine's.
    for file in files:
        if file.path not in used and not (is_project and file.path.name == "manifest.json"):
            notes.skip(file.path, file_types.why_not(file))
    if not used:
        reason = Counter(reason for _, reason in notes.skipped).most_common(1)[0][0]
        name = next(name for name, why in notes.skipped if why == reason)
        raise InputError(f"There is no image or table to read: {name} is {reason}.")
    return pictures, found


def _side_tables(
    files: Sequence[File], choices: Choices, notes: ImportNotes
) -> dict[RawTable, ImportNotes]:
    """Tables that may turn out to be of no use, each with what there is to say if it is used."""
    found = {}
    for at, file in enumerate(sorted(files, key=lambda f: (f.suffix not in kinds.TABLES, -f.size))):
        try:
            if at >= _MOST_TABLES:
                raise Unreadable(file.path, "not an image")
            said = ImportNotes()
            found[file_types.read_table(file, choices, said)] = said
        except InputError as error:
            if file.suffix in kinds.TABLES and at < _MOST_TABLES:
                notes.warnings.append(str(error))
            notes.skip(file.path, getattr(error, "reason", "not a table that can be read"))
    return found


def _with_attributes(
    found: ParsedData, tables: list[RawTable], choices: Choices, notes: ImportNotes
) -> ParsedData:
    for table in tables if found.task == "multiclass" else ():
        if not (described := attributes.read(table, found.classes, choices, said := ImportNotes())):
            continue
        if len(found.classes) < attributes.FEWEST_CLASSES:
            message = (
                f"Zero-shot learning from {table.name} needs {attributes.FEWEST_CLASSES} classes, "
                f"two each to train, validate and test on, and there are {len(found.classes)}."
            )
            if choices.task == "zeroshot":
                raise InputError(f"{message} Add classes, or choose multiclass.")
            notes.warnings.append(message)
            return found
        found = replace(found, tasks=(*found.tasks, "zeroshot"))
        if choices.task not in (None, "zeroshot"):
            return found
        tables.remove(table)
        notes.add(said)
        notes.info.append(
            f"{table.name} describes each class by {counted(len(described.names), 'attribute')}, "
            "so the task is zero-shot: the test is on classes that are not trained on."
        )
        return replace(found, attributes=described)
    if choices.task == "zeroshot":
        raise Ambiguous(
            "Zero-shot learning needs one label for each example, and a table attributes.csv with "
            "a row for each class: its name, then numbers. Add it, or choose another task.",
            "task",
            found.tasks,
        )
    return found


def _review(found: ParsedData, notes: ImportNotes) -> None:
    """What could make the results mislead."""
    gravest = losses.warnings(found.classes, found.n_samples, notes)
    notes.warnings[:0] = [*gravest, *(leak.warning for leak in found.leaks)]
    counts = dict(zip(found.classes, found.counts, strict=True))
    if lone := [name for name, count in counts.items() if count == 1]:
        notes.warnings.append(
            f"Only one example of {listed(lone)}: too few both to learn and to test a class."
        )
    if few := [name for name, count in counts.items() if 1 < count < _FEW]:
        notes.warnings.append(f"Fewer than {_FEW} examples of {listed(few)}.")
    if twins := features.alike(found.classes):
        notes.warnings.append(f"{listed(twins)} are separate classes. If not, spell them alike.")
    if copies := int((found.groups != np.arange(found.n_samples)).sum()):
        notes.info.append(
            f"{counted(copies, 'example')} with the same input as another. Copies stay on one "
            "side of each split."
        )
    parts = splits.given_parts(found.parts, found.groups)
    tested = parts == vocabulary.TEST
    if found.attributes and not splits.has_unseen_test(found.y, parts):
        notes.info.append("A fifth of the classes, drawn at random, are the unseen ones.")
    elif tested.any():
        notes.info.append(
            f"Your own test part is kept: {counted(int(tested.sum()), 'example')}. "
            "Only a verdict pools it with the rest, to split them again and again."
        )
        if found.task == "multiclass" and len(new := np.setdiff1d(found.y, found.y[~tested])):
            names = listed(found.classes[at] for at in new)
            notes.warnings.append(f"Only the test part has {names}, which cannot be learnt.")
    trained = np.isin(found.groups, found.groups[found.parts == vocabulary.TRAIN])
    if moved := int((trained & (found.parts != vocabulary.TRAIN)).sum()):
        notes.warnings.append(
            f"Your test or validation part has {counted(moved, 'example')} that the training "
            "part has too. These count as training data."
        )
    if notes.skipped:
        name, reason = notes.skipped[0]
        more = f", and {len(notes.skipped) - 1:,} more" if len(notes.skipped) > 1 else ""
        notes.info.append(f"Skipped: {name} ({reason}){more}.")
    if notes.left_out:
        notes.info.append(f"Columns left out: {listed((n for n, _ in notes.left_out), 10)}.")


def silent(text: str, done: int, total: int) -> None:
    """A `Report` to nobody."""


def read(
    source: Source,
    choices: Choices | None = None,
    report: Report | None = None,
    limits: Limits = LIMITS,
) -> ParsedData:
    """Raises `Ambiguous` where a choice would help, and `InputError` for anything else."""
    choices, report, notes = choices or Choices(), report or silent, ImportNotes()
    with (
        within(limits),
        notes.explaining_errors(),
        gathered(source, notes, choices.encoding) as (title, files),
    ):
        files, choices = weka.with_mulan_labels(files, choices, notes)
        pictures, others = sort(files, notes)
        used = {file.path for file in (*pictures, *others)}
        unread = [file for file in files if file.path not in used]
        pictures += [image for file in others for image in parquet.images_in(file, choices)]
        found, aside = None, ImportNotes()
        if pictures:
            said = _side_tables(others, choices, aside)
            tables = list(said)
            found = image_examples.read(title, pictures, unread, tables, choices, notes, report)
            if not found and (not others or len(pictures) > image_examples.MOST_BESIDE_A_TABLE):
                skipped = [f"{name} is {reason}." for name, reason in notes.skipped]
                raise InputError(
                    f"Nothing gives the images in {title} two or more classes. Put each class in "
                    "a folder of its own, or add a table with a column of file names and one of "
                    f"labels. {' '.join([*aside.warnings, *skipped][:1])}".strip()
                )
        if not found:
            for file in pictures:
                notes.skip(file.path, "an image beside a table that does not name it")
            describing = [file for file in others if vocabulary.is_about_attributes(file.stem)]
            describing = describing if len(describing) < len(others) else []
            said = _side_tables(
                describing, Choices(encoding=choices.encoding), aside := ImportNotes()
            )
            tables = list(said)
            report(f"Reading {title}", 0, 0)
            found = table_examples.read(
                title, [f for f in others if f not in describing], choices, notes
            )
    found = _with_attributes(found, tables, choices, notes)
    notes.add(aside)
    for table, about in said.items():
        if table in tables:
            notes.skip(table.name, "a table that gives neither labels nor attributes in use")
        else:
            notes.add(about)
    _review(found, notes)
    result = replace(
        found,
        notes=tuple(dict.fromkeys(notes.info)),
        warnings=tuple(dict.fromkeys(notes.warnings)),
        skipped=tuple(notes.skipped),
        left_out=tuple(notes.left_out),
    )
    vars(result).update(groups=found.groups, leaks=found.leaks)  # They are slow to work out again.
    return result
