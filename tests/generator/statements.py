"""Assignments, control flow and functions."""

from generator.cooperation import cooperate
from generator.draft import INPUT_SIZE, MOST_TRIPS, OUTPUTS, Place
from generator.expressions import VARIABLES, address, condition, index, shared, value
from generator.sharing import WITHOUT_BARRIERS

# A function sees the same names as the kernel.
PASSED = {"in": "global const uint *", "own": "uint *", "e": "Entry ", "v": "uint4 "}
PASSED |= dict.fromkeys(["out", "totals", "mine"], "global uint *") | dict.fromkeys(["x", "y", "id", "n", "m"], "uint ")
GRID = "ushort grid[2][3] = {{1, 2, 3}, {4, x, y}};"


def private_assignment(k):
    target, operand = k.one_of(*VARIABLES), value(k)
    return k.pick(
        lambda: f"{target} = {operand};",
        lambda: f"{target} += {operand};",
        lambda: f"{target} = {index(k)};",
        lambda: f"own[{address(k, 6)}] ^= {operand};",
        lambda: f"grid[{address(k, 2)}][{address(k, 3)}] += {operand};",
        lambda: f"v.{k.one_of('xy', 'zx', 'hi', 'odd')} += (uint2)({operand}, {target});",
        lambda: f"v = v.wxyz < (uint4)({operand}) ? v + {target} : v.yyzz;",
        lambda: f"{{ Entry f = e; f.tag += {operand}; f.parts[{address(k, 3)}] ^= {target}; e = f; }}",
        lambda: f"{{ Entry two[2] = {{e, renew(e, {operand})}}; e = two[{address(k, 2)}]; }}",
        lambda: f"bump({condition(k, 0)} ? &{target} : &own[1], {operand});",
        lambda: f"{{ uint *to[3] = {{&{target}, own + 2, &e.value}}; *to[{address(k, 3)}] += {operand}; }}",
        lambda: (
            f"{{ union {{ uint word; uchar bytes[4]; }} u = {{{operand}}}; {target} += u.bytes[{address(k, 4)}]; }}"
        ),
        lambda: walk(k, target),
        lambda: partly_written(k, target, operand),
    )


def walk(k, target):
    start = f"in + {address(k, INPUT_SIZE - 8)}"
    return f"for (global const uint *p = {start}, *end = p + {value(k, 0)} % 5; p != end; p++) {target} ^= *p;"


def partly_written(k, target, operand):
    """Unwritten values are there, and are moved about, but decide nothing."""
    return k.one_of(
        f"{{ uint u; bool has = {condition(k)}; if (has) u = {operand}; own[0]++; if (has) {target} += u; }}",
        f"{{ uint u[4], at = {address(k, 4)}; for (int i = at; i >= 0; i--) u[i] = {operand}; {target} += u[at/2]; }}",
        f"{{ uint4 u; u.xz = (uint2)({operand}); {target} += (u + v).z; }}",
        f"{{ Entry u, w; u.value = {operand}; w = u; {target} += w.value; }}",
    )


def global_assignment(k):
    operand = value(k)
    return k.pick(
        lambda: f"mine[{k.random.randrange(OUTPUTS)}] += {operand};",
        lambda: f"mine[{address(k, OUTPUTS)}] ^= {operand};",
        lambda: f"out[{k.items * OUTPUTS} + id] += {operand};",
        lambda: f"((global uchar *)(out + {k.items * (OUTPUTS + 1)}))[{k.items - 1} - id] += {operand};",
        lambda: f"vstore4(v + {operand}, 1, mine);",
        lambda: f"atomic_add(&totals[{k.one_of(shared, index)(k)} % 8], {operand});",
    )


def call(k):
    if not k.functions or k.chance(0.4):
        outer, k.place = k.place, Place(exits=("return a ^ d;",), depth=2, is_together=False, in_function=True)
        parameters = ", ".join(kind + name for name, kind in PASSED.items())
        name = k.name("f")
        k.functions[name] = f"""uint {name}({parameters}, uint l, uint a, uint b) {{
uint c = a + 1, d = b;
{GRID}
{block(k, 1)}
return a + b + c + d + weigh(e) + sum4(v) + grid[1][1];
}}"""
        k.place = outer
    arguments = [*PASSED, "l" if k.uses_groups else "0", value(k, 1), value(k, 0)]
    return f"{k.one_of(*VARIABLES)} = {k.one_of(*k.functions)}({', '.join(arguments)});"


def simple_statement(k):
    if not k.place.in_function and k.chance(0.1):
        return call(k)
    if not k.place.in_function and len(k.place.counters) < 2 and k.chance(0.12):
        return k.one_of(*WITHOUT_BARRIERS)(k)
    return global_assignment(k) if k.chance(0.3) else private_assignment(k)


def loop(k, trips, body, is_shared=False):
    name = k.name("i")
    changes = {"counters": (*k.place.counters, name)}
    if is_shared:
        changes["shared_counters"] = (*k.place.shared_counters, name)
    else:
        changes["exits"] = (*k.place.exits, "break;", "continue;")
    with k.within(**changes):
        text = body()
    start = f"uint {name} = 0, end{name} = {trips} % {MOST_TRIPS + 1};"
    return k.one_of(
        f"for ({start} {name} < end{name}; {name}++) {{\n{text}\n}}",
        f"for ({start} {name} < end{name}; {name}++) {{\n{text}\n}}",
        f"{{ {start} do {{\n{text}\n}} while (++{name} < end{name}); }}",
        f"{{ {start} while ({name}++ < end{name}) {{\n{text}\n}} }}",
    )


def statement(k, depth):
    if depth == 0 or k.chance(0.35):
        return simple_statement(k)

    def inner(*exits):
        with k.within(exits=(*k.place.exits, *exits)):
            return block(k, depth - 1)

    def jump():
        label = k.name("skip")
        return f"{{\n{inner(f'goto {label};')}\n}}\n{label}: ;"

    return k.pick(
        lambda: f"if {condition(k)} {{\n{inner()}\n}}",
        lambda: f"if {condition(k)} {{\n{inner()}\n}} else {{\n{inner()}\n}}",
        lambda: loop(k, value(k, 1), lambda: block(k, depth - 1)),
        lambda: loop(k, shared(k), lambda: block(k, depth - 1)),
        lambda: f"if {condition(k)} {{ {private_assignment(k)} {k.one_of(*k.place.exits or [';'])} }}",
        lambda: (
            f"switch ({value(k, 1)} % 4) {{\ncase 0:\n{inner()}\ncase 1:\n{inner()}\nbreak;\ndefault:\n{inner()}\n}}"
        ),
        jump,
    )


def block(k, depth):
    return "\n".join(f"{k.opening()}{statement(k, depth)}" for _ in range(k.random.randint(1, 2)))


def divergent_block(k, depth, exits=()):
    with k.within(is_together=False, exits=exits):
        return block(k, depth)


def phase(k, depth):
    """Code that all work-items of a group enter together."""
    opening = k.opening()
    if depth == 0:
        makers = [lambda: divergent_block(k, 2), lambda: k.one_of(*WITHOUT_BARRIERS)(k)]
        return opening + (cooperate(k) if k.uses_groups and k.chance(0.6) else k.pick(*makers))

    def inner():
        return f"{phase(k, depth - 1)}\n{phase(k, 0)}"

    def branch():
        test = shared(k)
        with k.within():
            return f"if ({test} % 3 != 1) {{\n{inner()}\n}}"

    return opening + k.pick(lambda: loop(k, shared(k), inner, is_shared=True), branch, inner)
