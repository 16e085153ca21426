import io

import numpy as np
from PIL import Image

from gdvm import Recipe
from gdvm.data import catalogue
from gdvm.plots import figures, studies, theme, thumbnails
from gdvm.runs.arm import Run
from gdvm.studies.grid.results import recorded
from gdvm.training.comparison import Comparison


def test_a_thumbnail_is_its_points_image():
    x = catalogue.load("mnist-small").validation.x
    sheet = np.asarray(Image.open(io.BytesIO(thumbnails.sheet(x))))
    np.testing.assert_array_equal(sheet[56:84, 84:112], x[2 * thumbnails.COLUMNS + 3, 0])


def test_a_toys_thumbnail_marks_its_place_with_y_upwards():
    sheet = np.asarray(Image.open(io.BytesIO(thumbnails.sheet(np.array([[0.0, 0], [1, 1]])))))
    assert np.argwhere(sheet[:, :40] == 255).mean(axis=0).tolist() == [38, 1]
    assert np.argwhere(sheet[:, 40:80] == 255).mean(axis=0).tolist() == [1, 38]


def test_kl_bars_are_sorted_and_remember_their_dimension(cpu):
    arm = Run.plan(Comparison.of(Recipe()), cpu).arms[-1]
    (bars,) = figures.kl_bars({arm: np.array([0.5, 3.0, 1.0])}).data
    assert (list(bars.y), list(bars.customdata)) == ([3, 1, 0.5], [2, 3, 1])


def test_a_colour_image_keeps_its_channels_and_features_have_no_image():
    x = catalogue.load("fashion-dyed").validation.x
    sheet = np.asarray(Image.open(io.BytesIO(thumbnails.sheet(x))))
    np.testing.assert_array_equal(
        sheet[28:56, 84:112].transpose(2, 0, 1), x[thumbnails.COLUMNS + 3]
    )
    assert not thumbnails.can_show(np.zeros((5, 294)))


def test_the_attribute_map_puts_predictions_under_their_class_and_escapes_names():
    means = {"CNN": np.array([[0.3, 0.4], [0, 0]])}
    figure = figures.attribute_map(["<a>", "b"], ["<i>", "y"], np.eye(2), means)
    np.testing.assert_array_equal(
        figure.data[0].z, [[1, 0], [0.3, 0.4], [np.nan] * 2, [0, 1], [0, 0]]
    )
    assert figure.layout.yaxis.ticktext[:2] == ("<b>&lt;a&gt;</b>", "CNN, cosine 0.60")
    assert figure.layout.xaxis.ticktext == ("&lt;i&gt;", "y")


def test_unseen_classes_get_colours_of_their_own_that_suit_their_names():
    blue, other_blue, red = theme.unseen_colours(["blue dress", "blue sandal", "red dress"])
    assert blue != other_blue
    assert (np.argmax(list(bytes.fromhex(blue[1:]))), np.argmax(list(bytes.fromhex(red[1:])))) == (
        2,
        0,
    )
    assert len(set(theme.unseen_colours(["blue whale", *"abcdefghi"]))) == 10


def test_the_titles_of_a_studys_panels_have_a_line_for_each_setting():
    figure = studies.sketches(recorded()["figure-4-cpu"])
    assert figure.layout.annotations[1].text == "GDVM<br>examples 1,000"
