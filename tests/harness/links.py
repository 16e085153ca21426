"""What a link opens on a real server, as far as a visitor or the store can tell."""

import shutil
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from tests.harness.samples import SAMPLES, stored_run
from tests.harness.server import serve
from tests.harness.student import CLASSROOM, Student

TEACHERS_KEY = "sample-teacher"


@contextmanager
def classroom(home):
    """A server under a path prefix, on a store with an old room, run, study, upload and lesson."""
    for name, folder in {"format-1": ".", "classroom-1": ".", "own-1": "own"}.items():
        shutil.copytree(SAMPLES / name, home / folder, dirs_exist_ok=True)
    shutil.copytree(SAMPLES / "teachers-lessons-1", home / "lessons")
    env = {"GDVM_WORKERS": "1", "GDVM_DEVICE": "cpu"}
    with serve(home, CLASSROOM, prefix="gdvm", env=env) as server:
        yield server


def _widgets(elements):
    """The page's widgets, each as `label: value`, with the value as the visitor reads it."""
    for element in elements:
        match kind := element.WhichOneof("type"), getattr(element, kind):
            case "selectbox", menu:
                yield f"{menu.label}: {menu.raw_value or menu.options[menu.default]}"
            case "slider", slider if slider.options:
                texts = slider.raw_value or [slider.options[int(slider.default[0])]]
                yield f"{slider.label}: {texts[0]}"
            case "checkbox" | "number_input", field:
                yield f"{field.label}: {field.value if field.set_value else field.default:g}"
            case "button", button:
                yield f"{button.label}: {button.type}"
            case "button_group", group:
                yield from (f"{group.label}: {group.options[i].content}" for i in group.default)


def _lesson_place(views):
    """Where the lesson view is told to open, in the form of widgets."""
    for view in views.values():
        if view["view"] == "lesson/in_app":
            for name, value in {**view["place"], "projector": view["projector"]}.items():
                yield f"{name}: {value}"


def visit(server, link):
    """The page's widgets, its warnings and errors, and the recipes of the arms that it started."""
    address, before = urlsplit(link), set(server.home.glob("runs/*.json"))
    with Student(server.url, TEACHERS_KEY) as teacher:
        page = teacher.open(address.path.strip("/"), **dict(parse_qsl(address.query)))
    started = [path.stem for path in set(server.home.glob("runs/*.json")) - before]
    alerts = [element.alert for element in page.elements if element.HasField("alert")]
    return {
        "widgets": [*_widgets(page.elements), *_lesson_place(page.views)],
        "problems": [
            alert.body for alert in alerts if alert.format in (alert.WARNING, alert.ERROR)
        ],
        "arms": {k: v for run in started for k, v in stored_run(server.home, run).items()},
    }
