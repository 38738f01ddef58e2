"""LiteLLM, which tells to which models it passes a name on, but not what their servers have loaded."""

import hashlib
from contextlib import suppress
from dataclasses import replace

from runner.models.places import is_cloud_model, is_nearby
from runner.models.servers.base import (
    SMALL_WINDOW,
    Entry,
    Http,
    Identity,
    ModelServer,
    NoAnswer,
    listed,
    within,
)

CREATED = 1677610602  # what it lists for every model
_CUT_IN_SILENCE = ("ollama/", "ollama_chat/", "lm_studio/")
_OF_ONES_OWN = (*_CUT_IN_SILENCE, "hosted_vllm/", "llamafile/")  # also without an address


class LiteLLM(ModelServer):
    def recognises(self, models: list[Entry]) -> bool:
        return all(entry.get("created") == CREATED for entry in models)

    async def identify(self, http: Http, name: str, models: list[Entry]) -> Identity:
        found = await super().identify(http, name, models)
        with suppress(NoAnswer):  # a key may be good for requests alone
            everything = listed(await http.page(f"{http.root}/model/info"), "data", "model_name")
            if found.listed and (own := [each for each in everything if each["model_name"] == found.name]):
                return _behind_it(found, own)
        return found


class OverOneThatCuts(ModelServer):
    assumed_window = SMALL_WINDOW
    cuts_in_silence = True


def _is_hosted(deployment: Entry) -> bool:
    model, address = (str(within(deployment, "litellm_params", key) or "") for key in ("model", "api_base"))
    return is_cloud_model(model) or not (is_nearby(address) if address else model.startswith(_OF_ONES_OWN))


def _behind_it(found: Identity, deployments: list[Entry]) -> Identity:
    def values(*path: str) -> set[str]:
        return {str(value) for each in deployments if (value := within(each, *path))}

    def least(*path: str) -> int | None:
        return min((int(value) for value in values(*path) if value.isdecimal()), default=None)

    models = sorted(values("litellm_params", "model"))
    addresses = sorted(values("litellm_params", "api_base"))
    if not models:
        return found
    label = ", ".join(models)
    # As for a route, another address is another model. It may hold a password, so it is not stored.
    digest = hashlib.sha256(repr((models, [each.rstrip("/") for each in addresses])).encode()).hexdigest()
    unseen = f"another model that the server behind LiteLLM loads as {label}" if addresses else ""
    found = replace(
        found, behind=digest, label=label, unseen=unseen, passed_on=any(map(_is_hosted, deployments))
    )
    if any(model.startswith(_CUT_IN_SILENCE) for model in models):
        # It gives the window that such a model was trained for, and not the one that is loaded.
        return replace(found, server=OverOneThatCuts(), window=least("litellm_params", "num_ctx"))
    return replace(found, window=least("model_info", "max_input_tokens") or found.window)
