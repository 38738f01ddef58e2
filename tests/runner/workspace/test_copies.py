from concurrent.futures import ThreadPoolExecutor

from runner.workspace.copies import Copies


def test_runs_in_one_workspace_can_hold_its_copies_at_once(tmp_path):
    copies = Copies(tmp_path)
    holder = copies.latest(tmp_path / "workspace")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: copies.hold(holder, [str(number)] * 3), range(60)))
    assert len(set((holder / "held").read_text().split())) == 1
