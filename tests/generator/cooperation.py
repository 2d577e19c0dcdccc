"""Ways for the work-items of a group to work together between barriers. Each is correct unless it is given a flaw."""

import numpy as np

from generator.draft import INPUT_SIZE, MARK
from generator.expressions import address, data_condition, shared, value
from generator.memory import Cells, array, permutation, table
from generator.sharing import atomic_update, distinct, guard, mark, redirected, result

FENCES = {"local": "CLK_LOCAL_MEM_FENCE", "global": "CLK_GLOBAL_MEM_FENCE"}
MISSING_BARRIER, WRONG_FENCE = "missing barrier", "wrong fence"


def barrier(k, space, flaw=None):
    if flaw == MISSING_BARRIER:
        return ""
    if flaw == WRONG_FENCE:
        return f"barrier({FENCES['global' if space == 'local' else 'local']});"
    return k.one_of(*[f"barrier({FENCES[space]});"] * 3, f"barrier({' | '.join(FENCES.values())});", "wait_for_all();")


def group_cells(k, space, **options):
    """One cell for each work-item, and a function from a place in the group to the cell's index."""
    if space == "local":
        return Cells(k, space, k.group_items, **options), lambda at: at
    return Cells(k, space, k.items), lambda at: f"(g * {k.group_items} + {at})"


def group_permutations(k):
    entries = np.zeros(k.items, np.uint32)
    for members in k.members():
        entries[members] = permutation(k, k.group_items)
    return entries


def exchange(k, space, flaw=None):
    """Each work-item writes one cell and then reads that of another."""
    count, in_rounds = k.group_items, k.chance(0.4)
    is_written = k.chance(0.5)
    cells, cell = group_cells(k, space, is_written=is_written)
    own = k.pick(
        lambda: "l",
        lambda: f"{count - 1} - l",
        lambda: f"(l + {shared(k)}) % {count}",
        lambda: f"{table(k, group_permutations(k))}[id]",
        lambda: f"({table(k, group_permutations(k))}[id] + turn) % {count}",
    )
    other = f"(at + 1 + {k.one_of(address(k, count - 1), '0', 'turn')}) % {count}"
    # A work-item that moves on each turn may write next the very cell that it has just read.
    first, second = (None, flaw) if in_rounds and k.chance(0.5) and "turn" not in own else (flaw, None)
    return f"""for (uint turn = 0; turn < {2 if in_rounds else 1}; turn++) {{
uint at = {own};
{guard(k, None) if is_written and not flaw else ""}{cells.store(cell("at"), value(k, 1))}{mark(flaw)}
{barrier(k, space, first)}
{result(k, flaw)} += {cells.load(cell(other))};{mark(flaw)}
{barrier(k, space, second)}
}}
{barrier(k, space) if second else ""}"""


def scatter_in_group(k, space, clash=None):
    cells, cell = group_cells(k, space)
    order = group_permutations(k)
    at = cell(f"{table(k, order, redirected(order, clash))}[id]")
    return f"""{guard(k, clash)}{k.one_of(cells.store, cells.update)(at, distinct(k, clash))}{mark(clash)}
{barrier(k, space)}
{result(k, clash)} += {cells.load(cell("l"))};
{barrier(k, space)}"""


def read_across_groups(k, clash):
    """Always wrong: a barrier orders nothing between groups."""
    cells = Cells(k, "global", k.items)
    neighbours = np.zeros(k.items, np.uint32)
    neighbours[k.members()] = np.roll(k.members(), 1, axis=1)
    flawed = neighbours.copy()
    flawed[clash.first] = clash.second
    return f"""{cells.store("id", value(k, 1))} {MARK}
{barrier(k, "global")}
sink += {cells.load(f"{table(k, neighbours, flawed)}[id]")}; {MARK}"""


