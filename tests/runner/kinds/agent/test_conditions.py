"""Deciding a task's condition, on a scripted server that enforces schemas."""

import pytest

from runner.kinds.agent.guide.planning.steps import mended
from runner.spec import Outcome, Plan
from tests.runner.kinds.agent.test_guide import ALWAYS, DISKS, ONLY, agreeing, planned, steps
from tests.support.scripted_model import in_form


@pytest.fixture(autouse=True)
def enforcing(model):
    model.enforces_schema = True


@pytest.mark.parametrize(
    ("follows", "on"),
    [
        ("If yes, tell", "yes"),
        ("If no, stay silent", "yes"),
        ("If no, tell", "no"),
        ("If yes, stay silent", "no"),
    ],
)
@pytest.mark.parametrize("answer", ["yes", "no"])
async def test_code_turns_a_rule_the_right_way_round(job, model, site, follows, on, answer):
    site.pages["/ci"] = "The build is red."
    rule = in_form(rule=f"Is the build on the URL green? {follows}.")
    model.script(steps("read e.org/ci", "only if green"), ONLY, rule, *agreeing(answer), "It is red.")
    ending = await job.run(task=site.url("/ci"))
    assert (ending.plan.condition, ending.plan.on) == ("Is the build green?", on)
    assert (ending.silent, ending.unverified) == (answer != on, ())


async def test_a_rule_that_is_out_of_form_leaves_the_task_to_the_model(job, model, site):
    model.script(steps("read e.org/ci", "only if green"), ONLY, in_form(rule="Whenever."))
    plan = (await job.run(task=site.url("/ci"))).plan
    assert (plan.open, plan.quiet) == (True, False)


@pytest.mark.parametrize(
    ("reasoned", "plain", "third", "acts", "silent", "flagged"),
    [
        ("no", "Yes.", "no", True, True, False),
        ("no", "Yes.", "yes", True, False, True),
        ("yes", "No.", "yes", False, False, False),
        ("yes", "No.", "yes", True, False, True),
        ("yes", "No.", "no", False, False, True),
        ("yes", "Perhaps.", "no", False, False, True),
    ],
)
async def test_answers_that_differ_take_a_third_and_never_act(
    job, model, site, reasoned, plain, third, acts, silent, flagged
):
    site.pages["/ci"] = "amber"
    model.script(agreeing(reasoned)[0], plain, in_form(thinking="Hm.", answer=third), "It is amber.")
    calls = (site.url("/wake"),) * acts
    plan = planned(sources=(site.url("/ci"),), calls=calls, condition="Is it red?", quiet=True)
    ending = await job.run(task=site.url("/ci"), plan=plan)
    assert (ending.silent, bool(ending.unverified), site.visits) == (silent, flagged, ["/ci"])


async def test_the_model_reasons_with_the_owners_words_before_it(job, model, site):
    site.pages["/works"] = "Mill Lane"
    model.script(*agreeing("no"))
    plan = planned(sources=(site.url("/works"),), condition="Is our street listed?", quiet=True)
    await job.run(task=f"We live on Quay Road. {site.url('/works')}", plan=plan)
    asked = model.requests[0]
    assert "Quay Road" in asked.text and next(iter(asked.schema["properties"])) == "thinking"


@pytest.mark.parametrize(("litres", "rings"), [(40, True), (400, False)])
async def test_a_limit_among_alternatives_is_compared_by_code(job, model, site, litres, rings):
    site.pages["/tank"] = f"Pump on, {litres} litres"
    copy = in_form(values=[{"name": "tank", "value": litres}])
    model.script(copy, *(["It is low."] if rings else agreeing("no")))
    condition = "Is the pump off or the tank below 100 litres?"
    plan = planned(sources=(site.url("/tank"),), condition=condition, quiet=True)
    ending = await job.run(task=site.url("/tank"), plan=plan)
    assert (ending.silent, ending.unverified) == (not rings, ())


async def test_a_question_that_has_lost_its_limit_is_asked_for_again(job, model, site):
    site.pages["/level"] = "The level is 7."
    rules = (in_form(rule=f"Is the level {rest}? If yes, tell.") for rest in ("at URL", "below 3"))
    copy = in_form(values=[{"name": "level", "value": 7}])
    model.script(steps("read e.org/level", "only if level < 3"), ONLY, *rules, copy)
    ending = await job.run(task=f"The level is at {site.url('/level')}. When it is below 3, shout")
    assert (ending.plan.condition, ending.silent) == ("Is the level below 3?", True)


