"""The memory of the server and its workers, as four panels at 64 dimensions use each feature."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import report
from benchmarks.live import FOUR_ARMS, MemoryPeak
from tests.harness.browser import chromium, new_page, play_to_end
from tests.harness.server import Server, serve

SETTINGS = f"{FOUR_ARMS}&latent_dim=64&epochs=5&live=true"  # Memory does not grow with the epochs.
MAPS_ARE_WHOLE = "(method) => view.reel.maps.tracks[method]?.complete"


def by_process(server: Server) -> str:
    named = {server.process: "server"} | {
        process: process.cmdline()[4] for process in server.workers()
    }
    return ", ".join(
        f"{name} {process.memory_info().rss / 1e9:.2f}" for process, name in named.items()
    )


def main() -> int:
    with (
        TemporaryDirectory() as folder,
        chromium() as browser,
        # As on a new install, UMAP has to compile, which is when it needs the most memory.
        serve(Path(folder), env={"NUMBA_CACHE_DIR": folder, "GDVM_WARM_UP": "1"}) as server,
    ):
        page, peak = new_page(browser), MemoryPeak(server)
        page.set_default_timeout(600_000)

        def after(stage: str) -> None:
            print(f"{stage}: peak so far {peak.bytes / 1e9:.2f} GB; {by_process(server)}")

        page.goto(f"{server.url}/?{SETTINGS}")
        page.wait_for_function("window.view?.reel", polling=250)
        play_to_end(page)
        page.get_by_role("button", name="Classes").click()
        page.get_by_role("button", name="Most confused").click()
        page.keyboard.press("Escape")
        after("training, the plane and the histograms")
        page.get_by_label("Projection").select_option("tsne")
        page.wait_for_function(MAPS_ARE_WHOLE, arg="tsne", polling=250)
        after("t-SNE")
        page.get_by_role("button", name="Is it luck?").click()
        page.locator(".luck strong").first.wait_for()
        after("four more seeds")
        page.get_by_role("button", name="Test an input").click()
        page.wait_for_function("view.poke.reply.answer?.arms", polling=250)
        after("poking")
        page.get_by_label("Projection").select_option("umap")
        page.wait_for_function(MAPS_ARE_WHOLE, arg="umap", polling=250)
        after("UMAP")
        peak.done.set()
        page.close()
    return int(not report("server and workers, GB", peak.bytes / 1e9, most=2))


if __name__ == "__main__":
    raise SystemExit(main())
