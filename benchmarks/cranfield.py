"""Convert the Cranfield collection to a folder of documents and a golden set, and measure search on it.

    python benchmarks/cranfield.py CRANFIELD OUT [--model Xenova/all-MiniLM-L6-v2]

CRANFIELD is a copy of github.com/oussbenk/cranfield-trec-dataset. OUT gets `documents/` and
`golden.jsonl`, ready for `blindtest import --task retrieval`.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

from blindtest.judges.ranking import ranks_of
from blindtest.records.truth import Target
from blindtest.search.stack import Source, search
from blindtest.search.tokens import Words
from blindtest.stats.ranking import measures

SERVED, DEEP = 10, 200


def convert(source: Path, out: Path) -> list[dict]:
    (out / "documents").mkdir(parents=True, exist_ok=True)
    # The file of documents has no root element.
    for document in ElementTree.fromstring(f"<all>{(source / 'cran.all.1400.xml').read_text()}</all>"):
        title = " ".join(document.findtext("title").split())
        (out / "documents" / f"{document.findtext('docno')}.md").write_text(
            f"# {title}\n\n{document.findtext('text')}\n"
        )
    relevant = defaultdict(list)
    for line in (source / "cranqrel.trec.txt").read_text().splitlines():
        topic, _, number, grade = line.split()
        if int(grade) > 0:
            relevant[int(topic)].append(f"{number}.md")
    # The judgments number the queries by position, and not by their <num>.
    questions = [
        {"id": str(place), "query": " ".join(topic.findtext("title").split()), "expected": relevant[place]}
        for place, topic in enumerate(ElementTree.parse(source / "cran.qry.xml").getroot(), start=1)
    ]
    (out / "golden.jsonl").write_text("".join(json.dumps(question) + "\n" for question in questions))
    return questions


def measure(source: Source, questions: list[dict]) -> str:
    """A row of the table. The buckets count relevant documents, and the rest counts queries."""
    top_3, ndcg, recall, buckets = 0, [], [], Counter()
    for question in questions:
        targets = [Target(path) for path in question["expected"]]
        served, deep = (ranks_of(targets, search([source], question["query"], k)) for k in (SERVED, DEEP))
        figures = measures(served, [1] * len(targets), SERVED)
        top_3 += any(rank and rank <= 3 for rank in served)
        ndcg.append(figures[f"ndcg@{SERVED}"])
        recall.append(figures[f"recall@{SERVED}"])
        buckets.update("hit" if a else "buried" if b else "lost" for a, b in zip(served, deep, strict=True))
    return (
        f"{top_3} | {fmean(recall):.3f} | {fmean(ndcg):.3f} | "
        f"{buckets['hit']} | {buckets['buried']} | {buckets['lost']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cranfield", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", help="a model on the hub, to measure dense search too")
    arguments = parser.parse_args()
    questions = convert(arguments.cranfield, arguments.out)
    lexical, plain, english = ("identifiers", "bm25"), Words(), Words("english", "english")
    stacks, model = {"lexical": (lexical, plain), "lexical, English": (lexical, english)}, None
    if arguments.model:
        from blindtest.search.dense import Model, download

        model = Model(download(arguments.model))
        stacks |= {"dense": (("dense",), plain), "fused": ((*lexical, "dense"), plain)}
    print("| Search | Top 3 | Recall@10 | nDCG@10 | Hit | Buried | Unreachable |\n" + "|---" * 7 + "|")
    for name, (methods, words) in stacks.items():
        folder, cache = arguments.out / "documents", arguments.out / "cache"
        source = Source(None, folder, cache, methods=methods, words=words, model=model)
        print(f"| {name} | {measure(source, questions)} |")


if __name__ == "__main__":
    main()