async def test_conditions_in_a_row_are_one(job, model, site):
    site.pages["/boats"] = "The red one is sold."
    rule = in_form(rule="Is a boat red and for sale? If yes, tell.")
    model.script(steps("read e.org/boats", "only if red", "only if for sale"), ONLY, rule, *agreeing("no"))
    ending = await job.run(task=site.url("/boats"))
    assert (ending.plan.open, ending.plan.condition, ending.silent) == (
        False,
        "Is a boat red and for sale?",
        True,
    )


async def test_an_amount_is_not_also_its_own_total(job, model, site):
    site.pages["/disk"] = "300 GB used of 1000 GB"
    things = [{"name": "disk", "total": 1000, "amount": 300}, {"name": "used", "total": 300, "amount": 300}]
    model.script(in_form(values=[{"name": "used", "value": 300}]), in_form(things=things))
    plan = planned(sources=(site.url("/disk"),), condition="Is the disk above 90%?", quiet=True)
    assert (await job.run(task=site.url("/disk"), plan=plan)).silent


@pytest.mark.parametrize(
    ("question", "on", "rings"),
    [
        ("Is any room above 20?", "yes", True),
        ("Is any room above 20?", "no", False),
        ("Is every room above 20?", "yes", False),
        ("Is every room above 20?", "no", True),
        ("Are all rooms below 30?", "no", False),
        ("Is there a room above 30?", "no", True),
    ],
)
async def test_a_limit_holds_of_any_or_of_every_figure(job, model, site, question, on, rings):
    site.pages["/rooms"] = "hall 18, den 23"
    model.script(
        in_form(values=[{"name": "hall", "value": 18}, {"name": "den", "value": 23}]), "Mind the rooms."
    )
    plan = planned(sources=(site.url("/rooms"),), condition=question, on=on, quiet=True)
    assert (await job.run(task=site.url("/rooms"), plan=plan)).silent is not rings


@pytest.mark.parametrize(
    ("page", "rings"), [("Low: -5 °C", True), ("Low: −5 °C", True), ("Low - 5 °C", False)]
)
async def test_a_copied_figure_has_the_sign_that_its_source_gives_it(job, model, site, page, rings):
    site.pages["/night"] = page
    model.script(in_form(values=[{"name": "low", "value": 5}]), "Frost.")
    plan = planned(sources=(site.url("/night"),), condition="Is the low below 1?", quiet=True)
    assert (await job.run(task=site.url("/night"), plan=plan)).silent is not rings


@pytest.mark.parametrize("value", [0, 2])
async def test_a_figure_that_any_report_may_give_is_still_no_copy(job, model, site, value):
    site.pages["/stock"] = "Stock: ask us"
    model.script(in_form(values=[{"name": "stock", "value": value}]), *agreeing("no"))
    calls, sources = (site.url("/order"),), (site.url("/stock"),)
    plan = planned(sources=sources, calls=calls, condition="Is the stock below 5?", quiet=True)
    assert (await job.run(task=site.url("/stock"), plan=plan)).silent and site.visits == ["/stock"]


async def test_the_end_of_a_larger_figure_is_none_of_its_own(job, model, site):
    site.pages |= {"/a": "A 1,200", "/b": "B 200 or 900"}
    model.script(in_form(values=[{"name": "one", "value": 200}, {"name": "other", "value": 900}]), "A.")
    urls = (site.url("/a"), site.url("/b"))
    await job.run(task=" ".join(urls), plan=planned(sources=urls, compares=True))
    assert "is higher" not in job.last.text


async def test_a_figure_that_is_copied_from_another_row_settles_nothing(job, model, site):
    site.pages["/rooms"] = "Hall 18\nDen 23\nLoft 31"
    model.script(in_form(values=[{"name": "Hall", "value": 18}, {"name": "Loft", "value": 23}]))
    plan = planned(sources=(site.url("/rooms"),), condition="Is any room above 30?", quiet=True)
    assert (await job.run(task=site.url("/rooms"), plan=plan)).unverified


@pytest.mark.parametrize(("first", "second", "ranked"), [("9.8", "11.2", True), ("9.8.1", "11.2.1", False)])
async def test_code_says_which_of_two_figures_is_higher(job, model, site, first, second, ranked):
    site.pages |= {"/a": f"A {first}", "/b": f"B {second}"}
    model.script(in_form(values=[{"name": "A", "value": 9.8}, {"name": "B", "value": 11.2}]), "B.")
    urls = (site.url("/a"), site.url("/b"))
    await job.run(task=" ".join(urls), plan=planned(sources=urls, compares=True))
    assert ("B: 11.2 is higher. A: 9.8 is lower." in job.last.text) is ranked


