"""The Chromium on PATH, driven by Playwright, and axe-core's check of a page's accessibility."""

import asyncio
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

from playwright.async_api import async_playwright

from tests.support.programs import node_modules, require

AXE = Path(__file__).parent / "axe"
PHONE, DESKTOP = {"width": 360, "height": 780}, {"width": 1280, "height": 900}
_OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@asynccontextmanager
async def chromium():
    path = require("chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *_OFFLINE])
        try:
            yield browser
        finally:
            await browser.close()


async def accessibility_faults(page):
    """A line for each element that breaks a rule of WCAG 2.2 AA, or one of axe-core's best practices."""
    await page.evaluate(await asyncio.to_thread(_axe_source))
    results = await page.evaluate("axe.run({rules: {'target-size': {enabled: true}}})")
    return [f"{fault['id']}: {node['html']}" for fault in results["violations"] for node in fault["nodes"]]


@cache
def _axe_source():
    return (node_modules(AXE) / "axe-core" / "axe.min.js").read_text()
