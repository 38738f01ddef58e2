"""vLLM, which says all about a model in its list."""

from dataclasses import replace

from runner.models.servers.base import Entry, Identity, ModelServer, owners
from runner.models.spelling import described


class VLLM(ModelServer):
    waiting_metric = "vllm:num_requests_waiting"

    def recognises(self, models: list[Entry]) -> bool:
        return all(owner == "vllm" for owner in owners(models))

    def only_model(self, models: list[Entry]) -> Entry | None:
        return super().only_model(_bases(models))

    def identity_of(self, name: str, entry: Entry, models: list[Entry]) -> Identity:
        found = replace(super().identity_of(name, entry, models), unseen="")  # `root` is never an alias
        # A LoRA's `parent` is whatever its loader called the base.
        base = next((each for each in models if each["id"] == entry.get("parent")), self.only_model(models))
        if not (entry.get("parent") and base):
            return found
        under = super().identity_of(name, base, models)
        adapted = found.backed_by(described(self.concrete_name(base), self.concrete_name(entry)))
        return replace(adapted, window=found.window or under.window)


def _bases(models: list[Entry]) -> list[Entry]:
    return [entry for entry in models if not entry.get("parent")]
