"""Strategies and judges: `new`, `try` and `freeze`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from blindtest.api.arguments import ArgumentError, File, Files, as_paths, checked
from blindtest.api.base import Commands
from blindtest.api.options import DEFAULT_OPTIONS, Options
from blindtest.ledger.layout import Role
from blindtest.records.base import Positive

if TYPE_CHECKING:
    from blindtest.records.scores import Scorecard
    from blindtest.studies.results.details import RunDetails

Predict = Callable[[dict[str, Any]], object]


class AuthoringCommands(Commands):
    @overload
    def new(
        self,
        role: Role,
        id: str,
        *,
        engine: str | None = None,
        title: str | None = None,
        kind: str | None = None,
        forked_from: str | None = None,
        knowledge: Files = (),
        settings: Mapping[str, object] | None = None,
        grid: None = None,
    ) -> Path: ...

    @overload
    def new(
        self,
        role: Role,
        id: str,
        *,
        engine: str | None = None,
        title: str | None = None,
        kind: str | None = None,
        forked_from: str | None = None,
        knowledge: Files = (),
        settings: Mapping[str, object] | None = None,
        grid: Mapping[str, Iterable[object]],
    ) -> list[Path]: ...

    @checked
    def new(
        self,
        role: Role,
        id: str,
        *,
        engine: str | None = None,
        title: str | None = None,
        kind: str | None = None,
        forked_from: str | None = None,
        knowledge: Files = (),
        settings: Mapping[str, object] | None = None,
        grid: Mapping[str, Iterable[object]] | None = None,
    ) -> Path | list[Path]:
        """Write a strategy, judge or distiller that runs as it is, and return its folder.

        `grid` gives several values for some settings or options. A strategy is then written for each
        combination, and their folders are returned.
        """
        from blindtest.backtest.authoring import new, new_grid

        shared: dict[str, Any] = {
            "engine": engine,
            "title": title,
            "kind": kind,
            "forked_from": forked_from,
            "knowledge": as_paths(knowledge),
            "settings": settings,
        }
        if grid is None:
            return new(self._store(), role, id, **shared)
        if role != "strategy" or not grid:
            raise ArgumentError("--grid is for strategies, and needs at least one key with its values.")
        return new_grid(self._store(), id, {key: list(grid[key]) for key in grid}, **shared)

    @checked
    def try_strategy(
        self,
        strategy: str | Predict,
        *,
        panel: str,
        judge: str | None = None,
        truth: str | None = None,
        limit: Positive | None = None,
        options: Options = DEFAULT_OPTIONS,
    ) -> Scorecard:
        """Score a strategy on the panel's dev cases. Nothing is recorded or frozen.

        It may be a plain function from a case to an answer, which is called here, with no sandbox.
        """
        return self.trial(strategy, panel=panel, judge=judge, truth=truth, limit=limit, options=options).card

    @checked
    def trial(
        self,
        strategy: str | Predict,
        *,
        panel: str,
        judge: str | None = None,
        truth: str | None = None,
        limit: Positive | None = None,
        options: Options = DEFAULT_OPTIONS,
    ) -> RunDetails:
        """`try_strategy`, with each case's answer and grade beside the scorecard."""
        from blindtest.backtest.group import load_group
        from blindtest.backtest.trial import try_strategy
        from blindtest.studies.results.details import trial_details

        store = self._store()
        group = load_group(store, panel, judge, truth)
        return trial_details(store, try_strategy(store, strategy, group, options, limit))

    @checked
    def freeze(self, path: File) -> str:
        """Freeze a folder such as `strategies/ID` now, as its first use would. Returns that path."""
        from blindtest.backtest.authoring import freeze_path

        return freeze_path(self._store(), Path(path))
