"""Each feature's wait in the page, the command and Python, on a small and a ten times larger input.

    python -m benchmarks.waits [ROW ...] [--routes page,command,python] [--small]

It prints the table of docs/benchmarks.md. A new feature needs only a function for each of its
routes, and a line in `ROWS`. The row `umap` is no wait but a check of the app's first minute.
"""

import argparse
import io
import time
import warnings
import zipfile
from collections.abc import Callable
from functools import partial
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from playwright.sync_api import Browser, expect
from sklearn.datasets import make_classification
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from benchmarks.common import report
from benchmarks.hand_in import write_hand_in
from benchmarks.live import wait_until_trained
from benchmarks.verdict import upload_to_verdict
from benchmarks.waiting import User, Wait
from gdvm.lessons import library
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe
from tests.harness.browser import chromium, new_page
from tests.harness.server import serve

_ROWS_OF_A_TABLE = 1600
_PATIENCE = 600_000  # Milliseconds.
_READ_TABLE = """
import pandas
table = pandas.read_csv("table.csv")
x, y = table.drop(columns="label"), table["label"]
"""
_METHOD = """
class Shrink(gdvm.Method):
    def loss(self, model, x, y):
        mu, _ = model.encode(x)
        return model.task_loss(model.head(mu), y) + 0.1 * mu.abs().mean()
"""
_WATCHED_LOOP = """
import torch
x = torch.randn(1000, 20)
y = (x[:, 0] > 0).long()
model = torch.nn.Sequential(torch.nn.Linear(20, 64), torch.nn.ReLU(), torch.nn.Linear(64, 2))
with gdvm.watch(model, (x, y)) as watcher:
    for _ in range({frames}):
        watcher.frame()
"""


def _examples(rows: int, seed: int) -> tuple[NDArray[Any], NDArray[Any]]:
    x, y = make_classification(
        rows, 20, n_informative=8, n_classes=4, flip_y=0.1, random_state=seed
    )
    return x, y


def _table(user: User, rows: int = _ROWS_OF_A_TABLE, name: str = "table.csv") -> Path:
    """Write a table of `rows` times the user's scale."""
    x, y = _examples(rows * user.scale, user.seed)
    lines = [",".join([*(f"x{column}" for column in range(x.shape[1])), "label"])]
    for values, label in zip(x, y, strict=True):
        lines.append(",".join([*(f"{value:.4f}" for value in values), "abcd"[label]]))
    (path := user.folder / name).write_text("\n".join(lines))
    return path


def _photos(user: User) -> Path:
    rng = np.random.default_rng(user.seed)
    with zipfile.ZipFile(path := user.folder / "photos.zip", "w") as archive:
        for number in range(100 * user.scale):
            patches = Image.fromarray(rng.integers(0, 256, (12, 16, 3), np.uint8))
            patches.resize((640, 480)).save(jpeg := io.BytesIO(), "JPEG")
            archive.writestr(f"{'abcd'[number % 4]}/{number}.jpg", jpeg.getvalue())
    return path


def _trained(user: User, arguments: str) -> str:
    """Train a run outside the timing, and return its id."""
    user.command(f"train {arguments} --seed {user.seed} --name run-{user.seed}")
    return Shelf(Store(user.server.home)).find(f"run-{user.seed}").id


def _upload(
    user: User, address: str, path: Path, role: Literal["heading", "button"], shown: str
) -> Wait:
    user.open(address)
    (field := user.page.locator("input[type=file]")).wait_for(state="attached")

    def upload() -> None:
        field.set_input_files(path)
        user.page.get_by_role(role, name=shown).first.wait_for()

    return user.in_page(upload)


def _reading_in_page(make: Callable[[User], Path], user: User) -> Wait:
    return _upload(user, "data", make(user), "heading", "How it was read")


def _reading_by_command(make: Callable[[User], Path], user: User) -> Wait:
    return user.command(f"inspect {make(user).name}")


def _reading_in_python(make: Callable[[User], Path], user: User) -> Wait:
    return user.script(f"from gdvm.data import own\nown.read({make(user).name!r})")


