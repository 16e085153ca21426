"""Students' logs, made as a browser's tab makes them, and the gradebook of such logs."""

import csv
import io
from html import escape

from gdvm import paths
from gdvm.lessons import attempts, entries, library, record
from gdvm.lessons.gradebook import Gradebook
from gdvm.lessons.identity import Ledger
from gdvm.lessons.lesson import Question
from gdvm.lessons.students import Submission
from gdvm.lessons.work import Topic, Work
from gdvm.lessons.worksheet import Worksheet


def worksheet(root, person):
    """The stored worksheet, as a server opens it that has just started."""
    return Worksheet(root, person, Ledger(root))


def questions(lesson):
    return [question for step in lesson.steps for question in step.all(Question)]


def logged_run(run, seed):
    """The fields of an entry that names this run."""
    where = {"lesson": "lesson", "step": "step", "number": 1, "settings": {"seed": seed}}
    measured = {"controls": [], "values": {}, "results": {}, "clouds": None}
    return where | measured | {"run": run, "is_recording": False, "link": ""}


class Tab:
    """One tab of a student. It knows only the entries that it has loaded or made."""

    def __init__(self, sheet, name=""):
        self.sheet = sheet
        sheet.begin(sheet.work.cohort)
        if name:
            sheet.add("name", name=name)
        self.load()

    def load(self):
        self.known = list(self.sheet.entries)

    def add(self, kind, **fields):
        self.sheet.add(kind, **fields)
        self.known.append(self.sheet.entries[-1])
        return self.known[-1]

    def answer(self, lesson, number, text):
        """Answer the lesson's question with this number, counted from 0."""
        question = questions(lesson)[number]
        step = next(step for step in lesson.steps if question in step.blocks)
        asked = entries.asked(lesson, step, question, self.sheet.seed if lesson.own_seed else None)
        on_screen = Work(self.known).counted(Topic(lesson.name, question.key))
        return self.add(
            "answer", **asked, answer=text, after=[on_screen["id"]] if on_screen else []
        )

    def show(self, answer, right=""):
        self.add("shown", lesson=answer["lesson"], answer=answer["id"], right=right, vote=False)

    def run(self, lesson, attempt, step=0):
        self.add("run", **attempts.result(lesson, lesson.steps[step], attempt))

    def erase(self, lesson):
        erased = [entry["id"] for entry in self.known if entry.get("lesson") == lesson]
        self.add("erased", lesson=lesson, entries=erased)

    @property
    def record(self):
        return {"time": entries.now(), "entries": self.sheet.entries}

    def hand_in(self):
        """A file with the parts of a hand-in that `gdvm grade` reads."""
        name, work = escape(self.sheet.name), self.sheet.work
        quotes = [f"<blockquote>{escape(a['answer'])}</blockquote>" for a in work.all("answer")]
        return (
            f'<!doctype html><html><meta charset="utf-8"><title>{name}: GDVM Lab</title>'
            f"<body {record.attribute(self.record)}><h1>{name}</h1>{''.join(quotes)}</body></html>"
        ).encode()


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def graded(*records):
    """The gradebook's rows, marked by the store and its lessons alone."""
    root = paths.home()
    submissions = [Submission(handed_in) for handed_in in records]
    return rows(Gradebook(submissions, library.load(root / "lessons"), root).csv())
