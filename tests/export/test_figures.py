import re

import numpy as np
import pytest
from matplotlib.collections import EllipseCollection
from scipy.spatial.distance import pdist

import gdvm
from gdvm.cli import main
from gdvm.errors import InputError
from gdvm.runs import live_projections
from gdvm.runs.recordings import shipped
from gdvm.runs.store import Store
from gdvm.views import points


def recording(latent_dim=2):
    """A recorded CNN and GDVM on the digits."""
    runs = map(Store().run, shipped.index()["runs"])
    wanted = [("mnist-small", latent_dim, variant) for variant in ("cnn", "gdvm")]
    return next(
        run
        for run in runs
        if [(a.recipe.data, a.recipe.latent_dim, a.recipe.variant) for a in run.arms] == wanted
    )


def drawn_classes(axes):
    """Each class's points in a panel."""
    scatters = [c for c in axes.collections if not isinstance(c, EllipseCollection)]
    return [np.asarray(scatter.get_offsets()) for scatter in scatters]


def test_a_pdf_has_the_size_asked_for_and_fonts_that_publishers_take(store, tmp_path):
    options = ["--only", "figures", "--size", "5x2.5", "--no-ellipses", "-o", str(tmp_path)]
    assert main(["export", recording().id, *options]) == 0
    content = (tmp_path / "latent.pdf").read_bytes()
    assert re.search(rb"/MediaBox \[ 0 0 360 180 \]", content) and b"/Type3" not in content
    assert re.search(rb"/MediaBox \[ 0 0 360 ", (tmp_path / "curves.pdf").read_bytes())
    assert "Ellipses" not in (tmp_path / "latent.svg").read_text("utf-8")


@pytest.mark.parametrize("ellipses", [True, False])
def test_ellipses_lie_under_the_points_or_are_left_out(store, tmp_path, ellipses):
    layers = gdvm.save_figure(recording().id, tmp_path / "a.svg", ellipses=ellipses).axes[1]
    lowest = min(layers.collections, key=lambda layer: layer.zorder)
    assert isinstance(lowest, EllipseCollection) == ellipses


def test_the_plane_keeps_the_true_distances_between_its_three_classes_means(store, tmp_path):
    run = recording(latent_dim=64)
    figure = gdvm.save_figure(run.id, tmp_path / "a.svg", view="plane", classes="4~7~9")
    mu, y = store.frame(run.arms[0], run.steps[-1]).mu, points.of(run).shown.y
    drawn = [xy.mean(axis=0) for xy in drawn_classes(figure.axes[0])]
    assert pdist(drawn) == pytest.approx(pdist([mu[y == k].mean(0) for k in (4, 7, 9)]), rel=1e-4)
    assert drawn[0][0] < drawn[1][0] and drawn[2][1] > drawn[0][1]


def test_a_tsne_figure_is_the_labs_picture_without_sigma_or_the_prior(store, tmp_path):
    run = recording(latent_dim=64)
    axes = gdvm.save_figure(run.id, tmp_path / "a.svg", view="tsne").axes[1]
    in_lab = live_projections.read(store, run.arms[1], "tsne")[-1]
    assert drawn_classes(axes)[3] == pytest.approx(in_lab[points.of(run).shown.y == 3])
    assert len(axes.collections) == 10 and not axes.patches


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("a.doc", {}, "pdf, svg, png"),
        ("a.pdf", {"size": "large"}, "as in 6.75x2.5"),
        ("a.pdf", {"size": (800, 600)}, "width in inches"),
        ("a.pdf", {"size": (2, 2)}, "at least 2.8 inches"),
        ("a.pdf", {"classes": "4~7~9"}, "Set the view to plane"),
        ("a.pdf", {"view": "plane", "classes": "4~4~9"}, "three different"),
        ("a.pdf", {"view": "plane", "classes": "4~cat~9"}, "one of 0, 1"),
    ],
)
def test_a_wrong_option_is_named(store, tmp_path, file, options, message):
    with pytest.raises(InputError, match=message):
        gdvm.save_figure(recording(latent_dim=64).id, tmp_path / file, **options)
