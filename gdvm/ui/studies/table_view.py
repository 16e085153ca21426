"""Tables and heat maps whose cells open the runs behind them."""

from collections.abc import Sequence
from itertools import zip_longest

import streamlit as st

from gdvm.errors import InputError, TrainingError
from gdvm.runs.arm import Arm
from gdvm.server import services
from gdvm.server.downloads import Download
from gdvm.spec.arm_spec import MOST_PANELS
from gdvm.spec.arms import METHOD
from gdvm.storage.files import name_for
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.study import LINEAR, Settings, has_beta
from gdvm.studies.report import formats, slices, wording
from gdvm.studies.report.tables import TextTable
from gdvm.training import devices
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.ui import download_buttons, shell
from gdvm.views.wire import Json

Trials = Sequence[tuple[Results, StudyTrial] | None]

_OPENED = "opened trial"
_SCORES = ("test, %", "validation, %")


def _trial_id(trial: StudyTrial) -> str:
    """Identify the trial of a cell. A position would not do, as cells move while a study runs."""
    return name_for(trial.key, trial.recipe)


def _mount(key: str, data: Json, trials: Trials) -> None:
    by_id = {_trial_id(pair[1]): pair for pair in trials if pair}

    def choose(name: str) -> None:
        st.session_state[_OPENED] = by_id.get(name)

    shell.mount("pages/studies", data, key, open=choose)


def table(text_table: TextTable, key: str) -> None:
    rows = []
    for row, opened in zip_longest(text_table.rows, text_table.trials):
        link = {}
        if opened and opened[1].cell["variant"] != LINEAR:
            link = {"opens": _trial_id(opened[1]), "hint": "Open the first seed’s run"}
        rows.append(
            [{"text": text} | (link if name in _SCORES else {}) for name, text in row.items()]
        )
    _mount(
        key,
        {"caption": text_table.title, "headings": list(text_table.rows[0]), "rows": rows},
        text_table.trials,
    )
    if text_table.notes:
        st.caption("  \n".join(map(shell.plain, text_table.notes)))


def downloads(text_table: TextTable, records: list[Json], key: str) -> None:
    download_buttons.show(
        key,
        Download("Table (CSV)", f"{key}.csv", lambda: formats.as_csv(records)),
        Download("Table (LaTeX)", f"{key}.tex", lambda: formats.latex(text_table).encode()),
    )


def heat_map(results: Results, at: Settings) -> bool:
    """Draw scores by β and dimension if both take several values. Return whether they do."""
    points = {k: v for k, v in slices.by_beta_and_dimension(results, at).items() if k[0] != LINEAR}
    arms = results.study.variants
    columns = sorted({place[:2] for place in points}, key=lambda c: (arms.index(c[0]), c[1]))
    dimensions = sorted({place[2] for place in points})
    if len(dimensions) < 2 or sum(has_beta(variant) for variant, _ in columns) < 2:
        return False
    # Shaded by rank, or one collapsed cell would leave all the others alike.
    ranked = sorted({point.score.mean for point in points.values()})

    def cell(place: tuple[object, ...]) -> Json:
        if place not in points:
            return {"text": "–", "hint": "Not run, or diverged"}
        score = points[place].score
        heat = ranked.index(score.mean) / max(1, len(ranked) - 1)
        hint = f"± {score.margin:.1f} (95%). " if score.margin else ""
        opens = _trial_id(points[place].trial)
        return {
            "text": f"{score.mean:.1f}",
            "heat": heat,
            "opens": opens,
            "hint": f"{hint}Open the run",
        }

    def heading(arm: str, beta: float) -> str:
        if not has_beta(arm):
            return wording.variant(arm)
        return f"β {beta:g}" if arm == METHOD else f"{wording.variant(arm)}, β {beta:g}"

    names = [heading(*column) for column in columns]
    rows = [[{"text": f"{d}-D"}, *(cell((*column, d)) for column in columns)] for d in dimensions]
    data = {"caption": "β by latent dimension", "headings": ["", *names], "rows": rows}
    st.subheader("β by latent dimension")
    _mount("heat", data, [(results, point.trial) for point in points.values()])
    return True


def _recipes(results: Results, trial: StudyTrial) -> list[Recipe]:
    """The recipes of the trial and of the other variants' trials that it is paired with."""
    recipes, chosen = [], trial.cell["variant"]
    rivals = [arm for arm in results.study.variants if arm not in (chosen, LINEAR)]
    for variant in results.study.variants:
        if variant not in (chosen, *rivals[: MOST_PANELS - 1]):
            continue
        others = results.of(trial.cell | {"variant": variant}, final=trial.final)
        paired = (
            other
            for other in others
            if other.seed == trial.seed
            and (trial.final or other.choice.items() <= trial.choice.items())
        )
        if match := trial if variant == chosen else next(paired, None):
            recipes.append(Recipe.from_dict(match.recipe))
    return recipes


def _explore(recipes: list[Recipe], device: devices.Device) -> None:
    run = services.current().store.add_run(Comparison(tuple(recipes)), device)
    shell.visitor().shelf.add(run)
    shell.mount("pages/leave", {"to": f"explore?run={run.id}"})


@st.dialog("Train this run here?")
def _offer_to_train(recipes: list[Recipe], device: devices.Device) -> None:
    steps = sum(recipe.total_steps for recipe in recipes)
    st.write(
        f"Only its scores are stored here. Explore trains it again, {steps:,} steps in all, "
        "for as long as the page is open. Another machine gives slightly different scores."
    )
    if st.button("Train and explore", type="primary"):
        with shell.reported():
            _explore(recipes, device)


def open_chosen() -> None:
    """Go to the run whose cell was chosen, if one was."""
    if not (chosen := st.session_state.pop(_OPENED, None)):
        return
    shared, recipes = services.current(), _recipes(*chosen)
    device = devices.Device(*chosen[0].device)
    try:
        if all(shared.store.outcome(Arm.plan(recipe, device)) for recipe in recipes):
            _explore(recipes, device)
        else:
            _offer_to_train(recipes, devices.choose(shared.scheduler.devices()))
    except (InputError, TrainingError, OSError) as error:
        st.dialog("This run cannot be opened")(st.write)(shell.plain(shell.reason(error)))
