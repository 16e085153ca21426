"""Keep students' work with a lesson's steps, questions and options when those are reworded.

Work is stored under the key that a part had when the app first showed it. `answers/wordings.json`
holds the latest wording of each key, and each new version of a lesson is matched against that.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple, TypedDict

from gdvm.lessons.lesson import Lesson, Question
from gdvm.storage import files
from gdvm.storage.reader import Format, NewerFormatError

_ALIKE = 0.8  # The share of letters that a corrected text has in common with the one before.


class _Wording(NamedTuple):
    key: str
    text: str
    place: str
    """The part's position and kind. It is empty for an option and for a removed part."""


_Groups = dict[str, list[_Wording]]


class _WordingsRecord(TypedDict):
    lessons: dict[str, _Groups]


_FORMAT = Format(_WordingsRecord)


def _pairs(known: Sequence[_Wording], present: Sequence[_Wording]) -> dict[_Wording, _Wording]:
    """Match each present part to a known one: by equal text, similar text, or position."""
    by_text = {old.text: old for old in known}
    pairs = {new: by_text[new.text] for new in present if new.text in by_text}

    def unpaired() -> list[tuple[_Wording, _Wording]]:
        gone = [old for old in known if old not in pairs.values()]
        return [(new, old) for new in present if new not in pairs for old in gone]

    likeness = {
        (new, old): SequenceMatcher(None, new.text, old.text, autojunk=False).ratio()
        for new, old in unpaired()
    }
    for new, old in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if likeness[new, old] >= _ALIKE and new not in pairs and old not in pairs.values():
            pairs[new] = old
    in_place = [(new, old) for new, old in unpaired() if new.place and new.place == old.place]
    places = [new.place for new, _ in in_place]
    return pairs | {new: old for new, old in in_place if places.count(new.place) == 1}


def _keys(groups: _Groups, group: str, present: Sequence[_Wording]) -> list[str]:
    """The lasting keys of these parts. Their wordings replace those in `groups`."""
    known = groups.get(group, [])
    pairs, taken, keys = _pairs(known, present), {old.key for old in known}, []
    for new in present:
        key = pairs.get(new, new).key
        while new not in pairs and key in taken:  # A part that once had this wording has it.
            key += "+"
        taken.add(key)
        keys.append(key)
    removed = [old._replace(place="") for old in known if old.key not in keys]
    groups[group] = [
        new._replace(key=key) for new, key in zip(present, keys, strict=True)
    ] + removed
    return keys


def _keyed(lesson: Lesson, groups: _Groups) -> Lesson:
    headings = [
        _Wording(step.title, step.title, f"{number} {step.experiment and step.experiment.kind}")
        for number, step in enumerate(lesson.steps)
    ]
    steps = dict(zip(_keys(groups, "steps", headings), lesson.steps, strict=True))
    wordings = {
        question: _Wording(
            question.key,
            "\n".join([question.markdown, *question.options]),
            f"{key} {not question.options}",
        )
        for key, step in steps.items()
        for question in step.all(Question)
    }
    keyed = {}
    for question, key in zip(
        wordings, _keys(groups, "questions", [*wordings.values()]), strict=True
    ):
        options = [_Wording(option, option, "") for option in question.options]
        option_keys = tuple(_keys(groups, f"options of {key}", options))
        keyed[question] = replace(question, first_key=key, first_options=option_keys)
    return replace(
        lesson,
        steps=tuple(
            replace(
                step,
                blocks=tuple(
                    keyed[block] if isinstance(block, Question) else block for block in step.blocks
                ),
                first_title=key,
            )
            for key, step in steps.items()
        ),
    )


class Wordings:
    """The stored wordings. Threads may share them, and they stay in memory if a write fails."""

    def __init__(self, root: Path) -> None:
        self._path, self._lock = root / "answers" / "wordings.json", threading.Lock()
        self._latest: dict[str, tuple[Lesson, Lesson]] = {}
        try:
            record, self._saves = _FORMAT.find(self._path), True
        except (NewerFormatError, OSError):
            record, self._saves = None, False
        self._lessons = record["lessons"] if record else {}

    def keyed(self, lesson: Lesson) -> Lesson:
        """The lesson, with the keys under which the work on its earlier versions is stored."""
        with self._lock:
            if self._latest.get(lesson.name, [None])[0] is not lesson:
                groups = dict(before := self._lessons.get(lesson.name, {}))
                self._latest[lesson.name] = lesson, _keyed(lesson, groups)
                self._lessons[lesson.name] = groups
                if self._saves and groups != before:
                    with suppress(OSError):  # Each student's worksheet reports a failing disk.
                        files.write_record(self._path, {"lessons": self._lessons})
            return self._latest[lesson.name][1]
