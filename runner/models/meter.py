"""What a run has spent so far."""

from dataclasses import asdict, dataclass, replace

from runner.spec import RunResult


@dataclass(slots=True)
class Meter:
    tokens_in: int = 0
    tokens_out: int = 0
    priced_tokens: int = 0
    cost: float = 0

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out

    def add(self, tokens_in: int, tokens_out: int, cost: float | None) -> None:
        self.tokens_in += tokens_in
        self.tokens_out += tokens_out
        if cost is not None:
            self.priced_tokens += tokens_in + tokens_out
            self.cost += cost

    def written_into(self, result: RunResult) -> RunResult:
        return replace(result, **asdict(self))
