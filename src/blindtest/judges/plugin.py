"""Judges that other packages add, through the entry-point group `blindtest.judges`."""

from blindtest.judges.command import CodeJudge
from blindtest.records.runs import Item, Ruling
from blindtest.runtime.plugins import Plugin, PluginSettings, find_plugin, plugin_names

GROUP = "blindtest.judges"


class PluginJudge(Plugin[Item, Ruling], CodeJudge[PluginSettings]):
    """The entry point is called with the options, and returns a function from an item to a ruling."""


def find(name: str) -> type[PluginJudge] | None:
    return find_plugin(GROUP, name, PluginJudge)


def names() -> list[str]:
    return plugin_names(GROUP)
