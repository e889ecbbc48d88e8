from support.guides import run_guide


def test_the_guide_runs_and_show_draws_the_way(tmp_path):
    said = run_guide("flowcharts.md", tmp_path)
    assert all(part in said for part in ("Where wrong answers turned", "│   → ", "charts-first"))
