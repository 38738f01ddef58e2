"""Errors of the lower layers whose text is already a sentence for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from bot.matrix.errors import MatrixError
from bot.problem import Problem
from runner.config import MissingSecret
from runner.temporal import Unusable
from scheduler.store.schema import StoreError


@contextmanager
def as_problems() -> Iterator[None]:
    try:
        yield
    except (StoreError, MissingSecret, Unusable, MatrixError) as error:
        raise Problem(str(error)) from None
    except PermissionError as error:
        raise Problem(f"{error.filename}: {error.strerror}. Run this as the user who owns it.") from None
