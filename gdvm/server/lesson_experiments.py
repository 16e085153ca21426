"""A lesson's `try` and `maps` steps in the app, which trains what the student's controls ask for.

The browser holds a step's state and sends it with each order, so nothing is kept here.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NotRequired, TypedDict

from gdvm.analysis.projection import METHODS
from gdvm.errors import TrainingError, check_choice
from gdvm.lessons import distortion, outcomes, quantities
from gdvm.lessons.attempts import Attempt, with_current_settings
from gdvm.lessons.entries import Result
from gdvm.lessons.lesson import Experiment, Lesson, Step
from gdvm.lessons.quantities import LAB, PROJECTION, Settings
from gdvm.runs import probes
from gdvm.runs.arm import Run
from gdvm.server import launch, services
from gdvm.server.access import Visitor
from gdvm.server.probe_route import keep_probing
from gdvm.spec.link import Link, Values
from gdvm.spec.setting import Setting, spell
from gdvm.storage.files import name_for
from gdvm.views import history, lab_controls
from gdvm.views.lab_link import PARAMETERS, LabLink
from gdvm.views.wire import Json
from gdvm.workers.queue import Priority

PROJECTION_CONTROLS = PROJECTION | {
    "umap": Setting(False, "UMAP", "Its first use takes about half a minute.")
}
_REPEATING = "Training the recording’s settings here too, so that your runs can be compared…"


class Order(TypedDict):
    """What assets/web/lesson/app sends. Each route reads the parts that it needs."""

    lesson: str
    step: str
    viewer: str
    seed: int | None
    """The seed of the student's own, or of the student whose run a link opens."""
    place: dict[str, Any]
    """Where the controls stand when the step opens, and `live` if no recording may be shown."""
    state: NotRequired[dict[str, Any] | None]
    """The Lab's state, once the step has opened."""
    changes: NotRequired[list[tuple[str, Any]]]
    after: str | None
    """The id of the run on screen."""
    retry: NotRequired[bool]
    runs: NotRequired[list[Result]]


@dataclass(frozen=True)
class Visit:
    """One order of one person, at a step that has an experiment."""

    lesson: Lesson
    step: Step
    who: Visitor
    order: Order
    tried: list[Attempt]

    @property
    def experiment(self) -> Experiment:
        assert self.step.experiment
        return self.step.experiment

    @property
    def state(self) -> Values:
        return self.order.get("state") or {}

    @cached_property
    def link(self) -> LabLink:
        return LabLink(self.who.check_data)

    @cached_property
    def opening(self) -> Settings:
        """The state that the lesson's file gives the step."""
        seed = {} if self.order["seed"] is None else {"seed": self.order["seed"]}
        return quantities.complete(self.link, seed | self.experiment.settings)

    def place(self, parameters: dict[str, Setting]) -> Settings:
        """The checked values of the order's place, as far as `parameters` has their names."""
        named = {name: value for name, value in self.order["place"].items() if name in parameters}
        checked = Link(parameters).require(named)
        return {name: checked[name] for name in named}

    def open_run(self, state: Values) -> Run:
        after = self.order["after"]
        # Its owner may have deleted the earlier run meanwhile.
        before = self.who.open_run(after) if after and self.who.can_open(after) else None
        if self.order.get("retry"):
            services.current().projections.retry()
            before = None  # A launch that follows no run tries its failed arms again.
        return launch.open_run(self.link, state, self.who, self.order["viewer"], before)


def _opened_state(visit: Visit) -> Settings:
    """Only the controls' positions are stored, so what they move in turn is worked out again."""
    opening = quantities.in_lab(visit.opening)
    place = visit.place({name: PARAMETERS[name] for name in (*visit.experiment.controls, "live")})
    is_live = place.pop("live", False) or opening["live"]
    return visit.link.move_controls(opening, place) | {"live": is_live, "luck": opening["luck"]}


def run(visit: Visit) -> Json:
    """Open the run of a `try` step after the order's changes, and describe it and its controls."""
    link, notes = visit.link, []
    state = link.require(visit.state) if visit.state else _opened_state(visit)
    for name, sent in visit.order.get("changes", []):
        value = PARAMETERS[check_choice("A setting", name, PARAMETERS)].parse(name, spell(sent))
        if name in ("live", "label"):  # Editing these would be taken for a change of the recipe.
            state[name] = value
            continue
        before, state = state, link.edit(state, name, value)
        notes.append(link.side_effects(before, state, name))
    names = visit.experiment.controls
    return {
        "view": launch.view_data(link, state, visit.open_run(state))
        | {"uploadMegabytes": visit.who.upload_megabytes},
        "controls": [lab_controls.fitted(link, name, state, visit.opening) for name in names],
        "note": " ".join(notes).strip(),
    }


