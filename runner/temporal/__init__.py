"""Runs on remote workers, through Temporal. docs/workers.md says how the parts fit."""

from importlib.util import find_spec


class Unusable(Exception):
    """Workers cannot be used as things are set up. The text names the cause and the fix."""


def require_extra() -> None:
    if not find_spec("temporalio"):
        raise Unusable("Remote workers need an extra: pip install 'nightbell[temporal]'")
