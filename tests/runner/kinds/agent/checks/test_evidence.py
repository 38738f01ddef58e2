import pytest

from runner.kinds.agent.checks.evidence import only_looks

LOOKING = r"""
grep -E "error|fatal" app.log 2>/dev/null | sort | uniq -c | sort -rn
grep -c '>' notes; grep ">" notes; grep \> notes
awk -F, '$3 > 5 || $4 { n++; print $1 } END { if (n > 1) print n }' a.csv
df | awk '!/Filesystem/ { print $5 }'
sed -n -e '/error/p' -e 's/\w //' app.log
echo "It's $(wc -l < notes) lines"
diff <(sort a) <(sort b)
uniq -c names
date -Iseconds
git log --oneline --since='1 day ago'
"""
ACTING = r"""
echo "it's" > notes; echo "it's"
echo "it's $(rm a), isn't it"
awk '{ print $1 > "out" }' a
awk '{ print | "sh" }' a
awk 'BEGIN { system("rm a") }'
sed '-i' s/a/b/ notes
sed -n 's/a/b/gw out' notes
sort -uo names names
sort --output=names names
uniq -c names out
git diff --output=patch
find . -fls out
cat <(rm a)
rg --pre ./run word
date -s 10:00
"""


@pytest.mark.parametrize("command", LOOKING.strip().splitlines())
def test_a_command_that_only_reads_is_known(command):
    assert only_looks(command)


@pytest.mark.parametrize("command", ACTING.strip().splitlines())
def test_a_reading_program_can_be_made_to_write(command):
    assert not only_looks(command)
