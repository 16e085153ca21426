"""What a student's log amounts to. assets/web/work/worksheet.js reads a log by the same rules."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from gdvm.lessons.entries import Entry


class Topic(NamedTuple):
    """A question, by its lesson's name and its own key."""

    lesson: str
    question: str


class Work:
    def __init__(self, entries: Iterable[Entry]) -> None:
        by_id = {entry["id"]: entry for entry in entries}
        self.entries = sorted(by_id.values(), key=lambda entry: (entry["time"], entry["id"]))
        erased = {name for e in self.entries if e["kind"] == "erased" for name in e["entries"]}
        for entry in self.entries:
            if entry["kind"] == "shown" and entry["vote"]:  # A revealed vote cannot be erased.
                erased -= {entry["id"], entry["answer"]}
        self.erased = [e for e in self.entries if e["kind"] == "answer" and e["id"] in erased]
        """The answers that the student has erased. They no longer count."""
        self._by_kind: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            if entry["id"] not in erased:
                self._by_kind[entry["kind"]].append(entry)
        self.answers: dict[Topic, list[Entry]] = {}
        """All that was answered to each question, the oldest first."""
        for entry in self.all("answer"):
            self.answers.setdefault(Topic(entry["lesson"], entry["question"]), []).append(entry)

        answers = {entry["id"]: entry for entry in self.all("answer")}
        self._final: dict[Topic, Entry] = {}
        for shown in self.all("shown"):
            if answer := answers.get(shown["answer"]):
                self._final.setdefault(Topic(answer["lesson"], answer["question"]), answer)

    def all(self, kind: str) -> list[Entry]:
        """The entries of a kind that have not been erased, the oldest first."""
        return self._by_kind.get(kind, [])

    def _latest(self, kind: str, field: str) -> str:
        return str(self.all(kind)[-1][field]) if self.all(kind) else ""

    @property
    def id(self) -> str:
        """A random id. It tells namesakes apart, and a copy of a hand-in from new work."""
        return str(self.all("begun")[0]["id"]) if self.all("begun") else ""

    @property
    def name(self) -> str:
        return " ".join(self._latest("name", "name").split())

    @property
    def cohort(self) -> str:
        return self._latest("joined", "cohort")

    def steps(self, kind: str, lesson: str) -> set[str]:
        """The keys of the steps that were "reached" or "explained"."""
        return {entry["step"] for entry in self.all(kind) if entry["lesson"] == lesson}

    def standing(self, topic: Topic, words: str | None = None) -> list[Entry]:
        """The answer that counts, and then those of other tabs that it did not replace.

        With `words`, only the answers to that wording are considered.
        """
        given = [entry for entry in self.answers.get(topic, []) if words in (None, entry["words"])]
        replaced = {name for entry in given for name in entry["after"]}
        final = [entry for entry in given if entry is self._final.get(topic)]
        others = [entry for entry in given if entry["id"] not in replaced and entry not in final]
        return final + others[::-1]

    def counted(self, topic: Topic) -> Entry | None:
        """The answer that was given when the right one was first shown, or else the latest."""
        return next(iter(self.standing(topic)), None)

    def exercises(self) -> dict[tuple[str, str], Entry]:
        """The latest result of each exercise, by its notebook and its name."""
        return {(entry["lesson"], entry["exercise"]): entry for entry in self.all("exercise")}

    def last_runs(self) -> list[Entry]:
        """The run that each step showed last, with all that was ever measured of it."""
        runs: dict[str, Entry] = {}
        last = {}
        for run in self.all("run"):
            step = run["lesson"], run["step"]
            key = json.dumps([step, run["run"], run["settings"]], sort_keys=True)
            earlier = runs.get(key, run)
            measured = {part: earlier[part] | run[part] for part in ("values", "results")}
            last[step] = runs[key] = run | measured
        return list(last.values())
