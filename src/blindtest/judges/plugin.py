"""Judges that other packages add."""

from blindtest.judges.command import CodeJudge
from blindtest.records.runs import Item, Ruling
from blindtest.runtime.plugins import Plugin, PluginSettings


class PluginJudge(Plugin[Item, Ruling], CodeJudge[PluginSettings]):
    """The entry point is called with the options, and returns a function from an item to a ruling."""

    group = "blindtest.judges"
