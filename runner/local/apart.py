"""One of our modules in a process of its own, for work that must not hold up the bot."""

import asyncio
import sys
from asyncio.subprocess import PIPE
from contextlib import suppress
from pathlib import Path
from subprocess import CompletedProcess


async def run_apart(module: str, *arguments: Path, given: bytes = b"") -> CompletedProcess[bytes]:
    """Cancelling this kills the process."""
    command = (sys.executable, "-I", "-m", module, *map(str, arguments))
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    try:
        output, errors = await process.communicate(given)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        status = await process.wait()
    return CompletedProcess(command, status, output, errors)
