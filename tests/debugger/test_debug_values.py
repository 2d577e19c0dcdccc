"""Expressions, frames, listings and grids."""

import re

import pytest
from debugging import REDUCTION, SUMS, Transcript, launching, line_of

VALUES = {
    "l": "1",
    "$1 + 0.5f": "1.5",
    "body": "{id = 1, v = {1, 2, 3}}",
    "$.v.z": "3",
    "body.v.zx": "{3, 1}",
    "*(global half *)values": "0",
    "TWICE(s) + 1": "9",
    "(uchar)(255 + l + 1)": "1",
    "part[l + s] / 2": "84.5",
    "part[0]@3": "{208, 81, 100}",
    "square(values[3])": "9",
    "dot(body.v, body.v)": "14",
    "get_global_id(0)": "9",
    "(Body){7, (float3)0.5f}": "{id = 7, v = {0.5, 0.5, 0.5}}",
    "primes": "{2, 3, 5, 7}",
    "sizeof(Body)": "32",
    "l < s && s // remark": "1",
    "vload2(1, values)": "{2, 3}",
    "1.0 / 3": "0.3333333333333333",
    "/x -l": "0xffffffff",
    "/t (int2)(5, 2)": "{101, 10}",
    "/c 65": "65 'A'",
    '/s "a\\033b"': '"a\\033b"',
}
ERRORS = {
    "nope": "use of undeclared identifier 'nope'",
    "l +": "expected expression",
    "part[l": "expected ']'",
    "l); }": "unexpected ')'",
    "values[32]": "out of bounds: 4 bytes at offset 128 of 'values'",
    "part[-1]": "out of bounds",
    "*(global int *)8": "cannot access memory at address 0x8",
    "vload4(0, (global float *)0)": "cannot access memory",
    "values[30]@3": "out of bounds",
    "l / (s - 4)": "division by zero",
    "1 / 0": "division by zero",
    "barrier(CLK_LOCAL_MEM_FENCE)": "cannot wait for other work-items",
    "/q l": "unknown format",
}
OTHERS = [
    "p l++",
    "info locals",
    "info args",
    "ptype body",
    "ptype values",
    "whatis Body *",
    "x/5f values + 2",
    "x/4xb &l",
]


@pytest.fixture(scope="module")
def stopped(module_clscope):
    prints = [f"print {expression}" for expression in [*VALUES, *ERRORS]]
    return Transcript(module_clscope, REDUCTION, "tbreak @add item 9", "c", *prints, *OTHERS, "p l", "p part + 2")


@pytest.mark.parametrize("expression", VALUES)
def test_print(stopped, expression):
    assert stopped.value(f"print {expression}") == VALUES[expression]


@pytest.mark.parametrize("expression", ERRORS)
def test_a_bad_expression_is_one_line(stopped, expression):
    (line,) = stopped[f"print {expression}"].splitlines()
    assert line.startswith("Error: ")
    assert ERRORS[expression] in line


def test_looking_changes_nothing(stopped):
    assert "taken back" in stopped["p l++"]
    assert stopped.value("p l") == "1"
    assert stopped.output.endswith(SUMS)


def test_variables_types_and_memory(stopped):
    assert stopped["info locals"] == "s = 4\nl = 1\nbody = {id = 1, v = {1, 2, 3}}\n"
    assert re.match(r"values = \(global const float \*\) 0x\w+ <values>\nsums = ", stopped["info args"])
    assert stopped.value("p part + 2").endswith(" <part + 2>")
    assert stopped["ptype body"] == "type = Body {\n    int id;\n    float3 v;\n}\n"
    assert stopped["ptype values"] == "type = global const float *\n"
    assert stopped["whatis Body *"].startswith("type = Body *, where Body is {")
    assert re.sub(r"0x\w+:", "", stopped["x/5f values + 2"]).split() == ["2", "3", "4", "5", "6"]
    assert stopped["x/4xb &l"].split()[1:] == ["0x01", "0x00", "0x00", "0x00"]


def test_frames_lead_from_the_kernel_into_the_host(clscope):
    commands = ["b square item 3", "c", "bt", "p l", "up", "print l", "frame 2", "info locals", "down 2", "p v"]
    said = Transcript(clscope, REDUCTION, *commands)
    frames = said["bt"].splitlines()
    assert frames[0] == "#0  square (v=3) at @square"
    assert re.fullmatch(r"#1  sum \(.*\) at @load", frames[1])
    assert frames[2] == "#2  main at @launch (host)"
    assert "undeclared" in said["p l"]
    assert (said.value("print l"), said.value("p v")) == ("3", "3")
    assert "kernel(queue, " in said["frame 2"]
    assert "cannot be shown" in said["info locals"]


