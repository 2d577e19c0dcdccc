"""Commands race when nothing orders them, however they happened to run."""

import threading

import numpy as np
import pyopencl as cl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import forget_findings

OUT_OF_ORDER = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
COMPLETE = cl.command_execution_status.COMPLETE


@pytest.fixture
def races(findings):
    """Like `findings`, but a race between the same two lines is reported again each time."""

    def take():
        forget_findings()
        return findings()

    return take


@pytest.fixture
def queues(context):
    return cl.CommandQueue(context), cl.CommandQueue(context)


@pytest.fixture
def data(context):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(64, np.int32))


@pytest.fixture(scope="module")
def program(context):
    source = """
        kernel void store(global int* data, int first) { data[first + get_global_id(0)] = 1; }
        kernel void load(global int* data, global int* out) { out[get_global_id(0)] = data[get_global_id(0)]; }
    """
    return cl.Program(context, source).build()


def fill(queue, data, first=0, count=64, wait_for=None):
    return cl.enqueue_fill_buffer(queue, data, np.int32(1), 4 * first, 4 * count, wait_for=wait_for)


def test_a_race_names_both_commands_and_the_bytes(context, queues, data, program, races):
    program.store(queues[0], (8,), None, data, np.int32(4))
    program.load(queues[1], (8,), None, data, cl.Buffer(context, 0, 32))
    (race,) = races()
    assert (race["kind"], race["detail"], race["kernel"]) == ("command-race", "read-write", "load")
    assert "kernel 'load' reads bytes 16 to 31 of 'data', which kernel 'store' writes" in race["message"]
    assert "program.load" in race["location"]["text"]
    assert "program.store" in race["related"][0]["location"]["text"]


def test_launches_are_judged_by_the_bytes_that_they_touch(queues, data, program, races):
    program.store(queues[0], (32,), None, data, np.int32(0))
    program.store(queues[1], (32,), None, data, np.int32(32))
    assert races() == []


@pytest.mark.parametrize(("first", "is_finished", "count"), [(4, False, 1), (8, False, 0), (4, True, 0)])
def test_a_launch_from_before_the_second_queue_counts(context, races, first, is_finished, count):
    fresh = cl.Context(context.devices)
    store = cl.Program(fresh, "kernel void k(global int* data) { data[get_global_id(0)] = 1; }").build().k
    data, only = cl.Buffer(fresh, 0, 256), cl.CommandQueue(fresh)
    store(only, (8,), None, data)
    if is_finished:
        only.finish()
    fill(cl.CommandQueue(fresh), data, first, 8)
    assert len(races()) == count


def test_rectangles_side_by_side_do_not_race(queues, data, races):
    host = np.zeros(64, np.int32)

    def write_columns(queue, first):
        place = {"buffer_origin": (4 * first, 0), "host_origin": (0, 0), "buffer_pitches": (32,)}
        return cl.enqueue_copy(queue, data, host, region=(16, 8), is_blocking=False, **place)

    # pyopencl waits for a copy when its event is dropped.
    events = [write_columns(queues[0], 0), write_columns(queues[1], 4)]
    assert races() == []
    events.append(write_columns(queues[0], 1))
    assert [race["detail"] for race in races()] == ["write-write"]


def wait_in_a_callback(event):
    called = threading.Event()
    event.set_callback(COMPLETE, lambda _: called.set())
    called.wait()


@pytest.mark.parametrize(
    ("between", "is_ordered"),
    [
        (lambda queue, event: queue.finish(), True),
        (lambda queue, event: event.wait(), True),
        (lambda queue, event: event.command_execution_status, True),
        (lambda queue, event: wait_in_a_callback(event), True),
        (lambda queue, event: cl.enqueue_marker(queue).wait(), True),
        (lambda queue, event: queue.flush(), False),
        (lambda queue, event: cl.enqueue_barrier(queue), False),
    ],
)
def test_what_the_host_sees_end_is_ordered(queues, data, races, between, is_ordered):
    between(queues[0], fill(queues[0], data))
    fill(queues[1], data)
    assert (races() == []) == is_ordered


def test_a_user_event_passes_on_what_the_host_has_seen(context, queues, data, races):
    gate = cl.UserEvent(context)
    fill(queues[0], data, wait_for=[gate])
    fill(queues[1], data).wait()
    gate.set_status(COMPLETE)
    assert races() == []


def test_an_out_of_order_queue_needs_barriers(context, data, races):
    queue = cl.CommandQueue(context, properties=OUT_OF_ORDER)
    for first in range(64):
        fill(queue, data, first, 1)
    cl.enqueue_barrier(queue)
    fill(queue, data)
    assert races() == []
    fill(queue, data)
    assert len(races()) == 1


def test_random_commands_race_exactly_when_no_path_joins_them(context, races):
    command = st.tuples(st.integers(0, 2), st.integers(0, 5), st.integers(1, 2), st.sets(st.integers(0, 7), max_size=3))

    @given(st.lists(command, min_size=2, max_size=8))
    def check(commands):
        queues = [cl.CommandQueue(context, properties=properties) for properties in (0, 0, OUT_OF_ORDER)]
        data = cl.Buffer(context, 0, 32)
        events, ancestors = [], []
        for index, (queue, first, count, wanted) in enumerate(commands):
            awaited = {earlier for earlier in wanted if earlier < index}
            events.append(fill(queues[queue], data, first, count, [events[earlier] for earlier in awaited]))
            parents = awaited | {earlier for earlier in range(index) if commands[earlier][0] == queue != 2}
            ancestors.append(parents.union(*(ancestors[parent] for parent in parents)))
            unordered = [commands[earlier] for earlier in range(index) if earlier not in ancestors[index]]
            assert bool(races()) == any(start < first + count and first < start + n for _, start, n, _ in unordered)

    check()
