#include "tools/comparison.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "tools/table.h"

namespace caprock::tools {
namespace {

using Shaders = StatisticsFile::mapped_type;

struct Change {
  // A rise from 0 is infinite.
  double percent() const { return before == after ? 0 : 100 * (after - before) / before; }

  std::string shader;
  double before = 0;
  double after = 0;
};

// One column, over the shaders that both files compiled.
struct Figure {
  std::string name;
  Change total;
  std::vector<Change> hurt;  // Worst first.
  uint64_t helped = 0;
  uint64_t with_ratio = 0;
  double log_ratios = 0;
};

std::string percent_text(double percent) {
  return std::isinf(percent) ? "new" : fmt::format("{:+.2f}%", percent);
}

const ShaderStatistics* compiled(const Shaders& shaders, const std::string& name) {
  const auto found = shaders.find(name);
  return found != shaders.end() && found->second.status == "ok" ? &found->second : nullptr;
}

std::optional<Figure> compare_column(const Shaders& before, const Shaders& after,
                                     const std::string& column) {
  std::optional<Figure> figure;
  for (const auto& [name, row] : after) {
    const ShaderStatistics* old = compiled(before, name);
    if (!old || row.status != "ok" || !old->figures.contains(column) ||
        !row.figures.contains(column))
      continue;
    if (!figure) figure = Figure{column};
    const Change change{name, old->figures.at(column), row.figures.at(column)};
    figure->total.before += change.before;
    figure->total.after += change.after;
    if (change.after > change.before) figure->hurt.push_back(change);
    figure->helped += change.after < change.before;
    if (change.before == 0 || change.after == 0) continue;
    ++figure->with_ratio;
    figure->log_ratios += std::log(change.after / change.before);
  }
  if (figure) std::ranges::stable_sort(figure->hurt, std::greater(), &Change::percent);
  return figure;
}

Row summary_row(const Figure& figure) {
  const double mean = std::exp(figure.log_ratios / static_cast<double>(figure.with_ratio));
  return {figure.name,
          static_cast<uint64_t>(figure.total.before),
          static_cast<uint64_t>(figure.total.after),
          percent_text(figure.total.percent()),
          figure.with_ratio ? Cell(percent_text(100 * (mean - 1))) : Cell(),
          figure.helped,
          uint64_t{figure.hurt.size()}};
}

// Those that `has` compiled and `lacks` did not, each with what `lacks` says of it.
std::vector<std::string> only_in(const Shaders& has, const Shaders& lacks) {
  std::vector<std::string> lines;
  for (const auto& [name, row] : has) {
    if (row.status != "ok" || compiled(lacks, name)) continue;
    lines.push_back(
        fmt::format("{} ({})", name, lacks.contains(name) ? lacks.at(name).status : "absent"));
  }
  return lines;
}

std::string section_text(std::string_view heading, const std::vector<std::string>& lines,
                         size_t listed) {
  if (lines.empty()) return "";
  std::string text = fmt::format("\n{}: {}\n", heading, lines.size());
  for (size_t i = 0; i < std::min<size_t>(lines.size(), listed); ++i)
    text += fmt::format("  {}\n", printable(lines[i]));
  return text;
}

std::vector<std::string> other_widths(const Shaders& before, const Shaders& after) {
  std::vector<std::string> lines;
  const auto add = [&lines](const std::optional<Figure>& wider, bool backwards) {
    for (const Change& change : wider ? wider->hurt : std::vector<Change>()) {
      lines.push_back(fmt::format("{}: {:.0f} -> {:.0f}", change.shader,
                                  backwards ? change.after : change.before,
                                  backwards ? change.before : change.after));
    }
  };
  add(compare_column(after, before, "simd"), true);
  add(compare_column(before, after, "simd"), false);
  return lines;
}

void compare(const std::string& target, const Shaders& before, const Shaders& after,
             const ComparisonSettings& settings, Outcome& outcome) {
  const auto section = [&settings](std::string_view heading,
                                   const std::vector<std::string>& lines) {
    return section_text(heading, lines, settings.listed);
  };
  const auto exceed = [&](const std::string& message) {
    outcome.add_error("caprock", Error(Status::finding, message), target);
  };
  Table summary{{"figure", "old", "new", "total", "geomean", "helped", "hurt"}};
  std::string details;
  for (const std::string column : kFigureColumns) {
    const std::optional<Figure> figure = compare_column(before, after, column);
    if (!figure || column == "simd") continue;
    summary.rows.push_back(summary_row(*figure));
    // Times differ from run to run.
    if (column == "compile_us") continue;
    std::vector<std::string> hurt;
    for (const Change& change : figure->hurt) {
      hurt.push_back(fmt::format("{}: {:.0f} -> {:.0f} ({})", change.shader, change.before,
                                 change.after, percent_text(change.percent())));
    }
    details += section("Hurt in " + column, hurt);
    if (settings.threshold && figure->total.percent() > *settings.threshold) {
      exceed(fmt::format("{} rose from {:.0f} to {:.0f}, by more than {}%", column,
                         figure->total.before, figure->total.after, *settings.threshold));
    }
  }

  const std::vector<std::string> lost = only_in(before, after);
  if (settings.threshold && !lost.empty()) exceed(fmt::format("shaders lost: {}", lost.size()));
  const size_t in_both = std::ranges::count_if(after, [&](const auto& entry) {
    return entry.second.status == "ok" && compiled(before, entry.first);
  });
  outcome.output +=
      fmt::format("{}{}: {} shaders in both\n{}{}{}{}{}", outcome.output.empty() ? "" : "\n",
                  printable(target), in_both, in_both ? summary.to_text() : "", details,
                  section("Other SIMD width", other_widths(before, after)), section("Lost", lost),
                  section("Gained", only_in(after, before)));
}

}  // namespace

void compare_statistics(StatisticsFile before, StatisticsFile after,
                        const ComparisonSettings& settings, Outcome& outcome) {
  for (const auto& entry : before) after.try_emplace(entry.first);
  if (after.empty()) fail_bad_input("neither file has a row");
  for (const auto& [target, shaders] : after)
    compare(target, before[target], shaders, settings, outcome);
}

}  // namespace caprock::tools