def _training_in_page(user: User) -> Wait:
    def train() -> None:
        user.open(f"?live=true&n_train={300 * user.scale}&epochs=10&seed={user.seed}")
        wait_until_trained(user.page)

    return user.in_page(train)


def _training_by_command(user: User) -> Wait:
    size = f"--n-train {300 * user.scale} --epochs 10"
    return user.command(f"train mnist-small {size} --seed {user.seed}")


def _training_in_python(user: User) -> Wait:
    recipe = f"gdvm.Recipe(variant=variant, n_train={300 * user.scale}, epochs=10)"
    return user.script(f"for variant in ('cnn', 'gdvm'): list(gdvm.Trainer({recipe}).frames())")


def _fitting_by_command(user: User) -> Wait:
    return user.command(f"train {_table(user).name} --variant gdvm")


def _fitting_in_python(user: User) -> Wait:
    _table(user)
    return user.script(f"{_READ_TABLE}gdvm.GDVMClassifier().fit(x, y)")


def _verdict_in_page(user: User) -> Wait:
    path = _table(user)
    user.open("data")
    return user.in_page(lambda: upload_to_verdict(user.page, path, None))


def _verdict_by_command(user: User) -> Wait:
    return user.command(f"study {_table(user).name}")


def _model_for_new_rows(user: User) -> str:
    _table(user, 5000)
    return _trained(user, f"{_table(user, 50, 'few.csv').name} --epochs 1")


def _predicting_in_page(user: User) -> Wait:
    address = f"runs?run={_model_for_new_rows(user)}"
    return _upload(user, address, user.folder / "table.csv", "button", "predictions (CSV)")


def _predicting_by_command(user: User) -> Wait:
    return user.command(f"predict {_model_for_new_rows(user)} table.csv --out answers.csv")


def _predicting_in_python(user: User) -> Wait:
    return user.script(f"gdvm.load_model({_model_for_new_rows(user)!r}).predict('table.csv')")


def _run_to_export(user: User) -> str:
    return _trained(user, f"blobs --latent-dim 8 --epochs {10 * user.scale}")


def _report_in_page(user: User) -> Wait:
    user.open(f"runs?run={_run_to_export(user)}&tab=export")
    (button := user.page.get_by_role("button", name="Report")).wait_for()

    def download() -> None:
        with user.page.expect_download():
            button.click()

    return user.in_page(download)


def _export_by_command(user: User) -> Wait:
    return user.command(f"export {_run_to_export(user)}")


def _exploring(method: str, title: str, user: User) -> Wait:
    run = _trained(user, "blobs --latent-dim 8 --epochs 3")

    def explore() -> None:
        user.open(f"explore?run={run}&method={method}&points={100 * user.scale}")
        details = user.page.locator(".panel .detail")
        expect(details).to_have_text([f"{title} of 8-D μ"] * 2, timeout=_PATIENCE)

    return user.in_page(explore)


def _study_by_command(user: User) -> Wait:
    settings = f"[settings]\nn_train = {300 + user.seed}\nepochs = 10"
    study = f'data = "spirals"\nvariants = ["cnn", "gdvm"]\nseeds = {3 * user.scale}\n{settings}'
    (user.folder / "study.toml").write_text(study)
    return user.command("study study.toml")


def _score_spaces_by_command(user: User) -> Wait:
    return user.command(f"study {_table(user, 160).name} --score-spaces --quick")


def _score_spaces_in_python(user: User) -> Wait:
    _table(user, 160)
    return user.script(f"{_READ_TABLE}gdvm.ScoreSpaceClassifier().fit(x.to_numpy(), y)")


def _watching_in_python(user: User) -> Wait:
    return user.script(_WATCHED_LOOP.format(frames=20 * user.scale))


def _shelve_runs(user: User) -> None:
    """Leave the shelf with only these runs, which are listed but not trained."""
    shelf = Shelf(Store(user.server.home))
    shelf.remove([reference.run for reference in shelf.references()])
    for seed in range(20 * user.scale):
        comparison = Comparison.of(Recipe(data="moons", seed=seed))
        shelf.add(shelf.store.add_run(comparison, Device("cpu", "float32")))


