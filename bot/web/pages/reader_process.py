"""The reader's process: a line of sources in, a line of contents out."""

import json
import signal
import sys

from bot.web.pages.contents import contents


def main(time_limit: float) -> None:
    # The alarm has no handler, so it ends even a regular expression that is stuck, and even if the bot is gone.
    for line in sys.stdin:
        signal.setitimer(signal.ITIMER_REAL, time_limit)
        answer = json.dumps(contents(json.loads(line)))
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(answer, flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]))
