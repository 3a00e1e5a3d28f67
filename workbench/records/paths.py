"""What kind of file a path names."""

import re
from functools import lru_cache
from typing import Literal

PathKind = Literal["generated", "test", "docs", "config", "source"]

_KINDS: dict[PathKind, re.Pattern[str]] = {
    "generated": re.compile(r"(^|/)(vendor|node_modules|dist)/|\.(lock|min\.js|snap)$|-lock\.(json|yaml)$"),
    "test": re.compile(r"(^|/)(tests?|spec|__tests__)/|(^|/)test_|[._](test|spec)\."),
    "docs": re.compile(r"(^|/)docs?/|\.(md|rst|txt)$"),
    "config": re.compile(r"(^|/)\.|\.(toml|ya?ml|json|ini|cfg)$"),
}


@lru_cache(maxsize=4096)
def path_kind(path: str) -> PathKind:
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(path)), "source")
