"""Bring the answers of earlier releases into today's form, a log. See `migrations.py`.

An entry's id follows from the stored file, so migrating twice gives the same entries.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime

from gdvm.storage.files import Record, name_for

_NO_RUN = {"values": {}, "results": {}, "run": "", "is_recording": False, "clouds": None}


def _log(worksheet_id: str, source: str, contents: Iterable[Record], start: int) -> list[Record]:
    """Stamp the contents. An "answer" that holds `shown` is followed by that entry."""
    entries: list[Record] = (
        [{"kind": "begun", "id": worksheet_id, "time": 0}] if worksheet_id else []
    )

    def add(content: Record) -> None:
        entries.append(content | {"id": f"{source}-{len(entries)}", "time": start + len(entries)})

    for content in contents:
        shown = content.pop("shown", None)
        add(content)
        if shown:
            add({"kind": "shown", "lesson": content["lesson"], "answer": entries[-1]["id"]} | shown)
    return entries


def worksheet(record: Record, version: int) -> Record:
    """Formats 1 and 2 stored an answer under its question's key. `first_keys.py` adds the words."""
    if version > 2:
        return record
    contents = [{"kind": "name", "name": record["name"]}]
    if cohort := record.get("cohort"):
        contents.append({"kind": "joined", "cohort": cohort})
    for lesson, steps in record.get("reached", {}).items():
        contents += [{"kind": "reached", "lesson": lesson, "step": step} for step in steps]
    for lesson, work in record["lessons"].items():
        contents += [content | {"lesson": lesson} for content in _of_stored_lesson(work)]
    entries = _log(record.get("id", ""), name_for(record), contents, start=1)
    return {"entries": entries, "lacks_words": True}


def _of_stored_lesson(work: Record) -> Iterator[Record]:
    unknown = {"step": "", "number": 0, "words": "", "options": [], "seed": None, "after": []}
    for key, answer in work.get("answers", {}).items():
        shown = {"right": "", "vote": True} if key in work.get("settled", []) else None
        yield {"kind": "answer", "question": key, "answer": answer, "shown": shown} | unknown
    controls = {}
    for step, attempts in work.get("trials", {}).items():
        for attempt in attempts:
            where = {"kind": "run", "step": step, "number": 0, "controls": [], "link": ""}
            yield _NO_RUN | attempt | where
            controls[step] = attempt["settings"]  # Format 1 may lack where they were left.
    for step, settings in (controls | work.get("controls", {})).items():
        yield {"kind": "controls", "step": step, "settings": settings}
    for step in work.get("explained", []):
        yield {"kind": "explained", "step": step}


def hand_in(record: Record, version: int) -> Record:
    """Format 1 held each lesson as it stood, with its words and without keys."""
    if version > 1:
        return record
    time = round(datetime.fromisoformat(record["time"]).timestamp() * 1000)
    contents = [{"kind": "name", "name": record["name"]}]
    for lesson in record["lessons"]:
        contents += [content | {"lesson": lesson["name"]} for content in _of_handed_in(lesson)]
    entries = _log(record["worksheet"], name_for(record), contents, start=time)
    return {"time": time, "entries": entries, "is_snapshot": True}


def _of_handed_in(lesson: Record) -> Iterator[Record]:
    for number, step in enumerate(lesson["steps"], 1):
        where = {"step": step["title"], "number": step.get("number", number)}
        for question in step["questions"]:
            if not question["answer"]:
                continue
            words, options, right = question["text"], question["options"], question["right"]
            yield where | {
                "kind": "answer",
                "question": question.get("key") or name_for(words, options),
                "words": words,
                "options": options,
                "seed": lesson["seed"],
                "answer": question["answer"],
                "after": [],
                "shown": {"right": right, "vote": False} if right else None,
            }
        if step["run"]:
            run = {"kind": "run", "controls": step["controls"], "link": ""}
            yield _NO_RUN | step["run"] | where | run


def wordings(record: Record, version: int) -> Record:
    """Format 1 held only the latest wording, as [key, text, place], and no right options."""
    if version > 1:
        return record
    return {"lessons": {name: _history(groups) for name, groups in record["lessons"].items()}}


def _history(groups: Record) -> Record:
    questions = []
    for key, text, place in groups["questions"]:
        stored_options = {first: latest for first, latest, _ in groups[f"options of {key}"]}
        # The text ends with the present options, which the list has before the removed ones.
        options = list(stored_options.values())
        while options and not text.endswith("\n".join(["", *options])):
            options.pop()
        questions.append(
            {
                "key": key,
                "step": place.rpartition(" ")[0],
                "words": text.removesuffix("\n".join(["", *options])),
                "options": options,
                "is_present": bool(place),
                "stored_options": stored_options,
            }
        )
    steps = []
    for key, title, place in groups["steps"]:
        index, _, kind = place.partition(" ")
        steps.append(
            {
                "key": key,
                "title": title,
                "number": int(index or -1) + 1,
                "experiment": "" if kind == "None" else kind,
                "questions": [asked["words"] for asked in questions if asked["step"] == key],
                "is_present": bool(place),
            }
        )
    return {"steps": steps, "questions": questions}
