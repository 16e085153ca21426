"""The paper's claims, and the rule that turns our results into a finding on each."""

from collections.abc import Iterable
from typing import NamedTuple

from gdvm.analysis.intervals import Estimate, verdict
from gdvm.data import catalogue
from gdvm.data.own.import_notes import counted as counted_noun
from gdvm.spec.arms import BASELINE, METHOD
from gdvm.spec.metrics import METRICS
from gdvm.studies.grid.results import Results
from gdvm.studies.report import cases, paper, summary, wording
from gdvm.studies.report.tables import TextTable

CLAIMS = {
    "mnist": "With few labelled digits, GDVM is more accurate than a CNN.",
    "cifar10": "On photographs, GDVM is more accurate than a CNN, with or without dropout.",
    "nuswide": "With several labels per image, GDVM has a higher F1 than a CNN.",
    "awa": "GDVM recognises unseen classes better than the same network without noise.",
}
"""The claim that each of the paper's tables supports, in our words."""

_MOST_NAMED = 2  # With more cases, a finding gives only the range of their gains.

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
CAVEATS = {
    "mnist": (
        "Our CNN is 1 to 5 points better than the published one, which leaves GDVM less to gain."
    ),
    "cifar10": (
        "The paper’s learning rate, 0.05, was unstable on a JPEG copy of the data, so validation "
        "chose the rate. The rows on that copy trained for at most 50 epochs, which may handicap "
        "GDVM, and only they have GSNN. Sizes above 5,000 have not been run."
    ),
    "nuswide": (
        "On MIML, GDVM is half a point ahead with 200 photographs, where a linear model does as "
        "well, and half a point behind with 1,500. MIML has 5 labels to NUS-WIDE’s 81, and our "
        "network has a tenth of the paper’s weights. The intervals cover the seeds, but not the "
        "choice of the 500 test photographs."
    ),
    "awa": (
        "Our AwA features are weak, so only the gains can be compared with the paper’s. Every "
        "network trains for 32 epochs. The CNN’s validation scores on AwA chose the network and "
        "its dropout, which may favour the CNN. On CIFAR-100, chance is 5%, the backbone has seen "
        "such classes, and GDVM chose the smallest β that it was offered."
    ),
}
"""What to know before trusting each finding. The page and the docs both show it."""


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
    studies_used = [case.ours[METHOD][0].study for case, _ in counted]
    other_data = {study.data for study in studies_used if not paper.has_the_papers_data(study)}
    if other_data:
        where = "partly on" if any(map(paper.has_the_papers_data, studies_used)) else "on"
        basis += f", {where} other data: {'; '.join(sorted(map(catalogue.title, other_data)))}"

    gains, verdicts = [gain.mean for _, gain in counted], [verdict(gain) for _, gain in counted]
    ahead, behind = verdicts.count("better"), verdicts.count("worse")
    outcome = _outcome(gains, ahead, behind, is_full_rerun=ran == published and not other_data)
    if not counted:
        return Finding(outcome, OBSTACLES.get(table, f"No study pairs GDVM with {name}."), basis)
    published_gains = [
        case.published[METHOD].mean - case.published[rival].mean for case, _ in counted
    ]
    ours = f"{_range_text(gains)} points"
    if len(counted) <= _MOST_NAMED:
        ours = " and ".join(_gain_in(case, gain) for case, gain in counted)
    evidence = (
        f"We ran {counted_noun(len(gains), 'case')}. GDVM’s gain over {name} is {ours}, where the "
        f"paper has {_range_text(published_gains)}. It is {_tally(verdicts)}."
    )
    return Finding(outcome, evidence, basis)


def _gain_in(case: cases.Case, gain: Estimate) -> str:
    """A case's gain and its name, as in "+1.2 [−0.1, +2.5] points (dropout on)"."""
    published = case.published[METHOD]
    settings = {"n_train": published.n_train, "dropout": published.dropout} | case.variation
    name = wording.settings({key: value for key, value in settings.items() if value is not None})
    return f"{wording.gain(gain, 1)} points ({name or METRICS[published.metric].title})"


def _tally(verdicts: list[str]) -> str:
    ahead, behind = verdicts.count("better"), verdicts.count("worse")
    return f"clearly ahead in {ahead or 'none'}, and clearly behind in {behind or 'none'}"


def stand_ins(table: str, studies: Iterable[Results]) -> list[Results]:
    return [s for s in studies if s.study.paper == table and paper.stands_in(s.study)]


def about_stand_in(results: Results) -> str:
    """What GDVM gained on data that stands in for the paper's. No finding counts it."""
    rows = (row for row in summary.rows(results) if row.cell["variant"] == METHOD)
    verdicts = [verdict(row.gain) for row in rows if row.gain]
    return (
        f"{catalogue.title(results.study.data)} stands in, and is not in the paper. Of "
        f"{len(verdicts)} comparisons with the CNN there, GDVM is {_tally(verdicts)}."
    )


def _range_text(gains: list[float]) -> str:
    ends = (wording.signed(end, "+.1f") for end in (min(gains), max(gains)))
    return " to ".join(dict.fromkeys(ends))


def overview(studies: Iterable[Results]) -> TextTable:
    rows, studies = [], list(studies)
    for table, claim in CLAIMS.items():
        outcome, evidence, basis = finding(table, studies)
        evidence = " ".join([evidence, *map(about_stand_in, stand_ins(table, studies))])
        about = {"data": paper.TITLES[table], "claim": claim}
        rows.append(about | {"finding": f"**{outcome}**", "evidence": evidence, "based on": basis})
    return TextTable("The paper’s claims", rows, [RULE])
