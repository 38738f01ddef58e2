import os
import subprocess

import pytest

from benchmarks.chaos.disk import on_small_disk
from tests.support.bot_process import NIGHTBELL
from tests.support.programs import require

pytestmark = pytest.mark.slow

STEPS = """
start() { "$0" serve & bot=$!; until "$0" say list >/dev/null 2>&1; do kill -0 $bot || exit 1; sleep 0.2; done; }
start; kill $bot; wait $bot
head -c 300000000 /dev/zero > "$1/filler"
start; "$0" say status; kill $bot; wait $bot
"""


def test_a_bot_starts_on_a_full_disk_and_says_so(bot_process):
    require("bwrap")
    data_dir = bot_process.data_dir
    command = on_small_disk(data_dir, ["sh", "-c", STEPS, NIGHTBELL, data_dir])
    environment = os.environ | {"NIGHTBELL_CONFIG": str(bot_process.config_path)}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert "The disk is full, so fires wait" in done.stdout, done.stderr
