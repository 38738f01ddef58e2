import asyncio
import os
from argparse import Namespace

from bot import logs
from bot.app import serve
from bot.config import load_config
from bot.matrix.errors import MatrixError
from bot.problem import Problem
from runner.config import MissingSecret
from scheduler.store.schema import StoreError


def run(args: Namespace) -> int:
    config = load_config(args.config)
    os.umask(0o077)
    logs.to_stderr()
    try:
        asyncio.run(serve(config))
    except (StoreError, MissingSecret, MatrixError) as error:
        raise Problem(str(error)) from None
    return 0
