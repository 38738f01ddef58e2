"""Runs as processes on this machine, from the fork to the recorded result."""
