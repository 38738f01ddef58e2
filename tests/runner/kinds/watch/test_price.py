from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.kinds.watch.shop.amounts import readings

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1.299,00 €", "1299"),
        ("$1,299.00", "1299"),
        ("$1,299", "1299"),
        ("¥12,800", "12800"),
        ("CHF 1'299.50", "1299.5"),
        ("1\u202f299,95\xa0zł", "1299.95"),
        ("₹1,29,999", "129999"),
        ("599,– €", "599"),
        ("599€99", "599.99"),
        ("$.99", "0.99"),
        ("0.125", "0.125"),
        ("1.299.000", "1299000"),
        ("−3,5 °C", "-3.5"),
        ("-$5", "-5"),
        ("RTX 5070, 12 GB: 599 €, incl. 19% VAT.", "599"),
        ("Pack of 2 $15", "15"),
        ("$599.99$599.99", "599.99"),
        ("1.299 €", "1.299 1299"),
        ("1,299", "1299 1.299"),
        ("Was $699, now $599", "599"),
        ("$699 $599", "699 599"),
        ("UVP € 149,99 € 119,00", "119"),
        ("Rp 87.000", "87000"),
        ("3.150,- kr", "3150"),
        ("4.200,-", "4200"),
        ("18,500 руб.", "18500"),
        ("KWD 1.250", "1.25 1250"),
        ("64, 50 zł", "64.5"),
        ("12€ 50", "12.5"),
        ("899 zł (about 210 €)", "899"),
        ("$10-$20", "10 20"),
        ("$1.2k", "1200"),
        ("1,5M €", "1500000"),
        ("£2bn", "2000000000"),
        ("12.5k stars", "12500"),
        ("1.2M views", "1.2 1200000"),
        ("2700K", "2700 2700000"),
        ("4K monitor, 599Kč", "599"),
        ("Monitor 4K € 599", "599"),
        ("5km", "5"),
        ("31.12.2026", ""),
        ("Sold out", ""),
    ],
)
def test_a_price_is_read_in_every_way_it_can_be_meant(text, values):
    assert readings(text) == [Decimal(value) for value in values.split()]


styles = st.sampled_from([",.", ".,", " ,", "\xa0,", "\u202f,", "'.", "’.", " ."])
frames = st.sampled_from(
    ["{}", "${}", "{} €", "€{}", "EUR {}", "Now only {} kr.", "Price: £{}, in stock", "R$ {}"]
)


@seeded
@given(st.integers(0, 10**11), styles, frames, st.booleans())
def test_a_price_with_cents_has_one_reading_in_any_style(cents, style, frame, grouped):
    price = Decimal(cents) / 100
    written = format(price, ",.2f" if grouped else ".2f").translate(str.maketrans(",.", style))
    assert readings(frame.format(written)) == [price]


@seeded
@given(st.integers(0, 10**9), styles, frames)
def test_a_whole_price_is_always_among_the_readings(price, style, frame):
    assert price in readings(frame.format(f"{price:,}".replace(",", style[0])))


@seeded
@given(st.text("0123456789٣²,.' -−$€k\n", max_size=30) | st.text())
def test_any_text_gives_distinct_finite_numbers_or_none(text):
    values = readings(text)
    assert len(set(values)) == len(values)
    assert all(value.is_finite() for value in values)
