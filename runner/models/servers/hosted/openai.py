"""OpenAI. Some of its models are served, or take tools with reasoning, only through its Responses API."""

from runner.models.servers.base import Entry, ModelServer, messages, tokens_in

LEAST_RESPONSE_TOKENS = 16  # the Responses API refuses a lower limit


class OpenAI(ModelServer):
    url, hosted = "https://api.openai.com/v1", True
    limit_field = "max_completion_tokens"  # it has retired the name that every other server knows
    hosts_responses_api = True

    def request(self, system: str, prompt: str, max_tokens: int, *, hosted: bool) -> tuple[str, Entry]:
        if not hosted:
            return super().request(system, prompt, max_tokens, hosted=hosted)
        limit = max(max_tokens, LEAST_RESPONSE_TOKENS)
        return "responses", {"input": messages(system, prompt), "max_output_tokens": limit, "store": False}

    def completion(self, answer: Entry, *, hosted: bool) -> tuple[str, int, int]:
        if not hosted:
            return super().completion(answer, hosted=hosted)
        parts = [part for item in answer["output"] if item["type"] == "message" for part in item["content"]]
        return "".join(part["text"] for part in parts if part["type"] == "output_text"), *tokens_in(answer)
