"""Recognise different spellings of one value, such as Yes and yes, TRUE and 1, or 1 and 1.0."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from unicodedata import normalize

# As Python, R and Excel in several languages write them.
_TRUE = ("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda", "истина")
_FALSE = ("false", "falsch", "faux", "falso", "onwaar", "fałsz", "ложь")
TRUTHS = dict.fromkeys(_TRUE, "1") | dict.fromkeys(_FALSE, "0")

_ANSWERS = {"yes": "1", "y": "1", "t": "1", "no": "0", "n": "0", "f": "0"}
_WHOLE = re.compile(r"(-?\d+)\.0+")
_PADDED = re.compile(r"\+?0*(\d+)(?:,00?)?")
_MIDNIGHT = re.compile(r"(?<=\d{4}-\d\d-\d\d)[ T]00:00(:00(\.0+)?)?$")
_FULL_STOP = re.compile(r"(?<=[^\W\d])\.$")
_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.I)
_FEWEST_LETTERS = 6


def canonical_form(text: str) -> str:
    """A canonical form for texts that surely mean the same. 007 and 7 may not."""
    if whole := _WHOLE.fullmatch(text):
        return whole[1]
    text = _FULL_STOP.sub("", " ".join(normalize("NFKC", text).split()).casefold())
    return TRUTHS.get(text, text)


def loose_form(text: str, *, is_answer: bool) -> str:
    """A looser canonical form, to match a new value that a spreadsheet may have respelt.

    `is_answer` says that the column holds yes and no.
    """
    text = canonical_form(_MIDNIGHT.sub("", text))
    if padded := _PADDED.fullmatch(text):
        return padded[1]
    return _ANSWERS.get(text, text) if is_answer else text


def are_yes_and_no(names: Iterable[str]) -> bool:
    """Whether the names are exactly a yes and a no. "F" beside "M" is not a no."""
    return {loose_form(name, is_answer=True) for name in names} == {"0", "1"}


def _distinguished_by_case(texts: Collection[str]) -> set[str]:
    """The texts whose case is their meaning: an alphabet in both cases, or genotypes like Aa."""
    letters = {text for text in texts if len(text) == 1 and text.swapcase() in texts}
    is_alphabet = sum(map(str.isupper, letters)) >= _FEWEST_LETTERS
    return set(filter(_GENOTYPE.fullmatch, texts)) | (letters if is_alphabet else set())


def preferred_spellings(texts: Iterable[str]) -> dict[str, str]:
    """Map each text to the commonest spelling with the same meaning. 1 is preferred to 1.0."""
    counts, spellings = Counter(texts), defaultdict(list)
    for text in counts.keys() - _distinguished_by_case(counts):
        spellings[canonical_form(text)].append(text)
    preferred = {text: text for text in counts}
    for variants in spellings.values():
        if len(variants) > 1:
            best = min(variants, key=lambda text: ("." in text, -counts[text], text))
            preferred |= dict.fromkeys(variants, best)
    return preferred
