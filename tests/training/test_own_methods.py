import linecache
import os
import random
import subprocess
import sys
from itertools import count

import numpy as np
import pytest
import torch

from gdvm import InputError, Recipe, Trainer, TrainingError, load_methods
from gdvm.runs.training_job import ArmTraining
from gdvm.spec import own_methods
from gdvm.spec.arm_spec import ArmSpec, rivals
from gdvm.training.comparison import Comparison
from tests.harness import methods

SHORT = {"data": "moons", "n_train": 200, "epochs": 2, "dropout": 0.2}
_CELLS = count()


@pytest.fixture(autouse=True)
def _nothing_loaded(monkeypatch):
    monkeypatch.setattr(own_methods, "LOADED", {})


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "mine.py").write_text(methods.ALL)
    load_methods(path)
    return path


def run_cell(namespace, text):
    """Run the text as IPython runs a cell."""
    name = f"<ipython-input-{next(_CELLS)}>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    exec(compile(text, name, "exec"), namespace)


@pytest.fixture
def notebook():
    run_cell(namespace := {"__name__": "__main__"}, methods.HEAD)
    return namespace


def trainer(arm, **settings):
    [recipe] = Comparison.of_arms(Recipe(**SHORT | settings), [ArmSpec.parse(arm)])
    return Trainer(recipe, "cpu")


def finished(started):
    while not started.finished:
        started.step()
    return started.model.state_dict()


def shared_weights_match(first, second):
    return all(torch.equal(first[k], second[k]) for k in first if not k.startswith("method."))


def test_a_method_that_adds_nothing_trains_exactly_as_the_cnn_does(file):
    assert shared_weights_match(finished(trainer("cnn")), finished(trainer("CentreLoss:weight=0")))


def test_its_argument_changes_training_and_its_own_weights_are_trained(file):
    weights = finished(trainer("CentreLoss:weight=0.3"))
    assert not shared_weights_match(finished(trainer("cnn")), weights)
    assert weights["method.centres"].abs().min() > 0


def test_a_method_with_random_weights_starts_paired_and_keeps_its_own_initialisation(file):
    ours, theirs = (trainer(arm, latent_dim=64).model for arm in ("gdvm", "ClassPrior"))
    assert shared_weights_match(ours.state_dict(), theirs.state_dict())
    assert theirs.method.means.weight.std().item() == pytest.approx(1, abs=0.25)
    same_seed, other_seed = (trainer("ClassPrior", latent_dim=64, seed=s).model for s in (0, 1))
    assert torch.equal(theirs.method.means.weight, same_seed.method.means.weight)
    assert not torch.equal(theirs.method.means.weight, other_seed.method.means.weight)


def test_global_randomness_survives_other_arms_and_a_resumption_and_is_left_alone(file):
    alone = finished(trainer("Mixup"))
    first, other, resumed = trainer("Mixup"), trainer("Mixup", seed=1), trainer("Mixup")
    before = torch.get_rng_state(), np.random.get_state()[1].copy(), random.getstate()
    other.step(), first.step(), other.step()
    resumed.load_state_dict(first.state_dict())
    assert shared_weights_match(alone, finished(resumed))
    assert torch.equal(before[0], torch.get_rng_state())
    assert (before[1] == np.random.get_state()[1]).all()
    assert before[2] == random.getstate()


KEEPS_STATE = """
SEEN = []
class Mine(gdvm.Method):
    def __init__(self, shapes):
        super().__init__()
        self.steps = 0
        self.register_buffer("kept", torch.zeros(1))
    def loss(self, model, x, y):
        {change}
        return cross_entropy(model(x), y) + float(weight) * model(x).square().mean()
"""


