"""The child that serves the small model: `python -m bot.demo.model_server SIZE PORT`.

It prints its address when it is ready, and ends when its standard input does: with its parent at the latest.
"""

import os
import sys
import threading

import psutil
import xllamacpp

from bot.demo.model import ALIAS
from bot.demo.weights import SIZES, model_file

CONTEXT_TOKENS = 8192
ANSWER_TOKENS = 400  # a model this small can repeat itself without end
MOST_THREADS = 8
SILENT = 0


def _end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main(size: str, port: str) -> None:
    watcher = threading.Thread(target=_end_with_input, daemon=True)
    watcher.start()
    params = xllamacpp.CommonParams()
    try:
        params.model.path = str(model_file(size))
    except Exception as error:  # the hub's client has many, with no common base
        sys.exit(f"{SIZES[size].repository} could not be fetched: {error}")
    params.model_alias = {ALIAS}
    params.hostnames, params.port = ["127.0.0.1"], int(port)
    params.use_jinja = True
    params.n_ctx, params.n_predict = CONTEXT_TOKENS, ANSWER_TOKENS
    params.sampling.temp = 0
    # Its threads spin while they wait for each other. With no core to spare, a busy machine all but stops it.
    threads = max(1, min(psutil.cpu_count(logical=False) or 1, MOST_THREADS) - 1)
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    params.cache_ram_mib = 512
    params.endpoint_metrics, params.ui, params.verbosity = True, False, SILENT
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    watcher.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
