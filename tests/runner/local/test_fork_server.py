import os
import pickle
import socket
import subprocess
import sys

from runner.config import RunnerConfig


def test_it_ends_at_once_if_its_bot_died_while_it_started(tmp_path):
    ours, theirs = socket.socketpair()
    not_its_parent = str(os.getppid())
    command = [
        sys.executable,
        "-I",
        "-m",
        "runner.local.fork_server",
        "script",
        str(theirs.fileno()),
        not_its_parent,
    ]
    config = pickle.dumps(RunnerConfig(data_dir=tmp_path))

    with ours, theirs:  # while these are open, a server that went on would wait for work
        assert subprocess.run(command, input=config, pass_fds=[theirs.fileno()], timeout=120).returncode == 0
