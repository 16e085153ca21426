"""Building a static site from a grid of runs.

index.html has the script, the styles and the list of recordings. In files/, each arm has a file of
frames, and a comparison's file only names its arms, so a new β fetches one arm. The other files
hold probes, held-out labels and thumbnails, lessons and landscapes.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from pathlib import Path

from gdvm.data import catalogue, own
from gdvm.lessons import description, first_keys, markup
from gdvm.lessons.grid import Grid
from gdvm.lessons.identity import Ledger
from gdvm.lessons.lesson import Figure
from gdvm.lessons.library import Library
from gdvm.plots import thumbnails
from gdvm.progress import Report
from gdvm.publish import computing, controls, experiments, lacks, lessons, page, tour
from gdvm.publish.comparisons import ComparisonFiles
from gdvm.publish.folder import SiteFolder
from gdvm.publish.landscapes import Landscapes
from gdvm.runs import probes
from gdvm.runs.store import Store
from gdvm.views import wire
from gdvm.views.lab_link import PARAMETERS

_LAB_CONTROLS = {
    **{name: PARAMETERS[name] for name in ("data", "beta", "latent_dim", "n_train")},
    "arms": replace(PARAMETERS["arms"], label="Compare with", hint="A third panel, for a rival."),
}
# The licences of these images ask for credit. Each key is the start of some data sets' names.
_CREDITS = {
    "mnist": "MNIST is by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0).",
    "fashion": "Fashion-MNIST is © 2017 Zalando SE (MIT licence).",
}


class Site:
    """A site to be built. Creating it checks the folder and lessons; only `build` changes files."""

    def __init__(
        self, root: Path, grid: Grid, store: Store, landscape_runs: Collection[str]
    ) -> None:
        """`landscape_runs` names the data sets whose landscapes' cells can be opened."""
        self._folder, self._grid, self._store = SiteFolder(root), grid, store
        # Students' answers outlast a reworded question, as they do in the app.
        self._ledger = Ledger(store.root / "sites")
        keyed = map(self._ledger.keyed, grid.lessons)
        self._editions = {lesson.name: list(lessons.editions(grid, lesson)) for lesson in keyed}
        editions = list(chain.from_iterable(self._editions.values()))
        tried = [
            choice
            for edition in editions
            for _, choices in edition.of_kind("try")
            for choice in choices
        ]
        self._landscapes = Landscapes(grid, store, landscape_runs)
        self._played = [*grid.lab, *tried, *self._landscapes.choices()]
        self._requests = dict.fromkeys(
            request
            for edition in editions
            for experiment, (start,) in edition.of_kind("maps")
            for _, request in experiments.projection_requests(experiment, start)
        )

    @property
    def data(self) -> list[str]:
        """The data sets whose points are in the site."""
        played = (choice.values["data"] for choice in self._played)
        return list(dict.fromkeys([*played, *(request.recipe.data for request in self._requests)]))

    @property
    def own_images(self) -> list[str]:
        """The teacher's own data sets whose points can be shown as pictures."""
        played = dict.fromkeys(choice.values["data"] for choice in self._played)
        uploaded = filter(own.is_own, played)
        return [name for name in uploaded if thumbnails.can_show(catalogue.load(name).pool.x)]

    @property
    def lacks(self) -> list[str]:
        """A sentence for each step that asks for something which the site will not have."""
        editions = chain.from_iterable(self._editions.values())
        return list(
            dict.fromkeys(note for one in editions for note in lacks.notes(one, self._grid))
        )

    @property
    def pictures(self) -> list[Path]:
        """The picture files that the lessons show."""
        steps = (step for lesson in self._grid.lessons for step in lesson.steps)
        figures = (figure for step in steps for figure in step.all(Figure))
        return sorted({figure.picture for figure in figures if figure.picture})

    def build(self, title: str, report: Report, *, own_images: bool, device: str = "auto") -> int:
        """Train what is missing, write the site, and return its size in bytes."""
        with self._folder.locked():
            return self._write(title, report, own_images=own_images, device=device)

    def _write(self, title: str, report: Report, *, own_images: bool, device: str) -> int:
        folder, grid = self._folder, self._grid
        played = (choice.comparison for choice in self._played)
        probed = [(choice.comparison, probes.opened_by(choice.values)) for choice in self._played]
        comparisons = ComparisonFiles(
            folder, played, probed, own_images=own_images, may_use_recordings=not self._requests
        )
        folder.claim()
        comparisons.write_recorded_arms(self._store)
        missing = comparisons.missing()
        if missing or comparisons.missing_probes() or self._requests:
            # Arms that another machine trained would not match this one's, so they are replaced.
            rounding = computing.rounding(self._store, device, report)
            if rounding != folder.rounding:
                folder.rounding = rounding
                folder.claim()
                missing = comparisons.missing()
        projections = computing.compute(
            self._store, missing, comparisons.missing_probes(), self._requests, device, report
        )
        for done, choice in enumerate(self._played, 1):
            comparisons.publish(choice.comparison)
            report("Writing", done, len(self._played))
        titles = Library({lesson.name: lesson for lesson in grid.lessons}, {}).titles

        def lesson_file(edition: lessons.Edition) -> str:
            return lessons.EditionFile(edition, grid, folder, comparisons, projections).publish()

        course = {
            "id": folder.id,
            "title": title,
            "lab": self._lab(comparisons),
            "landscapes": self._landscapes.publish(folder, comparisons),
            "tour": tour.publish(folder, self._store, grid.data),
            "appOnly": [
                name for name in PARAMETERS if name not in (*_LAB_CONTROLS, *controls.OF_THE_VIEW)
            ],
            "lessons": [
                description.listing(lesson, titles[lesson.name])
                | {"files": list(map(lesson_file, self._editions[lesson.name]))}
                for lesson in grid.lessons
            ],
            "credits": [
                credit
                for start, credit in _CREDITS.items()
                if any(name.startswith(start) for name in self.data)
            ],
            "handInHead": markup.hand_in_head(),
            "firstKeys": first_keys.for_site(self._ledger),
        }
        return folder.finish(page.html(course))

    def _lab(self, comparisons: ComparisonFiles) -> wire.Json:
        lab = self._grid.lab
        return {
            "controls": controls.describe(_LAB_CONTROLS, [choice.values for choice in lab]),
            "choices": [
                {
                    "place": controls.place(list(_LAB_CONTROLS), choice.values),
                    "file": comparisons.publish(choice.comparison).file,
                }
                for choice in lab
            ],
        }
