"""One case's calls to a model, step by step."""

from collections.abc import Iterator

from blindtest.records.transcripts import ModelCall, Transcript
from blindtest.report.terminal.document import Block, Heading, Verbatim
from blindtest.text.plurals import count


def transcript_blocks(transcript: Transcript) -> Iterator[Block]:
    offered: tuple[str, ...] = ()
    for number, call in enumerate(transcript.calls, 1):
        yield Heading(f"Model call {number} of {len(transcript.calls)}{_usage(call)}")
        if call.tools and call.tools != offered:
            offered = call.tools
            yield f"Tools: {', '.join(offered)}."
        if call.repeated:
            yield f"After {count(call.repeated, 'message')} of the call before:"
        yield from (Verbatim(one.heading, one.excerpt or "(empty)") for one in (*call.request, *call.reply))
        yield call.error or ""


def _usage(call: ModelCall) -> str:
    used = call.usage
    measured = [
        (used.input_tokens, "{:,} tokens in"),
        (used.output_tokens, "{:,} out"),
        (used.cost, "cost {:,.4f}"),
        (used.seconds, "{:,.2f} s"),
    ]
    parts = [form.format(value) for value, form in measured if value is not None]
    return f" ({', '.join(parts)})" if parts else ""
