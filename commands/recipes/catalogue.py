"""Finding the recipes, and telling which job was made from which."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from commands.core.context import Context
from commands.grammar import parse_name
from commands.recipes.recipe import Recipe
from runner.toml_text import parse_toml
from scheduler.model.job import Job
from scheduler.model.job_records import Origin
from scheduler.model.refusal import Refusal

BUNDLED = Path(__file__).with_name("bundled")
MAX_FILE_BYTES = 200_000


@dataclass(slots=True)
class Catalogue:
    recipes: dict[str, Recipe] = field(default_factory=dict)
    failed: dict[Path, str] = field(default_factory=dict)

    def has_changed(self, origin: Origin) -> bool:
        recipe = self.recipes.get(origin.recipe)
        return recipe is not None and recipe.digest != origin.digest


async def load(context: Context) -> Catalogue:
    """Afresh each time, so a new file needs no restart."""
    return await asyncio.to_thread(_load, context.settings.recipes_dir)


async def changed_line(context: Context, job: Job) -> str:
    origin = await context.db.origins.get(job.id)
    if not origin or not (await load(context)).has_changed(origin):
        return ""
    return f"Its recipe has changed, and this job has not. For the new one, remove it and send `recipe {origin.recipe}`"


def _load(own_folder: Path | None) -> Catalogue:
    catalogue = Catalogue()
    for folder in filter(None, [BUNDLED, own_folder]):
        try:
            paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() == ".toml"]
        except OSError as error:
            catalogue.failed[folder] = _problem(error)
            continue
        for path in (path for path in paths if not path.name.startswith(".")):
            try:
                name = parse_name(path.stem)
                # Dropped first: the bundled recipe must not stand in for an owner's own that is broken.
                catalogue.recipes.pop(name, None)
                catalogue.recipes[name] = _read(path)
            except (OSError, ValueError, RecursionError, Refusal) as error:
                catalogue.failed[path] = _problem(error)
    return catalogue


def _read(path: Path) -> Recipe:
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"a recipe is a file of at most {MAX_FILE_BYTES:,} bytes")
    return Recipe.model_validate(parse_toml(path.read_text(encoding="utf-8-sig")))


def _problem(error: Exception) -> str:
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        return ": ".join(filter(None, [place, fault["msg"].removeprefix("Value error, ")]))
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)
