"""A correct program that uses each kind of argument, memory, program and ordering. It leaves heap garbage about, so
that no two runs see the same bytes or addresses in fresh memory."""

import os
import tempfile
import threading
from pathlib import Path

import numpy as np
import pyopencl as cl

SOURCE = """
typedef struct { char tag; double weight; float3 place; } Particle;
typedef struct Node { global struct Node* next; int value; } Node;

kernel void add(global int* a, global const int* b, int n) { a[get_global_id(0)] = b[get_global_id(0)] + n; }
kernel void optional(global int* a, global int* none, local int* scratch, constant int* table) {
    scratch[get_local_id(0)] = table[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = none ? 0 : scratch[3 - get_local_id(0)];
}
kernel void scale(global Particle* p, Particle by, float2 shift) {
    Particle result;
    result.tag = by.tag;
    result.weight = by.weight * get_global_id(0);
    result.place = (float3)(shift, 1);
    p[get_global_id(0)] = result;
}
kernel void mirror(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, how, (int2)(5 - at.x, at.y)));
}
kernel void walk(global Node* node, global int* total) {
    *total = 0;
    for (; node; node = node->next) *total += node->value++;
}
"""

flags = cl.mem_flags
ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
program = cl.Program(ctx, SOURCE).build()
add = program.add
ramp = np.arange(256, dtype=np.int32)


def buffer(array=ramp, access=flags.READ_WRITE):
    return cl.Buffer(ctx, access | flags.COPY_HOST_PTR, hostbuf=array)


def fresh(size=ramp.nbytes, access=flags.READ_WRITE):
    for _ in range(int.from_bytes(os.urandom(1), "little") % 4 + 1):
        buffer(np.frombuffer(os.urandom(size), np.uint8)).release()
    return cl.Buffer(ctx, access, size)


def total(source):
    result = np.empty_like(ramp)
    cl.enqueue_copy(queue, result, source)
    return int(result.sum())


def sub_buffers_and_aliases():
    whole = buffer()
    add(queue, (64,), None, whole[512:], whole[:512], np.int32(1))
    add(queue, (64,), None, whole[512:768], whole, np.int32(2))
    add(queue, (256,), (64,), whole, whole, np.int32(3))
    add(queue, (64,), None, whole[:256], buffer()[512:], np.int32(5))
    add(queue, (32,), None, whole[512:768], whole[:128], np.int32(6))
    add(queue, (16,), None, whole, whole, np.int32(4), global_offset=(100,))
    return total(whole)


def null_and_local():
    result = buffer()
    program.optional(queue, (8,), (4,), result, None, cl.LocalMemory(16), buffer(access=flags.READ_ONLY))
    return total(result)


def half_written():
    first, second, copy = fresh(), fresh(), fresh()
    assert first.flags == flags.READ_WRITE
    add(queue, (128,), None, first, buffer(), np.int32(0))
    cl.enqueue_copy(queue, copy, first, byte_count=512)
    add(queue, (128,), None, second, first, np.int32(0))
    add(queue, (128,), None, second, copy, np.int32(1))
    cl.enqueue_fill_buffer(queue, second, np.int32(7), 512, 512)
    return total(second)


def host_memory():
    shared = cl.Buffer(ctx, flags.USE_HOST_PTR, hostbuf=ramp.copy())
    mapped, hidden = fresh(), fresh(access=flags.READ_WRITE | flags.HOST_NO_ACCESS)
    view, _ = cl.enqueue_map_buffer(queue, mapped, cl.map_flags.WRITE_INVALIDATE_REGION, 0, (256,), np.int32)
    view[:100] = 5
    view.base.release(queue)
    add(queue, (100,), None, hidden, mapped, np.int32(1))
    add(queue, (100,), None, shared, hidden, np.int32(1))
    never_filled = np.frombuffer(bytearray(os.urandom(ramp.nbytes)), np.int32)
    output = cl.Buffer(ctx, flags.WRITE_ONLY | flags.USE_HOST_PTR, hostbuf=never_filled)
    add(queue, (256,), None, output, shared, np.int32(1))
    return total(output)


def structs():
    particle = np.dtype({"names": ["tag", "weight"], "formats": ["i1", "f8"], "offsets": [0, 8], "itemsize": 32})
    by = np.frombuffer(bytearray(b"\0" + os.urandom(7) + bytes(24)), particle)
    by["tag"], by["weight"] = 3, 0.5
    particles = fresh(4 * 32)
    program.scale(queue, (4,), None, particles, by, np.float32([1, 2]))
    return cl.enqueue_copy(queue, by, particles).command_execution_status


