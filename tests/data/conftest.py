import io
import tarfile
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from gdvm.data import catalogue
from gdvm.data.published.cifar import CLASSES

SHARED = Path(__file__).parents[3] / "shared/data"


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    """An empty GDVM_DATA, with downloads refused."""
    monkeypatch.setenv("GDVM_DATA", str(tmp_path / "given"))
    monkeypatch.setenv("GDVM_OFFLINE", "1")
    catalogue.load.cache_clear()
    yield tmp_path / "given"
    catalogue.load.cache_clear()


@pytest.fixture
def shared(monkeypatch):
    if not SHARED.is_dir():
        pytest.skip(f"The real data sets are not at {SHARED}.")
    monkeypatch.setenv("GDVM_DATA", str(SHARED))
    return SHARED


@pytest.fixture
def pack():
    """Write files as a zip, a tar archive or a folder, as the path's name says."""

    def write(path, files):
        files = {n: raw.encode() if isinstance(raw, str) else raw for n, raw in files.items()}
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                for name, raw in files.items():
                    archive.writestr(name, raw)
        elif ".tar" in path.suffixes:
            with tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
                for name, raw in files.items():
                    member = tarfile.TarInfo(name)
                    member.size = len(raw)
                    archive.addfile(member, io.BytesIO(raw))
        else:
            for name, raw in files.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(raw)
        catalogue.load.cache_clear()
        return path

    return write


@pytest.fixture
def jpeg():
    def encode(colour, size=(32, 32)):
        Image.new("RGB", size, colour).save(raw := io.BytesIO(), "JPEG", quality=95)
        return raw.getvalue()

    return encode


@pytest.fixture
def cifar_files(jpeg):
    """Ten training and two test images of each class, whose red is 25 times its index."""
    return {
        f"{part}/{name}/{number:04}.jpg": jpeg((25 * label, 20 * number, 0))
        for part, count in (("train", 10), ("test", 2))
        for label, name in enumerate(CLASSES)
        for number in range(count)
    }


@pytest.fixture
def awa_base():
    """Ten classes, of which the last two are unseen, and two attributes."""
    return {
        "classes.txt": "".join(f"{n + 1:6}\tbeast+{n}\n" for n in range(10)),
        "predicates.txt": "     1\tblack\n     2\twhite\n",
        "testclasses.txt": "beast+8\nbeast+9\n",
        "predicate-matrix-continuous.txt": "".join(f"  {n or -1}.00  50.00\n" for n in range(10)),
    }


@pytest.fixture
def nuswide_truth():
    """Twenty training and five test images. Image n shows concept n alone."""
    return {"Concepts81.txt": "".join(f"c{n}\r\n" for n in range(81))} | {
        f"NUS-WIDE-Lite/NUS-WIDE-Lite_groundtruth/Lite_Labels_c{concept}_{part}.txt": "".join(
            f"{int(n == concept)}\n" for n in range(count)
        )
        for concept in range(81)
        for part, count in (("Train", 20), ("Test", 5))
    }
