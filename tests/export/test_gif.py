import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

from gdvm.errors import InputError
from gdvm.export import gif


def files(folder, pictures, kind="PNG"):
    paths = [folder / f"{number}.{kind}" for number in range(len(pictures))]
    for path, picture in zip(paths, pictures, strict=True):
        Image.fromarray(picture).save(path, kind)
    return paths


def moving_square(ground, place):
    picture = np.full((60, 80, 3), ground, np.uint8)
    picture[50:] = np.random.default_rng(place).integers(200, 256, (10, 80, 3))
    picture[10:20, place : place + 10] = (63, 144, 218)
    return picture


@pytest.mark.parametrize("ground", [(255, 255, 255), (14, 17, 23)])
def test_a_gif_keeps_flat_colours_exact_takes_its_time_and_holds_the_end(tmp_path, ground):
    pictures = [moving_square(ground, place) for place in range(0, 70, 10)]
    decoded = Image.open(io.BytesIO(gif.encode(files(tmp_path, pictures), 1.2)))
    assert decoded.info["loop"] == 0
    durations = []
    for frame, picture in zip(ImageSequence.Iterator(decoded), pictures, strict=True):
        np.testing.assert_array_equal(np.asarray(frame.convert("RGB"))[:50], picture[:50])
        durations.append(frame.info["duration"])
    assert durations == [200] * 6 + [3000]


def test_a_run_of_one_frame_gives_a_still(tmp_path):
    still = gif.encode(files(tmp_path, [moving_square(255, 0)]), 0)
    assert Image.open(io.BytesIO(still)).size == (80, 60)


@pytest.mark.parametrize(
    ("shapes", "kind", "message"),
    [
        ([], "PNG", "from 1 to 200"),
        ([(2, 2)] * 201, "PNG", "from 1 to 200"),
        ([(2, 2), (2, 3)], "PNG", "same size"),
        ([(2, 1281)], "PNG", "1280 × 720"),
        ([(2, 2)], "JPEG", "whole PNG"),
    ],
)
def test_unfit_pictures_are_refused_with_the_reason(tmp_path, shapes, kind, message):
    paths = files(tmp_path, [np.zeros(shape, np.uint8) for shape in shapes], kind)
    with pytest.raises(InputError, match=message):
        gif.encode(paths, 1)
