import ast
import gc

import pytest

from gdvm.lessons.formula import Formula
from gdvm.lessons.source import source


@pytest.fixture
def interruptions():
    """Each garbage collection parses something, as a thread that it lets in may."""

    def parse(*_):
        ast.literal_eval("[1]")

    thresholds = gc.get_threshold()
    gc.callbacks.append(parse)
    gc.set_threshold(20, 10**6, 10**6)
    yield
    gc.set_threshold(*thresholds)
    gc.callbacks.remove(parse)


def test_lessons_are_parsed_while_others_parse(interruptions):
    assert source("gdvm.model.gdvm.GDVM").startswith("class GDVM")
    assert Formula.parse("+".join(["1"] * 50)).value({}) == 50
    assert gc.isenabled()
