"""A job's notes to its later runs: one a line, bounded, oldest out first."""

from typing import Protocol

from runner.run import Failure, Run

MAX_NOTES_CHARS = 2_000


class Notebook(Protocol):
    @property
    def notes(self) -> str: ...

    def keep_notes(self, notes: str) -> None: ...


async def remember(notebook: Notebook, run: Run, note: str = "", forget: str = "") -> str:
    note, forget = " ".join(note.split()), " ".join(forget.split()).casefold()
    if not note and not forget:
        raise Failure("Give a note to keep, or a text to forget.")
    if len(note) > MAX_NOTES_CHARS:
        raise Failure(f"All notes together hold {MAX_NOTES_CHARS} characters. Shorten this one.")
    lines = [
        line
        for line in notebook.notes.splitlines()
        if line != note and not (forget and forget in line.casefold())
    ]
    lines += [note] if note else []
    dropped = []
    while len("\n".join(lines)) > MAX_NOTES_CHARS:
        dropped.append(lines.pop(0))
    notebook.keep_notes("\n".join(lines))
    return "\n".join(["Saved. To make room, these notes were dropped:", *dropped]) if dropped else "Saved."