def _listing_in_page(user: User) -> Wait:
    def show_list() -> None:
        user.open("runs")
        user.page.locator(".runs tbody tr").nth(20 * user.scale - 1).wait_for(state="attached")

    _shelve_runs(user)
    return user.in_page(show_list)


def _listing_by_command(user: User) -> Wait:
    _shelve_runs(user)
    return user.command("runs")


def _publishing_by_command(user: User) -> Wait:
    betas = ",".join(f"{0.1 * (stop + 1) + user.seed / 1000:g}" for stop in range(user.scale))
    grid = f"--data moons --betas {betas} --dimensions 2 --sizes 100 --rivals none --lessons none"
    return user.command(f"publish site {grid}")


def _method_by_command(user: User) -> Wait:
    (user.folder / "mine.py").write_text(f"import gdvm\n{_METHOD}")
    size = f"--n-train {300 * user.scale} --epochs 10 --seed {user.seed}"
    return user.command(f"train mnist-small --method mine.py --arm Shrink --arm vae {size}")


def _method_in_python(user: User) -> Wait:
    recipe = f"gdvm.Recipe(variant=variant, n_train={300 * user.scale}, epochs=10)"
    train = f"for variant in ('Shrink', 'vae'): list(gdvm.Trainer({recipe}).frames())"
    return user.script(f"{_METHOD}gdvm.load_methods(Shrink)\n{train}")


def _probing_in_page(pane: str, probe: str, user: User) -> Wait:
    """From opening a finished run's link until the pane has every arm's whole result."""
    address = f"?live=true&n_train={300 * user.scale}&epochs=10&seed={user.seed}"
    user.open(address)
    wait_until_trained(user.page)

    def probe_arms() -> None:
        user.open(f"{address}&{pane}")
        user.page.wait_for_function(f"window.view?.reel?.probes.track('{probe}')?.complete")

    return user.in_page(probe_arms)


def _checking_in_python(user: User) -> Wait:
    check = "assert gdvm.check('reparameterize', gdvm.GaussianLayer.sample)"
    return user.script(f"for _ in range({user.scale}): {check}")


def _grading_by_command(user: User) -> Wait:
    lessons = library.load(library.SHIPPED)
    for number in range(30 * user.scale):
        write_hand_in(user.folder, lessons, f"Student {number}")
    return user.command("grade .")


Route = Callable[[User], Wait]


class Row(NamedTuple):
    title: str
    """The feature and its small input."""
    page: Route | None = None
    command: Route | None = None
    python: Route | None = None


def _reading(title: str, make: Callable[[User], Path]) -> Row:
    routes = _reading_in_page, _reading_by_command, _reading_in_python
    return Row(title, *(partial(route, make) for route in routes))


ROWS = {
    "table": _reading("read 1,600 rows", _table),
    "photos": _reading("read 100 photos", _photos),
    "train": Row(
        "train two arms on 300 digits", _training_in_page, _training_by_command, _training_in_python
    ),
    "method": Row("the same, your method and a VAE", None, _method_by_command, _method_in_python),
    "decoder": Row("decode two such arms", partial(_probing_in_page, "show=decoder", "decoder")),
    "attack": Row(
        "attack two such arms",
        partial(_probing_in_page, "show=robustness&perturb=attack", "attack"),
    ),
    "fit": Row("fit a model to 1,600 rows", None, _fitting_by_command, _fitting_in_python),
    "verdict": Row("a verdict on 1,600 rows", _verdict_in_page, _verdict_by_command),
    "predict": Row(
        "predict 5,000 rows", _predicting_in_page, _predicting_by_command, _predicting_in_python
    ),
    "export": Row(
        "export 10 epochs in 8-D (page: the report)", _report_in_page, _export_by_command
    ),
    "explore-tsne": Row("Explore 100 points by t-SNE", partial(_exploring, "tsne", "t-SNE")),
    "explore-umap": Row("Explore 100 points by UMAP", partial(_exploring, "umap", "UMAP")),
    "study": Row("a study of 6 runs", None, _study_by_command),
    "score-spaces": Row(
        "score spaces of 160 rows (Python: one fit)",
        None,
        _score_spaces_by_command,
        _score_spaces_in_python,
    ),
    "watch": Row("watch 20 frames", None, None, _watching_in_python),
    "check": Row("check one function", None, None, _checking_in_python),
    "grade": Row("grade 30 hand-ins", None, _grading_by_command),
    "publish": Row("publish one β", None, _publishing_by_command),
    "runs": Row("list 20 runs", _listing_in_page, _listing_by_command),
}
ROUTES = Row._fields[1:]
Waits = dict[tuple[str, str], list[Wait]]
"""The waits on the small and the large input, by row and route."""


