"""From a manifest to the engine that it names and the settings that the engine accepts."""

from pkgutil import resolve_name
from typing import Any, cast

import msgspec

from blindtest import distillers, judges, strategies
from blindtest.errors import InputError, suggest
from blindtest.ledger.layout import Role
from blindtest.records.manifests import Manifest
from blindtest.runtime.engine import Engine, Settings

AnyEngine = Engine[Any, Any, Any]

ENGINES: dict[Role, dict[str, str]] = {
    "strategy": strategies.ENGINES,
    "judge": judges.ENGINES,
    "distiller": distillers.ENGINES,
}
"""The built-in ones."""
TRAINED_ON = "trained_on"
"""A setting of any strategy, which no engine sees: the panel that its model was fitted to."""
_PLUGINS = {
    "strategy": "blindtest.strategies.plugin:PluginEngine",
    "judge": "blindtest.judges.plugin:PluginJudge",
}


def engine_type(role: Role, name: str, place: str) -> type[AnyEngine]:
    if name in ENGINES[role]:
        return cast(type[AnyEngine], resolve_name(ENGINES[role][name]))
    plugins = resolve_name(_PLUGINS[role]) if role in _PLUGINS else None
    if (found := plugins and plugins.find(name)) is None:
        known = [*ENGINES[role], *(plugins.names() if plugins else ())]
        raise InputError(f'{place}: there is no {role} engine "{name}". {suggest(name, known)}')
    return cast(type[AnyEngine], found)


def read_settings(role: Role, manifest: Manifest, place: str, *, draft: bool = False) -> Settings:
    kind = engine_type(role, manifest.engine, place).settings_type
    given = {name: v for name, v in manifest.settings.items() if (role, name) != ("strategy", TRAINED_ON)}
    for name in given:
        if name not in kind.__struct_encode_fields__:
            hint = suggest(name, kind.__struct_encode_fields__)
            raise InputError(f'{place}: the {manifest.engine} engine has no setting "{name}". {hint}')
    try:
        settings = msgspec.convert(given, kind)
        return settings.for_draft() if draft else settings
    except ValueError as error:
        problem = str(error).replace("$.", "").replace("Object missing required field", "It needs")
        raise InputError(
            f"{place}: the settings do not suit the {manifest.engine} engine. {problem.rstrip('.')}. "
            "Give them with `new --set KEY=VALUE`, or under `settings` in the manifest."
        ) from None


def with_defaults(manifest: Manifest, settings: Settings, leaving: str = "") -> Manifest:
    """The manifest with its defaults written in, so that a later release's defaults cannot change it.

    `leaving` names a setting to leave out of a draft, since its default follows from others that may change.
    """
    values = {field.encode_name: getattr(settings, field.name) for field in msgspec.structs.fields(settings)}
    defaults = {
        name: value for name, value in values.items() if name != leaving and value not in (None, (), [], {})
    }
    as_json = msgspec.json.decode(msgspec.json.encode(defaults))
    given = {name: v for name, v in manifest.settings.items() if v is not None or name not in as_json}
    return msgspec.structs.replace(manifest, settings=as_json | given)
