"""A site's landscapes, and the runs that their cells open."""

from collections.abc import Collection
from itertools import product

from gdvm.data import catalogue
from gdvm.lessons.grid import Choice, Grid
from gdvm.publish.comparisons import ComparisonFiles
from gdvm.publish.folder import SiteFolder
from gdvm.runs.store import Store
from gdvm.spec.link import Values
from gdvm.studies.landscape import results
from gdvm.views import landscape as view
from gdvm.views import wire

_WITHOUT_RUNS = "This site does not include these runs. The GDVM Lab app trains any of them."


class Landscapes:
    """The shipped landscapes, and any that was computed for the grid's data.

    `with_runs` names the data sets whose cells can be opened.
    """

    def __init__(self, grid: Grid, store: Store, with_runs: Collection[str]) -> None:
        self._link, self._with_runs = grid.link, with_runs
        self._menu = view.offered(*grid.data)
        self._landscapes = {
            name: landscape
            for name in (entry["key"] for entry in self._menu)
            if (landscape := results.find(store, name, catalogue.load(name).fingerprint))
        }

    def _choice(self, link: Values) -> Choice:
        values = self._link.require(link)
        return Choice(values, self._link.comparison(values))

    def choices(self) -> list[Choice]:
        """The run of every cell that can be opened."""
        return [
            self._choice(link)
            for name, landscape in self._landscapes.items()
            if name in self._with_runs
            for row in product(landscape.sizes, landscape.dimensions, landscape.opponents)
            for link in view.links(landscape, *row)
        ]

    def publish(self, folder: SiteFolder, comparisons: ComparisonFiles) -> list[wire.Json]:
        """Write each landscape's file. Returns the entries of the menu, with those files."""

        def recording(link: Values) -> str:
            return comparisons.publish(self._choice(link).comparison).file

        files = {}
        for name, landscape in self._landscapes.items():
            if name in self._with_runs:
                content = view.describe(landscape, recording)
            else:
                content = view.describe(landscape) | {"withoutRuns": _WITHOUT_RUNS}
            files[name] = folder.add_json("landscape", content)
        return [entry | {"file": files.get(entry["key"], "")} for entry in self._menu]
