#include "tools/loop_report.h"

#include <bit>
#include <unordered_set>

#include "compiler/nir/analysis/loop_analysis.h"
#include "compiler/nir/clone.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/opt/loop_unroll.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/pipeline.h"
#include "tools/table.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::tools {
namespace {

using nir::LoopInfo;

// Inlines, and folds what is constant without changing any rounding.
// Loops that compute nothing of use stay.
void prepare(nir::Shader& shader, const nir::CompilerOptions& options, CompileContext& context) {
  constexpr unsigned kMaxRounds = 4;
  nir::PassRunner runner(shader, context);
  nir::lower_early(runner, options);
  const nir::OptSettings settings{options, /*exact=*/true};
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    const bool simplified = runner.run("nir_simplify", [&](nir::Shader&) {
      return nir::simplify(*shader.entry, settings, nir::Steps::all_main);
    });
    if (!runner.run("nir_lower_vars_to_ssa", nir::lower_vars_to_ssa) && !simplified) break;
  }
}

template <class Visit>
void for_each_loop(const nir::Shader& shader, Visit visit) {
  for (const nir::Block& block : shader.entry->blocks())
    if (nir::Loop* loop = block.next ? block.next->as<nir::Loop>() : nullptr) visit(*loop);
}

// What really happens to each loop, in source order, as a copy goes through the target's pipeline.
std::vector<LoopDecision> decide(const nir::Shader& shader, bool is_from_mesa, const Target& target,
                                 CompileContext context) {
  const std::unique_ptr<nir::Shader> copy = nir::clone_shader(shader);
  std::vector<LoopDecision> decisions;
  for_each_loop(*copy, [&](nir::Loop& loop) {
    decisions.push_back({0, "remove", "nothing uses what it computes, or it never repeats"});
    loop.id = decisions.size();
  });
  context.options.remarks = true;
  nir::PassRunner runner(*copy, context);
  if (is_from_mesa) {
    while (nir::unroll_loops(*copy->entry, target.nir_options(), &context.loop_decisions))
      prepare(*copy, target.nir_options(), context);
  } else {
    nir::lower_and_optimize(runner, target.nir_options());
  }

  std::unordered_set<uint32_t> left;
  for_each_loop(*copy, [&](const nir::Loop& loop) { left.insert(loop.id); });
  for (const LoopDecision& made : context.loop_decisions) {
    if (made.id == 0 || decisions[made.id - 1].action == "partial") continue;
    if (made.action == "partial" || (made.action == "keep") == left.contains(made.id))
      decisions[made.id - 1] = made;
  }
  for (const uint32_t id : left)
    if (id && decisions[id - 1].action == "remove")
      decisions[id - 1] = {id, "keep", "the loops inside it took all the optimiser's rounds"};
  return decisions;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json line_or_null(uint32_t line) { return line ? Json(line) : Json(); }

// A constant as the shader's author would write it; null if it is none.
Json constant_text(nir::Scalar value, bool is_float) {
  const std::optional<uint64_t> bits = nir::const_value(value);
  if (!bits) return {};
  const unsigned size = value.def->bit_size;
  if (!is_float) return fmt::format("{}", sign_extend(*bits, size));
  if (size == 64) return fmt::format("{}", std::bit_cast<double>(*bits));
  return fmt::format(
      "{}", size == 16 ? half_to_float(*bits) : std::bit_cast<float>(static_cast<uint32_t>(*bits)));
}

Json counter_json(const nir::InductionVariable& counter) {
  const bool is_float = nir::op_info(counter.op).output_type.base == nir::BaseType::float_;
  return {{"type", fmt::format("{}{}", is_float ? "float" : "int", counter.value.def->bit_size)},
          {"start", constant_text(counter.init, is_float)},
          {"op", nir::op_info(counter.op).name},
          {"step", constant_text(counter.step, is_float)},
          {"line", line_or_null(counter.update.def->parent().line)}};
}

Json reason_json(nir::CountReason reason) {
  return reason == nir::CountReason::none ? Json() : Json(nir::describe(reason));
}

Json loop_json(const LoopInfo& info) {
  const nir::Loop& loop = *info.loop;
  Json counters = Json::array();
  for (const nir::InductionVariable& counter : info.induction_vars)
    counters.push_back(counter_json(counter));
  Json exits = Json::array();
  for (const nir::LoopTerminator& exit : info.terminators) {
    exits.push_back({{"line", line_or_null(exit.line)},
                     {"earliest", or_null(exit.earliest)},
                     {"latest", or_null(exit.latest)},
                     {"limiting", &exit == info.limiting_terminator()},
                     {"reason", reason_json(exit.reason)}});
  }
  return {{"function", nir::function_name_of(loop)},
          {"id", line_or_null(loop.id)},
          {"line", line_or_null(loop.line)},
          {"exact", info.exact_trip_count_known},
          {"max_trip_count", or_null(info.max_trip_count)},
          {"guessed", info.guessed_trip_count.has_value()},
          {"infinite", info.infinite},
          {"reason", reason_json(info.reason)},
          {"guessed_trip_count", or_null(info.guessed_trip_count)},
          {"depth", loop.header()->loop_depth},
          {"instr_cost", info.instr_cost},
          {"force_unroll", info.force_unroll},
          {"induction_vars", counters},
          {"exits", exits}};
}

std::string words(const Json& value, std::string_view if_null = "") {
  return value.is_null()     ? std::string(if_null)
         : value.is_string() ? value.get<std::string>()
                             : value.dump();
}

std::string on_line(const Json& row) {
  return row["line"].is_null() ? "" : " on line " + words(row["line"]);
}

std::string exit_text(const Json& exit) {
  if (exit["earliest"].is_null()) return "never taken";
  if (exit["earliest"] == exit["latest"]) return "taken after " + words(exit["latest"]) + " trips";
  if (!exit["latest"].is_null())
    return fmt::format("taken after {} to {} trips", words(exit["earliest"]),
                       words(exit["latest"]));
  if (exit["earliest"] == 0) return "may be taken at any time";
  return "may be taken after " + words(exit["earliest"]) + " trips or later";
}

std::string_view verb_of(std::string_view op) {
  if (op.ends_with("add")) return "adds";
  if (op.ends_with("sub")) return "subtracts";
  if (op.ends_with("mul")) return "multiplies by";
  if (op.ends_with("div")) return "divides by";
  return op.ends_with("shl") ? "shifts left by" : "shifts right by";
}

}  // namespace

