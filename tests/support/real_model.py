"""The smallest real model, shared by the whole session."""

from contextlib import contextmanager

import pytest

from bot.demo.model import ALIAS, SmallModel


class RealModel(SmallModel):
    @property
    def route(self):
        return {"provider": "openai-compatible", "base_url": self.url, "model": ALIAS}

    def start(self, size="360M"):
        self.launch(size)
        self.wait_until_ready()

    @contextmanager
    def swapped(self):
        """Another model file behind the same port and alias. It can do what the first one can."""
        self.stop()
        self.start("360M-F16")
        try:
            yield
        finally:
            self.stop()
            self.start()


@pytest.fixture(scope="session")
def real_model():
    model = RealModel()
    try:
        model.start()
        yield model
    finally:
        model.stop()
