"""The agent's actions, derived from a lattice, as a table of where each one leads."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from jaxfoil.design.space import Lattice

STRIDE_RATIO = 8  # between one stride and the next coarser one

type Levels = Int[np.ndarray, "designs variables"]


class Actions(NamedTuple):
    names: tuple[str, ...]
    destinations: Int[np.ndarray, "designs actions"]  # lattice rows


def level_counts(lattice: Lattice) -> tuple[int, ...]:
    return tuple(len(variable.levels) for variable in lattice.variables)


def strides(level_count: int) -> tuple[int, ...]:
    """Step sizes in levels, for a variable: 1, 8, 64 and so on, up to half of its span."""
    found = [1]
    while 2 * STRIDE_RATIO * found[-1] < level_count:
        found.append(STRIDE_RATIO * found[-1])
    return tuple(found)


def build_actions(lattice: Lattice) -> Actions:
    """Rest, and a step up and down at each stride of each variable; two levels share one switch.

    Steps stop at a variable's ends. A step onto a missing combination becomes a coordinated move:
    the other variables follow to the nearest valid design. The paper's space gets 12 actions.
    """
    counts = level_counts(lattice)
    codes = np.ravel_multi_index(lattice.levels.T, counts)
    order = np.argsort(codes)
    tied = _tied_variables(lattice)
    moves = {"rest": np.arange(len(codes))}
    for axis, variable in enumerate(lattice.variables):
        for label, level in _steps(lattice.levels[:, axis]).items():
            wanted = lattice.levels.copy()
            wanted[:, axis] = level
            if axis in tied:
                wanted[:, tied] = _nearest_valid(lattice, tied, wanted[:, tied], tied.index(axis))
            place = np.searchsorted(codes, np.ravel_multi_index(wanted.T, counts), sorter=order)
            moves[f"{variable.name} {label}"] = order[place]
    # An odd rule can split the valid designs into islands. A tour of the rows joins them.
    if not _connected(np.column_stack(list(moves.values()))):
        moves["next design"] = np.roll(moves["rest"], -1)
    return Actions(tuple(moves), np.column_stack(list(moves.values())).astype(np.int32))


def _steps(levels: Int[np.ndarray, " designs"]) -> dict[str, Int[np.ndarray, " designs"]]:
    """Each step of one variable, with the level it leads to. Unused levels are stepped over."""
    used, place = np.unique(levels, return_inverse=True)
    if len(used) <= 2:
        return {"switch": used[1 - place]} if len(used) == 2 else {}
    return {
        f"{step:+}": used[np.clip(place + step, 0, len(used) - 1)]
        for stride in strides(len(used))
        for step in (stride, -stride)
    }


def _tied_variables(lattice: Lattice) -> list[int]:
    """The variables that cannot always change alone, because some combinations are missing."""
    counts = level_counts(lattice)

    def is_free(axis: int) -> bool:
        others = np.where(np.arange(len(counts)) == axis, 0, lattice.levels)
        combinations = np.unique(np.ravel_multi_index(others.T, counts))
        return len(combinations) * len(np.unique(lattice.levels[:, axis])) == len(lattice.levels)

    return [axis for axis in range(len(counts)) if not is_free(axis)]


def _nearest_valid(lattice: Lattice, tied: list[int], wanted: Levels, held: int) -> Levels:
    """Replace each missing combination of the tied variables, keeping column `held` as it is."""
    counts = np.array(level_counts(lattice))[tied]
    valid_codes = np.unique(np.ravel_multi_index(lattice.levels[:, tied].T, counts))
    codes, back = np.unique(np.ravel_multi_index(wanted.T, counts), return_inverse=True)
    valid, found = (np.column_stack(np.unravel_index(x, counts)) for x in (valid_codes, codes))
    for missing in np.flatnonzero(~np.isin(codes, valid_codes)):
        candidates = valid[valid[:, held] == found[missing, held]]
        distance = np.square((candidates - found[missing]) / (counts - 1)).sum(axis=1)
        found[missing] = candidates[distance.argmin()]
    return found[back]


def _connected(destinations: Int[np.ndarray, "designs actions"]) -> bool:
    """Whether every design can be reached from every other: all from the first, and back."""
    from_first = np.arange(len(destinations)) == 0
    to_first = from_first.copy()
    known = 0
    while known < (known := from_first.sum() + to_first.sum()):
        from_first[destinations[from_first]] = True
        to_first |= to_first[destinations].any(axis=1)
    return bool(from_first.all() and to_first.all())
