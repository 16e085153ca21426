"""One HTML file that describes a run and replays it, with no server and no network."""

import base64
from collections.abc import Sequence
from html import escape
from string import Template

import gdvm
from gdvm.data import catalogue
from gdvm.data.own.caveat import leak_caveat
from gdvm.export import figures, parts, script, summary
from gdvm.paths import ASSETS
from gdvm.runs.arm import Run
from gdvm.runs.status import stored_status
from gdvm.runs.store import Store
from gdvm.views import replay


def _table(names: Sequence[str], rows: summary.Rows) -> str:
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in names)
    body = "".join(
        f'<tr><th scope="row">{escape(heading)}</th>'
        + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        + "</tr>"
        for heading, cells in rows.items()
    )
    return f"<table><tr><td></td>{head}</tr>{body}</table>"


def replays(store: Store, run: Run, height: int = 560, *, images: bool = True) -> str:
    """The arms side by side, or one after another if they differ in length."""
    apart = [Run(arm.id, (arm,)) for arm in run.arms if store.frame_count(arm)]
    runs = [run] if run.is_in_step else apart
    bundles = (replay.bundle(store, part, images=images) for part in runs)
    return "<br>".join(replay.html(bundle, height=height) for bundle in bundles)


def _origin(store: Store, run: Run) -> tuple[str, str, str]:
    """A title, a line on how the run came about, and the markup that says how to repeat it."""
    version = f"gdvm {gdvm.__version__}"
    if run.is_watched:
        about = f"Watched in its own training loop. Run {run.id}, {version}."
        return run.arm_names, about, ""
    data = catalogue.title(run.recipe.data)
    about = (
        f"{data}. Run {run.id}, {run.arms[0].device.label}, {version}. GDVM is the CNN with one "
        "Gaussian layer, z = μ + ε·σ, and β·KL added to its loss."
    )
    return data, about, f"<h2>To repeat it</h2>\n<pre>{escape(script.source(store, run))}</pre>"


def page(store: Store, run: Run, name: str = "", *, own_images: bool = False) -> str:
    """The report. It holds the user's own images only with `own_images`."""
    names, (title, about, repeat) = [arm.name for arm in run.arms], _origin(store, run)
    picture = figures.encoded(figures.latent_spaces(summary.last_frames(store, run)), "svg")
    remarks = [
        f"{arm.name} stopped early. {status.message}"
        for arm in run.arms
        if (status := stored_status(store, arm)).state == "diverged"
    ]
    if not (trained_on_everything := run.profile.trained_on_everything):
        remarks.append("This is one seed. A study shows whether a difference is more than chance.")
    caveats = [leak_caveat(run.profile.data), summary.FLATTERED if trained_on_everything else ""]
    texts = {
        "title": name or title,
        "about": about,
        "caveat": " ".join(filter(None, caveats)),
        "scored_on": f"{run.profile.scored_on} examples",
        "remarks": " ".join(remarks),
    }
    return Template((ASSETS / "report.html").read_text(encoding="utf-8")).substitute(
        {key: escape(text) for key, text in texts.items()},
        repeat=repeat,
        replay=replays(store, run, images=own_images or not parts.own_images_notice(run)),
        scores=_table(names, summary.score_table(store, run.arms)),
        settings=_table(names, summary.setting_table(run.arms)),
        picture=base64.b64encode(picture).decode(),
    )
