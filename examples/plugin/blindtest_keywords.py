"""An engine and a judge. Each is called once with the manifest's `options`, and returns a function."""


def engine(options):
    """Answers with the label of the first keyword that the input holds."""
    if not (labels := options.get("labels")):
        raise ValueError('set "options" to {"labels": {KEYWORD: LABEL, ...}}')

    def predict(case):
        text = case["input"].casefold()
        return next((label for word, label in labels.items() if word.casefold() in text), {"abstain": True})

    return predict


def judge(options):
    """For labels such as `billing/refund`: the right first part alone earns a partial grade."""
    separator = options.get("separator", "/")

    def grade(item):
        if item["answer"] in item["truth"]:
            return {"grade": "correct", "reason": "The same label."}
        if item["answer"].split(separator)[0] in [truth.split(separator)[0] for truth in item["truth"]]:
            return {"grade": "partial", "reason": "The same first part."}
        return {"grade": "wrong", "reason": "Another label."}

    return grade
