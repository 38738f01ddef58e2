"""The config's [temporal] table. It needs no Temporal library."""

import re
from typing import Annotated

from pydantic import Field, PositiveInt, SecretStr, field_validator

from runner.config import ConfigPath, Keyed

Seconds = Annotated[float, Field(ge=1, le=3600)]


class TemporalConfig(Keyed):
    address: str = "127.0.0.1:7233"
    namespace: str = "default"
    tls: bool | None = None  # None: on if there is an API key or a certificate
    tls_ca_file: ConfigPath | None = None
    tls_cert_file: ConfigPath | None = None
    tls_key: SecretStr | None = None
    tls_key_env: str | None = None
    tls_key_file: ConfigPath | None = None
    payload_key: SecretStr | None = None
    payload_key_env: str | None = None
    payload_key_file: ConfigPath | None = None
    pools: dict[str, PositiveInt] = Field(default_factory=dict)  # each pool's runs at once
    lease_seconds: Seconds = 30
    patience_seconds: Seconds = 10

    @field_validator("address")
    @classmethod
    def _host_and_port(cls, address: str) -> str:
        if not re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):[0-9]{1,5}", address.strip()):
            raise ValueError('it must be a host and a port, such as "127.0.0.1:7233"')
        return address.strip()
