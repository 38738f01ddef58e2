"""Runs on remote workers, through Temporal."""
