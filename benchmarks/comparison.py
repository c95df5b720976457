"""Both compilers' statistics for one target, and the ratios between them."""

from dataclasses import dataclass, field
from statistics import geometric_mean

from runs import Row, Rows

# By shader.
Ratios = dict[str, float]


def ratios_between(ours: Rows, theirs: Rows, column: str) -> Ratios:
    """A shader that either side lacks, or gives as 0, has no ratio."""
    pairs = {name: (float(row.get(column) or 0), float(theirs.get(name, {}).get(column) or 0))
             for name, row in ours.items()}
    return {name: a / b for name, (a, b) in pairs.items() if a and b}


def mean_of(ratios: Ratios) -> float | None:
    return geometric_mean(ratios.values()) if ratios else None


def by_app(ratios: Ratios) -> dict[str, Ratios]:
    apps: dict[str, Ratios] = {}
    for name, ratio in ratios.items():
        if "/" in name:
            apps.setdefault(name.split("/")[0], {})[name] = ratio
    return apps


def stores_to_scratch(row: Row) -> bool:
    return row.get("spills", "") not in ("", "0")


@dataclass
class Comparison:
    label: str
    ours: Rows = field(default_factory=dict)
    theirs: Rows = field(default_factory=dict)
    validating: Rows = field(default_factory=dict)  # The default build's, where that was run.
    pipelines: Rows = field(default_factory=dict)  # Through our Vulkan driver.
    peak_megabytes: float = 0
    speedup_of_two_jobs: float | None = None

    def compared(self) -> list[str]:
        return [name for name, row in self.ours.items()
                if row["status"] == self.theirs.get(name, {}).get("status") == "ok"]

    def ratios(self, column: str) -> Ratios:
        return ratios_between({name: self.ours[name] for name in self.compared()}, self.theirs,
                              column)

    def has_failures(self) -> bool:
        rows = [*self.ours.values(), *self.validating.values()]
        return any(row["status"] in ("failed", "crashed") for row in rows)
