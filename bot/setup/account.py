"""The [matrix] table: finds the homeserver, and logs in."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from bot.matrix.client.api import discover
from bot.matrix.client.login import check_login
from bot.matrix.config import MatrixConfig, UserId
from bot.matrix.errors import MatrixError
from bot.problem import Problem
from bot.setup.questions import ask, insist, require_variable


async def matrix_table(args: Namespace, data_dir: Path) -> dict[str, Any]:
    user = await _account(args.user, "The bot's Matrix account, such as @nightbell:example.org", "--user")
    operator = await _account(args.operator, "Your own account", "--operator", other_than=user)
    homeserver = await _homeserver(args.homeserver, user)

    async def log_in() -> dict[str, Any]:
        table = {"homeserver": homeserver, "user": user, **_credential(args), "operators": [operator]}
        try:
            await check_login(MatrixConfig.model_validate(table), data_dir)
        except MatrixError as error:
            raise Problem(str(error)) from None
        return table

    table = await insist(log_in, given=bool(args.password_env or args.token_env))
    print(f"Logged in to {homeserver}.")
    return table


async def _account(given: str | None, question: str, option: str, other_than: str | None = None) -> str:
    async def read() -> str:
        try:
            user: str = TypeAdapter(UserId).validate_python(given or ask(question, option))
        except ValidationError:
            raise Problem("That is not a Matrix account. Write it in full: @name:example.org") from None
        if user == other_than:
            raise Problem("The bot needs an account of its own. Register another one for it.")
        return user

    return await insist(read, given=bool(given))


async def _homeserver(given: str | None, user: str) -> str:
    guesses = [given or user]

    async def find() -> str:
        try:
            return await discover(
                guesses.pop() if guesses else ask("Its homeserver's address", "--homeserver")
            )
        except MatrixError as error:
            raise Problem(f"{error} The option for that is --homeserver.") from None

    return await insist(find, given=bool(given))


def _credential(args: Namespace) -> dict[str, str]:
    if args.password_env and args.token_env:
        raise Problem("Give either --password-env or --token-env.")
    if args.password_env:
        require_variable(args.password_env, "--password-env")
        return {"password_env": args.password_env}
    if args.token_env:
        require_variable(args.token_env, "--token-env")
        return {"access_token_env": args.token_env}
    if password := ask(
        "The bot's password (empty, if you have an access token)", "--password-env", secret=True
    ):
        return {"password": password}
    if token := ask("Its access token", "--token-env", secret=True).strip():
        return {"access_token": token}
    raise Problem("The bot needs a password or an access token to log in.")
