from playwright.sync_api import expect

from gdvm.classroom.room import Room
from tests.harness.browser import play_to_end
from tests.harness.server import ONE_WORKER, serve
from tests.harness.student import CLASSROOM, Student


def test_a_class_joins_under_a_prefix_and_its_runs_reach_the_wall(page, tmp_path):
    with serve(tmp_path, CLASSROOM, prefix="course/lab", env=ONE_WORKER) as server:
        room = Room(tmp_path, server.url)
        page.goto(f"{server.url}/?data=moons&epochs=2")
        for code, refusals in (("000 000", 1), (room.code.lower(), 0)):
            page.get_by_label("join code").fill(code)
            page.get_by_role("button", name="Join").click()
            expect(page.get_by_text("not this class’s code")).to_have_count(refusals)
        expect(page).to_have_url(f"{server.url}/?data=moons&epochs=2")
        play_to_end(page)
        expect(page.get_by_role("link", name="Classroom")).to_have_count(0)

        page.goto(room.teacher_link())
        expect(page.locator(".join .code")).to_have_text(room.code)
        expect(page.locator(".join .address")).to_have_attribute("href", room.join_link)
        points = page.locator(".chart").first.locator("circle:not(.unfinished)")
        expect(points).to_have_count(1)
        first = points.element_handle()
        with Student(server.url, room.keys.link) as student:
            list(student.follow(student.open(data="moons", epochs=2, beta=5).views["live"]))
            expect(points).to_have_count(2)
            expect(page.locator(".groups button")).to_have_text(
                "Two moons, 1,000 examples, 2-D, epochs 2: 2 runs"
            )
            assert first.evaluate("(circle) => circle.isConnected")

            page.get_by_role("button", name="New code").click()
            page.get_by_role("button", name="Make a new code").click()
            expect(page.locator(".join .code")).not_to_have_text(room.code)
            assert "its code has changed" in student.open().alerts[0]
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Clear the wall").click()
        expect(points).to_have_count(0)