@pytest.mark.parametrize(
    ("change", "can_resume"),
    [
        ("self.kept += 1; weight = self.kept", True),
        ("self.steps += 1; weight = self.steps", False),
        ("SEEN.append(1); weight = len(SEEN)", False),
        ("self.kept = torch.ones(len(self.kept) + 1); weight = len(self.kept)", False),
    ],
)
def test_a_lengthened_arm_ends_as_one_trained_in_one_go(notebook, store, cpu, change, can_resume):
    run_cell(notebook, KEEPS_STATE.format(change=change))
    variant = variant_of(notebook)
    for epochs in (1, 2):
        arm = store.add_arm(trainer(variant, epochs=epochs).recipe, cpu)
        job = ArmTraining(store, arm)
        while not job.advance(1):
            pass
    assert job.trainer.can_resume == can_resume
    assert shared_weights_match(job.trainer.model.state_dict(), finished(trainer(variant)))


def test_a_loss_of_nan_points_to_the_method_too(notebook):
    loss = "def loss(self, model, x, y): return model(x).sqrt().mean()"
    run_cell(notebook, f"class Mine(gdvm.Method):\n {loss}")
    with pytest.raises(TrainingError, match="look in the method"):
        list(trainer(variant_of(notebook)).frames())


def test_only_a_method_that_reads_the_models_beta_follows_it(file):
    recipes = {name: trainer(name, beta=2.0).recipe for name in ("Mixup", "ClassPrior")}
    assert (recipes["Mixup"].beta, recipes["Mixup"].kind.noise) == (0, False)
    assert (recipes["ClassPrior"].beta, recipes["ClassPrior"].kind.noise) == (2, True)


def test_an_argument_wins_over_a_setting_and_the_kl_weight_gets_another_name(notebook):
    run_cell(notebook, methods.CLASS_PRIOR.replace("shapes):", "shapes, weight=1.0, dropout=0.5):"))
    load_methods(notebook["ClassPrior"])
    arm = ArmSpec.parse("classprior:weight=3:dropout=0.1:kl_weight=0.25")
    assert ArmSpec.parse(str(arm)) == arm
    [recipe] = Comparison.of_arms(Recipe(), [arm])
    assert dict(recipe.arguments) == {"weight": 3, "dropout": 0.1}
    assert (recipe.beta, recipe.dropout) == (0.5, 0)


def test_arms_are_named_by_their_arguments_and_a_default_is_the_plain_arm(file):
    arms = map(ArmSpec.parse, ["CentreLoss:weight=0.1", "CentreLoss", "CentreLoss:weight=3"])
    names = Comparison.of_arms(Recipe(**SHORT), arms).resolved().names
    assert names == ["CentreLoss", "CentreLoss (weight 3)"]
    assert "CentreLoss" in rivals()


PIECES = """
SCALE = torch.tensor(2.0)

@torch.enable_grad()
def penalty(mu):
    return SCALE * sum(part.square().mean() for part in [inner(mu)])

def inner(mu):
    return mu
"""
USES_PIECES = """
class Mine(gdvm.Method):
    def loss(self, model, x, y):
        mu, _ = model.encode(x)
        return cross_entropy(model.head(mu), y) + penalty(mu)
"""


def variant_of(notebook):
    return Recipe(variant=load_methods(notebook["Mine"])[0]).variant


@pytest.mark.parametrize(
    ("cell", "is_new"),
    [
        (PIECES + USES_PIECES, False),
        ("unrelated = 3\ndef other(): return 1", False),
        ("SCALE = torch.tensor(3.0)", True),
        ("def inner(mu):\n    return mu - 1", True),
        (USES_PIECES.replace("+ penalty", "- penalty"), True),
    ],
)
def test_a_class_is_a_new_arm_if_anything_that_it_uses_has_changed(notebook, cell, is_new):
    run_cell(notebook, PIECES + USES_PIECES)
    before = variant_of(notebook)
    run_cell(notebook, cell)
    assert (variant_of(notebook) != before) == is_new


