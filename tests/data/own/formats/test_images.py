import io
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from gdvm.data import catalogue, inputs, own
from gdvm.errors import InputError
from tests.data.own.sample_images import pets


def test_a_folder_a_zip_a_tar_and_loose_uploads_agree(album, zipped, tmp_path):
    files = album(*pets(), "猫/a.PNG", "Vögel/b.JPG")
    with tarfile.open(tmp_path / "p.tar.gz", "w:gz") as tar:
        for name, content in files.items():
            (path := tmp_path / "p" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            tar.add(path, f"./{name}")
    first, *others = map(
        own.read, [tmp_path / "p", tmp_path / "p.tar.gz", files, {"p.zip": zipped(files)}]
    )
    assert first.classes == ("cat", "dog", "Vögel", "猫")
    for other in others:
        assert other.classes == first.classes
        assert (other.images == first.images).all()


def test_one_zip_for_each_class_is_accepted(album, zipped):
    parsed = own.read({"cats.zip": zipped(album("1.png")), "dogs.zip": zipped(album("x/1.png"))})
    assert parsed.classes == ("cats", "dogs")


@pytest.mark.parametrize(
    ("name", "encoding"), [("Vögel", "utf-8"), ("Vögel", "cp850"), ("собаки", "cp866")]
)
def test_names_are_decoded_in_a_zip_that_does_not_state_its_encoding(album, zipped, name, encoding):
    raw = name.encode(encoding)
    content = zipped(album("cat/1.png", f"{'Q' * len(raw)}/1.png")).replace(b"Q" * len(raw), raw)
    assert own.read({"p.zip": content}).classes == ("cat", name)


def test_clutter_is_ignored_and_every_other_unused_file_is_listed(album, saved, zipped):
    hidden = ["__MACOSX/cat/._0.png", ".git/x/1.png", "cat/.ipynb_checkpoints/0.png"]
    files = album(*pets(), *hidden, "cover.png", "../out/1.png", "/abs/1.png")
    photo = saved(np.random.default_rng(0).integers(0, 256, (99, 99, 3), np.uint8), "JPEG")
    files |= {"cat/.DS_Store": b"x", "cat/Thumbs.db": b"x", "cat/cut.jpg": photo[:2000]}
    files |= {"cat/page.jpg": b"<html>", "dog/a.heic": b"x", "notes.pdf": b"x"}
    parsed = own.read({"p.zip": zipped(files)})
    assert parsed.counts == (3, 3)
    assert dict(parsed.skipped) == {
        "../out/1.png": "its path leads out of the archive",
        "/abs/1.png": "its path leads out of the archive",
        "cat/cut.jpg": "damaged or cut short",
        "cat/page.jpg": "not an image",
        "cover.png": "not in a class's folder",
        "dog/a.heic": "not an image",
        "notes.pdf": "not an image or a table",
    }


def test_a_link_in_a_zip_is_not_followed(album, zipped):
    link = zipfile.ZipInfo("cat/link.png")
    link.external_attr = 0o120777 << 16
    parsed = own.read({"p.zip": zipped(album(*pets()) | {link: "../dog/0.png"})})
    assert parsed.skipped == (("cat/link.png", "a link"),)


def drawings(saved):
    """A dark bar at the top left of a white ground, stored in many ways."""
    grey = np.full((16, 16), 255, np.uint8)
    grey[:8, :4] = 64
    image, turn = Image.fromarray(grey), Image.Exif()
    turn[0x0112] = 6
    clear = np.dstack(
        [np.full((16, 16, 3), 64, np.uint8) * (grey < 99)[..., None], (grey < 99) * np.uint8(255)]
    )
    palette = Image.fromarray((grey < 99).astype(np.uint8))
    palette.putpalette([0, 0, 0, 64, 64, 64])
    return grey, {
        "rotated": saved(image.rotate(90), "JPEG", exif=turn, quality=100),
        "16 bits": saved(grey.astype(np.uint16) * 257),
        "float": saved(grey.astype(np.float32) / 255, "TIFF"),
        "cmyk": saved(image.convert("CMYK"), "JPEG", quality=100),
        "transparent": saved(clear),
        "grey and alpha": saved(Image.fromarray(clear).convert("LA")),
        "palette": saved(palette, transparency=0),
        "gif": saved(palette, "GIF", transparency=0),
        "webp": saved(clear, "WEBP", lossless=True),
    }


def test_images_look_as_they_do_in_a_viewer(saved):
    grey, files = drawings(saved)
    parsed = own.read({f"{way}/1.png": content for way, content in files.items()})
    for way, tiles in parsed.thumbnails().items():
        assert np.abs(tiles[0].astype(int) - grey[..., None]).max() <= 3, way
    assert parsed.n_samples == len(files)


def test_a_white_drawing_on_a_transparent_background_stays_visible(saved, album):
    clear = np.full((8, 8, 4), 255, np.uint8)
    clear[4:, :, 3] = 0
    image = own.read({"a/1.png": saved(clear), **album("b/1.png")}).images[0]
    assert (image[:, :4] == 255).all()
    assert not image[:, 4:].any()


def test_photos_of_any_size_get_a_small_and_a_large_copy(saved):
    sizes = {"a/1.jpg": (1600, 1200), "b/1.jpg": (70, 500), "b/2.jpg": (3, 1)}
    parsed = own.read({n: saved(Image.new("RGB", s, "red"), "JPEG") for n, s in sizes.items()})
    assert (parsed.input_shape, parsed.is_photos) == ((3, 32, 32), True)
    assert Image.open(io.BytesIO(parsed.photos[0])).size == (224, 224)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 0.999), st.binary(max_size=4), st.booleans())
