"""A process that has done one kind of run's imports, and forks a fresh process for each run.

It gets the config on standard input, then a socket and a route for each run, and ends when its control
socket closes.
"""

import gc
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from runner.config import RunnerConfig
from runner.kinds.runners import runner_of
from runner.kinds.traits import Kind
from runner.local import child, processes
from runner.local.launcher import ASKING
from runner.reports import summarise


def _warm(kind: Kind, config: RunnerConfig, route: str, *, to_its_end: bool = True) -> None:
    with suppress(Exception):  # a run meets the same error, and can tell its owner
        runner_of(kind).warm(config, route)
        if to_its_end:
            summarise("# Compiles\n\n- the *parser's* patterns")


def _for_good(warm: Callable[[], None]) -> None:
    gc.disable()  # imports make little garbage, and go faster without the search for it
    warm()
    gc.freeze()  # or a child's first collection would copy every page
    gc.enable()


def _fork(
    control: socket.socket, channel: socket.socket, config: RunnerConfig, warm: Callable[[], None] | None
) -> None:
    if os.fork():
        return
    code = child.EXIT_ERROR
    try:
        control.close()
        channel.set_inheritable(False)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        if warm:  # again, so that the pages which a run writes to are copied before it is due
            warm()
        code = child.main(channel, config)
    finally:
        os._exit(code)


def serve(kind: Kind, control: socket.socket, bot: int) -> None:
    processes.die_with_parent()
    if os.getppid() != bot:  # it died before that took hold
        return
    config: RunnerConfig = pickle.load(sys.stdin.buffer)
    routes, warmed = ["", *config.models], set[int]()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        asked, descriptors, *_ = socket.recv_fds(control, ASKING.size, 1)
        if not descriptors:
            return
        ahead, route = ASKING.unpack(asked)
        warm, cold = partial(_warm, kind, config, routes[route]), route not in warmed
        if cold:
            warmed.add(route)
            _for_good(partial(warm, to_its_end=ahead))
        with socket.socket(fileno=descriptors[0]) as channel:
            _fork(control, channel, config, warm if ahead else None)
        if cold and not ahead:  # what a run that is waiting could begin without
            _for_good(warm)


if __name__ == "__main__":
    serve(Kind(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])), int(sys.argv[3]))
    os._exit(0)