def reduce(k, space, flaw=None):
    cells, cell = group_cells(k, space, is_written=False)
    return f"""{cells.store(cell("l"), value(k, 1))}
{barrier(k, space)}
for (uint step = {1 << (k.group_items - 1).bit_length() - 1}; step > 0; step /= 2) {{
if (l < step && l + step < {k.group_items}) {cells.update(cell("l"), cells.load(cell("l + step")))}{mark(flaw)}
{barrier(k, space, flaw)}
}}
{barrier(k, space) if flaw else ""}
{result(k, flaw)} += {cells.load(cell("0"))};
{barrier(k, space)}"""


def sort_pairs(k, space):
    """What two cells hold decides whether they are swapped."""
    cells, cell = group_cells(k, space, is_written=False)
    return f"""{cells.store(cell("l"), value(k, 1))}
{barrier(k, space)}
for (uint step = 1; step < {k.one_of(2, 8, 64)}; step *= 2) {{
uint partner = l ^ step;
if (partner > l && partner < {k.group_items}) {{
uint low = {cells.load(cell("l"))}, high = {cells.load(cell("partner"))};
if (low > high) {{ {cells.store(cell("l"), "high")} {cells.store(cell("partner"), "low")} }}
}}
{barrier(k, space)}
}}
{result(k, None)} += {cells.load(cell("l"))};"""


def compact_in_group(k, space):
    cells, cell = group_cells(k, space, **({"is_written": False} if space == "local" else {}))
    count = array(k, "local", "uint", 1, 4, is_written=False)
    # What the list holds afterwards depends on the order of the atomics.
    return f"""if (l == {k.random.randrange(k.group_items)}) *{count} = 0;
{barrier(k, "local")}
if {data_condition(k)} {{ uint at = atomic_inc({count}); {cells.store(cell("at"), value(k, 1))} }}
barrier({" | ".join(FENCES.values())});
if (l < 3) for (uint at = 0; at < *{count}; at++) {result(k, None)} += {cells.load(cell("at"))};
barrier({" | ".join(FENCES.values())});
{cells.store(cell("l"), "0u")}
{barrier(k, space)}"""


def histogram(k, flaw=None):
    """With a flaw, the bins are updated without atomics. There are fewer bins than work-items."""
    count = k.random.randint(1, k.group_items - 1)
    bins = array(k, "local", "uint", count, 4, is_written=False)
    target, operand = f"{bins}[{address(k, count)}]", value(k, 1)
    return f"""if (l < {count}) {bins}[l] = 1000;
{barrier(k, "local")}
{f"{target} += {operand}; {MARK}" if flaw else atomic_update(k, target, operand)}
{barrier(k, "local")}
if (l < {count}) {"sink += " + bins + "[l];" if flaw else f"atomic_add(&totals[l % 8], {bins}[l]);"}
{barrier(k, "local")}"""


def copy_in(k, flaw=None):
    """With a flaw, the copy is read before it is waited for."""
    count = k.random.randint(1, 200)
    tile = array(k, "local", "uint", count, 4, is_written=k.chance(0.5))
    source = f"in + {shared(k)} % {INPUT_SIZE - count}u"
    read = f"{result(k, flaw)} += {tile}[{address(k, count)}];{mark(flaw)}"
    wait = "wait_group_events(1, &copied);"
    return f"""{{ event_t copied = async_work_group_copy({tile}, {source}, {count}, 0);{mark(flaw)}
{read if flaw else wait}
{wait if flaw else read}
{barrier(k, "local")} }}"""


def pass_on(k):
    """The barriers are in a function."""
    tile = array(k, "local", "uint", k.group_items, 4, is_written=False)
    return f"{result(k, None)} += pass_on({tile}, l, {address(k, k.group_items)}, {value(k, 1)});"


def cooperate(k):
    space = k.one_of("local", "local", "global")
    if k.chance(0.3):
        return k.one_of(histogram, copy_in, pass_on)(k)
    return k.one_of(exchange, exchange, scatter_in_group, reduce, sort_pairs, compact_in_group)(k, space)
