"""The Lab's link: its parameters, how they follow each other, and the comparison they ask for.

The page, the sliders' route, the lessons and the recordings all read their settings through this.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from gdvm.analysis import projection
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, check_choice
from gdvm.spec.arm_spec import MOST_PANELS, ArmSpec, parse_arms
from gdvm.spec.arms import DEFAULT_KINDS, KINDS, OPTIONAL_KINDS
from gdvm.spec.link import Link, Values
from gdvm.spec.metrics import SEPARATIONS
from gdvm.spec.recipe import CONVOLUTIONAL, DEFAULTS, IN_LAB, MAX_EPOCHS
from gdvm.spec.setting import Setting
from gdvm.spec.tasks import TASKS
from gdvm.training import devices, presets, steering
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.training.steering import parse_course, spell_course
from gdvm.views import recordings

FROM_THE_START = -1.0

PARAMETERS = {
    "live": Setting(False, hint="Train, even where there is a recording."),
    "recipe": Setting(
        "live", "Recipe", "Sets the network and its training.", choices=presets.TITLES
    ),
    **IN_LAB,
    "steer": Setting(False, "Steer β", "β acts on the running model."),
    **{key: Setting(False, f"Add {KINDS[key].name}", KINDS[key].hint) for key in OPTIONAL_KINDS},
    "arms": Setting(",".join(DEFAULT_KINDS), hint="The panels, each as in cnn:dropout=0.2."),
    "measure": Setting(
        next(iter(SEPARATIONS)), choices={key: each.label for key, each in SEPARATIONS.items()}
    ),
    "poke": Setting(False, hint="Open “Test an input”."),
    "strangers": Setting(False, hint="In “Test an input”, show unfamiliar inputs."),
    "colour": Setting(
        "class",
        choices={"class": "class", "error": "error", "confidence": "confidence", "sigma": "σ"},
    ),
    "luck": Setting(False, hint="Train four more seeds, and say whether a difference is luck."),
    "view": Setting("tsne", hint="The projection above 2-D.", choices=projection.METHODS),
    "device": Setting(
        "auto", "Device", "Where training runs.", choices={"auto": "Best available"} | devices.NAMES
    ),
    "course": Setting("", hint="The values that β was steered through."),
    "label": Setting("", hint="The label that multi-label points are coloured by."),
    "playhead": Setting(
        FROM_THE_START, hint="The epoch to open paused at.", limits=(0, MAX_EPOCHS)
    ),
    "controls": Setting("", hint="The only controls to show, or none."),
    "projector": Setting(False, hint="Large type and few controls."),
}
WIDGETS = tuple(dict.fromkeys(["data", *(name for name, p in PARAMETERS.items() if p.label)]))
VIEW_ONLY = ("view", "measure", "poke", "strangers", "colour", "luck")


def arms(values: Values) -> list[ArmSpec]:
    """Those that the link lists, with any that a switch adds before the last."""
    *others, last = listed = parse_arms(values["arms"])
    switched = [ArmSpec(kind) for kind in OPTIONAL_KINDS if values[kind]]
    return [*[*others, *(a for a in switched if a not in listed)][: MOST_PANELS - 1], last]


def sizes(data: Dataset) -> list[int]:
    """The stops of the examples slider. The last is all there are."""
    fewest, most = len(data.classes) if data.task == "multiclass" else 1, len(data.pool.y)
    return [*(int(size) for size in IN_LAB["n_train"].stops if fewest <= size < most), most]


def networks(data: Dataset) -> list[str]:
    """Those that suit the data, the default first."""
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


def beta_is_pending(values: Values) -> bool:
    """Whether β has been steered, and the step at which it acts is not known yet."""
    return bool(values["steer"] and parse_course(values["course"])[-1][1] != values["beta"])


class LabLink(Link):
    """Make one for each request, which then loads its data set once.

    `check_access` raises InputError for a data set that the visitor may not use.
    """

    def __init__(self, check_access: Callable[[str], None] = lambda _: None) -> None:
        checks = {"arms": parse_arms, "course": parse_course, "controls": parse_controls}
        super().__init__(PARAMETERS, {"data": self._check_data, **checks})
        self._check_access, self._load = check_access, cache(catalogue.load)

    def data(self, values: Values) -> Dataset | None:
        """None if its files are missing, which starting the run reports."""
        with suppress(InputError):
            return self._load(values["data"])
        return None

    def _check_data(self, name: str) -> None:
        self._check_access(name)
        if not catalogue.is_present(name):
            check_choice("data", name, catalogue.CATALOGUE)  # If only missing, loading says so.

    def suited(self, values: Values) -> dict[str, Any]:
        """Where the chosen recipe puts the controls, on the chosen data."""
        fixed = super().defaults(values)
        values = fixed | dict(values)
        if not (data := self.data(values)):
            return fixed
        most = len(data.pool.y)
        preset = presets.preset(
            values["recipe"], values["data"], min(values["n_train"], most), data
        )
        moved = {name: preset[name] for name in IN_LAB if name in preset and name != "data"}
        return fixed | moved | {"n_train": min(DEFAULTS["n_train"], most)}

    def defaults(self, values: Values) -> dict[str, Any]:
        """Links that people hold rely on one β for every task of the `live` recipe."""
        suited = self.suited(values)
        if values.get("recipe", "live") == "live":
            suited["beta"] = (DEFAULTS | presets.TUNED.get(values.get("data", ""), {}))["beta"]
        return suited

    def write(self, values: Values) -> dict[str, list[str]]:
        query = super().write(values)
        implied = presets.implied(values["recipe"], query)
        return query | {name: [values[name]] for name in implied if values[name] != implied[name]}

    def complete(self, given: Values) -> dict[str, Any]:
        values = super().complete(given)
        values |= presets.implied(values["recipe"], given)
        if values["n_train"] == DEFAULTS["n_train"]:
            values["n_train"] = self.suited(values)["n_train"]
        if values["course"]:
            values |= {"steer": True, "beta": parse_course(values["course"])[-1][1]}
        return _with_course(values)

    def edit(self, values: Values, name: str, value: Any) -> dict[str, Any]:
        after = {**values, name: value}
        if name in VIEW_ONLY:
            return after | {name: PARAMETERS[name].check(name, value)}
        after |= {"luck": False, "playhead": FROM_THE_START}
        if name == "data":
            after |= self._fit_data(values, after)
        if name in ("data", "recipe", "n_train"):
            after |= self._follow_recipe(values, after, keep_edits=name == "n_train")
        if name == "arms":  # The new list has all the panels.
            after |= dict.fromkeys(OPTIONAL_KINDS, False)
        if name not in ("beta", "arms", *OPTIONAL_KINDS):
            after["course"] = ""
        # Every edit trains. The link has to say so only where it would open a recording.
        return _with_course(after) | {"live": self.recording(after) is not None}

    def _fit_data(self, before: Values, after: Values) -> Values:
        """Move what the new data set cannot use, and β if its task is another."""
        if not (data := self.data(after)):
            return {}
        stops, suited, old = sizes(data), self.suited(after), self.data(before)
        stale = [] if after["network"] in networks(data) else ["network"]
        if not old or old.task != data.task:
            stale += ["beta", "head"]
        n_train = min(max(after["n_train"], stops[0]), stops[-1])
        return {"n_train": n_train, "label": ""} | {name: suited[name] for name in stale}

    def _follow_recipe(self, before: Values, after: Values, *, keep_edits: bool) -> Values:
        """Move the controls whose defaults have moved."""
        old, new, suited = self.defaults(before), self.defaults(after), self.suited(after)
        return {
            name: suited[name]
            for name in IN_LAB.keys() - {"data", "n_train"}
            if new[name] != old[name] and not (keep_edits and after[name] != old[name])
        }

    def comparison(self, values: Values) -> Comparison:
        """The arms that the state asks for. The named recipe fills what has no control."""
        data = self._load(values["data"])
        chosen = presets.preset(values["recipe"], values["data"], loaded=data)
        chosen |= {name: values[name] for name in IN_LAB}
        if chosen["network"] in CONVOLUTIONAL and not data.is_images:
            chosen["network"] = "auto"
        recipe = Recipe.from_dict(chosen)
        if values["steer"] and values["course"]:
            recipe = steering.steered(recipe, parse_course(values["course"]))
        return Comparison.of_arms(recipe, arms(values), data)

    def recording(self, values: Values) -> str | None:
        """The name of the recorded run of these settings, if there is one."""
        return self._recorded(values, recordings.run_name) if values["device"] == "auto" else None

    def sweep(self, values: Values) -> str | None:
        """Likewise for the recorded sweep over β."""
        return self._recorded(values, recordings.sweep_name)

    def _recorded(self, values: Values, naming: Callable[[Comparison], str]) -> str | None:
        with suppress(InputError):  # Launching reports it.
            if not values["steer"] and recordings.exists(name := naming(self.comparison(values))):
                return name
        return None


def _with_course(values: dict[str, Any]) -> dict[str, Any]:
    if values["steer"] and not values["course"]:
        return values | {"course": spell_course([(0, values["beta"])])}
    return values
