"""What must not be guessable comes from the study's secret, since the protocol's seed is public."""

import hmac
import json
import random
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Secret:
    key: bytes = field(repr=False)

    def opaque_id(self, round_id: str, person: str, position: int) -> str:
        return self._digest("assignment", round_id, person, position)[:20]

    def pseudonym(self, person: str) -> str:
        return f"person-{self._digest('pseudonym', person)[:6]}"

    def shuffler(self, *purpose: str) -> random.Random:
        """The same random sequence each time that it is asked for with the same words."""
        return random.Random(self._digest("order", *purpose))

    def _digest(self, *parts: object) -> str:
        return hmac.digest(self.key, json.dumps(parts).encode(), "sha256").hex()
