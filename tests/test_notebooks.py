import re
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from gdvm.lessons import collect
from tests.harness.logs import graded

FOLDER = Path(__file__).parents[1] / "notebooks"

# What each notebook's text says of its own outputs, as a last cell.
CLAIMS = {
    "1-from-the-equations.ipynb": """
assert torch.isclose(by_hand, by_library)
assert scores["GSNN"]["σ"] < 0.05 and scores["GDVM"]["σ"] > 0.15
reach = {name: model.encode(x)[0].abs().max() for name, model in models.items()}
assert reach["plain"] > 10 and reach["GSNN"] > 10 and reach["GDVM"] < 5
kls = [row["KL"] for row in sweep]
assert kls == sorted(kls, reverse=True)
for beta, row in zip(betas, sweep):
    assert (row["KL"] < 0.1 and abs(row["log-loss"] - 2.3) < 0.1) == (beta >= 2)
for dim in (2, 16):
    plain, decayed, gdvm = (np.mean(results[dim, name], axis=0) for name in rivals)
    assert gdvm[0] > plain[0] and gdvm[1] < plain[1] and gdvm[2] > max(plain[2], decayed[2])
    assert plain[1] - decayed[1] > 0.5 * (plain[1] - gdvm[1])
""",
    "3-homework.ipynb": """
assert list(table["seeds"]) == [3] * 4 and table["mean"].min() > 50
""",
    "2-your-own-network.ipynb": """
assert unchanged and (first.name, second.name) == ("plain", "Gaussian")
assert abs(score(models["β = 30"], validation)[0] - 2.3) < 0.05
assert score(restored, test) == score(variational, test)
assert score(models[chosen], test)[1] > 0.85 and right.float().mean() > 0.85
""",
}


# What a student fills in. Fewer seeds and epochs keep the test quick.
FILLED_IN = {
    'of mu."""\n    return ...': '''of mu."""
    return mu + torch.randn_like(mu) * (log_var / 2).exp()''',
    ',)."""\n    return ...': ',)."""\n    return (log_var.exp() + mu**2 - 1 - log_var).sum(1) / 2',
    'number."""\n    return ...': '''number."""
    task = cross_entropy(head(reparameterize(mu, log_var)), y)
    return task + beta * kl(mu, log_var).mean() / mu.shape[1]''',
    "penalty = ...": "penalty = mu.abs().mean()",
    "seeds=5": "seeds=3, epochs=8",
    'name = ""\nconclusion = ""': 'name = "Student One"\nconclusion = "No clear difference."',
}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_stored_clean_runs_and_shows_what_its_text_says(path, tmp_path, monkeypatch):
    book = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in book.cells)
    for cell, (blank, answer) in product(book.cells, FILLED_IN.items()):
        cell.source = cell.source.replace(blank, answer)
    book.cells.append(nbformat.v4.new_code_cell(CLAIMS[path.name]))
    monkeypatch.setenv("GDVM_WORKERS", "1")
    monkeypatch.setenv("PYTHONPATH", str(FOLDER.parent))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    client = NotebookClient(book, timeout=600, startup_timeout=300, shutdown_kernel="immediate")
    # Whatever "python3" means to this user's Jupyter, the kernel must be this environment's.
    client.create_kernel_manager().kernel_spec.argv[0] = sys.executable
    client.execute()
    outputs = [output for cell in book.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    widgets = [
        o for o in outputs if "application/vnd.jupyter.widget-view+json" in o.get("data", ())
    ]
    assert len(widgets) == sum(
        "live(" in cell.source or "gdvm.watch(" in cell.source for cell in book.cells
    )
    if path.stem == "3-homework":
        (handed_in,), _ = collect.read(tmp_path / "Student-One-gdvm-homework.html", [])
        (row,) = graded(handed_in.record)
        assert row["homework: exercises passed"] == "4"
        assert "mu.abs().mean()" in row["homework: regulariser, source"]


def test_the_install_cell_installs_the_readers_own_copy_and_never_a_name(tmp_path, monkeypatch):
    (text,) = {nbformat.read(path, 4).cells[1].source for path in FOLDER.glob("*.ipynb")}
    code = text.replace("from importlib.util import find_spec", "")

    def installed(source, missing="gdvm"):
        asked = []
        names = {"asked": asked, "find_spec": lambda name: name != missing and find_spec(name)}
        filled = code.replace('SOURCE = ""', f"SOURCE = {source!r}")
        exec(re.sub(r"%pip install --quiet (.*)", r"asked.append(f'\1')", filled), names)
        return asked

    monkeypatch.chdir(FOLDER)
    assert installed("") == [f'"{FOLDER.parent}"']
    monkeypatch.chdir(tmp_path)
    assert installed("", missing="") == []
    assert installed(str(FOLDER.parent)) == [f'"{FOLDER.parent}"']
    for source in ("", "gdvm"):
        with pytest.raises(SystemExit, match="Set SOURCE"):
            installed(source)
