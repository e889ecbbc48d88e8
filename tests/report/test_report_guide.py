import csv

from support.guides import REPOSITORY, run_guide


def test_the_pages_commands_run_and_it_names_every_column(tmp_path):
    run_guide("report.md", tmp_path)
    assert (tmp_path / "summary.html").stat().st_size < (tmp_path / "ledger/report.html").stat().st_size
    with (tmp_path / "cases.csv").open(encoding="utf-8-sig", newline="") as stream:
        columns = next(csv.reader(stream))
    page = (REPOSITORY / "docs/report.md").read_text(encoding="utf-8")
    assert columns and [column for column in columns if f"`{column}`" not in page] == []
