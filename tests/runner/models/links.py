"""A run's link to a route, without the agent, whose prompt a real model would take long to read."""

from contextlib import aclosing
from dataclasses import replace

from runner.config import RunnerConfig
from runner.models.endpoints import Endpoints
from runner.models.messages import ModelRequest, ModelResponse, TextPart, UserPromptPart
from runner.models.requests import Link
from runner.run import Run


def config_of(route):
    return RunnerConfig(data_dir="unused", models={"local": route}, agent={"outage_waits": [0, 0]})


def link_to(route, pin=None, model=None, **more):
    config = config_of(route)
    run = Run.of_no_job(config)
    run = replace(run, spec=replace(run.spec, **more))
    return aclosing(Link(run, model, pin))


async def resolve(route, model=None):
    """As when a job is made, which loads nothing."""
    endpoints = Endpoints(config_of(route), patience=60)
    try:
        return await endpoints.resolve(model)
    finally:
        await endpoints.close()


def turns(*texts):
    return [
        ModelResponse([TextPart(text)]) if place % 2 else ModelRequest([UserPromptPart(text)])
        for place, text in enumerate(texts)
    ]
