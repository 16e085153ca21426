import re
from pathlib import Path

import pytest

REFERENCE = (Path(__file__).parents[1] / "docs" / "reference.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("index", [0, 1])
def test_the_references_examples_train_a_model(index):
    names = {}
    exec(re.findall(r"```python\n(.*?)```", REFERENCE, re.DOTALL)[index], names)
    if index == 0:
        assert (names["from_mu"].argmax(dim=1) == names["y"]).float().mean() > 0.5
    else:
        assert names["trainer"].test()["accuracy"] > 0.5
