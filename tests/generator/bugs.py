"""The bugs that can be planted. Each marks the lines that its finding must name, and tells the host if it happened."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from generator import cooperation, sharing
from generator.cooperation import MISSING_BARRIER, WRONG_FENCE
from generator.draft import INPUT_SIZE, MARK, REACHED
from generator.expressions import VARIABLES, address, data_condition, index, value
from generator.memory import Cells, array
from generator.sharing import Clash


@dataclass(frozen=True)
class Bug:
    kind: str
    write: Callable
    fits: Callable = lambda place: True
    is_wrong_fence: bool = False
    least_groups: int = 1

    @property
    def fixes_results(self):
        """A dropped write and a read of zero leave nothing to the order of work-items."""
        return self.kind not in ("data-race", "barrier-divergence")


def in_kernel(place):
    return not place.in_function


def together(place):
    return place.is_together


def at_top(place):
    return place.is_top


def sometimes(k, lines):
    """`lines` do wrong for the work-items for which `bad` is true."""
    last = f"id == {k.items - 1}"
    test = k.one_of(last, f"id == {k.random.randrange(k.items)}", data_condition(k), f"{index(k)} % 5 == 1 || {last}")
    return f"{{ bool bad = {test};\nif (bad) {REACHED}\n{lines} {MARK}\n}}"


def outside(k, size, inside):
    return f"(bad ? {k.one_of(size, size, size + 1, size + 1000, -1, -3)} : (int){inside})"


def read_or_write(k, element):
    return k.one_of(f"{k.one_of(*VARIABLES)} += {element};", f"{element} = {value(k, 1)};", f"{element} ^= x;")


def overrun_shared(k, space):
    count, own = (k.items, "id") if space == "global" else (k.group_items, "l")
    cells = Cells(k, space, count, is_written=True)
    at = f"(bad ? {k.one_of(count, count, count + 1, count + 1000)} : {own})"
    return sometimes(k, k.one_of(f"a += {cells.load(at)};", cells.store(at, value(k, 1)), cells.update(at, "x")))


def overrun_input(k):
    at = outside(k, INPUT_SIZE, address(k, INPUT_SIZE))
    straddle = f"b ^= sum4(vload4(0, in + (bad ? {INPUT_SIZE - 3} : {address(k, 99)})));"
    return sometimes(k, k.one_of(f"a += in[{at}];", f"a += *({data_condition(k)} ? in + {at} : &in[{at}]);", straddle))


def overrun_private(k):
    element = k.one_of(
        f"own[{outside(k, 6, address(k, 6))}]",
        f"grid[0][bad ? 3 : {address(k, 3)}]",
        f"grid[{outside(k, 2, address(k, 2))}][1]",
        f"e.parts[{outside(k, 3, address(k, 3))}]",
    )
    return sometimes(k, read_or_write(k, element))


def overrun_constant(k):
    return sometimes(k, f"c += PRIMES[{outside(k, 8, address(k, 8))}];")


def misalign(k):
    space, own, count = k.one_of(("global", "id", k.items), ("local", "l", k.group_items))
    kind, shift = k.one_of(("ushort", 1), ("uint", 2), ("uint", 1), ("ulong", 4), ("uint2", 4), ("uint4", 8))
    name = array(k, space, "uint4", 2 * count, 16)
    element = f"(*({space} {kind} *)(({space} uchar *)&{name}[2 * {own}] + (bad ? {shift} : 0)))"
    read = f"d += sum{kind[-1]}({element});" if kind[-1].isdigit() else f"d += {element};"
    return sometimes(k, k.one_of(read, f"{element} = x;"))


def violate_flags(k):
    flags = k.one_of("READ_ONLY", "WRITE_ONLY")
    cells = Cells(k, "global", k.items, flags=flags)
    allowed, forbidden = f"a += {cells.load('id')};", cells.store("id", value(k, 1))
    if flags == "WRITE_ONLY":
        allowed, forbidden = forbidden, allowed
    return sometimes(k, f"{allowed}\nif (bad) {forbidden}")


def use(k, unwritten):
    carried = k.one_of(unwritten, f"({unwritten} + a)", f"({unwritten} ^ x)", f"(v + {unwritten}).y")
    return k.one_of(
        f"mine[2] = {carried};",
        f"if ({carried} & 1) mine[3]++;",
        f"b += in[{carried} & 63];",
        f"atomic_add(&totals[1], {carried});",
    )


def unwritten_private(k):
    declaration, element = k.one_of(
        ("uint u;", "u"), (f"uint u[4], at = {address(k, 4)};", "u[at]"), ("uint4 u;", "u.z"), ("Entry u;", "u.value")
    )
    return sometimes(k, f"{declaration}\nif (!bad) {element} = {value(k, 1)};\n{use(k, element)}")


def unwritten_shared(k, space):
    """The odd cells are never written."""
    count, own = (k.items, "id") if space == "global" else (k.group_items, "l")
    cells = Cells(k, space, 2 * count, is_written=False)
    lines = [cells.store(f"2 * {own}", value(k, 1)), f"uint u = {cells.load(f'2 * {own} + bad')};", use(k, "u")]
    return sometimes(k, "\n".join(lines))


def divide(k):
    sign, divisor = k.one_of(*"/%"), f"({value(k, 1)} % 99 + 1)"
    quotient = k.one_of(
        f"{value(k, 1)} {sign} (bad ? 0 : {divisor})",
        f"(ulong){value(k, 1)} {sign} ({divisor} * !bad)",
        f"sum4(v {sign} (uint4)(1, 2, !bad, {divisor}))",
        f"(bad ? INT_MIN : (int)x) {sign} (bad ? -1 : (int){divisor})",
        f"(long)(bad ? LONG_MIN : x) {sign} (long)(bad ? -1 : 5)",
    )
    return sometimes(k, f"{k.one_of(*VARIABLES)} += {quotient};")


def diverge(k):
    """Whoever misses the first barrier goes no further than the second."""
    culprit = k.random.randrange(k.items)
    odd_one, wait = f"id == {culprit}", f"barrier(CLK_LOCAL_MEM_FENCE); {MARK}"
    wrong = k.one_of(
        f"if ({odd_one}) {wait}",
        f"if (!({odd_one})) {wait}",
        f"if ({odd_one}) return;",
        f"if ({odd_one}) {wait}\nelse {wait}",
        f"for (uint turn = {odd_one}; turn < 2; turn++) {wait}",
    )
    return f"if ({odd_one}) {REACHED}\n{wrong}\n{wait}"


def clash(write, in_one_group):
    def planted(k):
        pair = Clash(*k.two_items(in_one_group))
        return f"if (id == {pair.first}) {REACHED}\n{write(k, clash=pair)}"

    return Bug("data-race", planted, together if in_one_group else at_top, least_groups=1 if in_one_group else 2)


def flawed(write, flaw):
    return Bug("data-race", lambda k: f"{REACHED}\n{write(k, flaw=flaw)}", together, flaw == WRONG_FENCE)


def every_bug():
    yield "out-of-bounds/input", Bug("out-of-bounds", overrun_input)
    yield "out-of-bounds/private", Bug("out-of-bounds", overrun_private)
    yield "out-of-bounds/constant", Bug("out-of-bounds", overrun_constant)
    yield "misaligned", Bug("misaligned-access", misalign, in_kernel)
    yield "access-violation", Bug("access-violation", violate_flags, in_kernel)
    yield "uninitialized/private", Bug("uninitialized-value", unwritten_private)
    yield "arithmetic", Bug("undefined-arithmetic", divide)
    yield "divergence", Bug("barrier-divergence", diverge, together)
    for space in ("global", "local"):
        yield f"out-of-bounds/{space}", Bug("out-of-bounds", partial(overrun_shared, space=space), in_kernel)
        yield f"uninitialized/{space}", Bug("uninitialized-value", partial(unwritten_shared, space=space), in_kernel)
        yield f"race/{space}/scatter_in_group", clash(partial(cooperation.scatter_in_group, space=space), True)
        for write in (cooperation.exchange, cooperation.reduce):
            yield f"race/{space}/no-barrier/{write.__name__}", flawed(partial(write, space=space), MISSING_BARRIER)
            yield f"race/{space}/wrong-fence/{write.__name__}", flawed(partial(write, space=space), WRONG_FENCE)
    for write in (cooperation.histogram, cooperation.copy_in):
        yield f"race/local/{write.__name__}", flawed(write, True)
    for write in sharing.WITHOUT_BARRIERS:
        yield f"race/global/in-group/{write.__name__}", clash(write, True)
        yield f"race/global/between-groups/{write.__name__}", clash(write, False)
    yield "race/global/between-groups/after-barrier", clash(cooperation.read_across_groups, False)


BUGS = dict(every_bug())


def bug_for(seed, pattern=""):
    """Seeds take the bugs whose names contain `pattern` in turn, with races no more than every other time."""
    names = [name for name in BUGS if pattern in name]
    families = [[name for name in names if name.startswith("race") == is_race] for is_race in (True, False)]
    families = [family for family in families if family]
    family = families[seed % len(families)]
    return family[seed // len(families) % len(family)]
