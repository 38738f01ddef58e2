"""A PDF in, its text out, in a process of its own: a small file can take any time and memory to read."""

import resource
import signal
import sys
from contextlib import suppress

from runner.run import Failure
from runner.web.pdf import pdf_text

_SECONDS, _BYTES = 20, 2**30


def main() -> None:
    signal.setitimer(signal.ITIMER_PROF, _SECONDS)  # its signal has no handler
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (_BYTES, _BYTES))
    try:
        sys.stdout.buffer.write(pdf_text(sys.stdin.buffer.read()).encode())
    except Failure as failure:
        print(failure)
        sys.exit(1)


if __name__ == "__main__":
    main()
