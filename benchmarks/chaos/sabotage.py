"""`nightbell serve` with one safeguard broken, to show that the audit notices: sabotage.py NAME"""

import secrets
import sys


def break_claim():
    """A run that an earlier bot claimed is started as if nobody had."""
    from scheduler.engine.launches import Launches

    launch = Launches.launch
    Launches.launch = lambda self, job, run, **how: launch(
        self, job, run, **{"admitted_with": self._settings(), **how}
    )


def break_transaction_id():
    """Each try at sending a message has a new transaction id."""
    from bot.matrix.outbound import content

    content.txn_id = lambda message, part: secrets.token_hex(8)


SABOTAGES = {"claim": break_claim, "transaction-id": break_transaction_id}

if __name__ == "__main__":
    from bot.cli import main

    SABOTAGES[sys.argv[1]]()
    sys.argv[1] = "serve"
    sys.exit(main())
