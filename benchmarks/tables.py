"""Prints comparisons: one target in detail, and the headline figures of all."""

from collections import Counter
from collections.abc import Sequence

from comparison import Comparison, Ratios, by_app, mean_of, ratios_between, stores_to_scratch

COLUMNS = {"compile_us": "time", "instructions": "instructions", "cycles": "cycles",
           "registers": "registers"}


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def print_table(lines: Sequence[Sequence[str]]) -> None:
    widths = [max(len(cell) for cell in column) for column in zip(*lines)]
    for label, *cells in lines:
        print(label.ljust(widths[0]),
              *(cell.rjust(width) for cell, width in zip(cells, widths[1:])), sep="  ")
    print()


def print_details(comparison: Comparison, worst: int | None) -> None:
    ratios = {column: comparison.ratios(column) for column in COLUMNS}
    listed = comparison.compared()
    if worst is not None:
        listed = sorted(listed, key=lambda name: -ratios["instructions"].get(name, 0))[:worst]
    print(f"{comparison.label}; below 1 is better\n")
    print_table([["shader", *COLUMNS.values(), ""], *(
        [name, *(figure(each.get(name)) for each in ratios.values()),
         f"{comparison.ours[name]['instructions']} / {comparison.theirs[name]['instructions']}"]
        for name in listed)])

    apps = {column: by_app(each) | {"geometric mean": each} for column, each in ratios.items()}
    print_table([["app", *COLUMNS.values(), ""], *(
        [app, *(figure(mean_of(each.get(app, {}))) for each in apps.values()),
         f"{len(shaders)} shaders"] for app, shaders in apps["instructions"].items())])
    for who, rows in (("Caprock", comparison.ours), ("reference", comparison.theirs)):
        counts = Counter(rows.get(name, {}).get("status", "missing") for name in comparison.ours)
        print(f"{who}: " + ", ".join(f"{count} {status}" for status, count in counts.items()))
    print()


def highest(ratios: Ratios) -> str:
    if not ratios:
        return "-"
    name = max(ratios, key=ratios.__getitem__)
    return f"{ratios[name]:.3f} {name.removesuffix('.spv')}"


def headline_figures(comparison: Comparison) -> dict[str, str]:
    both = comparison.compared()
    times = comparison.ratios("compile_us")
    validating = ratios_between(comparison.validating, comparison.theirs, "compile_us")
    pipelines = ratios_between(comparison.pipelines, comparison.theirs, "compile_us")
    instructions = comparison.ratios("instructions")
    apps = {app: mean_of(ratios) or 0 for app, ratios in by_app(instructions).items()}
    scratch = (sum(stores_to_scratch(rows[name]) for name in both)
               for rows in (comparison.ours, comparison.theirs))
    return {
        "shaders compared": str(len(both)),
        "compile time": figure(mean_of(times)),
        "  slower than Mesa": str(sum(ratio > 1 for ratio in times.values())) if times else "-",
        "  worst shader": highest(times),
        "  with validators": figure(mean_of(validating)),
        "  as a Vulkan pipeline": figure(mean_of(pipelines)),
        "instructions": figure(mean_of(instructions)),
        "  worst app": highest(apps),
        "cycles or ALU groups": figure(mean_of(comparison.ratios("cycles"))),
        "registers": figure(mean_of(comparison.ratios("registers"))),
        "shaders with scratch": " against ".join(map(str, scratch)),
        "peak memory": f"{comparison.peak_megabytes:.0f} MB",
        "-j 2 over -j 1": figure(comparison.speedup_of_two_jobs),
    }


def print_headlines(comparisons: Sequence[Comparison]) -> None:
    columns = [headline_figures(comparison) for comparison in comparisons]
    print_table([["", *(comparison.label for comparison in comparisons)],
                 *([name, *(column[name] for column in columns)] for name in columns[0])])
