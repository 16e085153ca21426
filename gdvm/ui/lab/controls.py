"""The Lab's controls. Their names are the URL's parameters, and mostly a recipe's fields."""

from collections.abc import Mapping, Sequence
from typing import Any

from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, check_choice
from gdvm.training import devices, examples, presets, steering
from gdvm.training.recipe import CONVOLUTIONAL, Recipe
from gdvm.training.steering import Event
from gdvm.ui import access, colour_label
from gdvm.ui.form import Control
from gdvm.views.stops import BETAS, LATENT_DIMS

Settings = Mapping[str, Any]

_DEFAULT = Recipe()

_NETWORKS = {
    "auto": "Small CNN",
    "paper-mnist": "The paper’s CNN (slow)",
    "paper-cifar10": "CIFAR-10 CNN (slow)",
    "best-grey": "Best for grey (slow)",
    "best-colour": "Best for colour (slow)",
    "mlp": "Dense layers only",
    "wide": "One wide layer",
    "paper-nuswide": "NUS-WIDE net (slow)",
    "paper-awa": "AwA net (slow)",
}
_RECIPES = {"live": "Live: trains in seconds", "paper": "The paper’s (slow)", "best": "Best (slow)"}
_SIZES = (10, 20, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000, 10_000, 20_000, 50_000)

RECIPE_CONTROLS = {
    "data": Control("Data set", "What the networks learn to classify.", _DEFAULT.data),
    "n_train": Control(
        "Training examples",
        "Fewer examples overfit sooner.",
        _DEFAULT.n_train,
        _SIZES,
        quick=True,
    ),
    "beta": Control("β", "How hard KL pulls z to the prior.", _DEFAULT.beta, BETAS, quick=True),
    "latent_dim": Control(
        "Latent dimension",
        "Width of z. Above 2 you see a PCA.",
        _DEFAULT.latent_dim,
        LATENT_DIMS,
        quick=True,
    ),
    "epochs": Control(
        "Epochs",
        "Passes over the examples.",
        _DEFAULT.epochs,
        (1, 2, 5, 10, 20, 40, 60, 100, 200, 500),
    ),
    "dropout": Control(
        "Dropout",
        "Share of units silenced each step.",
        _DEFAULT.dropout,
        (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7),
    ),
    "augment": Control("Augmentation", "Distort each example at random.", _DEFAULT.augment),
    "label_noise": Control(
        "Label noise",
        "Share of wrong training labels.",
        _DEFAULT.label_noise,
        (0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8),
    ),
    "learning_rate": Control(
        "Learning rate",
        "Step size. At 0.01 the CNN can win.",
        _DEFAULT.learning_rate,
        (0.0001, 0.0003, 0.001, 0.002, 0.003, 0.005, 0.01, 0.03, 0.1, 1.0, 10.0),
    ),
    "network": Control("Network", "The layers before z.", _DEFAULT.network, titles=_NETWORKS),
    "seed": Control("Seed", "Picks examples, weights and noise.", _DEFAULT.seed),
    "head": Control(
        "Head",
        "From z to a class’s attributes.",
        _DEFAULT.head,
        titles={"linear": "Linear", "relu": "The paper’s ReLU"},
    ),
    "latent_relu": Control(
        "ReLU on the latent",
        "The paper has one on μ and on Σ.",
        _DEFAULT.latent_relu,
        titles={"none": "None", "log-variance": "On μ and log σ²", "sigma": "On μ and σ"},
    ),
}

CONTROLS = {
    "live": Control("Live", "Train, even where there is a recording. It has no widget.", False),
    "recipe": Control(
        "Recipe",
        "Sets the network and its training.",
        "live",
        titles={name: _RECIPES[name] for name in presets.NAMES},
    ),
    **RECIPE_CONTROLS,
    "steer": Control("Steer β", "β acts on the running model.", False),
    "gsnn": Control("Add GSNN", "A third network: noise, but no KL.", False),
    "device": Control(
        "Device", "Where training runs.", "auto", titles={"auto": "Best available"} | devices.NAMES
    ),
    "course": Control("Course of β", "Recorded while steering; it has no widget.", ""),
    "label": colour_label.CONTROL,
    "controls": Control("Controls", "The only ones to show, or none. It has no widget.", ""),
    "projector": Control("Projector", "Large type and few controls. It has no widget.", False),
}

