"""Forward filtering and backward smoothing, over all sequences at once.

Evidence arrives as log densities, and the forward pass keeps it from underflowing. The backward
pass needs only P(state before | state now, x so far), so it handles plain probabilities.
Arrays are (states, sequences) or (states, steps), in the order of `Packed`.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from gdvm.scorespace.batch import Floats, Packed
from gdvm.scorespace.factors import Table


class Smoothed(NamedTuple):
    log_likelihood: Floats
    gamma: Floats
    """P(state | sequence) at each step."""
    counts: Floats
    """Expected uses of each cell of the chain's table: (rows, columns, sequences).

    Unless detail is asked for, the sequences may be summed already, and `entropy` is not valid.
    """
    entropy: Floats
    """The entropy of the posterior over paths, divided among the states."""


def normalised(log_weights: Floats) -> tuple[Floats, Floats]:
    """The softmax and the log-sum-exp of each column."""
    top = log_weights.max(axis=0)
    weights = np.exp(log_weights - top)
    total = weights.sum(axis=0)
    return weights / total, top + np.log(total)


def _log_add(a: Floats, b: Floats) -> Floats:
    """log(exp(a) + exp(b)). On large arrays, the written-out form beats np.logaddexp."""
    if a.size < 400:
        return np.asarray(np.logaddexp(a, b))
    return np.asarray(np.maximum(a, b) + np.log1p(np.exp(-np.abs(a - b))))


def ergodic(table: Table, log_b: Floats, packed: Packed, in_detail: bool) -> Smoothed:
    """Smooth an HMM in which any state may follow any.

    Row 0 of `table` is the initial distribution, and the other rows are the transitions.
    Every state is predicted with at least the table's least probability. So it is enough to
    take each step's largest log density out, and the sum that remains cannot underflow.
    """
    (first, n), *later = packed.times
    start, a = table.p[0], table.p[1:]
    top = log_b.max(axis=0)
    filtered, predicted, total = np.exp(log_b - top), np.empty_like(log_b), np.empty_like(top)
    prior = np.repeat(start[:, None], n, axis=1)
    for now, m in packed.times:
        state = filtered[:, now]
        predicted[:, now] = prior = prior[:, :m]
        state *= prior
        state /= state.sum(axis=0, out=total[now])
        prior = a.T @ state
    log_likelihood = np.bincount(packed.owners, top + np.log(total)).astype(float)

    gamma = filtered.copy()  # It is right already at each sequence's last step.
    for (before, _), (now, m) in zip(packed.times[-2::-1], later[::-1], strict=True):
        gamma[:, before.start : before.start + m] *= a @ (gamma[:, now] / predicted[:, now])
    past, ratio = filtered[:, packed.previous], gamma[:, n:] / predicted[:, n:]
    if not in_detail:
        summed = np.vstack([gamma[:, first].sum(axis=1), past @ ratio.T * a])
        return Smoothed(log_likelihood, gamma, summed[..., None], np.empty(0))

    def by_sequence(rows: Floats) -> Floats:
        return np.array([np.bincount(packed.owners[n:], row, n) for row in rows], float)

    counts = np.array([gamma[:, first], *(by_sequence(row * ratio) for row in past)])
    counts[1:] *= a[..., None]
    backwards = a.T @ entr(past) + entr(a).T @ past - entr(predicted[:, n:])
    entropy = entr(gamma[:, packed.last])
    return Smoothed(log_likelihood, gamma, counts, entropy + by_sequence(ratio * backwards))


def left_to_right(table: Table, log_b: Floats, packed: Packed, in_detail: bool) -> Smoothed:
    """Smooth an HMM that starts in state 0, and at each step stays or moves to the next state.

    A state's row of `table` has the two probabilities. The last state has no row, and stays. A step
    costs time in proportion to the states within reach, not to their square.
    """
    (first, n), *later = packed.times
    k = len(log_b)
    log_stay, log_move = np.append(table.log_p[:, 0], 0.0)[:, None], table.log_p[:, 1:]
    alpha = np.full((k, n), -np.inf)
    alpha[0] = log_b[0, first]
    shares = []  # P(it stayed | state now, x so far), for the states with two ways in.
    for t, (now, m) in enumerate(later, 1):
        old, new = min(t, k), min(t + 1, k)
        stay = alpha[:old, :m] + log_stay[:old]
        alpha[1:new, :m] = alpha[: new - 1, :m] + log_move[: new - 1]
        alpha[0, :m] = stay[0]
        stay = stay[1:]
        alpha[1:old, :m] = both = _log_add(stay, alpha[1:old, :m])
        shares.append(np.exp(stay - both))
        alpha[:new, :m] += log_b[:new, now]

    state, log_likelihood = normalised(alpha)
    gamma, entropy = np.zeros_like(log_b), entr(state)
    reached = state[::-1].cumsum(axis=0)[::-1]  # A path enters each state up to its last, once.
    for t, (now, m) in reversed(list(enumerate(later, 1))):
        old, new, share = min(t, k), min(t + 1, k), shares.pop()
        gamma[:new, now] = after = state[:new, :m].copy()
        if in_detail:
            entropy[1:old, :m] += state[1:old, :m] * (entr(share) + entr(1 - share))
        state[1:old, :m] *= share
        if old < new:
            state[old, :m] = 0
        state[: new - 1, :m] += after[1:] - state[1:new, :m]
    gamma[:, first] = state
    if in_detail:
        visits = np.array([np.bincount(packed.owners, row) for row in gamma])
    else:
        visits, reached = gamma.sum(axis=1, keepdims=True), reached.sum(axis=1, keepdims=True)
    counts = np.stack([np.maximum(visits - reached, 0)[:-1], reached[1:]], axis=1)
    return Smoothed(log_likelihood, gamma, counts, entropy)
