import pytest

from runner.reckoning.thresholds import threshold_in


@pytest.mark.parametrize(
    ("condition", "value", "source", "passed"),
    [
        ("any disk is over 90% full", 93, '"used":93', True),
        ("low < -2.5", -2, "low: -2", False),
        ("free space < 10 GB", 512, "free: 512 MB", True),
        ("it took over 5 minutes", 2, "took 2 hours", True),
        ("it took over 5 minutes", 2, "took 2h", True),
        ("it took over 5 minutes", 90, "took 90s", False),
        ("it took over 5 minutes", 90, '{"took_s":90}', False),
        ("it is older than 24h", 2, "age 2d", True),
        ("level > 3 m", 4, '{"h":4}', True),
        ("it expires within 2 weeks", 47, "is in 47 days.", False),
        ("it expires within 2 weeks", 9, '{"days_left":9}', True),
        ("a loan is due in 3 days or less", 3, '{"days_until_due":3}', True),
        ("the score is 80 or more", 79, "79", False),
        ("level > 3 m", 3.15, "Pegel: 3,15 m", True),
        ("level > 3 m", 280, '{"level_cm":280}', False),
        ("Is the rent at or below €1,200?", 1150, "1,150 a month", True),
        ("Has the count reached 500?", 499, "499", False),
        ("size > 10 GB", 1500, "size: 1,500 MB", False),
        ("level > 3 m", 5, "level 5, rain 50 mm", True),
        ("Is the humidity between 40% and 60%?", 60, "60%", True),
        ("Is the humidity between 40% and 60%?", 39, "39%", False),
        ("Is any freezer outside the range of -24 to -18?", -17, "-17", True),
        ("Is any freezer outside -18 to -24 °C?", -20, "-20", False),
        ("Is the pH out of the safe range 6.8-7.6?", 7.7, "7.7", True),
        ("Is the size within the range of 1 to 2 GB?", 1500, "size: 1,500 MB", True),
        ("Is the heat outside in range 18 to 24?", 20, "20", True),
        ("Is the noise between 40 and 60 decibels?", 50, "50", True),
        ("Are they between 1 and 2 hours separated?", 90, "90 min", True),
        ("weight > 3 kg", 4, "4 hours", None),
    ],
)
def test_a_figure_is_compared_in_the_limits_unit(condition, value, source, passed):
    assert threshold_in(condition).passed_by(value, source) is passed


@pytest.mark.parametrize(
    "condition",
    [
        "it failed",
        "a > 1 and b < 2",
        "not over 3",
        "time > 18:00",
        "price < 1,20",
        "price < 2k",
        "views < 2 million",
        "views > 1.5M",
        "price > $1.5m",
        "up by over 5",
        "a slot between 8 and 10 pm",
        "a slot between 8:00 and 10:00",
        "a flight between 3 and 9 May",
        "it is due within 2-3 days",
        "the heat is within 18 to 24",
        "the heat is within 18°C–24°C",
        "the humidity is within 40% - 60%",
        "the price is between $1 and $2m",
        "a train between 8 and 10 in the morning",
        "a train between 8 and 10 tonight",
        "a train between 08.30 and 10.15",
        "a flight between 3 and 9 of May",
        "it is not between 1 and 2",
        "a is between 1 and 2 and b > 3",
    ],
)
def test_any_other_condition_is_left_to_the_model(condition):
    assert threshold_in(condition) is None
