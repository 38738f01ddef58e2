"""Prints the reference page, docs/commands.md."""

from commands.grammar.help import reference

print(reference(), end="")
