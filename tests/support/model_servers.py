"""Real Ollama, llama.cpp's router and LiteLLM, each with the smallest model in two quantisations."""

import asyncio
import hashlib
import json
import os
import subprocess
from contextlib import suppress

import aiohttp
import psutil

from bot.demo.weights import model_file
from tests.support.bot_process import free_port
from tests.support.programs import require

FIRST, SECOND = "360M", "360M-F16"
WINDOW = 256  # small, so that a prompt which overflows it is read in seconds
START_SECONDS = 300
_CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)


class Server:
    """`serve` puts another model under the same name and address."""

    name = "chat"
    key = None

    def __init__(self, folder):
        self.folder = folder / type(self).__name__
        self.folder.mkdir()
        self.port = free_port()
        self.root = f"http://127.0.0.1:{self.port}"
        self._process = None

    @property
    def route(self):
        return {"base_url": self.root, "model": self.name, "api_key": self.key}

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        self.stop()

    def stop(self):
        if self._process and self._process.poll() is None:
            parent = psutil.Process(self._process.pid)
            for each in (*parent.children(recursive=True), parent):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            self._process.wait()

    async def _start(self, program, *arguments, **environment):
        self.stop()
        log = self.folder / "log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [require(program), *map(str, arguments)],
                env={"PATH": os.environ["PATH"], "HOME": str(self.folder), **environment},
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )
        async with asyncio.timeout(START_SECONDS):
            while self._process.poll() is None:
                with suppress(aiohttp.ClientError, AssertionError):  # llama.cpp answers 503 at first
                    return await self._ask("/v1/models")
                await asyncio.sleep(0.1)
        raise AssertionError(log.read_text())

    async def _ask(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.key}"}
        async with aiohttp.request(
            "POST" if body else "GET", self.root + path, json=body, headers=headers
        ) as answer:
            assert answer.status == 200, await answer.text()


class Ollama(Server):
    name = "team/chat"

    async def serve(self, size):
        if not self._process:
            settings = {"OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": str(WINDOW)}
            await self._start("ollama", "serve", OLLAMA_HOST=self.root, **settings)
        path = model_file(size)
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        (self.folder / f".ollama/models/blobs/sha256-{digest}").symlink_to(path)  # spares a copy
        model = {
            "files": {path.name: f"sha256:{digest}"},
            "template": _CHATML,
            "parameters": {"num_thread": 1},
        }
        await self._ask("/api/create", {"model": self.name, "stream": False, **model})


class Router(Server):
    async def serve(self, size, spelled=str):
        presets = self.folder / "presets.ini"
        presets.write_text(
            f"version = 1\n[*]\nc = {WINDOW}\nt = 1\n"
            f"[main]\nmodel = {spelled(model_file(size))}\nalias = {self.name}\n"
            + "".join(f"[{each}]\nmodel = {model_file(each)}\n" for each in (FIRST, SECOND))
        )
        await self._start(
            "llama-server", "--models-preset", presets, "--offline", "--metrics", "--port", self.port
        )


class LiteLLM(Server):
    key = "sk-the-master-key-of-these-tests"

    def __init__(self, folder):
        super().__init__(folder)
        self.back_end = Router(folder)

    async def __aexit__(self, *_):
        self.stop()
        self.back_end.stop()

    async def serve(self, size):
        await self.back_end.serve(FIRST)
        target = {"model": f"openai/{size}", "api_base": f"{self.back_end.root}/v1", "api_key": "none"}
        settings = {
            "model_list": [
                {
                    "model_name": self.name,
                    "litellm_params": target,
                    "model_info": {"max_input_tokens": WINDOW},
                }
            ],
            "general_settings": {"master_key": self.key},
            "router_settings": {"num_retries": 0},
        }
        (config := self.folder / "config.yaml").write_text(json.dumps(settings))
        where = ("--host", "127.0.0.1", "--port", self.port)
        await self._start("litellm", "--config", config, *where, LITELLM_LOCAL_MODEL_COST_MAP="True")
