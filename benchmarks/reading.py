"""Reading ten times the images or rows should take ten times the time and memory, grouped or not.

The check for leaks should add at most a quarter to the time that a table takes to read.
The images are those of cifar10-jpeg where it is present, and otherwise made up. `--photos` times
200 phone-sized photos through DINOv2 instead.
"""

import io
import os
import subprocess
import sys
import time
import timeit
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.common import report
from gdvm.data import fileio, own
from gdvm.data.backbones import client as backbones
from gdvm.data.own.inference import leaks
from gdvm.data.published import locations
from gdvm.errors import InputError

# In a process of its own, so that the peak is that of one reading.
_CHILD = """
import os, sys, threading, time, psutil, PIL.Image
os.environ["GDVM_HOME"] = sys.argv[2]
from gdvm.data import catalogue, own
me = psutil.Process()
before = peak = me.memory_info().rss
def monitor():
    global peak
    while not time.sleep(0.01):
        peak = max(peak, me.memory_info().rss)
threading.Thread(target=monitor, daemon=True).start()
start = time.thread_time()
parsed = own.read(sys.argv[1])
catalogue.load(own.keep(parsed, "host"))
print(parsed.n_samples, time.thread_time() - start, (peak - before) / 1e6)
"""


def _jpeg(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def _images() -> Iterator[tuple[str, bytes]]:
    try:
        (path,) = locations.CIFAR10_JPEG.paths("cifar10-jpeg")
    except InputError:
        print("cifar10-jpeg is not here, so the images are noise.")
        rng = np.random.default_rng(0)
        for n in range(60_000):
            pixels = rng.integers(0, 256, (32, 32, 3), np.uint8)
            yield f"{n // 6000}/{n}.jpg", _jpeg(Image.fromarray(pixels))
        return
    for name, file in fileio.members(path, lambda name: name.suffix == ".jpg"):
        yield str(name), file.read()


def _zip(path: Path, files: Iterator[tuple[str, bytes]]) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files:
            archive.writestr(name, content)
    return path


def _table(path: Path, rows: int) -> Path:
    """Write an identifier, 20 measurements with gaps, 3 categories, a remark and a label."""
    rng = np.random.default_rng(0)
    lines = [",".join(["id", *(f"m{n}" for n in range(20)), "a", "b", "c", "remark", "label"])]
    for n, values in enumerate(rng.normal(size=(rows, 20)).tolist()):
        numbers = ("NA" if value > 2.5 else f"{value:.4f}" for value in values)
        words = (f"kind {n % count}" for count in (3, 7, 11))
        lines.append(",".join([str(n), *numbers, *words, f"seen on day {n}", f"c{n % 5}"]))
    path.write_text("\n".join(lines))
    return path


def _grouped_table(path: Path, rows: int, kind: str) -> Path:
    """Twelve measurements, of subjects with or without an identifier, or drifting over time."""
    rng = np.random.default_rng(0)
    subject, noise = rng.permutation(rows) // 5, rng.normal(size=(rows, 12))
    if kind == "rows in time order":
        x, y = noise.cumsum(axis=0), np.arange(rows) // 50 % 2
    else:
        x, y = rng.normal(size=(rows, 12))[subject] + noise / 20, subject % 2
    columns = {f"m{n}": values for n, values in enumerate(x.T)} | {"label": y}
    if kind == "rows of subjects":
        columns["patient"] = subject
    header = ",".join(columns)
    np.savetxt(path, np.stack([*columns.values()], 1), "%.6g", ",", header=header, comments="")
    return path


def _augmented(images: Iterator[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """Each image and its mirror image, under names that do not tell of it."""
    for number, (name, content) in enumerate(images):
        mirrored = Image.open(io.BytesIO(content)).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        for copy, version in enumerate((content, _jpeg(mirrored))):
            yield f"{Path(name).parent}/{2 * number + copy}.jpg", version


def _measured(path: Path) -> tuple[float, float]:
    command = [sys.executable, "-c", _CHILD, str(path), str(path.parent / "home")]
    count, seconds, megabytes = map(float, subprocess.check_output(command).split())
    print(f"{path.name}: {count:,.0f} examples, {seconds:.2f} s of CPU, {megabytes:.0f} MB")
    return seconds, megabytes


def _scaling(folder: Path) -> bool:
    images = list(_images())
    pairs = {
        "images": [_zip(folder / f"images-{k}.zip", islice(images, 0, None, k)) for k in (10, 1)],
        "rows": [_table(folder / f"rows-{rows}.csv", rows) for rows in (10_000, 100_000)],
    }
    pairs["augmented images"] = [
        _zip(folder / f"augmented-{k}.zip", _augmented(islice(images, 0, None, k))) for k in (20, 2)
    ]
    for kind in ("rows of subjects", "near copies of rows", "rows in time order"):
        sizes = (10_000, 100_000)
        pairs[kind] = [_grouped_table(folder / f"{kind}-{n}.csv", n, kind) for n in sizes]
    met = []
    for name, paths in pairs.items():
        for what, few, many in zip(("time", "memory"), *map(_measured, paths), strict=True):
            met.append(report(f"{what} for ten times the {name}", many / few, most=13))
    return all(met)


def _arrays(path: Path, rows: int, columns: int) -> Path:
    """Write an NPZ, the quickest format to read. A fifth of its columns are flags."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, columns))
    x[:, ::5] = x[:, ::5] > 0
    np.savez(path, X=x, y=rng.integers(0, 5, rows))
    return path


def _cpu_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.thread_time, number=1, repeat=5))


def _leak_share(path: Path) -> bool:
    parsed = own.read(path)
    rows = np.arange(parsed.n_samples)
    checking = _cpu_seconds(lambda: leaks.find(parsed.features, parsed.words, parsed.y, rows))
    reading = _cpu_seconds(lambda: own.read(path)) - checking
    print(f"{path.name}: {reading:.3f} s of CPU to read, {checking:.3f} s to check for leaks")
    return report("the check for leaks ÷ reading", checking / reading, most=0.25)


def _leak_shares(folder: Path) -> bool:
    paths = [_table(folder / f"rows-{rows}.csv", rows) for rows in (1000, 10_000, 100_000)]
    shapes = [(10_000, 26), (1000, 2000)]
    paths += [_arrays(folder / f"{rows}x{width}.npz", rows, width) for rows, width in shapes]
    met = list(map(_leak_share, paths))
    return all(met)


def _photos() -> Iterator[tuple[str, bytes]]:
    """Make 12-megapixel photos, as large on disk as a phone's. Each occurs 20 times."""
    rng = np.random.default_rng(0)
    grain = rng.integers(0, 16, (3000, 4000, 1), np.uint8)
    for n in range(10):
        blobs = Image.fromarray(rng.integers(0, 240, (9, 12, 3), np.uint8)).resize((4000, 3000))
        content = _jpeg(Image.fromarray(np.asarray(blobs) + grain))
        yield from ((f"class {n % 3}/{n}-{copy}.jpg", content) for copy in range(20))


def _photo_times(folder: Path) -> bool:
    os.environ["GDVM_HOME"] = str(folder / "home")
    path = _zip(folder / "photos.zip", _photos())
    start, cpu = time.perf_counter(), time.process_time()
    name = own.keep(own.read(path), "host")
    read, cpu = time.perf_counter(), time.process_time() - cpu
    backbones.ensure(f"{name}+dinov2-small", lambda *progress: None)
    end = time.perf_counter()
    print(f"{path.stat().st_size / 1e6:.0f} MB of photos")
    print(f"CPU: {cpu:.1f} s to read, {sum(os.times()[2:4]):.1f} s for DINOv2")
    quick = report("seconds to read 200 photos", read - start, most=10)
    return report("seconds to their features", end - start, most=60) and quick


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        parts = [_photo_times] if "--photos" in sys.argv else [_leak_shares, _scaling]
        met = [part(Path(scratch)) for part in parts]
        sys.exit(not all(met))
