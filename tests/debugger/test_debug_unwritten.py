"""Memory that was never written, and what `set var` does to it and to the stops."""

import pytest
from debugging import REDUCTION, Transcript, launching

PARTLY_WRITTEN = """
    typedef struct { int id; float2 at; } Point;
    kernel void k(global int *data) {
        local int tile[16];
        int l = get_local_id(0), own[3];
        Point point;
        tile[l] = 0;
        own[1] = point.at.y = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = own[1];  // store
    }"""

UNWRITTEN_USES = '''
    from prelude import cl, np, ctx, queue
    data, result = cl.Buffer(ctx, 0, 8), np.zeros(2, np.int32)
    cl.Program(ctx, """kernel void k(global int *data) {
        local int tile[2];
        int single, own[2];
        data[1] = single + own[1] + tile[1] + data[0];  // use
    }""").build().k(queue, (1,), (1,), data)
    cl.enqueue_copy(queue, result, data)
    print("sum", result[1])
'''
REPAIRS = ["set var single = 1", "set var own[1] = 20", "set var tile[1] = 300", "set var data[0] = 4000"]


def test_print_marks_unwritten_parts(clscope):
    prints = ["p tile", "p tile[3]@2", "p own", "p point", "p own[0]", "p own[1]", "p point.at", "p data[0] + l"]
    said = Transcript(clscope, launching(PARTLY_WRITTEN), "b @store", "c", *prints)
    assert [said.value(each) for each in prints] == [
        "{0, 0, 0, 0, <unwritten> <repeats 12 times>}",
        "{0, <unwritten>}",
        "{<unwritten>, 0, <unwritten>}",
        "{id = <unwritten>, at = {<unwritten>, 0}}",
        "0 (unwritten)",
        "0",
        "{<unwritten>, 0}",
        "0",
    ]


FILLS_A_BUFFER = '''
    from prelude import cl, np, ctx, queue
    data = cl.Buffer(ctx, 0, 24)
    cl.enqueue_copy(queue, data, np.int32([7]), device_offset=20)
    cl.Program(ctx, """kernel void k(global int *data) {
        int i = get_global_id(0), own[2];
        own[i % 2] = 0;
        data[i] = i;  // store
    }""").build().k(queue, (4,), (2,), data)
'''


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_global_memory_is_marked_as_of_the_moment_in_view(clscope, engine):
    commands = ["b @store item 3", "c", "p data[0]@6", "p data[i]", "p data[2]", "across own[0]", "item 1", "p *data@6"]
    said = Transcript(clscope, FILLS_A_BUFFER, *commands, flags=["--engine", engine])
    assert said.value("p data[0]@6") == "{0, 1, 2, <unwritten>, <unwritten>, 7}"
    assert (said.value("p data[i]").endswith(" (unwritten)"), said.value("p data[2]")) == (True, "2")
    assert said["across own[0]"].splitlines()[2].split() == ["[0]", "0", "."]
    assert said.value("p *data@6") == "{0, <unwritten>, <unwritten>, <unwritten>, <unwritten>, 7}"


def test_x_marks_unwritten_memory(clscope):
    said = Transcript(clscope, FILLS_A_BUFFER, "b @store item 3", "c", "x/4 data + 2", "x/2xw own")
    assert said["x/4 data + 2"].split()[1:] == ["2", "<unwritten>", "<unwritten>", "7"]
    assert said["x/2xw own"].split()[1:] == ["<unwritten>", "0x00000000"]


def test_a_watchpoint_sees_the_first_write_of_global_memory_whatever_it_held(clscope):
    said = Transcript(clscope, FILLS_A_BUFFER, "watch data[0]", "c", "p data[0]")
    assert said["c"].endswith(" (unwritten), new value = 0\n")
    assert said.value("p data[0]") == "0"


def test_global_memory_is_not_marked_with_its_check_off(clscope):
    said = Transcript(clscope, FILLS_A_BUFFER, "item 3", "p data[0]@3", flags=["--checks", "no-uninitialized"])
    assert said.value("p data[0]@3") == "{0, 1, 2}"


@pytest.mark.parametrize("left_out", [None, *REPAIRS])
def test_set_var_counts_as_a_write(clscope, left_out):
    said = Transcript(clscope, UNWRITTEN_USES, *(each for each in REPAIRS if each != left_out))
    assert said.run.kinds == (["uninitialized-value"] if left_out else [])
    assert left_out or "sum 4321\n" in said.output


@pytest.mark.parametrize("detour", ["item 1", "item 8"])
def test_set_var_on_a_detour_repeats_no_stop(clscope, detour):
    commands = ["b @store", "c", "c", "c", detour, "set var part[7] = 5", "c"]
    assert Transcript(clscope, REDUCTION, *commands).places[-1] == "@store 24"


def test_the_entry_stop_of_a_snippet_is_on_its_line(clscope):
    script = """
        from prelude import np, ctx, queue
        from pyopencl.array import to_device
        from pyopencl.elementwise import ElementwiseKernel
        double = ElementwiseKernel(ctx, "int *x", "x[i] = 2 * x[i] + 1", "twice")  # snippet
        double(to_device(queue, np.arange(5, 9, dtype=np.int32)))
    """
    said = Transcript(clscope, script, "p x[i]", "b @snippet", "c")
    assert "twice at @snippet, work-item (0,0,0)" in said.entry
    assert said.value("p x[i]") == "5"
    assert said.places[0] == "@snippet 0"
