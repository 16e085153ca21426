"""Find the words of answers that were stored with only their question's key.

Worksheets before format 3 and sites of format 1 did that. The words are in the ledger, or else
among the released wordings, so today's lesson files play no part.
"""

from gdvm.lessons import attempts, identity
from gdvm.lessons.entries import Asked, Entry
from gdvm.lessons.identity import History, Ledger, StepWording, Wording
from gdvm.storage.files import Record, name_for


class FirstKeys:
    """What the keys of one lesson stood for."""

    def __init__(self, ledger: Ledger, lesson: str) -> None:
        stored = ledger.histories.get(lesson, History())
        released = identity.released().get(lesson, History())
        self._lesson, self.own_seed = lesson, stored.own_seed
        self.steps: dict[str, StepWording] = {s.key: s for s in (*stored.steps, *released.steps)}
        # The ledger's first wording of a key is the one that was in use at the upgrade.
        self.questions: dict[str, Wording] = {
            question.key: question for question in (*released.questions, *stored.questions[::-1])
        }

    def asked(self, question: Wording) -> Asked:
        step = self.steps.get(question.step)
        return {
            "lesson": self._lesson,
            "step": question.step,
            "number": step.number if step else 0,
            "question": question.key,
            "words": question.words,
            "options": list(question.options),
            "seed": None,
        }


def complete(migrated: list[Entry], ledger: Ledger, seed: int) -> list[Entry]:
    """The entries of `answer_migrations.worksheet`, with their words and their results' titles."""
    names = {entry["lesson"] for entry in migrated if "lesson" in entry}
    keys = {name: FirstKeys(ledger, name) for name in names}
    explained = {(e["lesson"], e["step"]) for e in migrated if e["kind"] == "explained"}
    entries = []
    for entry in migrated:
        entries.append(entry := entry.copy())
        lesson = keys.get(entry.get("lesson", ""))
        if not lesson:
            continue
        if entry["kind"] == "run" and (step := lesson.steps.get(entry["step"])):
            results = attempts.titled(step.results, entry["values"])
            entry |= {"number": step.number, "controls": [*step.controls], "results": results}
        if entry["kind"] == "answer" and (question := lesson.questions.get(entry["question"])):
            entry |= lesson.asked(question) | {"seed": seed if lesson.own_seed else None}
            stored = entry["answer"]
            if (answer := question.stored_options.get(stored, stored)) != stored:
                entry |= {"answer": answer, "first_wording": stored}
            step = lesson.steps.get(question.step)
            was_shown = (entry["lesson"], question.step) in explained or not (
                step and step.experiment
            )
            if question.options and was_shown:
                shown = {"kind": "shown", "id": f"{entry['id']}-shown", "time": entry["time"]}
                about = {"lesson": entry["lesson"], "answer": entry["id"]}
                entries.append(shown | about | {"right": "", "vote": False})
    return entries


def for_site(ledger: Ledger) -> Record:
    """What assets/web/work/format_1.js needs. It tells no right option."""
    lessons = {}
    for name in identity.released() | ledger.histories:
        keys = FirstKeys(ledger, name)
        steps = {name_for(key): {"step": key, "number": s.number} for key, s in keys.steps.items()}
        questions = {
            key: {"asked": keys.asked(question), "options": question.stored_options}
            for key, question in keys.questions.items()
        }
        lessons[name_for(name)] = {"name": name, "steps": steps, "questions": questions}
    return lessons