def images():
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    pixels = np.arange(3 * 4 * 4, dtype=np.float32)
    create = getattr(cl, "create_image", cl.Image)
    source = create(ctx, flags.READ_ONLY | flags.COPY_HOST_PTR, form, (4, 3), hostbuf=pixels)
    target = create(ctx, flags.WRITE_ONLY, form, (4, 3))
    sampler = cl.Sampler(ctx, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
    program.mirror(queue, (4, 2), None, source, sampler, target)
    cl.enqueue_copy(queue, pixels, target, origin=(0, 0), region=(4, 2))
    return int(pixels.sum())


def pointers_in_svm():
    blocks = [cl.csvm_empty(ctx, 4, np.uint64) for _ in range(3)]
    for index, block in enumerate(blocks):
        following = blocks[index + 1].ctypes.data + 16 if index < 2 else 0
        cl.enqueue_copy(queue, cl.SVM(block), np.uint64([0, 0, following, index + 1]))
    result, walk = buffer(), program.walk
    for _ in range(2):
        walk(queue, (1,), None, cl.SVM(blocks[0][2:]), result)
    return total(result)


def includes():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "inc").mkdir()
        Path(folder, "inc/step.h").write_text('#pragma once\n#include "../base.h"\n#define STEP (BASE + 1)\n')
        Path(folder, "base.h").write_text("#define BASE 40\n")
        Path(folder, "inc/named.h").write_text("#define MORE 1\n")
        source = """
            #define NAMED "named.h"
            #include "step.h"
            #include NAMED
            kernel void step_up(global int* a) { a[get_global_id(0)] += STEP + MORE + EXTRA; }
        """
        built = cl.Program(ctx, source).build(["-I", f"{folder}/inc", "-DEXTRA=2"])
    assert "arg-info" not in built.get_build_info(ctx.devices[0], cl.program_build_info.OPTIONS)
    result = buffer()
    built.step_up(queue, (4,), None, result)
    return total(result)


def linked_and_from_binary():
    header = cl.Program(ctx, "int twice(int x);")
    caller = '#include "twice.h"\nkernel void double_all(global int* a) { a[0] = twice(a[1]); }'
    parts = [
        cl.Program(ctx, caller).compile(headers=[("twice.h", header)]),
        cl.Program(ctx, "int twice(int x) { return 2 * x; }").compile(),
    ]
    result = buffer()
    cl.link_program(ctx, parts).double_all(queue, (1,), None, result)
    cl.Program(ctx, ctx.devices, program.binaries).build().add(queue, (4,), None, result, result, np.int32(9))
    return total(result)


def refused_launch():
    try:
        add(queue, (4,), (1 << 20,), buffer(), buffer(), np.int32(0))
    except cl.LogicError:
        return "refused"


def behind_user_events():
    properties = cl.command_queue_properties
    unordered = cl.CommandQueue(ctx, properties=properties.OUT_OF_ORDER_EXEC_MODE_ENABLE | properties.PROFILING_ENABLE)
    gate, held, free = cl.UserEvent(ctx), buffer(), buffer()
    first = add(unordered, (256,), None, held, held, np.int32(1), wait_for=[gate])
    second = add(queue, (256,), None, held, held, np.int32(2), wait_for=[first])
    add(unordered, (256,), None, free, free, np.int32(3)).wait()
    gate.set_status(cl.command_execution_status.COMPLETE)
    second.wait()
    assert first.command_type == cl.command_type.NDRANGE_KERNEL and first.profile.end >= first.profile.start
    return total(held), total(free)


def in_threads():
    def work(step):
        own, kernel, values = cl.CommandQueue(ctx), cl.Kernel(program, "add"), buffer()
        for _ in range(5):
            kernel(own, (256,), None, values, values, np.int32(step))
        own.finish()

    threads = [threading.Thread(target=work, args=(step,)) for step in (1, 2, 3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


for feature in (
    *(sub_buffers_and_aliases, null_and_local, half_written, host_memory, structs, images, pointers_in_svm, includes),
    *(linked_and_from_binary, refused_launch, behind_user_events, in_threads),
):
    print(feature.__name__, feature(), flush=True)
