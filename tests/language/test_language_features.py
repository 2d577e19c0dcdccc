import numpy as np
import pyopencl as cl
import pytest
from array_kernels import build, launch

pytestmark = pytest.mark.kernel


def test_work_items_that_share_a_vector_keep_to_their_lanes(context, queue):
    source = """
        kernel void k(global int4* four, global int* packed) {
          int id = get_global_id(0), row = id / 4;
          switch (id % 4) {
            case 0: four[row].x = id; break;
            case 1: four[row].wy = (int2)(id, -id); break;
            case 2: four[row][id % 4] += id; ((global int3*)packed)[row] = (int3)(1, 2, id); break;
            case 3: packed[id] = id;
          }
        }"""
    four, packed = np.ones((16, 4), np.int32), np.zeros((16, 4), np.int32)
    launch(queue, build(context, source).k, 64, four, packed, group=(1,))
    first = 4 * np.arange(16)
    np.testing.assert_array_equal(four.T, [first, -first - 1, first + 3, first + 1])
    np.testing.assert_array_equal(packed.T, [0 * first + 1, 0 * first + 2, first + 2, first + 3])


def test_program_variables_are_shared_by_kernels_and_launches(context, queue):
    source = """
        constant int steps[] = {10, 20, 30};
        typedef struct { char tag; constant int* step; float3 position; global int* total; } State;
        global int totals[2] = {1, 2};
        State state = {'s', &steps[1], (float3)(1, 2, 3), totals + 1};
        global int* constant first = totals;
        kernel void add() { static global int calls; *state.total += *state.step + ++calls; }
        kernel void read(global int* out) {
          vstore4((int4)(*first, totals[1], state.tag + (int)state.position.z, state.step - steps), 0, out);
        }"""
    program = build(context, source)
    launch(queue, program.add, 1)
    launch(queue, program.add, 1)
    out = np.zeros(4, np.int32)
    launch(queue, program.read, 1, out)
    assert out.tolist() == [1, 45, ord("s") + 3, 1]


def test_generic_pointers_know_their_space(context, queue):
    source = """
        int space(int* p) { return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL); }
        kernel void k(global int* out, local int* argument) {
          local int variable;
          int mine;
          int* pointers[] = {out, argument + 3, &variable, &mine};
          out[get_global_id(0)] = space(pointers[get_global_id(0)]);
        }"""
    out = np.zeros(4, np.int32)
    launch(queue, build(context, source, "-cl-std=CL2.0").k, 4, out, cl.LocalMemory(16))
    assert out.tolist() == [1, 2, 2, 4]


def test_structs_inline_functions_overloads_and_kernel_calls(context, queue):
    source = """
        typedef struct { char tag; long3 big; short small; } Mixed;
        inline Mixed doubled(Mixed m) { m.big *= 2; return m; }
        __attribute__((overloadable)) float atomic_add(volatile global float* p, float x) { return *p += x; }
        kernel void inner(global long* out, Mixed m) { out[0] = m.tag + m.big.z + m.small; }
        kernel void k(global long* out, Mixed m, global float* sum) {
          inner(out, doubled(m));
          out[1] = m.big.z;
          out[2] = sizeof m;
          atomic_add(sum, 1.5f);
        }"""
    layout = np.dtype(
        {"names": ["tag", "z", "small"], "formats": ["i1", "i8", "i2"], "offsets": [0, 48, 64], "itemsize": 96}
    )
    out, total = np.zeros(3, np.int64), np.float32([1])
    launch(queue, build(context, source, "").k, 1, out, np.array([(1, 100, 20)], layout)[0], total)
    assert (out.tolist(), total[0]) == ([221, 100, 96], 2.5)


def test_relaxed_maths_changes_no_result(context, queue):
    source = """
        kernel void k(global float* x) {
          size_t i = get_global_id(0);
          x[i] = (x[i] * x[i] + 0.1f) / 3 + 1e6f - 1e6f + __FAST_RELAXED_MATH__ * sin(x[i]);
        }"""
    relaxed, strict = (np.linspace(0, 9, 64, dtype=np.float32) for _ in range(2))
    launch(queue, build(context, source, "-cl-fast-relaxed-math -cl-mad-enable").k, 64, relaxed)
    launch(queue, build(context, source, "-D__FAST_RELAXED_MATH__=1").k, 64, strict)
    np.testing.assert_array_equal(relaxed, strict)


@pytest.mark.parametrize("type_name", ["uchar", "int", "long", "struct { uchar tag; int number; }"])
def test_long_private_arrays_are_filled_and_copied_whole(context, queue, type_name):
    member = ".number" if "struct" in type_name else ""
    source = f"""
        typedef {type_name} Cell;
        typedef struct {{ Cell cells[100]; }} Row;
        kernel void k(global int* out) {{
          const int table[100] = {{{", ".join(str(2 * k) for k in range(100))}}};
          int id = get_global_id(0);
          for (int round = 0; round < 2; round++) {{
            Row row = {{0}}, copy;
            row.cells[(id + round) % 100]{member} = table[id % 100];
            copy = row;
            copy.cells[99 - id % 100]{member} += 1;
            for (int k = 0; k < 100; k++) out[id] += (k + 1) * copy.cells[k]{member};
          }}
        }}"""
    out, ids = np.zeros(150, np.int32), np.arange(150)
    launch(queue, build(context, source).k, 150, out)
    np.testing.assert_array_equal(out, sum(((ids + r) % 100 + 1) * 2 * (ids % 100) + 100 - ids % 100 for r in (0, 1)))


def test_a_struct_by_value_is_a_copy_whether_or_not_it_changes(context, queue):
    source = """
        typedef struct { int cells[50]; } Row;
        int peek(Row row, int k) { return row.cells[k]; }
        int bump(Row row, int k) { row.cells[k] += 1000; return row.cells[k] + row.cells[49 - k]; }
        kernel void k(global Row* rows, global const Row* fixed, global int* out) {
          int id = get_global_id(0), k = id % 50;
          Row before = rows[id], kept = fixed[id];
          rows[id].cells[k] = -1;
          out[id] = before.cells[k] + bump(fixed[id], k) + peek(kept, k);
          for (int step = 0; step < 3; step++) {
            Row next = fixed[(id + step) % 64];
            out[id] += kept.cells[k];
            kept = next;
          }
          if (id % 3 == 0) rows[id] = fixed[63 - id];
        }"""
    fixed, out, ids = np.arange(64 * 50, dtype=np.int32).reshape(64, 50), np.zeros(64, np.int32), np.arange(64)
    rows, own = 2 * fixed, fixed[ids, ids % 50]
    launch(queue, build(context, source).k, 64, rows, fixed, out)
    np.testing.assert_array_equal(out, 6 * own + 1000 + fixed[ids, 49 - ids % 50] + fixed[(ids + 1) % 64, ids % 50])
    np.testing.assert_array_equal(rows[::3], fixed[::-3])
