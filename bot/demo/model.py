"""A small real model that calls tools, served by llama.cpp in a process of its own."""

import subprocess
import sys
from urllib.parse import urlsplit

from bot.problem import Problem

ALIAS = "default"
DEMO_SIZE = "3B"


class SmallModel:
    def __init__(self) -> None:
        self.port = 0  # any that is free, and from then on the same
        self._process: subprocess.Popen[str] | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    def launch(self, size: str = DEMO_SIZE) -> None:
        """Returns at once. The first time, the child downloads the model, and shows how far it is."""
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-m", "bot.demo.model_server", size, str(self.port)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C is for the parent
        )

    def wait_until_ready(self) -> None:
        assert self._process and self._process.stdout
        port = urlsplit(self._process.stdout.readline().strip()).port
        if not port:
            raise Problem("The small model did not start. To use a server of your own, add: --model-url URL")
        self.port = port

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with process:
                process.kill()
