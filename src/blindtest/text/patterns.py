"""Regular expressions that are compiled at their first use.

One with wide Unicode ranges or many words takes milliseconds to compile, and most commands never use it.
"""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, for a module's constants."""
    return cast(re.Pattern[str], _Deferred(source, flags))
