import re
import signal
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

from tests.harness.browser import play_to_end
from tests.harness.markup import control
from tests.harness.server import ONE_WORKER, ROOT, STREAMLIT_RUN, serve


def test_the_wheel_runs_the_app_outside_the_checkout(page, tmp_path):
    site = tmp_path / "site"
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)
    command = [str(site / "bin" / "gdvm"), "app", "--no-browser", "--port"]
    env = {"PYTHONPATH": str(site), **ONE_WORKER}
    with serve(tmp_path / "home", command, cwd=tmp_path, env=env) as server:
        page.goto(f"{server.url}/explore")
        expect(page.get_by_text("nothing to explore yet")).to_be_visible()
        page.goto(f"{server.url}?epochs=2")
        play_to_end(page)
        assert str(site / "gdvm" / "_app") in server.workers()[0].environ()["PYTHONPATH"]
        sockets = server.process.net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_an_open_page_rejoins_a_restarted_server(page, tmp_path):
    with serve(tmp_path, env=ONE_WORKER) as first:
        page.goto(f"{first.url}/?data=moons&epochs=2")
        play_to_end(page)
    viewer = page.evaluate("view.data.viewer")
    with serve(tmp_path, port=int(first.url.rsplit(":", 1)[1]), env=ONE_WORKER):
        page.wait_for_function("(old) => view.data.viewer !== old", arg=viewer)
        control(page, "lab-beta").locator("input").press("ArrowRight")
        expect(page).to_have_url(f"{first.url}/?data=moons&beta=0.05&epochs=2")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_streamlit_run_works_under_a_prefix_and_leaves_no_process(page, tmp_path, stop):
    command = [*STREAMLIT_RUN, "app.py", "--server.port"]
    with serve(tmp_path, command, prefix="course/lab", env=ONE_WORKER) as server:
        page.goto(f"{server.url}/?data=moons&epochs=2")
        play_to_end(page)
        page.goto(f"{server.url}/explore?method=pca")
        expect(page.locator(".panel footer").last).to_contain_text("μ itself")
        page.goto(f"{server.url}/?epochs=500")
        expect(page.get_by_text(re.compile(r"training \d+%"))).to_be_visible()
        workers = server.workers()
        assert len(workers) >= 2
        assert not any("libtorch" in area.path for area in server.process.memory_maps())
        server.process.send_signal(stop)
        assert psutil.wait_procs([server.process, *workers], timeout=30)[1] == []