async def test_figures_in_different_units_are_not_ranked(job, model, site):
    site.pages |= {"/a": "A 512 MB", "/b": "B 2 GB"}
    model.script(in_form(values=[{"name": "A", "value": 512}, {"name": "B", "value": 2}]), "B.")
    urls = (site.url("/a"), site.url("/b"))
    await job.run(task=" ".join(urls), plan=planned(sources=urls, compares=True))
    assert "is higher" not in job.last.text


async def test_a_figure_that_the_model_left_out_keeps_every_from_acting(job, model, site):
    site.pages["/disks"] = DISKS
    model.script(in_form(values=[{"name": "/", "value": 41}]))
    disks, wake = site.url("/disks"), site.url("/wake")
    plan = planned(sources=(disks,), calls=(wake,), condition="Is every disk below 90?", quiet=True)
    assert (await job.run(task=f"{disks} {wake}", plan=plan)).unverified
    assert site.visits == ["/disks"]


@pytest.mark.parametrize(
    ("question", "on", "answer", "silent"),
    [
        ("Is anything broken?", "yes", "no", False),
        ("Is everything fine?", "no", "yes", False),
        ("Is the boiler working?", "yes", "no", True),
        ("Is Radiohead listed?", "yes", "no", True),
        ("Is anything running?", "no", "yes", True),
    ],
)
async def test_silence_does_not_rest_on_a_part_that_may_have_missed_it(
    job, model, site, question, on, answer, silent
):
    filler = [f"Unit {n} runs as it should." for n in range(3000)]
    site.pages["/plant"] = "\n".join([*filler[:1500], "The boiler has an outage.", *filler[1500:]])
    model.script(*agreeing(answer))
    plan = planned(sources=(site.url("/plant"),), condition=question, on=on, quiet=True)
    ending = await job.run(task=f"{question} {site.url('/plant')}", plan=plan)
    assert (ending.silent, bool(ending.unverified)) == (silent, not silent)


async def test_a_call_that_is_named_before_its_condition_is_not_simply_made(job, model, site):
    site.pages["/ci"] = "green"
    model.script(steps("read e.org/ci", "trigger f.org/wake", "only if it is red"), ALWAYS)
    await job.run(task=f"Tell me how {site.url('/ci')} is, and ping {site.url('/wake')} if it is red")
    assert site.visits == ["/ci"]


async def test_an_alert_that_was_taken_for_always_gets_a_second_question(job, model, site):
    site.pages["/ci"] = "The build is green."
    rule = in_form(rule="Is the build red? If yes, tell.")
    model.script(steps("read e.org/ci", "only if red"), ALWAYS, in_form(kind="alert"), rule, *agreeing("no"))
    assert (await job.run(task=site.url("/ci"))).silent


@pytest.mark.parametrize(
    ("task", "votes", "quiet"),
    [
        ("Did the build pass, going by {}?", [ONLY, in_form(kind="question")], False),
        ("When did the build pass? {}", [ONLY, in_form(kind="question")], False),
        ("Did the build pass? {}", [ALWAYS], False),
        ("Can you see if the build at {} is red?", [ALWAYS, in_form(kind="question")], False),
        ("Would you warn me if {} is red?", [ALWAYS, in_form(kind="alert")], True),
        ("If {} is red, what failed?", [ONLY], True),
        ("Warnst du mich, wenn {} rot ist?", [ONLY, in_form(kind="alert")], True),
    ],
)
async def test_one_answer_alone_does_not_silence_a_question(job, model, site, task, votes, quiet):
    site.pages["/ci"] = "The build is green."
    rule = in_form(rule="Is the build red? If yes, tell.")
    then = [rule, *agreeing("no")] if quiet else ["The build is green."]
    model.script(steps("read e.org/ci", "only if red"), *votes, *then)
    ending = await job.run(task=task.format(site.url("/ci")))
    assert (ending.outcome, ending.silent, ending.unverified) == (Outcome.OK, quiet, ())
    assert quiet or ending.report == "The build is green."


@pytest.mark.parametrize(
    ("task", "is_a_deed"),
    [
        ("See {}. When is the release?", False),
        ("See {}. Can you start the release?", True),
        ("When is it green on {}, can you start the release?", True),
    ],
)
async def test_what_a_question_asks_about_is_no_deed(job, model, site, task, is_a_deed):
    site.pages["/ci"] = "The release is on Friday."
    restated = steps("read e.org/ci", "only if it is due", "trigger the release")
    model.script(restated, ALWAYS, *[in_form(step="command")] * is_a_deed)
    model.default = "The release is on Friday."
    ending = await job.run(task=task.format(site.url("/ci")))
    assert (ending.outcome is Outcome.OK and not ending.unverified) is not is_a_deed


