import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from gdvm.errors import InputError
from gdvm.server import routes
from gdvm.server.downloads import Download, Offers


@pytest.fixture
def get():
    client = TestClient(Starlette(routes=routes.build("")))
    return lambda address: client.get(f"/api/{address}")


def test_an_address_from_before_a_rerun_gives_the_latest_file(get):
    offers = Offers("host")
    clicked = offers.address("table", Download("CSV", "old.csv", lambda: b"old"))
    offers.address("table", Download("CSV", "Zoë.csv", lambda: b"new"))
    answer = get(clicked)
    assert answer.content == b"new"
    assert answer.headers["content-disposition"] == "attachment; filename*=utf-8''Zo%C3%AB.csv"


def test_a_file_is_for_its_person_and_ends_with_the_session(get):
    download = Download("CSV", "table.csv", lambda: b"mine")
    mine, theirs = Offers("host"), Offers("another")
    assert get(theirs.address("table", download)).status_code == 400
    assert get(mine.address("table", download._replace(disabled=True))).status_code == 400
    assert get(address := mine.address("table", download)).content == b"mine"
    del mine
    assert "Reload the page" in get(address).json()["error"]


def test_a_file_that_cannot_be_made_says_why(get):
    def make():
        raise InputError("The run is gone.")

    offers = Offers("host")
    answer = get(offers.address("model", Download("ZIP", "model.zip", make)))
    assert answer.json() == {"error": "The run is gone."}
