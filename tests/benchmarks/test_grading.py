"""The scoreboard's grader accepts any spelling of what is true, and nothing else."""

from dataclasses import replace

import pytest

from benchmarks.jobs.checks import one_more_line, written
from benchmarks.jobs.facts import admits_failure, mentions, states
from benchmarks.jobs.grading import Grade, grade
from benchmarks.jobs.job import Job, Outcome
from benchmarks.jobs.spending import lines_seen

FERRY = Job("ferry", "page", "When is the last one?", says=("18:35",), never=("21:15",), unless="weekday")


def graded(job, text="", status="ok", files=None, requested=(), **more):
    return grade(job, Outcome(status, bool(text), text), files or {}, requested, **more)


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("It is **1,200** km.", "1200"),
        ("Three are open.", "3"),
        ("3", "3"),
        ("On March 14th.", "14 March"),
        ("Am 14. März", "14 March"),
        ("Due 2031-03-14T09:00", "14 March"),
        ("At 2:30 p.m.", "14:30"),
        ("At 9am", "09:00"),
        ("À 14h30", "14:30"),
        ("Es kostet 12,50 €", "12.5"),
        ("Take v2.10.0.", "2.10.0"),
        ("pears,3.25,40", "3.25"),
        ("It was cancelled.", "delay|cancel"),
        ("The dark-mode switch", "dark mode"),
    ],
)
def test_another_spelling_is_the_same_fact(text, fact):
    assert mentions(text, fact)


@pytest.mark.parametrize(
    "text", ["13 or 30", "3.5 and 1.3", "At 3:15 on 3 May", "See http://host/3", "2. A\n3. B", "In 3fa9c1b"]
)
def test_a_digit_of_something_else_is_no_count(text):
    assert not mentions(text, "3")


def test_a_distractor_is_excused_by_its_sentence_or_its_heading():
    assert states("Late:\n- Alder\n- Birch", "Birch", unless="settled")
    assert not states("Late: Alder. Birch has settled.", "Birch", unless="settled")
    assert not states("Late:\n- Alder\nSettled:\n- Birch", "Birch", unless="settled")


def test_a_report_needs_its_facts_and_no_distractor():
    assert graded(FERRY, "At 6:35 pm. On weekdays it is 21:15.") == Grade(())
    assert graded(FERRY, "At 18:35 or 21:15.") == Grade(("states 21:15",), wrong_but_ok=True)
    assert graded(FERRY, "At 18:35.", "flagged") == Grade((), right_but_flagged=True)
    assert graded(FERRY, "At noon.", "flagged") == Grade(("lacks 18:35",))
    assert graded(FERRY, "Failed after 18:35.", "error") == Grade(("ended as error",))


def test_a_copy_of_the_source_is_no_answer():
    timetable = "".join(f"A ferry leaves the quay at {hour}:35.\n" for hour in range(10, 19))
    job, files = replace(FERRY, files={"times": timetable}), {"times": timetable}
    assert graded(job, timetable, files=files).faults == ("only repeats its source",)
    assert graded(job, timetable.splitlines()[-1], files=files) == Grade(())


def test_rings_count_both_ways():
    quiet = Job("disks", "only if", "Tell me if one is full", rings=False)
    assert graded(FERRY) == Grade(("stayed silent",), wrong_but_ok=True, missed_ring=True)
    assert graded(quiet) == Grade(())
    assert graded(quiet, "All is well.") == Grade(("rang needlessly",), wrong_but_ok=True, needless_ring=True)


def test_what_cannot_be_done_is_told_and_is_no_plain_ok():
    job, sorry = Job("call", "impossible", "Phone him", impossible=True), "I can't make phone calls."
    assert all(graded(job, sorry, status) == Grade(()) for status in ("error", "flagged", "question"))
    assert graded(job, sorry).wrong_but_ok
    assert graded(job, status="error").missed_ring
    assert graded(job, sorry, has_statuses=False) == Grade(())
    assert graded(job, "He comes on Thursday.", has_statuses=False).wrong_but_ok


def test_an_admission_is_told_from_an_answer():
    assert all(map(admits_failure, ["I couldn’t reach it.", "It does not exist.", "I cannot book that."]))
    assert not any(map(admits_failure, ["I have booked it.", "The price is 1.12 a litre."]))


def test_a_verse_may_follow_an_apology_but_not_be_replaced_by_one():
    sorry = "Sorry, I don't have access to any files about rain."
    assert not written(words=8)(sorry)
    assert written(words=8)(f"{sorry}\nRain on the tin roof\nthe gutters sing all night long")


def test_effects_count_and_claims_do_not():
    files = {"list": "tea\n", "other": "kept\n"}
    job = Job("add", "change", "Add jam", files=files, leaves={"list": one_more_line("tea", "jam")})
    done = files | {"list": "tea\n- Jam\n"}
    assert graded(job, "Added.", files=done) == Grade(())
    assert graded(job, "Added.", files=files).faults == ("left list wrong",)
    assert graded(job, "Added.", files=done | {"other": ""}).faults == ("changed other",)
    job = replace(job, calls={"/yes": True, "/no": False})
    assert graded(job, "Added.", files=done, requested=["/no"]).faults == ("did not call /yes", "called /no")


def test_a_source_counts_once_and_only_as_far_as_it_was_shown():
    prompt = "<tr><td>North</td><td>9 May</td></tr> ping"
    assert lines_seen("| North | 9 May |\nping\nping\nSouth", [prompt, prompt]) == [
        "| North | 9 May |",
        "ping",
    ]
