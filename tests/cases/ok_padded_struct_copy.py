"""Every member is set before the struct is copied whole; only its padding is never written."""

import numpy as np
import pyopencl as cl

SRC = """
typedef struct { char tag; int value; short weight; } Entry;

__kernel void make_entries(__global Entry *out)
{
    __local Entry staged[8];
    int gid = get_global_id(0), lid = get_local_id(0);
    Entry e;
    e.tag = gid % 3;
    e.value = gid * 100;
    e.weight = -gid;
    staged[lid] = e;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[gid] = staged[lid ^ 1];
}
"""

ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
prg = cl.Program(ctx, SRC).build()
mf = cl.mem_flags

entry = np.dtype([("tag", np.int8), ("value", np.int32), ("weight", np.int16)], align=True)
out = np.empty(16, dtype=entry)
out_buf = cl.Buffer(ctx, mf.WRITE_ONLY, out.nbytes)
prg.make_entries(queue, out.shape, (8,), out_buf)
cl.enqueue_copy(queue, out, out_buf)
source = np.arange(16) ^ 1
assert np.array_equal(out["tag"], source % 3)
assert np.array_equal(out["value"], source * 100)
assert np.array_equal(out["weight"], -source)
queue.finish()
