import socket
import subprocess
import sys

import pytest
from genai_prices import Usage, calc_price

from runner.config import RunnerConfig
from runner.models.prices import cost_of, may_cost
from runner.words import money

OWN = {"base_url": "http://127.0.0.1:4000/v1"}
PRICE = {"input": 2, "output": 10, "cached_input": 0.5, "cache_write": 4}


def config(**route):
    return RunnerConfig(data_dir="/data", models={"r": route})


def test_each_kind_of_token_has_its_own_price():
    assert cost_of(config(**OWN, price=PRICE), None, 1000, 100, cached=600, stored=100) == pytest.approx(
        (300 * 2 + 600 * 0.5 + 100 * 4 + 100 * 10) / 1e6
    )
    assert cost_of(config(**OWN, price={"input": 2, "output": 0}), None, 1000, 9, cached=5000) == 0.002


@pytest.mark.parametrize(
    ("route", "provider"),
    [
        ({"provider": "anthropic", "model": "claude-sonnet-4-5"}, "anthropic"),
        ({"provider": "openai", "model": "gpt-4o"}, "openai"),
        ({"provider": "openrouter", "model": "anthropic/claude-sonnet-4.5"}, "openrouter"),
        ({"base_url": "https://me:pw@api.deepseek.com", "model": "deepseek-chat"}, "deepseek"),
    ],
)
def test_a_hosted_model_has_its_listed_price_without_the_network(route, provider, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    usage = Usage(input_tokens=9000, output_tokens=100, cache_read_tokens=8000)
    listed = float(calc_price(usage, route["model"], provider_id=provider).total_price)
    assert cost_of(config(**route), None, 9000, 100, cached=8000) == listed
    assert 0 < listed < cost_of(config(**route), None, 9000, 100)


@pytest.mark.parametrize(
    ("route", "model", "costs"),
    [
        ({**OWN, "model": "gpt-4o"}, None, False),
        ({"base_url": "http://gpu.lan:8000", "provider": "openai", "model": "gpt-4o"}, None, False),
        ({"base_url": "https://llm.example.org/v1", "model": "gpt-4o"}, None, True),
        ({"provider": "openai", "model": "not-a-model"}, None, True),
        ({"provider": "codex"}, None, False),
        ({**OWN, "model": "small", "price": PRICE}, "r/large", True),
        (OWN, "gone", True),
    ],
)
def test_an_unknown_price_is_not_zero(route, model, costs):
    assert cost_of(config(**route), model, 1000, 100) is None
    assert may_cost(config(**route), model) is costs


def test_a_free_route_is_free_for_all_its_models():
    free = config(**OWN, model="small", price={"input": 0, "output": 0})
    assert (cost_of(free, "r/large", 1000, 100), may_cost(free, None)) == (0, False)


def test_the_list_is_not_imported_where_no_route_needs_it():
    program = f"""
import sys, bot.app
from runner.config import RunnerConfig
from runner.models.prices import cost_of, load_prices
config = RunnerConfig(data_dir="/data", models={{"a": {OWN}, "b": {OWN | {"price": PRICE}}}})
load_prices(config)
print(cost_of(config, "a", 1, 1), cost_of(config, "b", 0, 10**6), "genai_prices" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "None 10.0 False\n"


@pytest.mark.parametrize(
    ("dollars", "text"),
    [
        (0, "$0"),
        (1e-7, "under $0.0001"),
        (0.00421, "$0.0042"),
        (0.02, "$0.02"),
        (0.0999, "$0.10"),
        (1234.5, "$1,234.50"),
    ],
)
def test_amounts_in_words(dollars, text):
    assert money(dollars) == text
