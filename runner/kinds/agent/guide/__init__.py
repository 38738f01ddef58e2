"""Carrying a small model: the task's sources are read for it, and it is asked one narrow question at a time."""
