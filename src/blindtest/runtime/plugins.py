"""Engines and judges from other packages. Their names are read here, and their code only by a worker."""

from importlib.metadata import entry_points
from typing import Any, ClassVar, Self

from blindtest.errors import InputError, some
from blindtest.runtime.code import CodeEngine, CodeSettings
from blindtest.runtime.job import Target
from blindtest.runtime.work import In, Out


class PluginSettings(CodeSettings, frozen=True, kw_only=True):
    options: dict[str, Any] = {}
    """Handed to the plug-in, which checks them."""


class Plugin(CodeEngine[PluginSettings, In, Out]):
    settings_type = PluginSettings
    group: ClassVar[str]
    """The entry-point group in which packages offer these."""
    module: ClassVar[str]
    attribute: ClassVar[str]

    def target(self) -> Target:
        return Target(self.module, self.attribute, self.settings.options)

    @classmethod
    def names(cls) -> list[str]:
        return sorted(entry_points(group=cls.group).names)

    @classmethod
    def find(cls, name: str) -> type[Self] | None:
        """A subclass that loads the entry point of this name, if a package has one."""
        points = {point.value: point for point in entry_points(group=cls.group, name=name)}
        if len(points) > 1:
            raise InputError(
                f'Several packages offer "{name}": {some(sorted(points))}. Uninstall all but one.'
            )
        for point in points.values():
            return type(cls.__name__, (cls,), {"module": point.module, "attribute": point.attr or ""})
        return None
