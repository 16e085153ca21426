"""Read Weka's ARFF files as raw tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gdvm.data import arff, fileio
from gdvm.data.own import limits
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.raw_table import Column, RawTable, row_numbers


def _column(column: arff.ArffColumn) -> Column:
    if column.kind == "numeric":
        return Column(column.name, column.values)
    if column.kind == "nominal":
        texts = np.array([*column.categories, ""], object)[column.values]
        return Column.of(column.name, texts, nominal=True)
    return Column.of(column.name, column.values)


def _labels(relation: arff.Relation, name: str, notes: ImportNotes) -> list[arff.ArffColumn]:
    """Guess the labels. MEKA counts them in the relation's name, and Mulan puts them last."""
    if match := re.search(r"-C (-?\d+)", relation.name):
        count = int(match[1])
        return list(relation.columns[:count] if count > 0 else relation.columns[count:])
    nominal = [column for column in relation.columns if column.kind != "numeric"]
    last = [column.name for column in relation.columns[-len(nominal) :]]
    is_block = 3 < len(nominal) < len(relation.columns) and [c.name for c in nominal] == last
    if not (is_block and all(column.categories == ("0", "1") for column in nominal)):
        return []
    notes.warnings.append(
        f"The labels of {name} are taken to be its last {len(nominal)} attributes: "
        f"{listed(last)}. If Mulan's XML file names them, give the folder or ZIP that holds both."
    )
    return nominal


def with_mulan_labels(
    files: Sequence[File], choices: Choices, notes: ImportNotes
) -> tuple[list[File], Choices]:
    """Take the labels from Mulan's XML file beside ARFF files, and return the other files."""
    xml_files = [file for file in files if file.suffix == ".xml"]
    if len(xml_files) != 1 or not any(file.suffix == ".arff" for file in files):
        return list(files), choices
    (xml,) = xml_files
    lines = fileio.lines(xml.read(), xml.path, choices.encoding, notes.warnings.append)
    if not any("<label" in line for line in lines):
        return list(files), choices
    if not choices.label:
        choices = replace(choices, label=arff.mulan_labels(lines, xml.path))
        notes.info.append(f"The labels are those that {xml.path} names.")
    return [file for file in files if file is not xml], choices


def read(raw: bytes, name: str, choices: Choices, notes: ImportNotes) -> RawTable:
    lines = fileio.lines(raw, name, choices.encoding, notes.warnings.append)
    starts = [line.lstrip()[:10].lower() for line in lines]
    rows = sum(start[:1] not in ("", "%", "@") for start in starts)
    limits.check_table(rows, starts.count("@attribute"), name)  # Sparse rows are filled in.
    relation = arff.parse(lines, Path(name), notes.warnings.append)
    label = () if choices.label else tuple(column.name for column in _labels(relation, name, notes))
    count = len(relation.columns[0].values)
    return RawTable(name, tuple(map(_column, relation.columns)), row_numbers(count), label=label)
