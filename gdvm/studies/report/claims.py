"""The paper's claims, and the rule that turns our results into a finding on each."""

from collections.abc import Iterable
from typing import NamedTuple

from gdvm.analysis.intervals import verdict
from gdvm.data import catalogue
from gdvm.spec.arms import BASELINE, METHOD
from gdvm.studies.grid.results import Results
from gdvm.studies.report import cases, paper, wording
from gdvm.studies.report.tables import TextTable

CLAIMS = {
    "mnist": "With few labelled digits, GDVM is more accurate than a CNN.",
    "cifar10": "On photographs, GDVM is more accurate than a CNN, with or without dropout.",
    "nuswide": "With several labels per image, GDVM has a higher F1 than a CNN.",
    "awa": "GDVM recognises unseen classes better than the same network without noise.",
}
"""By the table that each rests on. The words are ours."""

HOLDS, IN_PART, NOT_SEEN, NOT_RUN = "holds", "holds in part", "not seen", "could not be run"
RULE = (
    "GDVM is clearly ahead in a case, such as 500 examples without dropout, if the 95% interval "
    "of its gain, paired by seed, lies above zero. A claim holds if we ran all the paper’s cases "
    "on its data, and GDVM is ahead in each and clearly so in more than half. It holds in part if "
    "GDVM is clearly ahead more often than clearly behind. Otherwise it is not seen. It could not "
    "be run if no case has two seeds. Only the recorded studies count."
)
OBSTACLES = {"nuswide": "NUS-WIDE LITE was not run, because we have its labels but not its images."}
"""Why a table has no results, for as long as it has none."""


class Finding(NamedTuple):
    word: str
    evidence: str
    """What was counted, in sentences."""
    basis: str
    """How many of the paper's cells it rests on, and on what data if that is not the paper's."""


def _word(gains: list[float], ahead: int, behind: int, *, is_whole: bool) -> str:
    if not gains:
        return NOT_RUN
    if is_whole and min(gains) > 0 and ahead > len(gains) / 2:
        return HOLDS
    return IN_PART if ahead > behind else NOT_SEEN


def finding(table: str, studies: Iterable[Results], rival: str = BASELINE) -> Finding:
    """Whether GDVM beats the `rival`, by `RULE`."""
    every, name = cases.of_table(table, studies), wording.variant(rival)
    counted = [(case, gain) for case in every if (gain := case.gain(over=rival)) and gain.ends]
    # A case has two of the cells: GDVM's and its rival's.
    ran = 2 * len({case.figures[METHOD] for case, _ in counted})
    published = 2 * len({case.figures[METHOD] for case in every})
    basis = f"{ran} of the paper’s {published} cells for GDVM and {name}"
    data = {case.ours[METHOD][0].study.data for case, _ in counted} - {paper.protocol(table).data}
    if data:
        basis += f", on other data: {'; '.join(sorted(map(catalogue.title, data)))}"

    gains, verdicts = [gain.mean for _, gain in counted], [verdict(gain) for _, gain in counted]
    ahead, behind = verdicts.count("better"), verdicts.count("worse")
    word = _word(gains, ahead, behind, is_whole=ran == published and not data)
    if not counted:
        return Finding(word, OBSTACLES.get(table, f"No study pairs GDVM with {name}."), basis)
    theirs = [case.figures[METHOD].mean - case.figures[rival].mean for case, _ in counted]
    evidence = (
        f"We ran {len(gains)} case{'s' * (len(gains) > 1)}. GDVM’s gain over {name} is "
        f"{_span(gains)} points, where the paper has {_span(theirs)}. It is clearly ahead in "
        f"{ahead or 'none'}, and clearly behind in {behind or 'none'}."
    )
    return Finding(word, evidence, basis)


def _span(gains: list[float]) -> str:
    ends = (wording.signed(end, "+.1f") for end in (min(gains), max(gains)))
    return " to ".join(dict.fromkeys(ends))


def overview(studies: Iterable[Results]) -> TextTable:
    rows, studies = [], list(studies)
    for table, claim in CLAIMS.items():
        word, evidence, basis = finding(table, studies)
        about = {"data": paper.TITLES[table], "claim": claim}
        rows.append(about | {"finding": f"**{word}**", "evidence": evidence, "rests on": basis})
    return TextTable("The paper’s claims", rows, [RULE])
