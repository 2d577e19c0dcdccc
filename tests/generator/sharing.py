"""Ways for work-items to share memory without barriers. Most cannot be proved free of races before the launch.

Each is correct unless it is given a Clash. Its result then goes to `sink`, which decides nothing, so that one race
cannot cause another.
"""

from dataclasses import dataclass

import numpy as np

from generator.draft import MARK, MOST_TRIPS
from generator.expressions import VARIABLES, address, condition, data_condition, value
from generator.memory import SCALAR_SIZES, Cells, array, permutation, table

MOST_LAUNCHES = 2


@dataclass
class Clash:
    """Two work-items, by global linear id, that must meet."""

    first: int
    second: int

    def __str__(self):
        return f"(id == {self.first} || id == {self.second})"


def mark(flaw):
    return f" {MARK}" if flaw else ""


def result(k, flaw):
    return "sink" if flaw else k.one_of(*VARIABLES)


def guard(k, clash):
    if k.chance(0.3):
        return ""
    test = k.pick(lambda: data_condition(k), lambda: condition(k))
    return f"if ({test} || {clash}) " if clash else f"if {test} "


def distinct(k, clash):
    """Two writes of the same value are no race."""
    return f"({value(k, 1)} << 1 | (id == {clash.first}))" if clash else value(k, 1)


def redirected(entries, clash):
    """The first work-item gets the entry of the second."""
    if not clash:
        return None
    flawed = np.array(entries)
    flawed[clash.first] = flawed[clash.second]
    return flawed


def scatter(k, clash=None):
    spacing = k.one_of(1, 1, 1, 3, 67)
    cells = Cells(k, "global", k.items * spacing)
    order = permutation(k, k.items) * spacing
    at = f"{table(k, order, redirected(order, clash))}[id]"
    return f"{guard(k, clash)}{k.one_of(cells.store, cells.update)(at, distinct(k, clash))}{mark(clash)}"


def update_in_place(k, clash=None):
    """What a cell holds decides whether it is written."""
    cells = Cells(k, "global", k.items)
    order = permutation(k, k.items)
    own, source = f"{table(k, order)}[id]", f"{table(k, order, redirected(order, clash))}[id]"
    forced = f" || {clash}" if clash else ""
    return f"""{{ uint old = {cells.load(source)};{mark(clash)}
if (old % 4 < {k.one_of(1, 2, 3)}{forced}) {cells.store(own, f"old + {value(k, 1)}")} }}{mark(clash)}"""


def red_and_black(k, clash=None):
    """Writes the even cells, and reads any of the odd ones between them."""
    cells = Cells(k, "global", 2 * k.items)
    sources = 2 * k.data.integers(0, k.items, k.items) + 1
    flawed = None
    if clash:
        flawed = sources.copy()
        flawed[clash.first] = 2 * clash.second
    read = f"{result(k, clash)} += {cells.load(f'{table(k, sources, flawed)}[id]')};{mark(clash)}"
    write = f"{guard(k, clash)}{cells.store('2 * id', value(k, 1))}{mark(clash)}"
    return "\n".join(k.random.sample([read, write], 2))


def segments(k, clash=None):
    """Each work-item has a run of cells of its own length, as the rows of a sparse matrix do."""
    lengths = k.data.integers(0, k.one_of(3, 6, 20), k.items)
    if clash:
        lengths[[clash.first, clash.second]] += 1
    starts = np.cumsum(lengths) - lengths
    flawed = None
    if clash:
        flawed = starts.copy()
        flawed[clash.first], lengths[clash.first] = starts[clash.second] + lengths[clash.second] - 1, 1
    cells = Cells(k, "global", int(starts[-1] + lengths[-1]) + 1)
    first, count = table(k, starts, flawed), table(k, lengths)
    access = k.one_of(cells.store, cells.update)("at", f"2 * at + {distinct(k, clash)}")
    return f"for (uint at = {first}[id]; at < {first}[id] + {count}[id]; at++) {access}{mark(clash)}"


def packed_vectors(k, clash=None):
    """With a clash, the last lane of one vector lies on the first of another."""
    scalar, lanes = k.one_of(*SCALAR_SIZES), k.one_of(2, 3, 4, 8)
    starts = permutation(k, k.items) * 2 * lanes + k.data.integers(0, 2, k.items)
    flawed = redirected(starts, clash)
    if clash:
        flawed[clash.first] += lanes - 1
    name = array(k, "global", scalar, 2 * lanes * k.items, SCALAR_SIZES[scalar])
    lanes_value = f"({scalar}{lanes})(({scalar}){distinct(k, clash)})"
    return f"{guard(k, clash)}vstore{lanes}({lanes_value}, 0, {name} + {table(k, starts, flawed)}[id]);{mark(clash)}"


def raise_flags(k, clash=None):
    """Many work-items write the same value."""
    count = k.one_of(1, 5, 300)
    cells, at, flag = Cells(k, "global", count), address(k, count), "6u"
    if clash:
        at, flag = f"({clash} ? 0 : {at})", f"6u + (id == {clash.first})"
    return f"{guard(k, clash)}{cells.store(at, flag)}{mark(clash)}"


def compact(k, clash=None):
    """With a clash, one work-item looks at the counter without an atomic."""
    capacity = k.items * MOST_LAUNCHES * MOST_TRIPS ** len(k.place.counters)
    cells = Cells(k, "global", capacity, is_unordered=True)
    counter = k.name("count")
    zero = array(k, "global", "uint", 1, 4, flags="READ_WRITE")
    k.arguments[zero].contents[:] = 0
    take = k.one_of(f"atomic_inc({zero})", f"atomic_add({zero}, 1u)", f"{capacity - 1} + atomic_dec({zero})")
    peek = f"\nif (id == {clash.first}) sink += *{zero}; {MARK}" if clash else ""
    return f"{guard(k, clash)}{{\nuint {counter} = {take};{mark(clash)}\n{cells.store(counter, value(k, 1))} }}{peek}"


def atomic_update(k, target, operand):
    """One kind of operation for one array, so that the order does not matter."""
    operation = k.one_of("add", "sub", "min", "max", "or", "xor", "cmpxchg")
    if operation != "cmpxchg":
        return f"atomic_{operation}(&{target}, {operand});"
    swap = f"atomic_cmpxchg(&{target}, seen, seen + step)"
    return f"for (uint step = {operand}, seen = 0, found; (found = {swap}) != seen;) seen = found;"


def count_in_bins(k, clash=None):
    """With a clash, one work-item updates its bin without an atomic."""
    count = k.one_of(1, 16, 1000)
    bins, at = array(k, "global", "uint", count, 4), address(k, count)
    if not clash:
        return f"{guard(k, clash)}{atomic_update(k, f'{bins}[{at}]', value(k, 1))}"
    return f"""if (id == {clash.first}) {bins}[0] = {value(k, 1)}; {MARK}
{guard(k, clash)}atomic_add(&{bins}[{clash} ? 0 : {at}], {value(k, 1)}); {MARK}"""


WITHOUT_BARRIERS = (
    scatter,
    update_in_place,
    red_and_black,
    segments,
    packed_vectors,
    raise_flags,
    compact,
    count_in_bins,
)
