"""The tasks, as tables and pages describe them. gdvm/analysis/tasks.py grades their answers."""

from typing import NamedTuple


class TaskSpec(NamedTuple):
    title: str
    classes: str
    """What to call a data set's classes."""
    scores: tuple[str, ...]
    """The metrics that say how good the answers are. Settings are chosen by the first."""
    loss: str
    """What to call the task's loss."""
    beta: float | None = None
    """The default β, if the loss is smaller than a cross-entropy and so needs a smaller one."""
    initial_log_var: float = 0.0
    """Where σ starts under `auto` and `best`. The Lab's networks do best from 0."""
    paper: str = ""
    """The paper's table for this task. Multi-class data has two, chosen by its colours."""
    points: str = "held-out"
    """What to call the points that are scored."""
    plain_network: str = ""
    """The paper's name for the network without noise, if that is not a CNN."""


TASKS = {
    "multiclass": TaskSpec("Multi-class", "classes", ("accuracy",), "log-loss"),
    "multilabel": TaskSpec(
        "Multi-label",
        "labels",
        ("micro_f1", "macro_f1"),
        "log-loss per label",
        beta=0.03,
        paper="nuswide",
    ),
    "zeroshot": TaskSpec(
        "Zero-shot",
        "classes with attributes",
        ("accuracy",),
        "squared distance",
        beta=0.03,
        initial_log_var=-3.0,
        paper="awa",
        points="unseen-class",
        plain_network="CMT",
    ),
}
