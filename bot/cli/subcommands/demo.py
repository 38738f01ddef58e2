import asyncio
from argparse import Namespace
from importlib.util import find_spec

from bot.demo.model import SmallModel
from bot.problem import Problem

_EXTRA = ("synapse", "xllamacpp", "gguf", "huggingface_hub")


def run(args: Namespace) -> int:
    if not all(map(find_spec, _EXTRA)):
        raise Problem('The demo needs its extra. In the project\'s folder: uv tool install --force ".[demo]"')
    if args.model and not args.model_url:
        raise Problem("--model needs --model-url, the server that has it.")
    model = SmallModel()
    try:
        if not args.model_url:
            model.launch()  # before the slow imports, since the download takes longest
        from bot.cli.expected import as_problems
        from bot.demo.session import play

        with as_problems():
            asyncio.run(play(model, args.model_url, args.model))
    finally:
        model.stop()
    return 0
