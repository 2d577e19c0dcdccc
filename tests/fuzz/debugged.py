"""A program for the fuzzers of the debugger's two fronts. It launches often, so that a session outlasts many moves."""

SOURCE = """\
typedef struct { int id; float3 v; uchar tag[3]; } Body;
constant int primes[4] = {2, 3, 5, 7};
int square(int v) {
  int r = v * v;
  return r;
}
kernel void sum(global const int *values, global int *sums, local int *part) {
  int l = get_local_id(0), own[3];
  Body body = {l, (float3)(1, 2, 3)};
  own[l % 3] = l;
  part[l] = square(values[get_global_id(0)]) + primes[own[l % 3] % 4];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int turn = 1; turn < 4; turn++) {
    int s = 8 >> turn;
    if (l < s) part[l] += part[l + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (l == 0) sums[get_group_id(0)] += part[0] + body.id;
}
"""
SCRIPT = """
    from prelude import cl, np, ctx, queue, buffer
    kernel = cl.Program(ctx, open("sum.cl").read()).build().sum
    sums = np.zeros(3, np.int32)
    values, out = buffer(np.arange(24, dtype=np.int32)), buffer(sums)
    for _ in range(100):
        kernel(queue, (24,), (8,), values, out, cl.LocalMemory(32))
    cl.enqueue_copy(queue, sums, out)
    print("sums", *sums)
"""
RESULT = "sums 17400 113400 311800\n"

EXPRESSIONS = ["l", "part[l] + 1", "part[0]@8", "body", "body.v.xy * 2", "*values", "own", "&own[1]", "square(3)",
               "sums[2]", "(char)primes[1]", "get_local_id(0) == 3", "$1", "$", "*(global int *)8", "1 / (l - l)",
               "sizeof(Body)", "(local uchar *)part", "body.tag[0]@3", '"text"', "({ int t = 5; t; })"]  # fmt: skip


def write_program(clscope):
    clscope.write("sum.cl", SOURCE)
    return clscope.write("script.py", SCRIPT)
