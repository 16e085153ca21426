"""Make the README's animation of the opening run, docs/lab.gif.

    python -m scripts.build_animation

It shows the slides that the Lab's "Save" draws, smaller and fewer. It needs Chromium, like the
browser tests. Run it after recording the opening run again.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from gdvm.export import gif
from tests.harness.browser import chromium, new_page
from tests.harness.server import ROOT, serve

TARGET = ROOT / "docs" / "lab.gif"
WIDTH, PICTURES, SECONDS = 680, 22, 5
LARGEST = 750_000  # Bytes.

DRAW = """async ([modules, count, width]) => {
  const { Slides } = await import(`${modules}/slide.js`);
  const { spread } = await import(`${modules}/pacing.js`);
  const slides = new Slides(view, spread(view.reel.frames.length - 1, count));
  const pngs = [];
  for (let index = 0; index < count; index++) {
    const bytes = new Uint8Array(await (await slides.png(index, width)).arrayBuffer());
    pngs.push(Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""));
  }
  return pngs;
}"""


def draw(folder: Path) -> list[Path]:
    with serve(folder / "home", env={"GDVM_WARM_UP": "0"}) as server, chromium() as browser:
        page = new_page(browser)
        page.goto(server.url)
        page.wait_for_function("window.view?.reel?.complete", timeout=120_000)
        pngs = page.evaluate(DRAW, [f"{server.url}/api/web/slides", PICTURES, WIDTH])
    paths = [folder / f"{number}.png" for number in range(PICTURES)]
    for path, png in zip(paths, pngs, strict=True):
        path.write_bytes(bytes.fromhex(png))
    return paths


def main() -> None:
    with TemporaryDirectory() as folder:
        content = gif.encode(draw(Path(folder)), SECONDS)
    if len(content) >= LARGEST:
        raise SystemExit(f"It would have {len(content):,} bytes. Lower PICTURES or WIDTH.")
    TARGET.write_bytes(content)
    print(f"{TARGET.name}: {len(content) / 1000:.0f} kB")


if __name__ == "__main__":
    main()
