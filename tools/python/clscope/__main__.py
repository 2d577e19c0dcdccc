"""The wheel's `clscope` command."""

import os
import signal
import sys

from clscope._library import installed_file


def main() -> None:
    # Python ignores these, and the user's program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    launcher = str(installed_file("bin/clscope"))
    os.execv(launcher, [launcher, *sys.argv[1:]])


if __name__ == "__main__":
    main()