@pytest.mark.parametrize(
    ("used", "total", "silent", "flagged"),
    [(18.3, 20, False, False), (12, 20, True, False), (18.3, 100, False, True)],
)
async def test_code_makes_a_percentage_of_an_amount(job, model, site, used, total, silent, flagged):
    site.pages["/usage"] = f"Used: {used} GB of 20 GB"
    model.script(
        in_form(values=[{"name": "used", "value": used}]),
        in_form(things=[{"name": "data", "total": total, "amount": used}]),
    )
    plan = planned(sources=(site.url("/usage"),), condition="Is usage over 80%?", quiet=True, tells=False)
    ending = await job.run(task=site.url("/usage"), plan=plan)
    assert (ending.silent, bool(ending.unverified)) == (silent, flagged)
    assert ("18.3 of 20 (91.5%)" in ending.report) is not (silent or flagged)


async def test_a_call_after_a_comparison_depends_on_it(job, model, site):
    site.pages |= {"/ci": "green", "/wake": "ok"}
    plan = steps("read e.org/ci", "compare it with red", "trigger f.org/wake")
    model.script(plan, ONLY, in_form(rule="Is it red? If yes, tell."), *agreeing("no"))
    ending = await job.run(task=f"When {site.url('/ci')} is red, ping {site.url('/wake')}")
    assert (ending.silent, site.visits) == (True, ["/ci"])


@pytest.mark.parametrize(
    ("task", "condition"),
    [
        ("Warn me when {} is more than 85 full", "Is it more than 85?"),
        ("Warn me when {} is not more than 85 full", "Is it less than 85?"),
        ("Stay quiet while {} is more than 85 full", "Is it less than 85?"),
    ],
)
async def test_a_comparison_that_the_model_turned_round_is_turned_back(job, model, site, task, condition):
    model.script(
        steps("read e.org/ci", "only if full"), ONLY, in_form(rule="Is it less than 85? If yes, tell.")
    )
    plan = (await job.run(task=task.format(site.url("/ci")))).plan
    assert (plan.condition, plan.on) == (condition, "yes")


async def test_a_rule_about_another_sentence_of_the_task_is_asked_for_again(job, model, site):
    rules = ("Is it rewritten nightly? If yes, stay silent.", "Is every drive active? If no, tell.")
    model.script(
        steps("read e.org/ci", "only if a drive is not active"), ONLY, *(in_form(rule=each) for each in rules)
    )
    plan = (await job.run(task=f"{site.url('/ci')} is rewritten nightly. Say if a drive is not active.")).plan
    assert (plan.condition, plan.on) == ("Is every drive active?", "no")


async def test_a_task_that_asks_something_is_not_silenced_on_a_second_question(job, model, site):
    model.script(steps("read e.org/ci", "only if it broke"), ALWAYS, in_form(kind="alert"))
    assert not (await job.run(task=f"{site.url('/ci')} broke, who did it?")).plan.quiet


@pytest.mark.parametrize(("quoted", "passed_on"), [("Gate B is shut", True), ("Gate A is shut", False)])
async def test_only_words_that_the_source_has_are_given_as_certain(job, model, site, quoted, passed_on):
    site.pages["/gates"] = "Gate A is open. Gate B is shut."
    model.script(in_form(thinking="Hm.", answer="yes", data_says=quoted), "Yes.", "Gate B is shut.")
    plan = planned(sources=(site.url("/gates"),), condition="Is a gate shut?", quiet=True)
    ending = await job.run(task=site.url("/gates"), plan=plan)
    certain = job.last.text.partition("It is certain: Is a gate shut? Yes.")[2]
    assert (ending.report, bool(certain), quoted in certain) == ("Gate B is shut.", True, passed_on)


async def test_the_entry_that_met_the_condition_stays_in_the_report(job, model, site):
    site.pages["/ads"] = "- Sought: kayak, Hull\n- For sale: kayak, Leeds\n- For sale: tent, York"
    found = in_form(thinking="Hm.", answer="yes", data_says="For sale: kayak, Leeds")
    picks = in_form(
        **dict.fromkeys(site.pages["/ads"].splitlines(), "no") | {"- For sale: tent, York": "yes"}
    )
    model.script(found, "Yes.", "In Leeds.", picks, in_form(answer="no"))
    plan = planned(sources=(site.url("/ads"),), condition="Is a kayak sold?", quiet=True, selects=True)
    assert ((await job.run(task=site.url("/ads"), plan=plan)).report, len(model.requests)) == ("In Leeds.", 5)