def test_an_arm_keeps_its_code_while_a_later_version_trains_beside_it(notebook):
    run_cell(notebook, PIECES + USES_PIECES)
    first = variant_of(notebook)
    expected, begun = finished(trainer(first)), trainer(first)
    run_cell(notebook, "def inner(mu):\n    return mu - 1")
    assert not shared_weights_match(expected, finished(trainer(variant_of(notebook))))
    assert shared_weights_match(expected, finished(begun))


def test_a_file_beside_the_method_is_part_of_it_in_any_process(tmp_path):
    (tmp_path / "mine.py").write_text(
        f"{methods.HEAD}import beside\n{USES_PIECES.replace('penalty', 'beside.penalty')}"
    )
    variants = []
    for factor in (1, 10):
        (tmp_path / "beside.py").write_text(
            f"NAMES = set('abcdef')\ndef penalty(mu): return {factor} * mu.square().mean()"
        )
        load_methods(tmp_path / "mine.py")
        variants.append(Recipe(variant="Mine").variant)
        del sys.modules["beside"]
    assert variants[0] != variants[1]
    code = "from gdvm.training.own.loading import *; print(of_file(Path(sys.argv[1]))[0].identity)"
    command = [sys.executable, "-c", code, tmp_path / "mine.py"]
    elsewhere = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert elsewhere.decode().strip() == variants[1]
    (tmp_path / "beside.py").unlink()
    finished(trainer("Mine"))


def test_an_error_shows_its_line_in_a_file_or_a_cell(file, notebook):
    line = methods.ALL.splitlines().index("        return model(x).no_such_thing()") + 1
    with pytest.raises(TrainingError, match=rf"mine.py, line {line}: return model\(x\).no_such"):
        trainer("Broken").step()
    with pytest.raises(TrainingError, match=r"AssertionError: too early.*assert not early"):
        trainer("Broken:early=true")
    run_cell(notebook, PIECES + USES_PIECES)
    run_cell(notebook, "def inner(mu):\n    return 1 / 0")
    with pytest.raises(TrainingError, match="its cell, line 2: return 1 / 0"):
        trainer(variant_of(notebook)).step()


@pytest.mark.parametrize(
    ("returned", "message"),
    [("None", "must return a tensor"), ("model(x)", "one number"), ("exit(3)", "SystemExit")],
)
def test_a_loss_that_is_no_number_is_explained(notebook, returned, message):
    run_cell(notebook, f"class Mine(gdvm.Method):\n def loss(self, model, x, y): return {returned}")
    run_cell(notebook, "from sys import exit")
    with pytest.raises(TrainingError, match=message):
        trainer(variant_of(notebook)).step()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "defines no method"),
        ("def f(:", "SyntaxError.*line 8: def f"),
        ("import no_such_package", "ModuleNotFoundError.*line 8"),
        (methods.MIXUP.replace("Mixup", "VAE"), "built-in kind"),
        (methods.MIXUP.replace("alpha=0.4", "alpha"), "Give alpha of Mixup a default"),
        (methods.MIXUP.replace("shapes, ", ""), "must take `shapes` first"),
        (
            "import threading\nLOCK = threading.Lock()"
            + methods.MIXUP.replace("= alpha", "= LOCK"),
            "cannot be sent",
        ),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "mine.py").write_text(methods.HEAD + text)
    with pytest.raises(InputError, match=message):
        load_methods(tmp_path / "mine.py")


def test_a_name_or_a_stored_recipe_loads_no_code(file, monkeypatch):
    stored = trainer("CentreLoss:weight=0.3").recipe.to_dict()
    own_methods.LOADED.clear()
    monkeypatch.chdir(file.parent)
    for text in ("CentreLoss", "mine.py", "mine.CentreLoss", stored["variant"]):
        with pytest.raises(InputError, match="--method FILE"):
            ArmSpec.parse(text)
    assert Comparison((Recipe.from_dict(stored),)).names == ["CentreLoss (weight 0.3)"]
    with pytest.raises(InputError, match="CentreLoss is not loaded"):
        Trainer(Recipe.from_dict(stored), "cpu")
