"""An agent's files: those that it sends, and those that it is given."""

import pytest

from runner import sent_files
from runner.kinds.agent.file_wishes import asks_for_a_file
from runner.kinds.agent.guide.named import files_in
from runner.spec import ATTACHED, Continuation, Data, Outcome
from tests.support.scripted_model import call


def sent(job):
    folder = sent_files.folder_of(job.spec(), job.config.data_dir)
    return {path.name: path.read_bytes() for path in sent_files.kept_in(folder)}


@pytest.mark.parametrize(
    "task",
    [
        "Plot the load and send me the chart.",
        "Send me out/report.pdf",
        "Total the hours, and send the result as a CSV file",
        "attach the log file if there were errors",
        "Send it to me as totals.csv, sorted",
        "Send a picture of the graph",
        "Send me today's log file, please",
        "Send me the chart showing the load every morning",
        "Send over all the PDFs in inbox/",
        "Plot the load and post the chart here",
        "Give me a CSV of the open invoices",
        "I want the result as a spreadsheet",
        "Generate report.pdf and send it to me",
        "Gib mir das Ergebnis als CSV-Datei",
        "Rechne die Stunden zusammen und schick mir das Ergebnis als CSV-Datei",
        "Bitte das Diagramm an mich senden",
        "Envoie-moi le graphique de la semaine",
        "Envíame el resultado como archivo CSV",
        "Mandami report.pdf",
        "Stuur me het nieuwe bestand",
        "Wyślij mi plik z wynikami",
        "Пришли мне график нагрузки",
        "Sonucu CSV olarak gönder",
        "結果をCSVファイルで送ってください",
        "把图表发给我",
    ],
)
def test_words_that_ask_for_a_file(task):
    assert asks_for_a_file(task)


@pytest.mark.parametrize(
    "task",
    [
        "Send me a summary of notes.md",
        "Send me the file sizes",
        "Send report.pdf to the landlord",
        "Summarise the attached file",
        "Save it as a CSV file",
        "Send the total as a number",
        "Give me a summary of report.pdf",
        "Show me the PDFs in inbox/",
        "Give me a picture of how sales went",
        "Upload report.pdf to the server",
        "Summarise notes.md and send it to me",
        "Make a chart and send it to the team",
        "Schick mir eine Zusammenfassung der Datei notes.md",
        "Envoie-moi un résumé de notes.md",
        "Mandami il riassunto del file",
        "Пришли мне сводку файла",
        "List the sender and file of each mail",
        "Check the environment file",
    ],
)
def test_words_that_do_not(task):
    assert not asks_for_a_file(task)


async def test_only_a_job_that_asks_for_it_is_shown_the_tool(job, model):
    model.script("Hi.", "Hi.", "Hi.")
    await job.run()
    assert "send_file" not in job.last.tools
    job.options["tools"] = ("fetch",)
    await job.run(fire_id="narrowed", task="Send me the chart")
    assert list(job.last.tools) == ["fetch"]
    job.options["tools"] = ("+send_file",)
    await job.run(fire_id="named")
    assert "send_file" in job.last.tools


async def test_it_sends_what_it_may_read_and_what_it_writes(job, model):
    (job.workspace / "chart.png").write_bytes(b"\x89PNG\0")
    (job.workspace.parent / "diary.txt").write_text("dear diary")
    model.script(
        call("send_file", path="../diary.txt"),
        call("send_file", path="missing.png"),
        call("send_file", path="chart.png"),
        call("send_file", path="out/totals.csv", text="a,b\n"),
        "I have sent the chart.",
    )
    ending = await job.run(task="Send me the chart")
    assert (ending.outcome, ending.unverified) == (Outcome.OK, ())
    assert sent(job) == {"chart.png": b"\x89PNG\0", "totals.csv": b"a,b\n"}
    assert "outside the workspace" in job.last.text and "No such file" in job.last.text


async def test_a_report_without_the_file_that_was_asked_for_is_in_doubt(job, model):
    model.script("Here is the chart.")
    assert (await job.run(task="Send me the chart")).unverified == ("No file was sent.",)


async def test_a_follow_up_can_ask_for_a_file_and_bring_one(job, model):
    model.script("Hi.", call("send_file", path="hi.txt", text="Hi"), "Here.")
    await job.run()
    why = Continuation("follow_up", "Send that as a text file", journal="fire1")
    ending = await job.run(fire_id="fire2", continuation=why, data=(Data(f"{ATTACHED}a.csv", "tea,4"),))
    assert (ending.outcome, ending.unverified) == (Outcome.OK, ())
    assert "hi.txt is sent" in job.last.text and "tea,4" in job.last.text


def test_an_attached_file_is_not_looked_for_in_the_workspace(job):
    run = job.prepared(task="Compare sales.csv with plan.csv", data=(Data(f"{ATTACHED}Sales.csv", "a"),))
    assert files_in(run) == {"plan.csv": False}


async def test_a_file_that_was_sent_is_no_proof_of_a_change(job, model):
    claim = "I have updated config.ini."
    model.script(call("send_file", path="a.txt", text="hello"), claim, claim)
    ending = await job.run(task="Send me the result as a.txt")
    assert (ending.outcome, "no call made" in ending.reason) == (Outcome.ERROR, True)
