"""For scripts that meet a limit: a cap on their memory and time, and what an attempt comes to."""

import json
import resource
from pathlib import Path

from prelude import cl, ctx


def cap_memory(more_bytes):
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + more_bytes, resource.RLIM_INFINITY))


def build(source):
    return cl.Program(ctx, source).build("-w", cache_dir=False)


def attempt(action):
    """Prints OpenCL's error, or "fine"."""
    try:
        action()
        print(json.dumps("fine"), flush=True)
    except (cl.Error, MemoryError) as error:
        print(json.dumps(str(error)), flush=True)


cap_memory(2 << 30)
resource.setrlimit(resource.RLIMIT_CPU, (150, 150))