def _outcome(visit: Visit, state: Values, played: Run) -> Json:
    """It waits for the step's probes, even if the student has closed their pane."""
    for name in probes.opened_by(visit.opening):
        viewer = f"{visit.order['viewer']} outcome"
        complete, _ = keep_probing(visit.who, played, name, viewer)
        if not complete:
            return {"progress": (1.0, "Probing the networks…")}
    metrics = history.of_run(services.current().store, played)
    attempt = outcomes.of_run(visit.step, state, visit.link.comparison(state), metrics)
    if attempt is None:
        return {"isFinal": metrics.finished}
    attempt = replace(attempt, run=played.id, is_recording=played.is_recorded)
    return {"run": outcomes.logged(visit.lesson, visit.step, attempt)}


def outcome(visit: Visit) -> Json:
    """The run on screen as it is logged. One that has diverged or is unfinished gives none."""
    played = visit.who.open_run(visit.order["after"] or "")
    return _outcome(visit, visit.link.require(visit.state), played)


def repeat(visit: Visit) -> Json:
    """Train the settings of a recording among the attempts, so that its row can join the others.

    Ask again for as long as the answer has a `progress`.
    """
    tried = with_current_settings(visit.tried, visit.experiment.controls)
    recorded = next((attempt for attempt in tried if attempt.is_recording), None)
    if recorded is None or tried[-1].is_recording:
        return {}
    state = visit.link.require({**visit.state, **recorded.settings})
    again, viewer = launch.plan(visit.link, state), f"{visit.order['viewer']} repeat"
    # The browser names these settings, so they count as any run of the student's does.
    visit.who.check_load(again.arms, viewer)
    visit.who.train_in_background(again.arms, viewer, Priority.BACKGROUND)
    statuses = list(map(services.current().scheduler.status, again.arms))
    if all(status.ended for status in statuses):
        return _outcome(visit, state, again)
    share = min(status.frames for status in statuses) / len(again.steps)
    return {"progress": (share, _REPEATING)}


def projections(visit: Visit) -> Json:
    """The pictures of a `maps` step so far. Ask again for as long as there is a `progress`."""
    shared, names = services.current(), list(visit.experiment.controls)
    if "neighbours" in names:
        names.insert(0, "umap")
    opening = visit.opening | {"umap": False}
    chosen = opening | visit.place({name: PROJECTION_CONTROLS[name] for name in names})
    played = visit.open_run(quantities.in_lab(visit.opening))
    answer: Json = {
        "trainedRun": played.id,
        "controls": [
            lab_controls.declared(name, PROJECTION_CONTROLS[name], chosen, opening)
            | {"disabled": name == "neighbours" and not chosen["umap"]}
            for name in names
        ],
    }
    arm = next(arm for arm in played.arms if arm.recipe.variant == chosen["mapped"])
    status = shared.scheduler.status(arm)
    if status.message:
        raise TrainingError(status.message)
    if not status.ended:
        doing = "Waiting for its turn to train…" if status.state == "waiting" else "Training…"
        return answer | {"progress": (status.frames / len(arm.steps), doing)}
    settings = {name: chosen[name] for name in LAB | PROJECTION}
    kinds = ["tsne", "umap"] if chosen["umap"] else ["tsne"]
    visit.who.spend("projections", name_for(settings, kinds))
    viewer = visit.order["viewer"]
    space = distortion.project(shared.store, shared.projections, viewer, played, settings, kinds)
    if space.failure:
        raise TrainingError(space.failure)
    answer["html"] = space.html()
    if space.pending:
        name, share = METHODS[space.pending[0]], space.projections[space.pending[0]].progress
        doing = f"Preparing {name}…" if share is None else f"Computing {name}…"
        return answer | {"progress": (share or 0.0, doing)}
    if "umap" in names and not chosen["umap"]:
        answer["note"] = "Switch UMAP on to add its picture."
    values = quantities.of_settings(settings) | space.values()
    attempt = Attempt(settings, values, played.id, played.is_recorded)
    return answer | {"run": outcomes.logged(visit.lesson, visit.step, attempt)}
