"""Engines that other packages add, through the entry-point group `blindtest.engines`."""

from blindtest.records.answers import Answer, Question
from blindtest.runtime.plugins import Plugin, PluginSettings, find_plugin, plugin_names
from blindtest.strategies.code import CodeStrategy

GROUP = "blindtest.engines"


class PluginEngine(Plugin[Question, Answer], CodeStrategy[PluginSettings]):
    """The entry point is called with the options, and returns a `predict`."""


def find(name: str) -> type[PluginEngine] | None:
    return find_plugin(GROUP, name, PluginEngine)


def names() -> list[str]:
    return plugin_names(GROUP)
