"""Progress reports from slow work, for a page or for the command's progress bar."""

from collections.abc import Callable
from typing import Any, NamedTuple

Report = Callable[[str, int, int], None]
"""Takes what is being done, how much of it is done, and the total, which is 0 if unknown.

It may raise, to stop the work.
"""


class Progress(NamedTuple):
    """The latest report of a job."""

    text: str
    done: int = 0
    total: int = 0
    detail: Any = None
    """Whatever else this kind of job has to show meanwhile, such as a t-SNE's points so far."""

    @property
    def share(self) -> float:
        return self.done / self.total if self.total else 0.0
