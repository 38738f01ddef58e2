"""How the bot and its jobs stand, in the words that every door uses."""

from dataclasses import dataclass
from typing import Literal

from runner.words import plural

_SIGNS = {"well": "✅", "attention": "⚠️", "stopped": "⛔"}


@dataclass(frozen=True, slots=True)
class Concern:
    text: str  # markdown
    sign: str = "⚠️"
    of_jobs: bool = False  # the overview lists those jobs themselves

    def __str__(self) -> str:
        return f"{self.sign} {self.text}"


@dataclass(frozen=True, slots=True)
class Verdict:
    halt: str = ""  # why the bot as a whole does not do its work
    concerns: tuple[Concern, ...] = ()
    cut_off: bool = False  # no message can leave

    @property
    def level(self) -> Literal["well", "attention", "stopped"]:
        return "stopped" if self.halt else "attention" if self.concerns else "well"

    @property
    def headline(self) -> str:
        """It names no job, user or address."""
        if self.halt:
            return self.halt
        things = plural(len(self.concerns), "thing")
        return f"Running, with {things} to look at." if self.concerns else "All is well."

    @property
    def lines(self) -> list[str]:
        return [f"{_SIGNS[self.level]} {self.headline}", *map(str, self.concerns)]
