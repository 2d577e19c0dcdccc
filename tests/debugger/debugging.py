"""Scripts to debug, and a way to see what each command answered."""

import re
import textwrap

from support import FINDINGS_STATUS

MARK = "-----8<-----"

REDUCTION = '''
    import sys
    from prelude import cl, np, ctx, queue, buffer

    SOURCE = """
    #define TWICE(x) (2 * (x))
    typedef struct { int id; float3 v; } Body;
    constant int primes[4] = {2, 3, 5, 7};

    float square(float v) {
        float r = v * v;                                     // square
        return r;                                            // return
    }

    kernel void sum(global const float *values, global float *sums, local float *part) {
        int l = get_local_id(0);                             // first
        Body body = {l, (float3)(1, 2, 3)};                  // body
        part[l] = square(values[get_global_id(0)]);          // load
        barrier(CLK_LOCAL_MEM_FENCE);                        // barrier
                                                             // blank
        for (int s = get_local_size(0) / 2; s > 0; s >>= 1) {  // for
            if (l < s)                                       // if
                part[l] += part[l + s];                      // add
            barrier(CLK_LOCAL_MEM_FENCE);                    // again
        }
        if (l == 0)                                          // last
            sums[get_group_id(0)] = part[0];                 // store
    }                                                        // end
    """


    def main(size, width):
        values = (np.arange(size) % 100).astype(np.float32)
        sums = np.zeros(size // width, np.float32)
        out = buffer(sums)
        kernel = cl.Program(ctx, SOURCE).build().sum
        kernel(queue, (size,), (width,), buffer(values), out, cl.LocalMemory(4 * width))  # launch
        cl.enqueue_copy(queue, sums, out)
        print("sums", *sums[:4].astype(int), int(sums.sum(dtype=np.float64)))


    main(*map(int, sys.argv[1:] or (32, 8)))
'''
SUMS = "sums 140 1100 3084 6092 10416\n"


def line_of(script, label):
    """The number of the line that ends in a comment with this label."""
    lines = textwrap.dedent(script).removeprefix("\n").splitlines()
    (number,) = [index + 1 for index, text in enumerate(lines) if re.search(f'(//|#) {label}($|""")', text)]
    return number


def launching(source, *launches, size=8, width=4):
    """A script that passes a buffer of ints, 0, 1, 2 and so on, to each kernel in turn, and prints it."""
    calls = "\n".join(f"program.{name}(queue, ({size},), ({width},), data)" for name in launches or ["k"])
    return (
        "from prelude import cl, np, ctx, queue, buffer\n"
        f'program = cl.Program(ctx, r"""{textwrap.dedent(source)}""").build()\n'
        f"host = np.arange({size}, dtype=np.int32)\n"
        "data = buffer(host)\n"
        f"{calls}\n"
        "cl.enqueue_copy(queue, host, data)\n"
        "print('data', *host[:16])\n"
    )


class Transcript:
    """One batch run. In commands, @label stands for that line's number; in the answers, script.py:N becomes @label."""

    def __init__(self, clscope, script, *commands, **options):
        text = textwrap.dedent(script).removeprefix("\n")
        labels = {
            str(line_of(script, label)): label for label in re.findall(r'(?://|#) (\w+)(?:$|""")', text, re.MULTILINE)
        }
        typed = [re.sub(r"@([a-z]\w*)", lambda label: str(line_of(script, label[1])), each) for each in commands]
        marked = [word for command in typed for word in (f"echo {MARK}", command)]
        self.run = clscope.debug(script, *marked, f"echo {MARK}", **options)
        assert self.run.status in (0, FINDINGS_STATUS), self.run
        self.output = re.sub(
            r"script\.py:(\d+)",
            lambda place: f"@{labels[place[1]]}" if place[1] in labels else place[0],
            self.run.stdout,
        )
        self.entry, *self.answers = self.output.split(MARK + "\n")
        self.commands = commands

    def __getitem__(self, key):
        """The answer to the command at this index, or to the only one with this text."""
        if isinstance(key, str):
            assert self.commands.count(key) == 1
            key = self.commands.index(key)
        return self.answers[key % len(self.commands)]

    def value(self, key):
        return re.fullmatch(r"\$\d+ = (.*)\n", self[key])[1]

    @property
    def stops(self):
        """Each stop after the entry, as "Breakpoint 1, sum at @add, work-item (5,0,0)"."""
        return re.findall(r"^(?:[A-Z][\w ]*, )?\w+ at \S+, work-item \S+$", "".join(self.answers), re.MULTILINE)

    @property
    def places(self):
        """Each stop as "@add 5"."""
        return [" ".join(re.search(r"at (\S+), work-item \((\d+)", stop).groups()) for stop in self.stops]
