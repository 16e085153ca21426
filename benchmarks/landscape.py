"""Opening the landscape, in Chromium: it trains nothing, and is quicker than one live run.

python -m benchmarks.landscape
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import report
from gdvm.runs.store import Store
from tests.harness.browser import NO_TRAINING_AHEAD, chromium, new_page
from tests.harness.server import serve


def main() -> int:
    with TemporaryDirectory() as folder, chromium() as browser, serve(Path(folder)) as server:
        page = new_page(browser)
        page.set_default_timeout(300_000)
        page.add_init_script(NO_TRAINING_AHEAD)
        page.goto(server.url)
        page.wait_for_function("window.view?.reel?.complete")
        recording = page.evaluate("view.reel.run.id")
        cells = page.get_by_role("dialog").get_by_role("table").get_by_role("button")

        began = time.monotonic()
        page.get_by_role("button", name="Where does GDVM help?").click()
        cells.first.wait_for()
        opening = time.monotonic() - began
        page.wait_for_timeout(2000)  # Any training that it had started would be in the store now.
        trained = len(Store(server.home).arm_ids())

        began = time.monotonic()
        cells.first.click()
        page.wait_for_function("id => view.reel.run.id !== id && view.reel.complete", arg=recording)
        training = time.monotonic() - began
    met = [
        report("arms trained to open the landscape", trained, most=0),
        report("time to open it ÷ time to train one cell’s run", opening / training, most=0.2),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
