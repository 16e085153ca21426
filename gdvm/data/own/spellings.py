"""The spellings of one value: True, TRUE and 1, or 1 and 1.0."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

# As Python, R and Excel in several languages write them.
_TRUE = ("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda", "истина")
_FALSE = ("false", "falsch", "faux", "falso", "onwaar", "fałsz", "ложь")
TRUTHS = dict.fromkeys(_TRUE, "1") | dict.fromkeys(_FALSE, "0")

_ANSWERS = {"yes": "1", "y": "1", "t": "1", "no": "0", "n": "0", "f": "0"}
_WHOLE = re.compile(r"(-?\d+)\.0+")
_PADDED = re.compile(r"\+?0*(\d+)(?:,00?)?")
_MIDNIGHT = re.compile(r"(?<=\d{4}-\d\d-\d\d)[ T]00:00(:00(\.0+)?)?$")


def meaning(text: str) -> str:
    """The same for texts that surely mean the same. 007 and 7, or Yes and yes, may not."""
    if whole := _WHOLE.fullmatch(text):
        return whole[1]
    return TRUTHS.get(text.lower(), text)


def likely_meaning(text: str, *, is_answer: bool) -> str:
    """For finding a new value among those of training, which a spreadsheet may have respelt.

    With `is_answer`, the column is one of yes and no.
    """
    text = meaning(_MIDNIGHT.sub("", text)).casefold()
    if padded := _PADDED.fullmatch(text):
        return padded[1]
    return _ANSWERS.get(text, text) if is_answer else text


def are_answers(names: Iterable[str]) -> bool:
    """Whether they are a yes and a no. F beside M is not."""
    return {likely_meaning(name, is_answer=True) for name in names} == {"0", "1"}


def unified(texts: Iterable[str]) -> dict[str, str]:
    """For each text, the commonest that has its meaning. 1 is preferred to 1.0."""
    counts, spellings = Counter(texts), defaultdict(list)
    for text in counts:
        if (meant := meaning(text)) != text:
            spellings[meant].append(text)
    found = {text: text for text in counts}
    for meant, others in spellings.items():
        alike = [meant, *others] if meant in counts else others
        found |= dict.fromkeys(alike, min(alike, key=lambda text: ("." in text, -counts[text])))
    return found
