"""Recognise what the names of columns, folders and files usually mean."""

import re

TRAIN, VALIDATION, TEST = 0, 1, 2

_LABELS = (
    "label labels class classes target klasse classe clase etiqueta метка класс 标签 类别",
    "y outcome category tags species diagnosis survived churn variety breed kategorie",
    "result status type quality grade digit genre genres group",
)
_RANKS = {word: rank for rank, words in enumerate(_LABELS) for word in words.split()}
_PARTS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing", "eval", "holdout"), TEST),
}
_DATES = {"date", "datum", "fecha", "дата", "日期", "日付", "dob", "birthday", "birthdate"}
_IDENTIFIERS = {"index", "idx", "key", "no", "nr", "row", "number", "unnamed", "serial"}
_SUBJECTS = (
    "patient subject subj sub participant person user customer speaker session lesion animal"
)
_SUBJECT_IN_PATH = re.compile(rf"(?<![a-z])({'|'.join(_SUBJECTS.split())})[-_ ]?(id)?[-_ ]?\d+")
_TIMES = "time timestamp datetime t ts sec second seconds ms step frame tick epoch zeit"


def words(name: str) -> list[str]:
    """Split a name such as "PassengerId" or "class_label2" into lower-case words without digits."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def label_rank(name: str) -> int | None:
    """Rank a column name: 0 if it surely means the label, up to 2 if it may, and None if not."""
    if any(map(str.isdigit, name)):
        return None
    tokens = words(name)
    if len(tokens) == 2 and tokens[1] in ("name", "id", "label", "class") and tokens[0] in _RANKS:
        return max(1, _RANKS[tokens[0]])
    return _RANKS.get(tokens[0]) if len(tokens) == 1 else None


def is_identifier(name: str) -> bool:
    tokens = words(name)
    if len(tokens) == 1 and tokens[0] in _IDENTIFIERS:
        return True
    return bool(tokens) and bool({tokens[0], tokens[-1]} & {"id", "uuid", "guid"})


def names_a_subject(name: str) -> bool:
    """Whether a column's name, such as "store_id" or "Patient no", says whose row it is."""
    tokens = [word.removesuffix("id") or word for word in words(name)]
    if tokens and tokens[0] in _SUBJECTS.split():
        return {*tokens[1:]} <= {"id", "name", "code", "no", "nr", "num", "number"}
    return is_identifier(name) and not _IDENTIFIERS & {*tokens}


def subject_in(path: str) -> str:
    """The part of a path that names a subject, such as "patient12", or ""."""
    return match[0] if (match := _SUBJECT_IN_PATH.search(path.lower())) else ""


def is_time(name: str) -> bool:
    return is_date(name) or not {*words(name)}.isdisjoint(_TIMES.split())


def is_date(name: str) -> bool:
    return any(word in _DATES or word.endswith("datum") for word in words(name))


def part(name: str) -> int | None:
    """The part that a name stands for, such as TRAIN for "train", "Training set" or "seg_train"."""
    parts = {_PARTS.get(word.removesuffix("set").removesuffix("data")) for word in words(name)}
    parts.discard(None)
    return parts.pop() if len(parts) == 1 else None


def is_split_column(name: str) -> bool:
    return name.lower() in ("split", "set", "subset", "partition", "usage", "part", "dataset")


def flagged_part(name: str) -> int | None:
    """The part that a column of yes and no marks, if it is named like "is_test" or "train_set"."""
    others = [word for word in words(name) if word not in _PARTS]
    return part(name) if others and {*others} <= {"is", "in", "set", "split", "image"} else None


def is_about_attributes(name: str) -> bool:
    return any(word.startswith(("attr", "predicate")) for word in words(name))
