"""A private Synapse that listens on loopback and talks to no other server."""

import asyncio
import hmac
import json
import secrets
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import aiohttp

SERVER_NAME = "localhost"
_START_SECONDS = 180

# Its input is a pipe that we hold. The pipe closes however we end, even by SIGKILL, and Synapse goes with it.
_LAUNCHER = """
import os, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
from synapse.app.homeserver import main
main()
"""

_AMPLE = {"per_second": 10_000, "burst_count": 10_000}
_RAISED_LIMITS = {
    "rc_message": _AMPLE,
    "rc_room_creation": _AMPLE,
    "rc_media_create": _AMPLE,
    "rc_joins_per_room": _AMPLE,
    "rc_joins": {"local": _AMPLE},
    "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), _AMPLE),
    "rc_login": dict.fromkeys(("address", "account", "failed_attempts"), _AMPLE),
}


class HomeserverError(Exception):
    pass


class Homeserver:
    def __init__(self, folder: Path, *, rate_limits: bool = False) -> None:
        """The same folder gives the same port and accounts. `rate_limits` keeps Synapse's own."""
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder.resolve()
        self._config_file = self._folder / "homeserver.json"
        self._process: subprocess.Popen[bytes] | None = None
        self._rate_limits = rate_limits
        earlier = json.loads(self._config_file.read_text()) if self._config_file.exists() else {}
        self._secret: str = earlier.get("registration_shared_secret") or secrets.token_hex(32)
        self._port: int = earlier["listeners"][0]["port"] if earlier else free_port()
        self.url = f"http://127.0.0.1:{self._port}"

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    async def start(self) -> None:
        if self._process:
            return
        if not find_spec("synapse"):
            raise HomeserverError('Synapse is not installed. In the project\'s folder: pip install ".[demo]"')
        try:
            socket.create_server(("127.0.0.1", self._port)).close()
        except OSError:
            raise HomeserverError(f"Port {self._port} is in use. Is another demo running?") from None
        self._config_file.write_text(json.dumps(self._config(), indent=2))
        log = self._folder / "homeserver.log"
        with log.open("wb") as output:
            command = [sys.executable, "-I", "-c", _LAUNCHER, "--config-path", str(self._config_file)]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True
            )
        try:
            async with asyncio.timeout(_START_SECONDS):
                while not await self._answers():
                    if self._process.poll() is not None:
                        raise HomeserverError(f"Synapse did not start. The reason is in {log}")
                    await asyncio.sleep(0.1)
        except BaseException as error:
            await self.stop()
            if isinstance(error, TimeoutError):
                raise HomeserverError(f"Synapse did not answer in {_START_SECONDS} s. See {log}") from None
            raise

    async def stop(self) -> None:
        if process := self._process:
            self._process = None
            await asyncio.to_thread(process.communicate)

    async def register(self, name: str, password: str) -> str:
        """The account's user id. One that exists is left as it is."""
        url = f"{self.url}/_synapse/admin/v1/register"
        async with aiohttp.ClientSession() as http:
            nonce = (await (await http.get(url)).json())["nonce"]
            signed = "\0".join((nonce, name, password, "notadmin")).encode()
            mac = hmac.new(self._secret.encode(), signed, "sha1").hexdigest()
            request = {"nonce": nonce, "username": name, "password": password, "mac": mac}
            answer = await (await http.post(url, json=request)).json()
            if token := answer.get("access_token"):  # registering made a device that nobody will use
                logout = f"{self.url}/_matrix/client/v3/logout"
                await (await http.post(logout, headers={"Authorization": f"Bearer {token}"})).read()
            elif answer.get("errcode") != "M_USER_IN_USE":
                raise HomeserverError(f"Cannot register {name}: {answer.get('error')}")
        return f"@{name}:{SERVER_NAME}"

    async def _answers(self) -> bool:
        try:
            async with aiohttp.request("GET", f"{self.url}/_matrix/client/versions") as response:
                return response.ok
        except aiohttp.ClientError:
            return False

    def _config(self) -> dict[str, Any]:
        listener = {"type": "http", "port": self._port, "bind_addresses": ["127.0.0.1"]}
        logging = self._folder / "logging.json"
        handlers = {"stderr": {"class": "logging.StreamHandler"}}
        root = {"level": "WARNING", "handlers": ["stderr"]}
        logging.write_text(json.dumps({"version": 1, "handlers": handlers, "root": root}))
        return {
            "server_name": SERVER_NAME,
            "public_baseurl": self.url,
            "listeners": [listener | {"resources": [{"names": ["client"]}]}],
            "database": {"name": "sqlite3", "args": {"database": str(self._folder / "homeserver.db")}},
            "media_store_path": str(self._folder / "media"),
            "log_config": str(logging),
            "signing_key": f"ed25519 a_demo {self._secret[:43]}",
            "registration_shared_secret": self._secret,
            "macaroon_secret_key": self._secret,
            "report_stats": False,
            "trusted_key_servers": [],
            "federation_domain_whitelist": [],
            # No request leaves the machine, not even a push.
            "ip_range_blacklist": ["0.0.0.0/0", "::/0"],
            "ip_range_whitelist": ["127.0.0.1"],
            "bcrypt_rounds": 4,
            **({} if self._rate_limits else _RAISED_LIMITS),
        }


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
