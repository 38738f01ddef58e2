"""xAI, which differs only in its address."""

from runner.models.servers.base import ModelServer


class XAI(ModelServer):
    url, hosted = "https://api.x.ai/v1", True