def test_list_and_display(clscope):
    said = Transcript(
        clscope,
        REDUCTION,
        "list",
        "l",
        "list square",
        "list 1,2",
        "list 999",
        "display/x l + 16",
        "n",
        "undisplay 1",
        "next",
    )
    first = line_of(REDUCTION, "first")
    numbers = [int(line[1:5]) for line in (said["list"] + said["l"]).splitlines()]
    assert numbers == list(range(first - 5, first + 15))
    assert f">{first:4} |     int l = " in said["list"]
    assert "float r = v * v;" in said["list square"]
    assert said["list 1,2"].startswith("    1 | import sys\n")
    assert said["list 999"].startswith("Error: script.py has ")
    assert said["n"].endswith("1: /x l + 16 = 0x10\n")
    assert "l + 16" not in said["next"]


def test_expressions_see_the_macros_and_types_of_their_own_line(clscope):
    script = launching("""
        #define SCALE 2
        #define DEFINE(name) kernel void name(global int *a) { int mine = a[get_global_id(0)]; }
        kernel void k(global int *a) {
            typedef short Small;
            enum Colour { RED, GREEN } colour = GREEN;
            int x = 1, grid[2][2] = {{1, 2}, {3, 4}};
            #pragma unroll
            for (int j = 0; j < 1; j++) {  // loop
                int x = 2;
                switch (x) {
                    case 2: x++;  // case
                }
            }
            do x += 4;
            while (x < 5);  // while
        }
        #undef SCALE
        #define SCALE 3
        DEFINE(made)  // made
        """, "k", "made")  # fmt: skip
    said = Transcript(
        clscope,
        script,
        *["u @loop", "p (Small)SCALE + x", "u @case", "p x + j", "u @while", "p x * 1", "p colour", "p grid[1]"],
        *["b made item 6", "c", "p a[6] + 1", "p ({ while (true) {} 1; })"],
    )
    answers = [
        said.value(each) for each in ("p (Small)SCALE + x", "p x + j", "p x * 1", "p colour", "p grid[1]", "p a[6] + 1")
    ]
    assert answers == ["3", "2", "5", "GREEN", "{3, 4}", "7"]
    assert said[-1].startswith("Error: the expression ")


def test_included_files_and_f_strings_show_the_users_text(clscope):
    clscope.write("helpers.h", b"// caf\xe9\r\nint twice(int v) {\r\n\treturn v + v;\r\n}")
    script = '''
        from prelude import cl, np, ctx, queue, buffer
        step = 7
        cl.Program(ctx, f"""
            #include "helpers.h"
            kernel void k(global int *a) {{
                a[get_global_id(0)] = twice({step});  // call
            }}""").build("-I .").k(queue, (2,), None, buffer(np.zeros(2, np.int32)))
    '''
    said = Transcript(clscope, script, "break helpers.h:3", "c", "p v + 1", "up")
    assert "twice({step});" in said.entry
    assert "=> a[get_global_id(0)] = twice(7);" in said.entry
    assert said.stops == ["Breakpoint 1, twice at helpers.h:3, work-item (0,0,0)"]
    assert said.value("p v + 1") == "8"
    assert "at @call" in said["up"]


TILES = '''
    from prelude import cl, np, ctx, queue, buffer
    cl.Program(ctx, """kernel void k(global int *a) {
        local int tile[2][4], large[1024];
        int x = get_local_id(0), y = get_local_id(1);
        if (x < 3) tile[y][x] = 10 * y + x;  // fill
        barrier(CLK_LOCAL_MEM_FENCE);
        int mine = x * y;  // mine
        if (x == 1)  // test
            tile[y][x] = mine = 99;  // change
        barrier(CLK_LOCAL_MEM_FENCE);
        large[x + 4 * y] = 0;  // after
    }""").build().k(queue, (8, 2), (4, 2), buffer(np.zeros(1, np.int32)))
'''


def rows(grid):
    return [" ".join(line.split()) for line in grid.splitlines()]


def test_grids_have_the_shape_of_the_array_or_the_group(clscope):
    said = Transcript(
        clscope,
        TILES,
        *["b @test item 5,1", "c", "n", "across x + y", "rs", "until @after", "local tile", "across mine"],
        *["info items", "local large", "local/a large", "local x"],
    )
    assert rows(said["across x + y"]) == [
        "x + y: int",
        "0 1 2 3",
        "[0] - 1 - -",
        "[1] - 2 - -",
        "(- does not get here)",
    ]
    assert rows(said["local tile"]) == [
        "tile: int [2][4]",
        "0 1 2 3",
        "[0] 0 99 2 .",
        "[1] 10 99* 12 .",
        "(. unwritten; * changed since the last stop)",
    ]
    assert rows(said["across mine"])[2:4] == ["[0] 0 99* 0 0", "[1] 0 99* 2 3"]
    assert "* 1 running at @after: (5,1,0)" in rows(said["info items"])
    assert len(rows(said["local large"])) < 25 < len(rows(said["local/a large"]))
    assert said["local x"] == "Error: 'x' is not in local memory\n"
