"""The Lab's link: its parameters, how they follow each other, and the comparison they ask for.

The page, the sliders' route, the lessons and the recordings all read their settings here.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from gdvm.analysis import projection
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, check_choice
from gdvm.runs.arm import Run
from gdvm.runs.recordings import figure_3, shipped
from gdvm.spec import kl_weight
from gdvm.spec.arm_spec import MOST_PANELS, ArmSpec, parse_arms, spell_arms
from gdvm.spec.arms import DEFAULT_KINDS, KINDS, OPTIONAL_KINDS
from gdvm.spec.link import Link, Values
from gdvm.spec.metrics import METRICS, SEPARATIONS
from gdvm.spec.recipe import CONVOLUTIONAL, DEFAULTS, IN_LAB, MAX_EPOCHS
from gdvm.spec.setting import Setting, spell
from gdvm.spec.tasks import TASKS
from gdvm.training import devices, presets, steering
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.training.steering import parse_beta_history, spell_beta_history
from gdvm.views import edit_notes
from gdvm.views.panes import PANE_PARAMETERS

FROM_THE_START = -1.0

PARAMETERS = {
    "live": Setting(False, hint="Train, even where there is a recording."),
    "recipe": Setting(
        "live", "Recipe", "Sets the network and its training.", choices=presets.TITLES
    ),
    **IN_LAB,
    "keep_weight": Setting(True, hint="The dimension slider moves β, so that β ÷ d stays."),
    "steer": Setting(False, "Steer β", "If on, β changes in mid-run."),
    **{key: Setting(False, f"Add {KINDS[key].name}", KINDS[key].hint) for key in OPTIONAL_KINDS},
    "arms": Setting(",".join(DEFAULT_KINDS), hint="The panels, each as in cnn:dropout=0.2."),
    "measure": Setting(
        next(iter(SEPARATIONS)),
        choices={key: measure.label for key, measure in SEPARATIONS.items()},
    ),
    "curves": Setting("", hint="The curves to draw, as in loss~accuracy, or none."),
    **PANE_PARAMETERS,
    "poke": Setting(False, hint="Open “Test an input”."),
    "strangers": Setting(False, hint="In “Test an input”, show unfamiliar inputs."),
    "colour": Setting(
        "class",
        choices={"class": "class", "error": "error", "confidence": "confidence", "sigma": "σ"},
    ),
    "luck": Setting(False, hint="Train four more seeds, and say whether a difference is luck."),
    "landscape": Setting(False, hint="Open the grid of GDVM’s wins and losses."),
    "view": Setting(projection.DEFAULT_VIEW, hint="The view above 2-D.", choices=projection.VIEWS),
    "classes": Setting("", hint="The three classes of the plane, as in 4~7~9."),
    "device": Setting(
        "auto", "Device", "Where training runs.", choices={"auto": "Best available"} | devices.NAMES
    ),
    "course": Setting("", hint="The β history of a steered run."),
    "label": Setting("", hint="The label that multi-label points are coloured by."),
    "playhead": Setting(
        FROM_THE_START, hint="The epoch to open paused at.", limits=(0, MAX_EPOCHS)
    ),
    "controls": Setting("", hint="The only controls to show, or none."),
    "projector": Setting(False, hint="Large type and few controls."),
}
_LABELLED = [name for name, parameter in PARAMETERS.items() if parameter.label]
WIDGETS = tuple(dict.fromkeys(["data", *_LABELLED]))
VIEW_ONLY = (
    "view",
    "classes",
    "measure",
    "curves",
    "poke",
    "strangers",
    "colour",
    "luck",
    *PANE_PARAMETERS,
)


def arms(values: Values) -> list[ArmSpec]:
    """The arms that the link lists. An arm that a switch adds comes before the last."""
    *others, last = listed = parse_arms(values["arms"])
    switched = [ArmSpec(kind) for kind in OPTIONAL_KINDS if values[kind]]
    others += [arm for arm in switched if arm not in listed]
    return [*others[: MOST_PANELS - 1], last]


def edit_arm(values: Values, arm: ArmSpec, name: str, value: Any) -> ArmSpec:
    """The arm after the user has changed one of its own settings.

    A setting that is put back to the shared value follows the shared control again. The arm's β
    is held as a KL weight, so that no change of dimension alters its strength.
    """
    settings, weight = {**arm.settings, name: value}, arm.weight
    latent_dim = int({**values, **arm.settings}["latent_dim"])
    if name == "latent_dim" and "beta" in settings:
        weight = kl_weight.weight(settings.pop("beta"), latent_dim)
    if name == "beta":
        is_shared = value == kl_weight.carried(values["beta"], values["latent_dim"], latent_dim)
        weight = None if is_shared else kl_weight.weight(value, latent_dim)
    if name == "beta" or value == values[name]:
        del settings[name]
    if weight == "shared" and "latent_dim" not in settings:
        weight = None
    edited = arm._replace(settings=settings, weight=weight)
    return edited.at_shared_weight() if name in ("beta", "latent_dim") else edited


def sizes(data: Dataset) -> list[int]:
    """The stops of the examples slider. The last is the size of the whole training pool."""
    fewest = len(data.classes) if data.task == "multiclass" else 1
    most = len(data.pool.y)
    return [*(int(size) for size in IN_LAB["n_train"].stops if fewest <= size < most), most]


def networks(data: Dataset) -> list[str]:
    """The networks that suit the data, the default first."""
    if data.is_images:
        if data.input_shape[0] == 3:
            return ["auto", "paper-cifar10", "best-colour", "mlp"]
        return ["auto", "paper-mnist", "best-grey", "mlp"]
    if data.input_shape == (2,):
        return ["mlp"]
    paper = TASKS[data.task].paper
    return ["mlp", "wide", *([f"paper-{paper}"] if paper else [])]


def parse_controls(text: str) -> list[str]:
    if text == "none":
        return []
    names = (check_choice("Each of controls", name.strip(), WIDGETS) for name in text.split(","))
    return list(dict.fromkeys(names))


def check_curves(text: str) -> None:
    drawn = [name for name, metric in METRICS.items() if metric.chart]
    if text != "none":
        for name in text.split("~"):
            check_choice("Each of curves", name, drawn)


def beta_is_pending(values: Values) -> bool:
    """Whether β has been steered, and the step at which it acts is not known yet."""
    return bool(values["steer"] and parse_beta_history(values["course"])[-1][1] != values["beta"])


class LabLink(Link):
    """The Lab's link. Make one for each request, which then loads its data set only once.

    `check_access` raises InputError for a data set that the visitor may not use.
    """

    def __init__(self, check_access: Callable[[str], None] = lambda _: None) -> None:
        checks = {"arms": parse_arms, "course": parse_beta_history, "controls": parse_controls}
        super().__init__(PARAMETERS, {"data": self._check_data, "curves": check_curves, **checks})
        self._check_access, self._load = check_access, cache(catalogue.load)

    def data(self, values: Values) -> Dataset | None:
        """The chosen data set, or None if its files are missing. Starting the run reports that."""
        with suppress(InputError):
            return self._load(values["data"])
        return None

    def _check_data(self, name: str) -> None:
        self._check_access(name)
        if not catalogue.is_present(name):
            check_choice("data", name, catalogue.CATALOGUE)  # Loading reports missing files.

    def defaults(self, values: Values) -> dict[str, Any]:
        """The controls' defaults come from the chosen recipe, for the data, size and model."""
        declared = super().defaults(values)
        latent_dim, head = values.get("latent_dim"), values.get("head")
        values = declared | dict(values)
        if not (data := self.data(values)):
            return declared
        most = len(data.pool.y)
        n_train = min(values["n_train"], most)
        preset = presets.preset(values["recipe"], values["data"], n_train, data, latent_dim, head)
        from_recipe = {name: preset[name] for name in IN_LAB if name in preset and name != "data"}
        return declared | from_recipe | {"n_train": min(DEFAULTS["n_train"], most)}

    def complete(self, given: Values) -> dict[str, Any]:
        defaults = self.defaults(given)
        values = defaults | dict(given)
        if values["n_train"] == DEFAULTS["n_train"]:
            values["n_train"] = defaults["n_train"]
        if values["course"]:
            values |= {"steer": True, "beta": parse_beta_history(values["course"])[-1][1]}
        elif "beta" not in given:
            values["arms"] = _arms_without_a_named_beta(values)
        return _with_beta_history(values)

    def write(self, values: Values) -> dict[str, list[str]]:
        query = super().write(values)
        if _arms_without_a_named_beta(values) != values["arms"]:
            query["beta"] = [spell(values["beta"])]  # Leaving it out would change an arm.
        return query

    def beta_stops(self, values: Values) -> list[float]:
        """The stops of the β slider. They have the same KL weights at every dimension."""
        stops = IN_LAB["beta"].stops
        if not values["keep_weight"]:
            return list(stops)
        usual_dim = self.defaults(values)["latent_dim"]
        return [kl_weight.carried(stop, usual_dim, values["latent_dim"]) for stop in stops]

    def edit(self, values: Values, name: str, value: Any) -> dict[str, Any]:
        after = {**values, name: value}
        if name == "luck" and values["luck"]:  # This must not lead back to the recording.
            after["live"] = self.recording(after) is not None
        if name in VIEW_ONLY:
            return after | {name: PARAMETERS[name].check(name, value)}
        after |= {"luck": False, "playhead": FROM_THE_START}
        if name == "latent_dim" and values["keep_weight"]:
            after["beta"] = kl_weight.carried(values["beta"], values["latent_dim"], value)
        if name == "data":
            after |= self._fit_data(values, after)
        if name in ("data", "recipe", "n_train", "head"):
            after |= self._follow_recipe(values, after, keep_edits=name in ("n_train", "head"))
        if name == "arms":  # The new list has all the panels.
            after |= dict.fromkeys(OPTIONAL_KINDS, False)
        if name not in ("beta", "arms", *OPTIONAL_KINDS):
            after["course"] = ""
        # Every edit trains. The link has to say so only where it would open a recording.
        return _with_beta_history(after) | {"live": self.recording(after) is not None}

    def move_controls(self, values: Values, positions: Values) -> dict[str, Any]:
        """The state after these controls were moved. β is moved last, since others move it too."""
        moved = dict(values)
        for name in sorted(positions, key=lambda name: name == "beta"):
            if positions[name] != moved[name]:
                moved = self.edit(moved, name, positions[name])
        return moved

    def side_effects(self, before: Values, after: Values, edited: str) -> str:
        moved = {
            name: PARAMETERS[name]
            for name in WIDGETS
            if name not in (edited, *OPTIONAL_KINDS) and before[name] != after[name]
        }
        notes = [edit_notes.moved_controls(moved, after, edited)] if moved else []
        if (hidden := self.hidden_panels(after)) != self.hidden_panels(before):
            notes.append(hidden)
        return " ".join(notes).strip()

    def hidden_panels(self, values: Values) -> str:
        """A note on the listed arms that have no panel because another arm trains alike."""
        with suppress(InputError):  # Starting the run reports it.
            return edit_notes.hidden_panels(self.comparison(values))
        return ""

    def _fit_data(self, before: Values, after: Values) -> Values:
        """Reset what the new data set cannot use, and β and the head if the task has changed."""
        if not (data := self.data(after)):
            return {}
        old_data, defaults = self.data(before), self.defaults(after)
        to_reset = [] if after["network"] in networks(data) else ["network"]
        if not old_data or old_data.task != data.task:
            to_reset += ["beta", "head"]
        if before["n_train"] == self.defaults(before)["n_train"]:  # A small set may have set it.
            to_reset.append("n_train")
        stops = sizes(data)
        n_train = min(max(after["n_train"], stops[0]), stops[-1])
        return {"n_train": n_train} | {
            name: defaults[name] for name in [*to_reset, "label", "classes"]
        }

    def _follow_recipe(self, before: Values, after: Values, *, keep_edits: bool) -> Values:
        """Move the controls whose defaults have moved. `keep_edits` spares those the user set."""
        old, new = self.defaults(before), self.defaults(after)
        moved = {
            name: new[name]
            for name in IN_LAB.keys() - {"data", "n_train"}
            if new[name] != old[name] and not (keep_edits and after[name] != old[name])
        }
        if "latent_dim" in moved:
            moved["beta"] = self.defaults({**after, **moved})["beta"]
        return moved

    def comparison(self, values: Values) -> Comparison:
        """The arms that the state asks for. The named recipe sets what has no control."""
        data = self._load(values["data"])
        chosen = presets.preset(values["recipe"], values["data"], values["n_train"], data)
        chosen |= {name: values[name] for name in IN_LAB}
        if chosen["network"] in CONVOLUTIONAL and not data.is_images:
            chosen["network"] = "auto"
        recipe = Recipe.from_dict(chosen)
        if values["steer"] and values["course"]:
            recipe = steering.steered(recipe, parse_beta_history(values["course"]))
        return Comparison.of_arms(recipe, arms(values), data)

    def recording(self, values: Values) -> Run | None:
        """The recorded run of these settings, if there is one."""
        if values["steer"] or values["device"] != "auto":
            return None
        with suppress(InputError):  # Starting the run reports it.
            if (values["data"], values["recipe"]) == (figure_3.DATA, figure_3.PRESET):
                return _figure_3_recording(values)
            return shipped.find(self.comparison(values))
        return None

    def recording_to_open(self, values: Values) -> Run | None:
        """The recording, unless the settings ask for a run of this machine.

        "Is it luck?" asks for one, so that all five seeds are trained with the same rounding.
        """
        return None if values["live"] or values["luck"] else self.recording(values)

    def sweep(self, values: Values) -> str | None:
        """The id of the recorded sweep over β for these settings, if there is one."""
        if not values["steer"]:
            with suppress(InputError):  # Starting the run reports it.
                sweep_id = shipped.sweep_id(self.comparison(values))
                return sweep_id if sweep_id in shipped.index()["sweeps"] else None
        return None


def _figure_3_recording(values: Values) -> Run | None:
    """The recording of figure 3, if the settings are its own. Its data need not be here."""
    for run in map(shipped.run, figure_3.index()["runs"]):
        has_its_arms = arms(values) == [ArmSpec(arm.recipe.variant) for arm in run.arms]
        if has_its_arms and all(values[name] == getattr(run.recipe, name) for name in IN_LAB):
            return run
    return None


def _arms_without_a_named_beta(values: Values) -> str:
    """What the `arms` parameter means in a link that leaves β out."""
    listed = parse_arms(values["arms"])
    meant = presets.preset_arms(values["recipe"], (), listed)
    return str(values["arms"]) if meant == listed else spell_arms(meant)


def _with_beta_history(values: dict[str, Any]) -> dict[str, Any]:
    """A run that is steered but has no β history yet begins one at the slider's β."""
    if values["steer"] and not values["course"]:
        return values | {"course": spell_beta_history([(0, values["beta"])])}
    return values
