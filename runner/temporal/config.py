"""The config's [temporal] table. It needs no Temporal library."""

from pydantic import Field, PositiveInt, SecretStr

from runner.config import ConfigPath, Keyed


class TemporalConfig(Keyed):
    address: str = "127.0.0.1:7233"
    namespace: str = "default"
    tls: bool = False
    payload_key: SecretStr | None = None
    payload_key_env: str | None = None
    payload_key_file: ConfigPath | None = None
    pools: dict[str, PositiveInt] = Field(default_factory=dict)  # each pool's runs at once
