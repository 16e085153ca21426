"""The Lab's tour on a site. It plays the shipped recordings, whichever machine trains the rest."""

from collections.abc import Collection

from gdvm.lessons import tour
from gdvm.publish.comparisons import ComparisonFiles
from gdvm.publish.folder import SiteFolder
from gdvm.runs.store import Store
from gdvm.spec.link import Values
from gdvm.views import wire
from gdvm.views.lab_link import LabLink


def _states(link: LabLink, data: Collection[str]) -> list[Values]:
    """The Lab's state at each stop. A site without their `data` has no tour."""
    states: list[Values] = [link.require(stop.link) for stop in tour.bundled_stops()]
    return states if all(state["data"] in data for state in states) else []


def stop_that_plays(link: LabLink, state: Values, data: Collection[str]) -> int | None:
    """The number of the site's stop that has this run, if one has."""
    numbered = enumerate(_states(link, data), 1)
    return next((number for number, stop in numbered if tour.is_same_run(stop, state)), None)


def publish(folder: SiteFolder, store: Store, data: Collection[str]) -> list[wire.Json]:
    """Write the stops' runs, and describe each stop."""
    link, stops = LabLink(), tour.bundled_stops()
    if not (states := _states(link, data)):
        return []
    played = [link.comparison(state) for state in states]
    files = ComparisonFiles(folder, played, own_images=False, may_use_recordings=True)
    files.write_recorded_arms(store)
    return [
        {
            **stop.words,
            "file": files.publish(comparison).file,
            "curves": state["curves"],
            "place": {name: str(state[name]) for name in ("data", "n_train", "latent_dim")},
        }
        for stop, state, comparison in zip(stops, states, played, strict=True)
    ]
