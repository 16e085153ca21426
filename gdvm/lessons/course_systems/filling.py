"""Put each student's mark into one column of an exported gradebook, and say what was left out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gdvm.data.own.import_notes import counted, listed
from gdvm.errors import InputError
from gdvm.lessons.course_systems.exported import BLACKBOARD, CANVAS, MOODLE_WORKSHEET, Exported
from gdvm.lessons.course_systems.matching import Roster

NEW_COLUMN, USUAL_POINTS = "GDVM Lab", 100.0

# What the systems add to a column's title: "Assignment: Essay (Real)", "Essay (1234)" and
# "Essay [Total Pts: 10 Score] |1234".
_AROUND_A_TITLE = re.compile(r"(?i)^(Assignment|Quiz): | \((Real|\d+)\)$| ?\[Total Pts.*$| ?\|\d+$")
_IS_GRADED = re.compile(r"(?i) \((Real|\d+)\)$|\|\d+$|\[Total Pts")
_NO_MARK = ("", "-", "needs grading", "needs marking", "in progress")


class Mark(NamedTuple):
    student: str
    files: Sequence[str]
    share: float | None
    """The share of the points that was earned, or None if an answer cannot be marked."""


class Filled(NamedTuple):
    content: bytes
    summary: str
    notes: list[str]
    """A line for each student whom the teacher has to look at."""


def _column(exported: Exported, title: str | None) -> int:
    """The index of the column with this title. It is one past the last if there is none."""
    if exported.system == MOODLE_WORKSHEET:
        if title:
            raise InputError("A grading worksheet has one column of marks. Leave out --column.")
        return [heading.casefold() for heading in exported.headings].index("grade")
    wanted = (title or NEW_COLUMN).casefold()
    columns = [
        index
        for index, heading in enumerate(exported.headings)
        if wanted in (heading.casefold(), _AROUND_A_TITLE.sub("", heading).casefold())
    ]
    headings = [exported.headings[index] for index in columns]
    if len(columns) > 1:
        raise InputError(f"--column fits {' and '.join(headings)}. Give one of them in full.")
    if columns and wanted != NEW_COLUMN.casefold() and not _IS_GRADED.search(headings[0]):
        raise InputError(f"The column {headings[0]} takes no marks. Give another --column.")
    return columns[0] if columns else len(exported.headings)


def _stated_points(exported: Exported, column: int) -> float | None:
    """What the column is out of, where the file says so."""
    if column == len(exported.headings) or not exported.students:
        return None
    if exported.system == MOODLE_WORKSHEET:
        return exported.number("".join(exported.texts(exported.students[0], "maximum grade")))
    if exported.system == CANVAS and exported.points_row:
        return exported.number(exported.rows[exported.points_row][column].text)
    stated = re.search(r"(?i)\[Total Pts: ([\d.,]+)", exported.headings[column])
    return exported.number(stated[1]) if stated and exported.system == BLACKBOARD else None


def _points(exported: Exported, column: int, given: float | None) -> float:
    stated = _stated_points(exported, column)
    if stated and given and stated != given:
        raise InputError(f"The column is out of {stated:g} points. Leave out --points.")
    if not (stated or given) and column < len(exported.headings):
        heading = exported.headings[column]
        raise InputError(f"The file does not say what {heading} is out of. Add, say, --points 10.")
    return stated or given or USUAL_POINTS


def fill(
    exported: Exported, marks: Sequence[Mark], title: str | None, points: float | None
) -> Filled:
    """Fill the column with this title, or add it. A mark that is already there is kept."""
    column, roster, notes = _column(exported, title), Roster(exported), []
    points, is_new = _points(exported, column, points), column == len(exported.headings)

    def leave_out(mark: Mark, reason: object) -> None:
        earned = "" if mark.share is None else f", {exported.spell(mark.share * points)} points"
        notes.append(f"Not filled in: {mark.student} ({', '.join(mark.files)}){earned}. {reason}")

    by_row: dict[int, list[Mark]] = defaultdict(list)
    for mark in marks:
        try:
            by_row[roster.find(mark.student, mark.files)].append(mark)
        except InputError as error:
            leave_out(mark, error)
    cells = {}
    for row, (mark, *others) in by_row.items():
        before = "" if is_new else exported.rows[row][column].text
        if others:
            for version in (mark, *others):
                leave_out(version, f"{len(others) + 1} hand-ins fit {exported.name(row)}.")
        elif mark.share is None:
            leave_out(mark, "A right answer is unknown. Put the lesson's file in your folder.")
        elif before.casefold() in _NO_MARK:
            cells[row] = exported.spell(mark.share * points)
            if row not in roster.named(mark.student):
                notes.append(
                    f"{mark.student} is marked as {exported.name(row)}, who sent the file."
                )
        elif exported.number(before) != exported.number(exported.spell(mark.share * points)):
            leave_out(mark, f"The mark {before} is there already, and was kept.")
    if absent := [exported.name(row) for row in exported.students if row not in by_row]:
        notes.append(f"No hand-in was matched to {listed(absent, len(absent))}.")
    heading = (title or NEW_COLUMN) if is_new else exported.headings[column]
    summary = (
        f"{counted(len(cells), 'mark')} out of {points:g} in the "
        f"{'new column' if is_new else 'column'} {heading}"
    )
    if is_new:
        cells[0] = heading
        if exported.points_row:
            cells[exported.points_row] = exported.spell(points)
    return Filled(exported.edited(column, cells), summary, notes)