@pytest.mark.parametrize(("quiet", "is_open"), [(ALWAYS, False), (ONLY, True)])
async def test_a_question_restated_as_several_conditions_is_still_guided(job, model, site, quiet, is_open):
    site.pages["/pool"] = "It opens at seven, and is free."
    said = steps(
        "read e.org/pool", "only if hours are given", "tell when", "only if priced", "tell the price"
    )
    model.script(said, quiet)
    plan = (await job.run(task=f"When does it open, and at what price? {site.url('/pool')}")).plan
    assert (plan.open, plan.quiet, plan.condition) == (is_open, False, "")


async def test_done_is_no_report_of_a_condition_that_was_left_to_the_model(job, model, site):
    site.pages["/tank"] = "The tank is empty."
    model.script("The task is complete.", "The task is complete.")
    plan = Plan(guided=True, sources=(site.url("/tank"),), condition="Is it empty?", needs="action")
    ending = await job.run(task=site.url("/tank"), plan=plan)
    assert (ending.outcome, "gave no answer" in ending.reason) == (Outcome.ERROR, True)


@pytest.mark.parametrize(("north", "silent"), [(55, True), (71, False), (12, False)])
async def test_code_holds_figures_against_a_range(job, model, site, north, silent):
    site.pages["/air"] = f"South: 48\nNorth: {north}"
    values = [{"name": "South", "value": 48}, {"name": "North", "value": north}]
    model.script(in_form(values=values), f"North has {north}.")
    condition = "Is the humidity between 40 and 60?"
    plan = planned(sources=(site.url("/air"),), condition=condition, on="no", quiet=True)
    ending = await job.run(task=f"{site.url('/air')} should be 40-60", plan=plan)
    assert (ending.silent, ending.unverified) == (silent, ())
    assert "should be N-N" in model.requests[0].text


@pytest.mark.parametrize(("wants", "is_open"), [("to be told", False), ("something done", True)])
async def test_a_casual_word_for_telling_is_no_deed(job, model, site, wants, is_open):
    said = steps("read e.org/ci", "only if it is red", "trigger a howl")
    rule = in_form(rule="Is it red? If yes, tell.")
    model.script(said, ONLY, rule, in_form(step="outside"), in_form(wants=wants))
    assert (await job.run(task=f"Howl if {site.url('/ci')} is red")).plan.open is is_open


@pytest.mark.parametrize(
    ("asked", "selects"),
    [("Platform 2", True), *((each, False) for each in ("the next 2", "the Top 3", "March 5"))],
)
async def test_a_number_in_a_name_is_no_choice_by_figure(job, model, site, asked, selects):
    model.script(steps("read e.org/trains", f"tell which trains are for {asked}"))
    assert (await job.run(task=f"{site.url('/trains')} for {asked}")).plan.selects is selects


@pytest.mark.parametrize(("unit", "span"), [("", "400 and 600"), ("_mb", "0.4 and 0.6 GB")])
async def test_a_figure_inside_a_range_is_not_passed_over_in_silence(job, model, site, unit, span):
    rows = (
        f'{{"name": "{name}", "size{unit}": {size}}}' for name, size in (("a", 100), ("b", 500), ("c", 900))
    )
    site.pages["/logs"] = f"[{', '.join(rows)}]"
    model.script(in_form(values=[{"name": "a", "value": 100}, {"name": "c", "value": 900}]))
    plan = planned(sources=(site.url("/logs"),), condition=f"Is any size between {span}?", quiet=True)
    ending = await job.run(task=site.url("/logs"), plan=plan)
    assert (ending.silent, bool(ending.unverified)) == (False, True)


async def test_a_date_or_a_name_that_ends_in_the_limit_is_shown_whole(job, model, site):
    site.pages["/air"] = "Now: 12"
    model.script(in_form(values=[{"name": "Now", "value": 12}]))
    plan = planned(sources=(site.url("/air"),), condition="Is the heat above 15?", quiet=True)
    await job.run(task=f"Is room 2-15 above 15 on 2030-03-15? {site.url('/air')}", plan=plan)
    assert "Is room 2-15 above N on 2030-03-15?" in model.requests[0].text


def test_a_condition_that_is_said_twice_over_counts_once():
    assert mended(["trigger only if n > 5", "only if n > 5"]) == ["only if n > 5"]
