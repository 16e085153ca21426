import pytest

from gdvm import Recipe
from gdvm.data import own
from gdvm.runs.shelf import Shelf
from gdvm.runs.training_job import ArmTraining
from gdvm.training.comparison import Comparison

LABELS = ("-1", "=SUM(A1)", "_$x^$ </script><b>é")


@pytest.fixture
def train(store, cpu):
    def trained(variants=("gdvm",), name="", **settings):
        recipe = Recipe(**{"data": "blobs", "n_train": 100, "epochs": 1} | settings)
        run = store.add_run(Comparison.of(recipe, variants), cpu)
        Shelf(store).add(run, name)
        for arm in run.arms:
            job = ArmTraining(store, arm)
            while not job.advance(1):
                pass
        return run

    return trained


@pytest.fixture
def table_run(train):
    """On a table whose label follows from its column `size`: about 0, 10 or 20."""
    rows = [f"{10 * (i % 3) + i / 100},{'ab'[i % 2]},{LABELS[i % 3]}" for i in range(90)]
    understood = own.read({"things.csv": "\n".join(["size,kind,label", *rows]).encode()})
    settings = {"n_train": 45, "batch_size": 15, "epochs": 12, "network": "wide"}
    name, data = "<i>My</i> things", own.keep(understood, "host")
    return train(("cnn", "gdvm"), name, data=data, learning_rate=0.01, **settings)
