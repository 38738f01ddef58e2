"""The agent, inside a run's own process."""

from runner.kinds.agent.attempt import run_agent
from runner.kinds.agent.warming import warm

__all__ = ["run_agent", "warm"]
