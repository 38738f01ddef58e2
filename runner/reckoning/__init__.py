"""Counting and querying in code, in place of a model that would get it wrong."""
