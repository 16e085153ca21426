import io

import numpy as np
from PIL import Image

from gdvm.data import catalogue
from gdvm.plots import figures, thumbnails


def test_a_thumbnail_is_its_points_image():
    x = catalogue.load("mnist-small").validation.x
    sheet = np.asarray(Image.open(io.BytesIO(thumbnails.sheet(x))))
    np.testing.assert_array_equal(sheet[56:84, 84:112], x[2 * thumbnails.COLUMNS + 3, 0])


def test_a_toys_thumbnail_marks_its_place_with_y_upwards():
    sheet = np.asarray(Image.open(io.BytesIO(thumbnails.sheet(np.array([[0.0, 0], [1, 1]])))))
    assert np.argwhere(sheet[:, :40] == 255).mean(axis=0).tolist() == [38, 1]
    assert np.argwhere(sheet[:, 40:80] == 255).mean(axis=0).tolist() == [1, 38]


def test_kl_bars_are_sorted_and_remember_their_dimension():
    (bars,) = figures.kl_bars({"GDVM": np.array([0.5, 3.0, 1.0])}).data
    assert (list(bars.y), list(bars.customdata)) == ([3, 1, 0.5], [2, 3, 1])
