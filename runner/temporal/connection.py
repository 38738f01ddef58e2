"""The connection to the Temporal server, which may be away at any moment."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Self, TypeVar

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, WorkflowFailureError
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from runner.temporal import Unusable
from runner.temporal.cipher import Cipher
from runner.temporal.config import TemporalConfig

log = logging.getLogger(__name__)
T = TypeVar("T")

CALL_TIMEOUT = timedelta(seconds=10)
AGAIN_SECONDS = 0.5
# The library raises RuntimeError when it cannot make its first connection, and ValueError for an odd address.
AWAY = (RPCError, RuntimeError, ValueError)
_REFUSALS = (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED)


def not_found(error: BaseException) -> bool:
    return isinstance(error, RPCError) and error.status == RPCStatusCode.NOT_FOUND


def _refused(error: BaseException) -> bool:
    if isinstance(error, RPCError):
        return error.status in _REFUSALS
    # A first connection gives its status only as text.
    return bool(re.search("code: (Unauthenticated|PermissionDenied)", str(error)))


class Connection:
    def __init__(self, config: TemporalConfig, cipher: Cipher, client: Client) -> None:
        self.config, self.cipher, self.client = config, cipher, client
        self._away = False

    @classmethod
    async def open(cls, config: TemporalConfig, *, lazy: bool = True) -> Self:
        """If `lazy`, it checks the config and leaves the server alone until the first call."""
        cipher, api_key = Cipher(config), config.secret("api_key")
        client = await Client.connect(
            config.address,
            namespace=config.namespace,
            api_key=api_key and api_key.strip(),  # with a line break, the library would send none
            tls=_tls(config),
            lazy=lazy,
            runtime=_quiet_runtime(),
        )
        return cls(config, cipher, client)

    async def trouble(self) -> str | None:
        """Why the server cannot be used now, or None."""
        server = f"Temporal at {self.config.address}"
        request = DescribeNamespaceRequest(namespace=self.config.namespace)
        try:
            async with asyncio.timeout(CALL_TIMEOUT.total_seconds()):
                await self.client.workflow_service.describe_namespace(request)
        except (*AWAY, TimeoutError) as error:
            if not_found(error):
                return f"{server} has no namespace {self.config.namespace}"
            if _refused(error):
                return f"{server} refuses our API key or certificate"
            if "InvalidContentType" in str(error):
                return f"{server} does not speak TLS. Turn that on there, or set tls = false in [temporal]"
            if re.search("certificate|privatekey", str(error), re.IGNORECASE):
                return f"a TLS certificate for {server} is not accepted. Check the tls keys in [temporal]"
            return f"{server} does not answer"
        return None

    async def insist(self, call: Callable[[], Awaitable[T]]) -> T:
        """Makes a call that is safe to repeat, until the server answers."""
        while True:
            try:
                answer = await call()
            except AWAY:
                if not self._away:
                    log.warning("Temporal at %s does not answer; trying on", self.config.address)
                self._away = True
                await asyncio.sleep(AGAIN_SECONDS)
            else:
                if self._away:
                    log.info("Temporal answers again")
                self._away = False
                return answer

    async def if_found(self, call: Callable[[], Awaitable[T]]) -> T | None:
        """Like `insist`, for a call about a workflow that may be over or unknown."""

        async def tolerant() -> T | None:
            try:
                return await call()
            except RPCError as error:
                if not_found(error):
                    return None
                raise

        return await self.insist(tolerant)

    async def terminate(self, workflow: str) -> None:
        handle = self.client.get_workflow_handle(workflow)
        await self.if_found(lambda: handle.terminate(rpc_timeout=CALL_TIMEOUT))

    async def until_closed(self, workflow: str) -> None:
        with suppress(WorkflowFailureError):
            await self.if_found(self.client.get_workflow_handle(workflow).result)


@cache
def _quiet_runtime() -> Runtime:
    """The default one prints every failed call to standard output, over many lines."""
    return Runtime(telemetry=TelemetryConfig(logging=None))


def _tls(config: TemporalConfig) -> TLSConfig | bool | None:
    key = config.secret("tls_key")
    if bool(key) != bool(config.tls_cert_file):
        raise Unusable("[temporal] needs both tls_cert_file and tls_key_file, or neither.")
    if not (key or config.tls_ca_file):
        return config.tls
    if config.tls is False:
        raise Unusable("[temporal] names a certificate and has tls = false. Remove one of the two.")
    return TLSConfig(
        server_root_ca_cert=_read(config.tls_ca_file),
        client_cert=_read(config.tls_cert_file),
        client_private_key=key.encode() if key else None,
    )


def _read(path: Path | None) -> bytes | None:
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise Unusable(f"[temporal]: cannot read {path}: {error.strerror}.") from None
