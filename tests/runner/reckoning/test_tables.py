import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.reckoning.tables import table_in
from runner.run import Failure


@pytest.mark.parametrize(
    "text",
    [
        'Item,Cost\ntea,"1,200.50"\nink,-0.25\n',
        "Spent in May\r\n\r\nItem;Cost\r\ntea;1.200,50 €\r\n;\r\nink;-0,25 €\r\n",
        "item\tcost\ntea\t$1200.5\nink\t-$0.25\nair\t\n",
        json.dumps({"page": 1, "rows": [{"item": "tea", "cost": 1200.5}, {"item": "ink", "cost": "-0.25"}]}),
        '{"item": "tea", "cost": 1200.5}\n{"item": "ink", "cost": -0.25}\n',
    ],
)
def test_a_column_adds_up_however_it_was_saved(text):
    assert table_in(text).query("SELECT sum(cost) AS total FROM data") == "total = 1200.25"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(cost) FROM data",
        "SELECT max(cost) FROM data",
        "SELECT * FROM data WHERE cost > 5",
        "SELECT * FROM data WHERE cost BETWEEN 5 AND 20",
    ],
)
def test_a_column_that_is_not_all_numbers_is_not_reckoned_with(sql):
    with pytest.raises(Failure, match="cost"):
        table_in("item,cost\ntea,12\nink,about 7\nair,3\n").query(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "DROP TABLE data",
        "ATTACH ':memory:' AS other",
        "PRAGMA table_list",
        "SELECT 1; SELECT 2",
        "SELECT zeroblob(2000000000)",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n",
    ],
)
def test_a_query_only_reads_and_is_bounded(sql):
    with pytest.raises(Failure):
        table_in("a,b\n1,2\n").query(sql)


@pytest.mark.parametrize(
    "text", ["Dear all, the hall is shut today and tomorrow.\nSorry, again.", "[1, 2]", "a\nb\n"]
)
def test_other_text_is_no_table(text):
    assert table_in(text) is None


@settings(derandomize=True, deadline=None)
@given(st.text('ab1.,;"\t\n []{}:-€'))
def test_whatever_is_taken_for_a_table_can_be_queried(text):
    if table := table_in(text):
        assert table.query("SELECT count(*) AS n FROM data") == f"n = {len(table.rows)}"


@pytest.mark.parametrize("name", ["spent", "data/spent.csv", "http://a.example:80/t.json", '"my file.csv"'])
def test_the_table_goes_by_any_name(name):
    sql = f"WITH big AS (SELECT * FROM {name} WHERE a != 'from x') SELECT count(*) AS n FROM big"
    assert table_in("a,b\nfrom x,1\nz,2\n").query(sql) == "n = 1"


def test_a_column_is_renamed_if_sql_would_misread_its_name():
    table = table_in("order,group,status\n7,a,open\n8,b,shut\n")
    assert table.query("SELECT the_order FROM data WHERE status = 'shut'") == "the_order = 8"


def test_a_first_row_whose_cell_comes_again_is_no_header():
    assert table_in("Dentist, missed\nMum, answered\nGarage, missed\n") is None


def test_whole_numbers_are_divided_as_people_do():
    table = table_in("name,size,used\nmedia,4000,3700\nhome,500,120\n")
    assert (
        table.query("SELECT name, used FROM data WHERE used / size * 100 > 85") == "name = media, used = 3700"
    )


def test_records_that_are_kept_by_name_are_a_table():
    table = table_in('{"users": {"ada": {"gb": 96.2}, "leo": {"gb": 212}}}')
    assert table.query("SELECT name FROM data ORDER BY gb DESC LIMIT 1") == "name = leo"


@pytest.mark.parametrize("where", ["status = '500'", "status > '404'", "zip = 20095", "status / 1000 = 0.5"])
def test_a_number_is_the_same_in_quotes(where):
    table = table_in("status,zip\n500,20095\n200,01067\n500,20095\n")
    assert table.query(f"SELECT count(*) AS n FROM data WHERE {where}") == "n = 2"


def test_a_comma_after_a_zero_is_not_one_of_thousands():
    assert table_in("item;kg\ntea;0,125\nink;1,250\n").query("SELECT sum(kg) AS kg FROM data") == "kg = 1.375"


@pytest.mark.parametrize("opening", ["big AS(", "big AS\n(", "big (a, b) AS ("])
def test_a_querys_own_table_is_not_taken_for_ours(opening):
    sql = f"WITH {opening}SELECT * FROM data WHERE b > 1) SELECT count(*) AS n FROM big"
    assert table_in("a,b\nx,1\nz,2\n").query(sql) == "n = 1"


@pytest.mark.parametrize(
    "text", ["a,b\nx,1\na,b\nz,2\n", '[{"a": "cut \\ud83d", "b": 1}, {"a": ["\\ud83d"], "b": 2}]']
)
def test_a_repeated_header_or_half_an_emoji_spoils_no_count(text):
    assert table_in(text).query("SELECT count(*) AS n, sum(b) AS b FROM data") == "n = 2, b = 3"


@pytest.mark.parametrize("column", ["größe", "groesse", "Grosse"])
def test_a_column_is_known_without_its_accents(column):
    table = table_in("name,größe\ngrosse,7\nother,9\n")
    assert table.query(f"SELECT {column} AS n FROM data WHERE name = 'grosse'") == "n = 7"


@pytest.mark.parametrize("truth", ["true", "TRUE", "'true'", "'True'", '"true"'])
@pytest.mark.parametrize(
    "text",
    [
        '[{"host": "a", "up": true}, {"host": "b", "up": false}, {"host": "c", "up": true}]',
        "host,up\na,True\nb,False\nc,True",
    ],
)
def test_truth_is_counted_however_the_source_and_the_query_spell_it(text, truth):
    assert table_in(text).query(f"SELECT count(*) AS n FROM data WHERE up = {truth}") == "n = 2"


@pytest.mark.parametrize(
    "test", ["up = true", "up = 'true'", "flag = true", "lower(flag) IN ('true')", "(size > 1) = true"]
)
def test_truth_is_spelled_as_its_own_column_has_it(test):
    table = table_in('[{"up": true, "flag": "true", "size": 2}, {"up": false, "flag": "auto", "size": 1}]')
    assert table.query(f"SELECT count(*) AS n FROM data WHERE {test}") == "n = 1"
