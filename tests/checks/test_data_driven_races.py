"""Races that no proof can decide, because tables in memory say which work-item touches what."""

import itertools
import os
import random
from collections import defaultdict

import numpy as np
import pyopencl as cl
import pytest
from checked_launches import only_when_checked

from support import forget_findings

pytestmark = [pytest.mark.kernel, only_when_checked]

KERNEL_COUNT = int(os.environ.get("RANDOM_KERNELS", "80"))
SIZES = {"char": 1, "short": 2, "int": 4, "int2": 8, "int4": 16}
READ, WRITE, ATOMIC, UPDATE = range(4)
KINDS = [
    [WRITE], [READ, WRITE], [READ, WRITE], [READ, WRITE, ATOMIC], [READ, ATOMIC], [UPDATE], [UPDATE, WRITE],
    [UPDATE, READ, ATOMIC],
]  # fmt: skip


class TableKernel:
    """Each statement has a row of places, of switches and of values. A race hinges on a few cells, or on none."""

    def __init__(self, seed):
        self.rng, self.arrays = random.Random(seed), np.random.default_rng(seed)
        self.space = self.rng.choice(["global", "global", "local"])
        self.local = self.rng.choice([8, 24, 64, 256])
        many_groups = 40_000 // self.local if self.space == "global" else 3
        self.items = self.local * self.rng.choice([1, 3, 3, many_groups])
        self.team = self.items if self.space == "global" else self.local
        self.types = self.rng.choice([["int"], ["int"], ["char"], ["int4"], ["int2", "int"], list(SIZES)])
        self.kinds = self.rng.choice(KINDS)
        self.order = self.arrays.permutation(self.team)
        self.length = 16 * (3 * self.team + 1)
        self.lines, self.tables, self.accesses, self.phase = [], [], [], 0
        for _ in range(self.rng.randint(1, 4)):
            self.add_statement()
            fence = self.rng.choice([None, "global", "local", self.space])
            self.lines.append(f"barrier(CLK_{fence.upper()}_MEM_FENCE);" if fence else "")
            self.phase += fence == self.space

    def add_statement(self):
        row, kind = 3 * len(self.tables), self.rng.choice(self.kinds)
        type_name = "int" if kind == ATOMIC else self.rng.choice(self.types)
        ids = np.arange(self.items) % self.team
        start = self.rng.choice([0, 0, 0, 1, self.team - 1, self.team])
        first = f"table[{row} * n]"
        index, places = self.rng.choice(
            [
                (f"{first} + id", start + ids),
                (f"{first} + 2 * id", start + 2 * ids),
                (f"table[{row} * n + i]", start + self.order[ids]),
                (f"table[{row} * n + i]", start + np.minimum(ids, self.team - 2)),
                (first, start + 0 * ids),
            ]
        )
        is_on = self.arrays.random(self.items) < self.rng.choice([1, 1, 0.5, 3 / self.team**0.5, 2 / self.team])
        values = self.rng.choice([np.arange(self.items) % 251, places % 251, 0 * ids + 7])
        cell, value = f"(({self.space} {type_name} *)data)[{index}]", f"table[{row + 2} * n + i]"
        action = {
            READ: f"sum += any({cell})",
            WRITE: f"{cell} = ({type_name}){value}",
            UPDATE: f"{cell} = {cell} * ({type_name}){value}",
            ATOMIC: f"atomic_add(&{cell}, 1)",
        }[kind]
        self.lines.append(f"if (table[{row + 1} * n + i]) {action};")
        self.tables.append([places, is_on, values])
        self.accesses.append((kind, self.phase, SIZES[type_name], np.flatnonzero(is_on), places, values))

    def text(self):
        clear = "for (int k = id; k < length; k += get_local_size(0)) data[k] = 0; barrier(CLK_LOCAL_MEM_FENCE);"
        return "\n".join(
            [
                f"kernel void k({self.space} char *data, global const int *table, global int *sums, int length) {{",
                f"int i = get_global_id(0), n = get_global_size(0), id = get_{self.space}_id(0), sum = 0;",
                clear if self.space == "local" else "",
                *self.lines,
                "sums[i] = sum; }",
            ]
        )

    def has_race(self):
        grain = min(4, *(size for _, _, size, *_ in self.accesses))
        cells = defaultdict(list)
        for kind, phase, size, items, places, values in self.accesses:
            for item, place, value in zip(items.tolist(), places[items].tolist(), values[items].tolist(), strict=True):
                for byte in range(0, size, grain):
                    use = (kind, phase, item // self.local, item, 0 if byte % 4 else value)
                    cells[item // self.team, place * size + byte].append(use)
        return any(self.races_among(uses) for uses in cells.values() if len(uses) > 1)

    @staticmethod
    def races_among(uses):
        by_class = defaultdict(list)
        for use in uses:
            by_class[use[0], use[4] if use[0] == WRITE else 0].append(use)
        return any(
            a[3] != b[3] and (a[2] != b[2] or a[1] == b[1])
            for some, others in itertools.combinations_with_replacement(by_class.values(), 2)
            if some is not others or some[0][0] == UPDATE
            for a, b in itertools.product(some, others)
        )


def filled(context, values):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.array(values, np.int32))


def contents(queue, buffer):
    values = np.empty(buffer.size // 4, np.int32)
    cl.enqueue_copy(queue, values, buffer)
    return values.tolist()


@pytest.mark.parametrize("seed", range(KERNEL_COUNT))
def test_races_agree_with_the_model(context, queue, findings, seed):
    kernel = TableKernel(seed)
    zeros = [0] * (kernel.length // 4)
    data = filled(context, zeros) if kernel.space == "global" else cl.LocalMemory(kernel.length)
    arguments = data, filled(context, kernel.tables), filled(context, [0] * kernel.items), np.int32(kernel.length)
    cl.Program(context, kernel.text()).build(["-w"]).k(queue, (kernel.items,), (kernel.local,), *arguments).wait()
    assert {finding["kind"] for finding in findings()} == ({"data-race"} if kernel.has_race() else set()), kernel.text()


@pytest.fixture
def add(context, queue):
    kernel = (
        cl.Program(
            context,
            """kernel void add(global int *data, global const int *from, global const int *to, global const int *also) {
              int i = get_global_id(0);
              int value = data[from[i]];
              if (to[i] >= 0) data[to[i]] = value + 1;
              if (also[i] >= 0) data[also[i]] = i;
            }""",
        )
        .build()
        .add
    )
    return lambda data, *tables: kernel(queue, (4,), (2,), data, *(filled(context, t) for t in tables)).wait()


def test_looking_closer_at_a_race_changes_no_memory(context, queue, add, findings):
    parent = filled(context, [10] * 256)
    add(parent.get_sub_region(512, 64), [0, 1, 2, 3], [0, 1, 2, 3], [8, 8, -1, -1])
    assert ["data[8]" in finding["message"] for finding in findings()] == [True]
    after = contents(queue, parent)
    assert after[:136] + after[137:] == [10] * 128 + [11] * 4 + [10] * 123


def test_a_reported_race_does_not_hide_a_later_one(context, add, findings):
    data, none = filled(context, [0] * 16), [-1] * 4
    for _ in range(3):
        add(data, [0, 0, 2, 3], [0, 1, 2, 3], none)
    assert len(findings()) == 1
    add(data, [0, 1, 2, 3], none, [1, -1, -1, -1])
    assert [finding["related"][0]["location"]["text"].split()[1] for finding in findings()] == ["(also[i]"]


STEPS = """kernel void k(global int *out, global const int *to, int steps, int last) {
  local int part[16];
  int l = get_local_id(0), sum = 0;
  part[l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 0; step < steps; step++) part[l] += part[to[step % 2] ^ l];
  if (get_group_id(0) == last) sum = part[15 - l];
  out[get_global_id(0)] = sum;
}"""


def counts_by_line(found):
    return {finding["location"]["text"].split()[0]: finding["count"] for finding in found}


def test_a_line_that_is_known_to_race_is_still_checked_against_the_others(context, queue, findings):
    kernel = cl.Program(context, STEPS).build().k
    arguments = filled(context, [0] * 64), filled(context, [1, 2]), np.int32(2)
    for lasts, lines in (([-1, -1, 3], {"for", "if"}), ([-1], {"for"})):
        for last in lasts:
            kernel(queue, (64,), (16,), *arguments, np.int32(last)).wait()
        assert counts_by_line(findings()).keys() == lines
        forget_findings()


@pytest.mark.parametrize(("last", "lines"), [(-1, {"for"}), (63, {"for", "if"})])
def test_a_long_search_that_starts_with_the_first_groups_misses_no_line(context, queue, findings, last, lines):
    arguments = filled(context, [0] * 1024), filled(context, [1, 2]), np.int32(2500), np.int32(last)
    cl.Program(context, STEPS).build().k(queue, (1024,), (16,), *arguments).wait()
    counts = counts_by_line(findings())
    assert counts.keys() == lines
    assert (counts["for"] > 1000) == ("if" in lines)


@pytest.mark.parametrize(
    ("body", "races"),
    [
        ("int old = data[places[i]]; if (i == 0) data[places[i]] = old + 1;", True),
        ("int old = data[places[i]]; barrier(CLK_GLOBAL_MEM_FENCE); data[places[i]] = 7 + 0 * old;", False),
        ("int k = places[i], old = data[k]; k += 2 * i; data[k] = old + 1;", True),
        ("int old, k = 0; do old = data[places[i] + i * k]; while (++k < 2); data[places[i] + i] = old;", True),
        ("data[places[i] + i + 4] += 1; data[places[i]] = data[i + 4];", True),
        ("data[places[i] + i + 8] += 1; data[places[i]] = data[i + 8] - i;", False),
        ("data[places[i] + i + 8] += 1; data[data[i + 8] - 9] = i;", False),
    ],
)
def test_updates_in_place_hide_no_race_and_invent_none(context, queue, findings, body, races):
    source = f"kernel void k(global int *data, global const int *places) {{ int i = get_global_id(0); {body} }}"
    cl.Program(context, source).build().k(queue, (4,), (4,), filled(context, range(12)), filled(context, [0] * 4))
    assert {finding["kind"] for finding in findings()} == ({"data-race"} if races else set())


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("if (work_group_any(old)) sums[to[i] / 64] += 1;", ["data-race"]),
        ("if (sub_group_broadcast(old, 0)) sums[to[i] / 64] += 1;", ["data-race"]),
        ("sums[get_group_id(0) * 16 + work_group_scan_exclusive_add(old)] = i; *flag = 1 + 0 * to[i];", []),
        ("sums[sub_group_shuffle(i, old * get_sub_group_local_id())] = i; *flag = 1 + 0 * to[i];", []),
        ("alias[i] = old * i; sums[same[i]] = i; *flag = 1 + 0 * to[i];", []),
        ("alias[i] = (1 - old) * i; sums[same[i]] = i;", ["data-race"]),
    ],
)
def test_a_second_run_sees_what_the_first_saw(context, queue, findings, body, kinds):
    source = f"""kernel void k(global int *ones, global const int *to, global int *sums, global int *flag,
                               global int *alias, global const int *same) {{
      int i = get_global_id(0), old = ones[i];
      ones[i] = 0;
      {body}
    }}"""
    ones, to, sums, flag, alias, other = (filled(context, v) for v in ([1] * 64, range(64), *[[0] * 64] * 4))
    kernel = cl.Program(context, source).build(["-cl-std=CL3.0"]).k
    kernel(queue, (64,), (16,), ones, to, sums, flag, alias, alias if "alias" in body else other).wait()
    assert [finding["kind"] for finding in findings()] == kinds


def test_a_second_run_leaves_other_findings_alone(context, queue, findings):
    source = """kernel void k(global int *mask, global const int *fresh, global int *out, global const int *to) {
      int i = get_global_id(0);
      out[i] = fresh[i] & ~mask[i];
      mask[i] += 1;
      out[64 + to[i]] = to[i];
    }"""
    mask, fresh = filled(context, -(np.arange(64) != 7).astype(int)), cl.Buffer(context, 0, 256)
    arguments = mask, fresh, filled(context, [0] * 65), filled(context, [0] * 64)
    cl.Program(context, source).build().k(queue, (64,), (16,), *arguments).wait()
    assert [("fresh[7]" in finding["message"], finding["count"]) for finding in findings()] == [(True, 1)]


def test_a_race_is_found_that_a_run_in_order_would_not_have(context, queue, findings):
    if os.environ["CLSCOPE_ENGINE"] == "interpreter":
        pytest.skip("it runs in order")
    source = """kernel void k(global int *next, global const int *bins, global int *counts) {
      int first = atomic_inc(next), second = atomic_inc(next);
      if (second != first + 1) counts[bins[first]] += 1;
    }"""
    arguments = (filled(context, values) for values in ([0], [0] * 128, [0]))
    cl.Program(context, source).build().k(queue, (64,), (64,), *arguments).wait()
    assert [finding["kind"] for finding in findings()] == ["data-race"]


def test_a_race_that_may_follow_from_another_is_reported_once_it_occurs_alone(context, queue, findings):
    source = """kernel void k(global int *labels, global const int *to, global int *sizes) {
      labels[to[get_global_id(0)]] = get_global_id(0) % 2;
      sizes[labels[to[get_global_id(0)]]] += 1;
    }"""
    kernel = cl.Program(context, source).build().k
    for to, raced in (([0] * 64, "labels"), (range(64), "sizes")):
        for _ in range(3):
            kernel(queue, (64,), (16,), *(filled(context, values) for values in ([0] * 64, to, [0, 0]))).wait()
        assert [f" of {raced}[" in finding["message"] for finding in findings()] == [True]


def test_a_race_between_groups_counts_every_reader(context, queue, findings):
    source = "kernel void k(global int *u) { int i = get_global_id(0) + 16; u[i] = u[i - 16] + u[i + 16]; }"
    cl.Program(context, source).build().k(queue, (256,), (16,), filled(context, [1] * 288)).wait()
    assert [finding["count"] for finding in findings()] == [240]


def test_the_place_that_a_racing_scatter_missed_is_no_second_bug(context, queue, findings):
    source = """kernel void scatter(global int *out, global const int *to) { int i = get_global_id(0); out[to[i]] = i; }
    kernel void use(global int *out) { out[get_global_id(0)] += 1; }"""
    program, out = cl.Program(context, source).build(), cl.Buffer(context, 0, 16)
    program.scatter(queue, (4,), (2,), out, filled(context, [0, 1, 1, 3]))
    program.use(queue, (4,), (2,), out).wait()
    assert [finding["kind"] for finding in findings()] == ["data-race"]


def test_a_race_is_found_where_stored_addresses_give_the_places(context, queue, findings):
    source = """kernel void count(global int *global *parents, global int *children) {
      int i = get_global_id(0);
      long parent = (global long *)parents[i] - (global long *)parents;
      parents[i] = 0;
      children[parent] += 1;
    }"""
    parents = cl.csvm_empty(context, 8, np.int64)
    cl.enqueue_copy(queue, cl.SVM(parents), parents.ctypes.data + 8 * (np.arange(8) // 2))
    kernel = cl.Program(context, source).build(["-cl-std=CL3.0"]).count
    kernel(queue, (8,), (4,), cl.SVM(parents), filled(context, [0] * 4)).wait()
    assert [finding["kind"] for finding in findings()] == ["data-race"]
