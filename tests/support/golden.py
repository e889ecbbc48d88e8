"""Small model-written golden sets, with canned engines to hold against them."""

import json


def corpus(project, name, files):
    """Write a folder of documents beside the ledger, and return the flags that name it."""
    for path, text in files.items():
        project.outside(f"{name}/{path}", text)
    return "--corpus", f"{name}=../{name}"


def import_golden(project, rows, *flags):
    return project.run("import", project.table("golden.jsonl", rows), "--dataset", "docs", *flags)


def numbered(project, federated=3, isolated=10):
    """Query `topic N` has the id `qN` and expects `N.md`. Returns the results that pass them all."""
    scopes = ["federated"] * federated + ["isolated"] * isolated
    rows = [
        {"id": f"q{n}", "query": f"topic {n}", "expected": [f"{n}.md"], "scope": scope}
        for n, scope in enumerate(scopes)
    ]
    import_golden(project, rows, *corpus(project, "wiki", {f"{n}.md": f"topic {n}" for n in range(20)}))
    return {row["query"]: row["expected"] for row in rows}


def fixture(project, id, results):
    project.run("new", "strategy", id, "--engine", "fixture")
    project.write(f"strategies/{id}/results.json", json.dumps(results))
