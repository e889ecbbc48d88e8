"""Engines that other packages add."""

from blindtest.records.answers import Answer, Question
from blindtest.runtime.plugins import Plugin, PluginSettings
from blindtest.strategies.code import CodeStrategy


class PluginEngine(Plugin[Question, Answer], CodeStrategy[PluginSettings]):
    """The entry point is called with the options, and returns a `predict`."""

    group = "blindtest.engines"
