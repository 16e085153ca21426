from types import SimpleNamespace

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from gdvm.lessons import library
from gdvm.lessons.lesson import Question
from gdvm.lessons.worksheet import Worksheet
from gdvm.server import routes, services

PREDICTION, OWN_WORDS = library.load(library.SHIPPED).find("1").steps[1].all(Question)
TYPED = {"lesson": "1-overfitting", "question": OWN_WORDS.key, "text": "σ is not"}


@pytest.fixture
def put(store, monkeypatch):
    monkeypatch.setattr(services, "current", lambda: SimpleNamespace(store=store))
    client = TestClient(Starlette(routes=routes.build("")))
    return lambda typed: client.put("/api/answers", json=typed)


def test_what_is_typed_is_stored_without_the_page(store, put):
    assert put(TYPED).json() == {"problem": ""}
    stored = Worksheet(store.root, "host").progress("1-overfitting")
    assert stored.answers == {OWN_WORDS.key: "σ is not"}


@pytest.mark.parametrize(
    "typed",
    [[], TYPED | {"text": 1}, TYPED | {"lesson": "none"}, TYPED | {"question": PREDICTION.key}],
)
def test_only_a_text_for_a_question_in_own_words_is_taken(store, put, typed):
    assert put(typed).status_code == 400
    assert not (store.root / "answers" / "host.json").exists()
