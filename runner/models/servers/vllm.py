"""vLLM, which says all about a model in its list."""

from runner.models.servers.base import Entry, ModelServer, owners


class VLLM(ModelServer):
    waiting_metric = "vllm:num_requests_waiting"

    def recognises(self, models: list[Entry]) -> bool:
        return all(owner == "vllm" for owner in owners(models))
