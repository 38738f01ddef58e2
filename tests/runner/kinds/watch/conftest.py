from tests.runner.web.website import site

__all__ = ["site"]