def test_a_damaged_zip_never_gives_a_wrong_image(album, zipped, place, junk, cut):
    content = zipped(album(*pets()))
    sound = {image.tobytes() for image in own.read({"p.zip": content}).images}
    at = int(place * len(content))
    content = content[:at] + junk + (b"" if cut else content[at + len(junk) :])
    try:
        parsed = own.read({"p.zip": content})
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert {image.tobytes() for image in parsed.images} <= sound


def test_the_encoding_of_names_in_a_zip_is_reported_and_can_be_chosen(album, zipped):
    raw = "表ソ".encode("cp932")  # Both end in the byte of a backslash.
    content = zipped(album("cat/1.png", "QQQQ/1.png")).replace(b"QQQQ", raw)
    assert any("--encoding" in warning for warning in own.read({"p.zip": content}).warnings)
    assert own.read({"p.zip": content}, own.Choices(encoding="cp932")).classes == ("cat", "表ソ")


def test_a_heic_photo_is_read_upright(album):
    """The sample is red on the left and blue on the right, and marked as turned by a quarter."""
    heic = (Path(__file__).parents[3] / "samples" / "turned.heic").read_bytes()
    parsed = own.read(
        {"a/IMG_1.HEIC": heic, "a/renamed.jpg": heic, "a/cut.heic": heic[:400], **album("b/1.png")}
    )
    assert parsed.counts == (2, 1)
    assert parsed.images[0, :, 2, 16].argmax() == 0 and parsed.images[0, :, -2, 16].argmax() == 2
    assert parsed.skipped == (("a/cut.heic", "damaged or cut short"),)


def deep_colour_png(grey):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    rows = b"".join(b"\0" + row.repeat(3).astype(">u2").tobytes() for row in grey)
    head = b"IHDR" + struct.pack(">IIBBBBB", *grey.shape[::-1], 16, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, (head, b"IDAT" + zlib.compress(rows), b"IEND"))
    )


@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("form", ["png", "tiff", "colour", "npz"])
def test_deep_images_share_one_scale_in_training_and_prediction(saved, bits, form):
    def files(images):
        if form == "npz":
            np.savez(file := io.BytesIO(), X=np.stack(images), y=np.arange(len(images)) // 5)
            return {"d.npz": file.getvalue()}
        save = deep_colour_png if form == "colour" else lambda image: saved(image, form)
        return {f"{n // 5}/{n}.png": save(image) for n, image in enumerate(images)}

    ramp, white = np.linspace(0, 1, 64).reshape(8, 8), 2**bits - 1
    images = [(ramp * white * (n + 1) / 10).astype(np.uint16) for n in range(10)]
    parsed = own.read(files(images))
    assert np.abs(parsed.images[:, 0] - np.stack(images) * (255 / white)).max() <= 0.51
    assert any(f"{bits} bits" in note for note in parsed.notes)
    how = catalogue.preprocessing(own.keep(parsed, "ann"))
    assert (inputs.read(how, files(images[:1])).x == parsed.images[:1]).all()
    assert "far outside" in inputs.read(how, files([images[-1] * 4])).warnings[0]


@pytest.mark.parametrize("form", ["folder", "zip", "upload"])
def test_a_folder_may_hold_a_zip_for_each_class(album, zipped, tmp_path, form):
    inner = {
        "set/Kühe-samples.zip": zipped(album("0.png", "1.png")),
        "set/owls.zip": zipped(album("owls/0.png")),
    }
    for name, content in inner.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    source = {"folder": tmp_path / "set", "zip": {"set.zip": zipped(inner)}, "upload": inner}[form]
    parsed = own.read(source)
    assert (parsed.title, parsed.classes, parsed.counts) == ("set", ("Kühe", "owls"), (2, 1))


def test_an_archive_beside_its_unpacked_images_is_no_class(album, zipped):
    files = album(*pets("pets/"))
    parsed = own.read({"all.zip": zipped(files | {"pets.zip": zipped(files)})})
    assert (parsed.classes, parsed.n_samples) == (("cat", "dog"), 6)


@pytest.mark.parametrize("name", ["project.tm", "download"])
def test_a_teachable_machine_project_has_its_classes(album, zipped, name):
    files = album("Class 1-!-0.jpg", "Class 1-!-1.jpg", "Class 2-!-0.jpg")
    parsed = own.read({name: zipped(files | {"manifest.json": '{"type":"image"}'})})
    assert (parsed.classes, parsed.counts, parsed.skipped) == (("Class 1", "Class 2"), (2, 1), ())
