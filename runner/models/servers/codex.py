"""The Codex CLI, which has its own loop and its own tools."""

from runner.models.servers.base import ModelServer


class Codex(ModelServer):
    is_program = True
    takes_priority = False
