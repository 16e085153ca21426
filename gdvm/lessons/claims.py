"""Checking a lesson's claims over seeds. Whatever is trained or projected stays in the store."""

import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gdvm.errors import TrainingError
from gdvm.lessons import arms, distortion, quantities
from gdvm.lessons.formula import Formula, NoValueError, Values
from gdvm.lessons.lesson import Claim
from gdvm.runs import probes
from gdvm.runs.arm import Run
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.scheduler import Scheduler
from gdvm.spec.arms import DEFAULT_KINDS
from gdvm.training import presets
from gdvm.training.devices import Device
from gdvm.views import history
from gdvm.views.lab_link import LabLink


class CheckResult(NamedTuple):
    check: Formula
    holds: bool
    values: dict[str, list[float]]
    """The values of each quantity that the check names, by seed."""


def judge(claim: Claim, seeds: list[Values]) -> list[CheckResult]:
    """A check must hold on every seed. A value that is missing fails it."""

    def holds(check: Formula) -> bool:
        try:
            return all(check.value(values, seeds) for values in seeds)
        except NoValueError:
            return False

    return [
        CheckResult(
            check,
            holds(check),
            {
                name: [values[name] for values in seeds if name in values]
                for name in sorted(check.names)
            },
        )
        for check in claim.checks
    ]


class Checker:
    """Trains only the arms that a claim names, so that claims share them."""

    def __init__(self, scheduler: Scheduler, projections: ProjectionClient, device: Device) -> None:
        self._scheduler, self._projections, self._device = scheduler, projections, device
        self._store, self._link = scheduler.store, LabLink()

    def check(self, claim: Claim, seeds: Iterable[int]) -> list[CheckResult]:
        return judge(claim, [self.values(claim, seed) for seed in seeds])

    def values(self, claim: Claim, seed: int) -> Values:
        """The quantities of the claim's runs at this seed."""
        named = {name for check in claim.checks for name in check.names}
        values: dict[str, float] = {}
        for prefix, settings in claim.runs.items():
            run_names = {name.removeprefix(prefix) for name in named if name.startswith(prefix)}
            state = quantities.complete(self._link, settings | {"seed": seed})
            specs = presets.preset_arms(state["recipe"], settings, claim.arms.values())
            listed = dict(zip(claim.arms, specs, strict=True))
            run_values = self._run_values(state, listed, run_names)
            values |= {prefix + name: value for name, value in run_values.items()}
        return values

    def _run_values(
        self, settings: Mapping[str, Any], listed: arms.Arms, named: set[str]
    ) -> Values:
        values = quantities.of_settings(settings)
        spaces = {name.partition(".")[0] for name in named & quantities.OF_PROJECTIONS.keys()}
        heads = {name.partition(".")[0] for name in named & quantities.of_arms(listed).keys()}
        heads |= {*DEFAULT_KINDS} if "gain" in heads else set()
        heads |= {settings["mapped"]} if spaces else set()
        if not (needed := {name: arm for name, arm in listed.items() if name in heads}):
            return values
        comparison = arms.comparison(self._link, settings, needed)
        # The run is not stored, so that a check adds nothing to anyone's runs.
        run = Run.of(self._store.add_arm(recipe, self._device) for recipe in comparison.resolved())
        statuses = self._scheduler.train(run.arms)
        for status in statuses:
            if status.state == "failed":
                raise TrainingError(status.message)
        if any(status.state == "diverged" for status in statuses):
            return values
        places = arms.places(needed, comparison)
        of_arms = {name.partition(".")[2] for name in named}
        for name, probe in probes.PROBES.items():
            if of_arms & probe.values.keys():
                probes.complete(self._scheduler.lane, self._store, run.arms, name)
        if spaces:
            projected_run = Run.of([run.arms[places[settings["mapped"]]]])
            values |= self._projection_values(projected_run, settings, sorted(spaces - {"latent"}))
        return values | quantities.of_history(history.of_run(self._store, run), places)

    def _projection_values(self, run: Run, settings: Mapping[str, Any], kinds: list[str]) -> Values:
        while True:
            projected = distortion.project(
                self._store, self._projections, "claims", run, settings, kinds
            )
            if projected.failure:
                raise TrainingError(projected.failure)
            if not projected.pending:
                return projected.values()
            time.sleep(0.2)