WIDGETS = ("data", "recipe", *list(RECIPE_CONTROLS)[1:], "steer", "gsnn", "device")


def sizes(data: Dataset) -> list[int]:
    """The stops of the examples slider. The last is all there are."""
    fewest, most = len(data.classes) if data.task == "multiclass" else 1, examples.capacity(data)
    return [*(size for size in _SIZES if fewest <= size < most), most]


def networks(data: Dataset) -> list[str]:
    """Those that suit the data, the default first."""
    if data.is_images:
        if data.input_shape[0] == 3:
            return ["auto", "paper-cifar10", "best-colour", "mlp"]
        return ["auto", "paper-mnist", "best-grey", "mlp"]
    if data.input_shape == (2,):
        return ["mlp"]
    papers = {"multilabel": ["paper-nuswide"], "zeroshot": ["paper-awa"]}
    return ["mlp", "wide", *papers.get(data.task, [])]


def spell_course(course: Sequence[Event]) -> str:
    return "_".join(f"{step}~{beta!r}".removesuffix(".0") for step, beta in course)


def parse_course(text: str) -> tuple[Event, ...]:
    try:
        pairs = (event.split("~") for event in text.split("_"))
        course = tuple((int(step), float(beta)) for step, beta in pairs)
    except ValueError:
        course = ()
    if not course or course[0][0] != 0:
        raise InputError("course must list step~β from step 0, as in 0~0.3_120~5.")
    return Recipe(beta_events=course).beta_events


def parse_controls(text: str) -> list[str]:
    if text == "none":
        return []
    names = (check_choice("Each of controls", name.strip(), WIDGETS) for name in text.split(","))
    return list(dict.fromkeys(names))


def check(name: str, value: Any) -> None:
    if name == "data":
        access.check_data(value)
        if not catalogue.is_present(value):
            check_choice(name, value, catalogue.CATALOGUE)  # If only missing, loading says so.
    elif name in RECIPE_CONTROLS:
        Recipe.from_dict({name: value})
    elif name == "course":
        parse_course(value)
    elif name == "controls":
        parse_controls(value)


def suited(settings: Settings) -> Settings:
    """Where the chosen recipe puts the controls, on the chosen data."""
    try:
        most = examples.capacity(catalogue.load(settings["data"]))
        preset = presets.preset(
            settings["recipe"], settings["data"], min(settings["n_train"], most)
        )
    except InputError:  # The data's files are missing, which starting the run reports.
        return {}
    moved = {name: preset[name] for name in RECIPE_CONTROLS if name in preset and name != "data"}
    return moved | {"n_train": min(_DEFAULT.n_train, most)}


def defaults(settings: Settings) -> Settings:
    """What a link leaves unsaid. Links that people hold rely on one β for every `live` task."""
    return {**suited(settings), **({"beta": _DEFAULT.beta} if settings["recipe"] == "live" else {})}


def checked(given: Settings) -> dict[str, Any]:
    """All the settings, from some typed values. Raises InputError as for a link."""
    values = {}
    for name, value in given.items():
        control = CONTROLS[check_choice("A setting", name, CONTROLS)]
        values[name] = control.parse(name, str(value))
        if values[name] != control.default:
            check(name, values[name])
    fixed = {name: control.default for name, control in CONTROLS.items()}
    return {**fixed, **defaults(fixed | values), **values}


def comparison(settings: Settings) -> tuple[Recipe, tuple[str, ...]]:
    """The recipe and the variants that the settings train. A preset fills what has no control."""
    chosen = presets.preset(settings["recipe"], settings["data"])
    chosen |= {name: settings[name] for name in RECIPE_CONTROLS}
    if chosen["network"] in CONVOLUTIONAL and not catalogue.load(settings["data"]).is_images:
        chosen["network"] = "auto"
    recipe = Recipe.from_dict(chosen)
    if settings["steer"] and settings["course"]:
        recipe = steering.steered(recipe, parse_course(settings["course"]))
    return recipe, ("cnn", "gsnn", "gdvm") if settings["gsnn"] else ("cnn", "gdvm")
