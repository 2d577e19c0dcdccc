"""A launch that does not end shows its progress on a terminal, and Ctrl-C says where it was."""

import sys

import pexpect

from support import LAUNCHER
from support.sanitizers import skip_under_sanitizers

ENDLESS = """
    from prelude import cl, np, ctx, queue, buffer
    program = cl.Program(ctx, '''kernel void spin(volatile global int *flag) {
        while (get_global_id(0) == 70 && *flag == 0) {}
    }''').build()
    program.spin(queue, (128,), (64,), buffer(np.int32([0])))
    print("went on")
"""


@skip_under_sanitizers("TSan holds back signals while machine code from the JIT runs", "tsan")
def test_progress_is_shown_and_ctrl_c_reports_a_hang(clscope):
    clscope.write("script.py", ENDLESS)
    command = ["run", "--color", "never", "--", sys.executable, "script.py"]
    terminal = pexpect.spawn(
        str(LAUNCHER), command, cwd=clscope.folder, env=clscope.environment, encoding="utf-8", timeout=60
    )
    terminal.expect(r"clscope: kernel 'spin': \d of 2 groups, \d+ s")
    terminal.sendintr()
    terminal.expect(r"script.py:3:\d+: error: hang")
    terminal.expect(r"work-item \(70,0,0\)")
    terminal.expect("KeyboardInterrupt")
    assert "went on" not in terminal.read()
