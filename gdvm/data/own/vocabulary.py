"""What the names of columns, folders and files usually mean."""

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


def words(name: str) -> list[str]:
    """Those of "PassengerId" or "class_label2", in lower case and without digits."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def label_rank(name: str) -> int | None:
    """0 for a name that surely means the label, up to 2 for one that may."""
    if any(map(str.isdigit, name)):
        return None
    found = words(name)
    if len(found) == 2 and found[1] in ("name", "id", "label", "class") and found[0] in _RANKS:
        return max(1, _RANKS[found[0]])
    return _RANKS.get(found[0]) if len(found) == 1 else None


def is_identifier(name: str) -> bool:
    found = words(name)
    if len(found) == 1 and found[0] in _IDENTIFIERS:
        return True
    return bool(found) and bool({found[0], found[-1]} & {"id", "uuid", "guid"})


def is_date(name: str) -> bool:
    return any(word in _DATES or word.endswith("datum") for word in words(name))


def part(name: str) -> int | None:
    """TRAIN for "train", "Training set" or "seg_train", and so on."""
    found = {_PARTS.get(word.removesuffix("set").removesuffix("data")) for word in words(name)}
    found.discard(None)
    return found.pop() if len(found) == 1 else None


def is_split_column(name: str) -> bool:
    return name.lower() in ("split", "set", "subset", "partition", "usage", "part", "dataset")


def is_about_attributes(name: str) -> bool:
    return any(word.startswith(("attr", "predicate")) for word in words(name))