Json describe_loops(const ShaderInput& input, const InputFile& file, const Target* target) {
  const std::unique_ptr<nir::Shader> shader = input.to_nir();
  CompileContext context = CompileArguments().make_context(file);
  prepare(*shader, target ? target->nir_options() : nir::CompilerOptions(), context);
  const std::vector<LoopDecision> decisions =
      target ? decide(*shader, input.is_from_mesa(), *target, context)
             : std::vector<LoopDecision>();

  Json rows = Json::array();
  const std::vector<LoopInfo> loops = nir::analyze_loops(*shader->entry);
  for (size_t i = 0; i < loops.size(); ++i) {
    // Switches and early returns become loops that the shader does not have.
    if (!loops[i].loop->id && !input.words().empty()) continue;
    rows.push_back(loop_json(loops[i]));
    if (!target) continue;
    const bool counted_later = decisions[i].action == "unroll" && !loops[i].max_trip_count;
    rows.back()["unroll"] = {
        {"target", target->name()},
        {"action", decisions[i].action},
        {"reason",
         (counted_later ? "unrolling other loops gives it a count; " : "") + decisions[i].reason}};
  }
  return rows;
}

std::string trips_text(const Json& row) {
  if (row["infinite"]) return "never ends: " + words(row["reason"]);
  if (row["exact"]) return "exactly " + words(row["max_trip_count"]);
  const std::string bound =
      row["guessed"]
          ? "unknown, guessed " + words(row["guessed_trip_count"]) + " from the size of an array"
      : row["max_trip_count"].is_null() ? "unknown"
                                        : "at most " + words(row["max_trip_count"]);
  return bound + ": " + words(row["reason"]);
}

std::string loop_text(const Json& row, std::string_view file) {
  std::string text = printable(file);
  if (!row["line"].is_null()) text += ':' + words(row["line"]);
  text += fmt::format(": loop{} in {}", row["id"].is_null() ? "" : " %" + words(row["id"]),
                      printable(words(row["function"])));
  if (row["depth"] > 1) text += ", at depth " + words(row["depth"]);
  text += fmt::format("\n  trips    {}\n", trips_text(row));
  for (const Json& counter : row["induction_vars"]) {
    text += fmt::format("  counter  {} from {}, {} {}{}\n", words(counter["type"]),
                        words(counter["start"], "a variable"), verb_of(words(counter["op"])),
                        words(counter["step"], "a variable"), on_line(counter));
  }
  for (const Json& exit : row["exits"])
    text += fmt::format("  exit     {}{}\n", exit_text(exit),
                        exit["line"].is_null() ? "" : "," + on_line(exit));
  text += fmt::format("  size     {} instructions\n", words(row["instr_cost"]));
  if (row.contains("unroll")) {
    const Json& unroll = row["unroll"];
    text += fmt::format("  {:8} {}: {}\n", words(unroll["target"]), words(unroll["action"]),
                        words(unroll["reason"]));
  }
  return text;
}

}  // namespace caprock::tools
