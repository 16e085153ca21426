"""A published site in Firefox and WebKit. Each test is skipped where its browser is absent."""

import pytest

from gdvm.cli import main
from tests.harness import webdriver
from tests.harness.file_server import host
from tests.harness.logs import rows

LESSON = """---
format: 2
title: Mine
---
## One
::: predict
Which?
- [x] This
- [ ] That
:::
::: try
:::
::: number
What is half of three?
answer: 3 / 2
tolerance: 0.1
:::
::: ask
Why?
:::
"""
WRITTEN = "document.querySelector('textarea')?.value"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A shipped recording has its one run."""
    home, root = tmp_path_factory.mktemp("teacher"), tmp_path_factory.mktemp("www")
    (home / "lessons").mkdir()
    (home / "lessons" / "mine.md").write_text(LESSON)
    grid = ["--sizes", "none", "--rivals", "none", "--betas", "none", "--dimensions", "2"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GDVM_HOME", str(home))
        assert main(["publish", str(root), "--quick", *grid, "--lessons", "mine"]) == 0
    with host(root) as hosted:
        yield hosted.url


def if_installed(engine):
    absent = " and ".join(webdriver.missing(engine))
    return pytest.param(engine, marks=pytest.mark.skipif(bool(absent), reason=f"needs {absent}"))


@pytest.mark.parametrize("engine", [*map(if_installed, webdriver.PROGRAMS)])
def test_the_lab_fits_and_a_lesson_is_handed_in_and_gone_on_from(engine, site, tmp_path, until):
    with webdriver.window(engine, tmp_path / "home") as window:
        window.command("window/rect", {"width": 1366, "height": 800})
        window.open(site)
        window.wait_for_text("Held-out accuracy")
        assert window.run("return document.documentElement.scrollHeight <= innerHeight")

        window.open(f"{site}/?lesson=mine")
        window.click("That")
        window.wait_for_text("Held-out accuracy")
        window.click("Explain what I see")
        window.type("//input[@aria-label='Your number']", "1,5")
        window.click("Check my answer")
        window.type("//textarea", "σ shrinks")
        window.command("refresh", {})
        assert window.wait_for(WRITTEN) == "σ shrinks"

        window.click("Hand in")
        window.type("//dialog//input", "Ann")
        assert window.run("return document.querySelector('dialog[open]').offsetHeight") < 500
        window.click("Download the file")
        handed_in = tmp_path / "home" / "Ann-gdvm-lessons.html"
        until(lambda: handed_in.exists() and handed_in.read_bytes().endswith(b"</html>"))

        window.open(f"{site}/files/")  # An open lesson would store its answers again.
        window.run("localStorage.clear()")
        window.open(f"{site}/?lesson=mine")
        window.wait_for_text("Choose one to go on")
        for words in ("Hand in", "Go on from a saved file"):
            window.click(words)
        window.type("//input[@type='file']", str(handed_in))
        assert window.wait_for(WRITTEN) == "σ shrinks"

    assert main(["grade", str(handed_in), "--out", str(tmp_path / "marks.csv")]) == 0
    (row,) = rows((tmp_path / "marks.csv").read_bytes())
    answers = [row[f"mine, step 1: {words}"] for words in ("Which?", "Why?")]
    assert (answers, row["mine: numbers right"]) == (["That", "σ shrinks"], "1")