def measure(browser: Browser, rows: list[str], routes: list[str], scales: list[int]) -> Waits:
    waits: Waits = {}
    seeds = count(100)
    # Work ahead of need would count as the next wait's CPU time.
    with TemporaryDirectory() as home, serve(Path(home), env={"GDVM_WARM_UP": "0"}) as server:
        for row, route, size in product(rows, routes, scales):
            if not (wait_for := getattr(ROWS[row], route)):
                continue
            with TemporaryDirectory() as folder, new_page(browser) as page:
                page.set_default_timeout(_PATIENCE)
                wait = wait_for(User(server, page, Path(folder), size, next(seeds)))
            waits.setdefault((row, route), []).append(wait)
            silence = "" if wait.silence is None else f", silent for {wait.silence:.1f} s"
            times = f"{wait.seconds:.1f} s, {wait.cpu_seconds:.1f} CPU s{silence}"
            print(f"{row}, {route}, ×{size}: {times}", flush=True)
    return waits


def print_table(waits: Waits) -> None:
    print("\n| seconds; at ten times the size | page | command | Python |\n|---|---|---|---|")
    for row in dict.fromkeys(row for row, _ in waits):
        cells = (
            "; ".join(f"{wait.seconds:.1f}" for wait in waits.get((row, route), ()))
            for route in ROUTES
        )
        print(f"| {ROWS[row].title} | {' | '.join(cells)} |")
    print()


def ten_mlp_fits() -> float:
    """The CPU seconds of scikit-learn's default network, on ten of a verdict's training sets."""
    began = time.process_time()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # It does not converge.
        for seed in range(10):
            x, y = _examples(_ROWS_OF_A_TABLE * 4 // 5, seed)
            MLPClassifier(random_state=seed).fit(scale(x), y)
    return time.process_time() - began


def seconds_to_compile_umap(browser: Browser) -> float:
    """From the start of a new install's app, while the Lab plays, trains and trains ahead."""
    began = time.monotonic()
    with (
        TemporaryDirectory() as home,
        serve(Path(home), env={"NUMBA_CACHE_DIR": home, "GDVM_WARM_UP": "1"}) as server,
        new_page(browser) as page,
    ):
        page.goto(f"{server.url}/?live=true")
        while not (compilers := server.workers("UMAP compiler")):
            time.sleep(0.1)
        compilers[0].wait()
        return time.monotonic() - began


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}, umap")
    parser.add_argument("--routes", default=",".join(ROUTES))
    parser.add_argument("--small", action="store_true", help="leave out the larger inputs")
    args = parser.parse_args()
    chosen, met = args.rows or [*ROWS, "umap"], []
    if unknown := {*chosen} - {*ROWS, "umap"}:
        parser.error(f"There is no row {min(unknown)}.")
    with chromium() as browser:
        rows = [row for row in chosen if row in ROWS]
        waits = measure(browser, rows, args.routes.split(","), [1] if args.small else [1, 10])
        print_table(waits)
        if "umap" in chosen:
            seconds = seconds_to_compile_umap(browser)
            met.append(report("seconds until UMAP is compiled", seconds, most=60))
    if verdicts := waits.get(("verdict", "command")):
        ratio = verdicts[0].cpu_seconds / ten_mlp_fits()
        met.append(report("a verdict's CPU time ÷ ten MLPClassifier fits", ratio, most=4))
    if silences := [wait.silence for both in waits.values() for wait in both if wait.silence]:
        met.append(report("the longest silence of a command, seconds", max(silences), most=2))
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
