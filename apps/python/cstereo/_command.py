"""The `cstereo` command, whose program pip installs inside this package."""

import os
import signal
import sys
from pathlib import Path

from ._errors import Error
from ._libraries import libraries


def main() -> str:
    """Becomes that program, or returns why it cannot."""
    program = Path(__file__).with_name("command")
    try:
        if not program.exists():
            libraries("the command")
        # Python ignores these, and the program would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execv(program, ["cstereo", *sys.argv[1:]])
    except Error as error:
        return f"cstereo: {error}"
    except OSError as error:
        return f"cstereo: cannot run {program}: {error.strerror}; install cstereo again"
