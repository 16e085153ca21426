"""A landscape in the form that assets/web/landscape reads, with the Lab's link for each cell."""

from collections.abc import Callable
from itertools import product

from gdvm.data import catalogue
from gdvm.data.own.caveat import leak_caveat
from gdvm.spec.arm_spec import ArmSpec, spell_arms
from gdvm.spec.arms import BASELINE, METHOD
from gdvm.spec.link import Values
from gdvm.spec.metrics import capitalised
from gdvm.spec.recipe import IN_LAB, show
from gdvm.spec.setting import spell
from gdvm.studies.landscape import design, findings, tables
from gdvm.studies.landscape.findings import Cell
from gdvm.studies.landscape.measures import Measure
from gdvm.studies.landscape.results import SHIPPED_DATA, Landscape
from gdvm.views.lab_link import LabLink
from gdvm.views.wire import Json

_ALONG_THE_GRID = ("data", "n_train", "latent_dim", "beta", "seed", "learning_rate", "schedule")
_OUTCOMES = {"better": "GDVM is better", "worse": "GDVM is worse", "unclear": "it could be luck"}
_HOW = (
    "Each cell is the mean difference on test data over five paired seeds. It could be luck if its "
    "95% interval includes zero. Even so, one chance difference in twenty looks clear.",
    "Every network tried the same four learning rates and kept the best on validation data. A "
    "rival also kept the best of three strengths. A tuned GDVM, which is framed, kept the best of "
    "the three middle columns. All were chosen for {score}, whichever measure is shown.",
    "A cell opens one typical seed. The Lab scores it on validation data, so its numbers differ.",
)


def offered(*names: str) -> list[Json]:
    """The data sets of the menu: those whose landscapes ship, and these."""
    listed = dict.fromkeys([*SHIPPED_DATA, *names])
    return [{"key": name, "title": catalogue.title(name)} for name in listed]


def missing(name: str) -> Json:
    """What is shown in place of a landscape that has not been computed."""
    return {
        "error": f"There is no landscape for {catalogue.title(name)} yet. Run "
        f"`gdvm study {name} --landscape` to compute it, and then open this again. "
        "The command first says how long it will take."
    }


def applies_to(link: LabLink, values: Values) -> bool:
    """Whether the Lab's network and training are the landscape's, so that its rows hold there."""
    usual = link.complete({name: values[name] for name in _ALONG_THE_GRID})
    return all(values[name] == usual[name] for name in (*IN_LAB, "recipe"))


def links(landscape: Landscape, size: int, dimension: int, kind: str) -> list[Values]:
    """The Lab's parameters for each cell of a row. They name all tuned settings of both arms."""
    (opponent,) = landscape.select(kind, size, dimension)
    shared = {
        "data": landscape.data,
        "n_train": size,
        "latent_dim": dimension,
        "seed": findings.typical_seed(landscape, size, dimension),
        "arms": spell_arms([ArmSpec(BASELINE, opponent.settings), ArmSpec(METHOD)]),
    }
    return [shared | gdvm.settings for gdvm in landscape.select(METHOD, size, dimension)]


def describe(landscape: Landscape, recording: Callable[[Values], str] | None = None) -> Json:
    """On a published site, `recording` gives the file that holds a link's run."""
    measures = tables.measured(landscape)
    grids, runs = {}, {}
    for size, kind in product(landscape.sizes, landscape.opponents):
        for measure in measures:
            grids[f"{size} {kind} {measure.metric}"] = _grid(landscape, size, kind, measure)
        runs[f"{size} {kind}"] = [
            [
                {"link": {name: spell(value) for name, value in link.items()}}
                | ({"file": recording(link)} if recording else {})
                for link in links(landscape, size, dimension, kind)
            ]
            for dimension in landscape.dimensions
        ]
    return {
        "sizes": [{"key": str(size), "title": show(size)} for size in landscape.sizes],
        "opponents": [
            {"key": kind, "title": capitalised(tables.heading(kind))}
            for kind in landscape.opponents
        ],
        "measures": [
            {"key": m.metric, "title": capitalised(m.title), "separation": m.separation}
            for m in measures
        ],
        "weights": [show(weight) for weight in landscape.weights],
        "dimensions": landscape.dimensions,
        "grids": grids,
        "runs": runs,
        "how": [paragraph.format(score=measures[0].title) for paragraph in _HOW],
    }


def _grid(landscape: Landscape, size: int, kind: str, measure: Measure) -> Json:
    rows = [findings.row(landscape, size, d, kind, measure) for d in landscape.dimensions]
    opponent = findings.opponent_title(kind)
    unit = ", in points" if measure.is_share else ""
    direction = " Lower is better." if measure.lower_is_better else ""
    return {
        "title": f"GDVM’s {measure.title} against {opponent}",
        "caption": f"A cell is GDVM’s {measure.title} minus that of {opponent}{unit}.{direction}",
        "sentence": f"{findings.sentence(rows)} {leak_caveat(landscape.data)}".strip(),
        "rows": [[_cell(cell, cell is findings.tuned(row)) for cell in row] for row in rows],
    }


def _cell(cell: Cell, is_tuned: bool) -> Json:
    gdvm, opponent, measure, difference = cell
    has_collapsed = findings.has_collapsed(gdvm)
    detail = (
        f"β {show(gdvm.settings['beta'])} in {gdvm.latent_dim}-D: "
        f"{tables.mean(gdvm, measure)} against {tables.mean(opponent, measure)}. "
        f"The difference is {tables.difference(cell)}{measure.unit}, so {_OUTCOMES[cell.outcome]}."
    )
    if has_collapsed:
        detail += " Its z has collapsed onto the prior."
    if difference and difference.size < design.SEEDS:
        detail += f" Only {difference.size} of the seeds did not diverge."
    return {
        "beta": gdvm.settings["beta"],
        "text": measure.spell_difference(difference.mean) if difference else "–",
        "outcome": cell.outcome,
        "strength": round(min(1, abs(difference.mean) / measure.large), 2) if difference else 0,
        "tuned": is_tuned,
        "collapsed": has_collapsed,
        "detail": detail,
    }
