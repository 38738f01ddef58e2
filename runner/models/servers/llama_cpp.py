"""llama.cpp, which answers to any name with the one file that it has loaded."""

from pathlib import PureWindowsPath

from runner.models.servers.base import Entry, Http, Identity, ModelServer, owners


class LlamaCpp(ModelServer):
    waiting_metric = "llamacpp:requests_deferred"

    def recognises(self, models: list[Entry]) -> bool:
        return all(owner == "llamacpp" for owner in owners(models))

    async def identify(self, http: Http, name: str, models: list[Entry]) -> Identity:
        entry, *others = models
        # In router mode it gives each model a status, and chooses by name like any catalogue.
        if others or "status" in entry:
            return await super().identify(http, name, models)
        props = await http.page(f"{http.root}/props")
        meta = entry.get("meta") or {}
        path = props.get("model_path") or entry["id"]
        return Identity(
            self,
            name,
            resolved=f"{path} ({meta.get('n_params')} parameters, {meta.get('size')} bytes)",
            label=PureWindowsPath(path).name.removesuffix(".gguf"),  # splits at either kind of slash
            window=props.get("default_generation_settings", {}).get("n_ctx") or meta.get("n_ctx"),
        )
