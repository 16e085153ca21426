"""Starting the run that the Lab's settings ask for, and describing it to the live view."""

from gdvm.errors import InputError
from gdvm.runs.arm import Run
from gdvm.server import services
from gdvm.server.access import Visitor
from gdvm.spec.link import Values
from gdvm.spec.recipe import IN_LAB
from gdvm.storage.cache import MemoryCache
from gdvm.storage.files import name_for, writing_to
from gdvm.training import devices
from gdvm.views import wire
from gdvm.views.lab_link import LabLink, beta_is_pending

_plans: MemoryCache[Run] = MemoryCache(64, lambda _: 1)  # A crowd asks for the same few runs.


def plan(link: LabLink, values: Values) -> Run:
    """The run of these settings on this machine. Nothing is stored."""
    comparison, available = link.comparison(values), services.current().scheduler.devices()
    device = devices.choose(available, values["device"], comparison)
    key = repr((comparison.recipes, comparison.data and comparison.data.fingerprint, device))
    return _plans.get(key, lambda: Run.plan(comparison, device))


def launch(link: LabLink, values: Values, who: Visitor, viewer: str, after: Run | None) -> Run:
    """Have the comparison trained. Its arms take over what they share with those of `after`."""
    shared = services.current()
    who.check_data(values["data"])
    run = plan(link, values)
    # A page that reruns, reloads or reconnects must not refill a wall that has been cleared.
    is_new_choice = shared.wall and run.id != (after.id if after else who.shelf.latest())
    with writing_to(shared.store.root, InputError):
        # Refuse it before it is stored: a run on nobody's shelf would be listed as the teacher's.
        who.check_load(run.arms, viewer)
        run = shared.store.add(run, after)
        shared.scheduler.request(viewer, run.arms, owner=who.owner)
        who.shelf.add(run, folded=True)
    if shared.wall and is_new_choice:
        shared.wall.add(run)
    elif shared.wall:
        shared.wall.notice(run)
    if after is None or run.id != after.id:
        shared.scheduler.retry(run.arms)
    return run


def open_run(link: LabLink, values: Values, who: Visitor, viewer: str, after: Run | None) -> Run:
    """The recording of these settings, or else their run on this machine, which then trains."""
    return link.recording_to_open(values) or launch(link, values, who, viewer, after)


def view_data(link: LabLink, values: Values, run: Run) -> wire.Json:
    """What assets/web/live/live.js needs to play the run."""
    settings_apart_from_beta = [
        values[name] for name in (*IN_LAB, "recipe", "device") if name != "beta"
    ]
    return {
        "run": wire.describe(run),
        "settings": dict(values),
        "sweep": link.sweep(values),
        # While steering, runs of one lineage take over from each other at the playhead.
        "lineage": name_for(settings_apart_from_beta),
        # Only the browser knows the playhead. It answers with the step to change β at.
        "betaPending": beta_is_pending(values),
    }
