"""Merge what was handed in into one log for each student, with notes on duplicates and copies."""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from gdvm.lessons.entries import Entry
from gdvm.lessons.record import Record
from gdvm.lessons.work import Work

NO_NAME = "No name given"
_SHORTEST_COPY = 30  # Letters. Shorter answers may agree by chance.


@dataclass
class Submission:
    """One handed-in record, or the merged records of one student."""

    record: Record
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def work(self) -> Work:
        return Work(self.record["entries"])

    @property
    def name(self) -> str:
        return tidy(self.work.name) or NO_NAME

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.record["time"] / 1000).astimezone()

    @property
    def written(self) -> list[str]:
        """The answers in the student's own words."""
        counted = filter(None, map(self.work.counted, self.work.answers))
        in_words = (a for a in counted if not (a["options"] or a.get("numeric")))
        return [text for answer in in_words if (text := tidy(answer["answer"]))]

    @property
    def is_notebook(self) -> bool:
        return bool(self.work.all("exercise")) and not (self.work.answers or self.work.all("run"))


def tidy(text: str) -> str:
    """The text in Unicode form NFC, with single spaces between its words."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _groups(
    submissions: Iterable[Submission], key: Callable[[Submission], Hashable]
) -> list[list[Submission]]:
    groups: dict[Hashable, list[Submission]] = {}
    for submission in submissions:
        groups.setdefault(key(submission), []).append(submission)
    return list(groups.values())


def _merged(versions: Sequence[Submission]) -> Submission:
    """Merge one student's files, which come latest first."""
    entries: list[Entry] = []
    later_lessons: set[str] = set()
    for version in versions:
        own_entries = version.record["entries"]
        # A snapshot's entries do not say which they replace, so a later file replaces its lessons.
        replaced = later_lessons if version.record.get("is_snapshot") else set()
        entries += [entry for entry in own_entries if entry.get("lesson") not in replaced]
        later_lessons |= {e["lesson"] for e in own_entries if e["kind"] in ("answer", "run")}
    notes = [*dict.fromkeys(note for version in versions for note in version.notes)]
    for alike in _groups(versions, lambda version: version.is_notebook):
        if any(version.record != alike[0].record for version in alike):
            notes.append(f"Handed in {len(alike)} times. The latest work counts.")
        elif len(alike) > 1:
            notes.append(f"The same file is there {len(alike)} times. See who sent each.")
    files = [name for version in versions for name in version.files]
    return Submission({"time": versions[0].record["time"], "entries": entries}, files, notes)


def _by_student(namesakes: Sequence[Submission]) -> list[list[Submission]]:
    """Split the files with one name, which come latest first, by their worksheets.

    A student who went on from a file has both worksheets' ids. A notebook knows no worksheet, so
    it joins the lessons of its name, unless namesakes make that a guess.
    """
    notebooks = [s for s in namesakes if s.is_notebook and s.name != NO_NAME]
    groups: list[list[Submission]] = []
    group_of: dict[str, list[Submission]] = {}
    for submission in namesakes:
        if submission.is_notebook and submission.name != NO_NAME:
            continue
        ids = [entry["id"] for entry in submission.work.all("begun")]
        group = next((group_of[name] for name in ids if name in group_of), [])
        if not group:
            groups.append(group)
        group.append(submission)
        group_of.update(dict.fromkeys(ids, group))
    if len(groups) == 1:
        return [list(namesakes)]
    return [*groups, notebooks] if notebooks else groups


def students(submissions: Iterable[Submission]) -> list[Submission]:
    """One submission for each student, in the order of their names."""

    def name(submission: Submission) -> str:
        return submission.name.casefold()

    latest_first = sorted(submissions, key=lambda submission: -submission.record["time"])
    by_name = _groups(latest_first, name)
    merged = [_merged(group) for namesakes in by_name for group in _by_student(namesakes)]
    merged.sort(key=lambda student: (name(student), student.time))
    for group in _groups((student for student in merged if student.name != NO_NAME), name):
        for student in group if len(group) > 1 else []:
            student.notes.append(
                f"{len(group)} rows have this name: namesakes, or one on two devices."
            )
    long_enough = (student for student in merged if len("".join(student.written)) >= _SHORTEST_COPY)
    groups_by_note = {
        "The same worksheet as {}: a copy, a shared browser or a changed name.": _groups(
            (student for student in merged if student.work.id), lambda student: student.work.id
        ),
        "The same written answers as {}.": _groups(long_enough, lambda s: frozenset(s.written)),
    }
    for note, groups in groups_by_note.items():
        for group in (group for group in groups if len(group) > 1):
            for student in group:
                others = (other.name for other in group if other is not student)
                student.notes.append(note.format(", ".join(others)))
    return merged
