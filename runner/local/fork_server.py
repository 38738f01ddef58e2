"""A process that has done one kind of run's imports, and forks a fresh process for each run.

It gets the config on standard input, then one socket for each run, and ends when its control socket closes.
"""

import gc
import os
import pickle
import signal
import socket
import sys
from contextlib import suppress

from runner.config import RunnerConfig
from runner.kinds.runners import runner_of
from runner.kinds.traits import Kind
from runner.local import child, processes
from runner.local.launcher import AHEAD
from runner.reports import summarise


def _warm(kind: Kind, config: RunnerConfig) -> None:
    with suppress(Exception):  # a run meets the same error, and can tell its owner
        summarise("# Compiles\n\n- the *parser's* patterns")
        runner_of(kind).warm(config)


def _fork(control: socket.socket, channel: socket.socket, config: RunnerConfig, warm: Kind | None) -> None:
    if os.fork():
        return
    code = child.EXIT_ERROR
    try:
        control.close()
        channel.set_inheritable(False)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        if warm:  # again, so that the pages which a run writes to are copied before it is due
            _warm(warm, config)
        code = child.main(channel, config)
    finally:
        os._exit(code)


def serve(kind: Kind, control: socket.socket, bot: int) -> None:
    processes.die_with_parent()
    if os.getppid() != bot:  # it died before that took hold
        return
    config: RunnerConfig = pickle.load(sys.stdin.buffer)
    gc.disable()  # imports make little garbage, and go faster without the search for it
    _warm(kind, config)
    gc.freeze()  # or a child's first collection would copy every page
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        when, descriptors, *_ = socket.recv_fds(control, 1, 1)
        if not descriptors:
            return
        with socket.socket(fileno=descriptors[0]) as channel:
            _fork(control, channel, config, kind if when == AHEAD else None)


if __name__ == "__main__":
    serve(Kind(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])), int(sys.argv[3]))
    os._exit(0)
