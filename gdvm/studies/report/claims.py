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
"""The claim that each of the paper's tables supports, in our words."""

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
    outcome: str
    """`HOLDS`, `IN_PART`, `NOT_SEEN` or `NOT_RUN`."""
    evidence: str
    """What was counted, in sentences."""
    basis: str
    """How many published results we reran, and on what data if that is not the paper's."""


def _outcome(gains: list[float], ahead: int, behind: int, *, is_full_rerun: bool) -> str:
    if not gains:
        return NOT_RUN
    if is_full_rerun and min(gains) > 0 and ahead > len(gains) / 2:
        return HOLDS
    return IN_PART if ahead > behind else NOT_SEEN


def finding(table: str, studies: Iterable[Results], rival: str = BASELINE) -> Finding:
    """Whether GDVM beats the `rival`, by `RULE`."""
    all_cases, name = cases.of_table(table, studies), wording.variant(rival)
    counted = [(case, gain) for case in all_cases if (gain := case.gain(over=rival)) and gain.ends]
    # A case has two published results: GDVM's and its rival's.
    ran = 2 * len({case.published[METHOD] for case, _ in counted})
    published = 2 * len({case.published[METHOD] for case in all_cases})
    count = f"{ran} of the {published}"
    if ran == published:
        count = "both" if published == 2 else f"all {published}"
    basis = f"{count} published results for GDVM and {name}"
    other_data = {case.ours[METHOD][0].study.data for case, _ in counted} - {
        paper.protocol(table).data
    }
    if other_data:
        basis += f", on other data: {'; '.join(sorted(map(catalogue.title, other_data)))}"

    gains, verdicts = [gain.mean for _, gain in counted], [verdict(gain) for _, gain in counted]
    ahead, behind = verdicts.count("better"), verdicts.count("worse")
    outcome = _outcome(gains, ahead, behind, is_full_rerun=ran == published and not other_data)
    if not counted:
        return Finding(outcome, OBSTACLES.get(table, f"No study pairs GDVM with {name}."), basis)
    published_gains = [
        case.published[METHOD].mean - case.published[rival].mean for case, _ in counted
    ]
    noun = "case" if len(gains) == 1 else "cases"
    evidence = (
        f"We ran {len(gains)} {noun}. GDVM’s gain over {name} is "
        f"{_range_text(gains)} points, where the paper has {_range_text(published_gains)}. "
        f"It is clearly ahead in {ahead or 'none'}, and clearly behind in {behind or 'none'}."
    )
    return Finding(outcome, evidence, basis)


def _range_text(gains: list[float]) -> str:
    ends = (wording.signed(end, "+.1f") for end in (min(gains), max(gains)))
    return " to ".join(dict.fromkeys(ends))


def overview(studies: Iterable[Results]) -> TextTable:
    rows, studies = [], list(studies)
    for table, claim in CLAIMS.items():
        outcome, evidence, basis = finding(table, studies)
        about = {"data": paper.TITLES[table], "claim": claim}
        rows.append(about | {"finding": f"**{outcome}**", "evidence": evidence, "based on": basis})
    return TextTable("The paper’s claims", rows, [RULE])
