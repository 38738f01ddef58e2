"""Fills in a template, and sends it under a policy that allows nothing but our own style and script."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.web.pages import labels
from scheduler.notifications import words


def compile_templates() -> None:
    for name in _environment().list_templates():
        _environment().get_template(name)


def respond(template: str, values: Mapping[str, Any], status: int = 200) -> web.Response:
    return web.Response(
        # A model's tool call can hold half of a surrogate pair.
        body=_environment().get_template(template).render(values).encode(errors="replace"),
        status=status,
        content_type="text/html",
        charset="utf-8",
        headers={"Content-Security-Policy": _policy()},
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bot.web.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(static=_static, labels=labels, words=words)
    return environment


@cache
def _static(name: str) -> str:
    """Each is sent inside the page: one request, and no address for a proxy to get wrong."""
    return (files("bot.web.pages") / "static" / name).read_text(encoding="utf-8")


@cache
def _policy() -> str:
    style, script = (
        base64.b64encode(hashlib.sha256(_static(name).encode()).digest()).decode()
        for name in ("style.css", "live.js")
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
