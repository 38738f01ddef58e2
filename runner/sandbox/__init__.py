"""Runs commands where they see only the system and the workspace."""

from runner.sandbox.bubblewrap import check
from runner.sandbox.command import Completed, run_command

__all__ = ["Completed", "check", "run_command"]
