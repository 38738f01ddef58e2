from datetime import UTC, datetime

import pytest

from runner.kinds.agent.checks.confirming import unconfirmed

DISKS = "/dev/sda1 100G 62% /\n/dev/sdb1 200G 94% /media\n/dev/sdc1 500G 19% /backup"
RESORTS = '[{"name":"Adler","snow":85},{"name":"Grau","snow":140},{"name":"Tann","snow":55}]'
MARKS = "student,score\nAlba,72\nBenno,44\nCarys,91"


@pytest.mark.parametrize(
    ("source", "report", "wrong"),
    [
        (DISKS, "/media is at 94% and /backup at 19%.", []),
        (DISKS, "/media is full, and /backup is at 94%.", ["94"]),
        (RESORTS, "Grau has 85 cm.", ["85"]),
        (RESORTS, "Grau has more than Adler's 85 cm.", []),
        (RESORTS, "Grau leads, and the next has 85 cm.", []),
        (MARKS, "Benno scored 72.", ["72"]),
        (MARKS, "Alba and Benno scored 72 and 44.", []),
        (MARKS, "Alba scored 44 and Benno 72.", ["44", "72"]),
        (RESORTS, "Grau has 55 cm more than Adler.", []),
        ("Alba 71.6\nBenno 72\nCarys 91", "Alba has about 72.", []),
        (MARKS, "Benno fell from 72 to 44.", []),
        ("Alba is new.\n\nThe top score was 91.\n\nThe lowest was 44.", "Alba got 91.", []),
    ],
)
def test_a_figure_must_be_of_the_row_that_it_is_said_of(source, report, wrong):
    assert unconfirmed(report, ["A task", source], datetime(2030, 1, 1, tzinfo=UTC)) == wrong


ROTA = "Kitchen: Annelie\nBath: Torben\nHall: Selma"
MUSEUM = (
    "## Opening hours\nFrom 10 daily\n## Ticket prices\nAdults 12 euros\n## Getting here\nBus 41 stops here\n"
    "## Guided tours\nThey last 90 minutes\n## Our history\nFounded 1911\n"
)
COURSES = "".join(
    f"## {craft} for beginners\n\nThe fee is {100 + n}.\n\n"
    for n, craft in enumerate(("Glass", "Clay", "Wood", "Silk", "Iron"))
)


@pytest.mark.parametrize(
    ("task", "source", "report", "wrong"),
    [
        ("Who does the bath?", ROTA, "Selma does the bath.", ["Selma"]),
        ("Who does the bath?", ROTA, "Torben, and not Selma.", []),
        ("Who does what, apart from the bath?", ROTA, "Hall: Selma. Kitchen: Annelie.", []),
        ("The fee?", COURSES, "Clay for beginners is fun, and the fee is 103.", ["103"]),
        ("Who does the bath?", ROTA.replace("Torben", "Jo"), "Jo, and not Selma.", []),
        ("The status?", "Status: Operational\nRegion: Europe\nOwner: Kim", "All is well in Europe.", []),
        ("The fee?", MUSEUM, "The opening hours are as ever, and tickets cost 12.", []),
        ("The fee?", COURSES, "Clay for beginners costs 101, less than 103.", []),
    ],
)
def test_so_must_a_name_and_a_sections_figure(task, source, report, wrong):
    assert unconfirmed(report, [task, source], datetime(2030, 1, 1, tzinfo=UTC)) == wrong
