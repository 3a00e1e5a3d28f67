"""Our side of Label Studio: start it, build its configs and tasks, push work, and check it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.wire.hosting import Hosting, base_url

if TYPE_CHECKING:
    from workbench.studio.connection import connect
    from workbench.studio.projects import Studio
    from workbench.wire.roster import Worklist

__all__ = ["Hosting", "Studio", "Worklist", "base_url", "connect"]

# Loaded on first use, because `links` and `status` need only `base_url`.
_LAZY = {
    "connect": "workbench.studio.connection",
    "Studio": "workbench.studio.projects",
    "Worklist": "workbench.wire.roster",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
