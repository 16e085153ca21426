import pytest

from gdvm import Recipe
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.study import Study

TINY = """
title = "Tiny"
data = "blobs"
variants = ["cnn", "gdvm", "linear"]
seeds = 3
tuning_seeds = 2
settings = { learning_rate = 0.01, batch_size = 10 }
vary = { n_train = [60] }
search = { beta = [0.1, 500], epochs = [1, 6] }
"""


@pytest.fixture
def tiny(tmp_path):
    (path := tmp_path / "tiny.toml").write_text(TINY)
    return path


@pytest.fixture
def made_up():
    """Results in which each variant has the given test accuracy by seed; None diverged."""

    def make(accuracies, cell=None, **keys):
        cell = cell or {}
        seeds = len(next(iter(accuracies.values())))
        about = {"data": "moons", "variants": list(accuracies), "seeds": seeds, "vary": cell}
        trials = [
            StudyTrial(
                {"variant": variant} | cell,
                True,
                seed,
                {},
                Recipe(variant=variant, **cell).to_dict(),
                test=score and {"accuracy": score, "loss": 1.0},
                error=None if score else "The loss diverged.",
            )
            for variant, scores in accuracies.items()
            for seed, score in enumerate(scores)
        ]
        study = Study.from_dict(about | keys)
        return Results(study, "multiclass", ["A", "B"], ("cpu", "float32"), "a CPU", trials)

    return make
