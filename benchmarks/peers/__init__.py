"""Nightbell beside APScheduler, nanobot and Hermes, on the same work."""
