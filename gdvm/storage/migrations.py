"""Bring what earlier releases stored into today's form.

A `Format` applies its migration to a file's JSON before it checks the shape, so no other code has
to know about older files. Reading never rewrites a file. The values here say what an older file
meant, so they must not follow today's defaults.
"""

from collections.abc import Mapping
from typing import Any

from gdvm.storage.files import Record


def unchanged(record: Record, _version: int) -> Record:
    return record


def run(record: Record, _version: int) -> Record:
    """A run that was stored before there were shelves does not say so."""
    return {"shelves": False} | record


def shelf_reference(record: Record, _version: int) -> Record:
    """A shelf's entry that does not say whether its run is folded is not folded."""
    return {"folded": False} | record


def watched_points(record: Record, _version: int) -> Record:
    """In format 1 a watched network always had scores, and the size of its data was not stored."""
    return {"total": None, "has_scores": True} | record


def preprocessing(record: Record, _version: int) -> Record:
    """A model may lack a column's training range. It is taken as three standard deviations."""
    if "columns" not in record:
        return record
    return record | {"columns": [_with_range(column) for column in record["columns"]]}


def _with_range(column: Record) -> Record:
    if "categories" in column:
        return column
    reach = 3 * column["scale"]
    return {"low": column["mean"] - reach, "high": column["mean"] + reach} | column


def own_data(record: Record, version: int) -> Record:
    """Data of format 1 keeps its first splits, on which stored arms were trained.

    Its numbered splits pool the user's own parts, a group counts for its first example's class,
    and a study's search samples single examples.
    """
    return {"grouping": []} | record | {"first_splits": version == 1}


def lesson_settings(settings: Mapping[str, Any]) -> Record:
    """Name what a lesson of format 1 meant by leaving β or the schedule out of these settings.

    With the `live` recipe, β was the same for every task and dimension, and a learning rate that
    was named stayed constant.
    """
    if settings.get("recipe", "live") != "live":
        return dict(settings)
    implied: Record = {"beta": 0.1 if settings.get("data") == "cifar10-jpeg-small" else 0.3}
    if "learning_rate" in settings:
        implied["schedule"] = "constant"
    return {**settings, **{name: value for name, value in implied.items() if name not in settings}}


def lesson_experiment(settings: Mapping[str, Any]) -> Record:
    """Migrate the settings of a `try`. In format 1 its dimension slider also left β alone."""
    return {"keep_weight": False} | lesson_settings(settings)
