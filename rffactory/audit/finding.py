"""What a check says."""

from dataclasses import dataclass, field
from typing import Any, Literal

from rffactory.recipe.schema import Audit

Status = Literal["passed", "warning", "inconclusive", "failed"]


@dataclass(frozen=True)
class Finding:
    status: Status
    """Only `failed` stops the build."""
    detail: str
    """What was measured and, unless it passed, what to change."""
    measured: dict[str, Any] = field(default_factory=dict)

    def entry(self, name: str, audit: Audit) -> dict[str, Any]:
        """As `metrics.json` lists it."""
        entry = {"name": name, **vars(self)}
        if self.status == "passed" or name not in audit.accepted:
            return entry
        reason = f" ({audit.accepted[name]})" if audit.accepted[name] else ""
        return entry | {"status": "accepted", "detail": f"The recipe accepts this finding{reason}. {self.detail}"}


def skipped(name: str) -> dict[str, Any]:
    return {"name": name, "status": "skipped", "detail": "The recipe has `audit: false`.", "measured": {}}


def some(items: list[str], most: int = 3) -> str:
    return "; ".join(items[:most]) + (f"; and {len(items) - most} more" if len(items) > most else "")
