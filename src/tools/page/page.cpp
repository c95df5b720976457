#include "tools/page/page.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tools/json.h"
#include "tools/listing.h"
#include "tools/loop_report.h"
#include "tools/page/page_template.h"
#include "tools/page/pass_changes.h"
#include "tools/version.h"
#include "util/lexer.h"

namespace caprock::tools {
namespace {

Json statistics_json(const Program& program) {
  const Statistics& counts = program.statistics;
  return {{"simd", program.simd_width},
          {"instructions", counts.instructions},
          {"registers", counts.registers},
          {"spills", counts.spills},
          {"loops", counts.loops},
          {"cycles", counts.cycles},
          {"scratch bytes", program.scratch_bytes},
          {"code bytes", program.code.size()}};
}

Json passes_json(std::span<const TracedPass> passes) {
  Json list = Json::array();
  for (const PassChange& change : describe_passes(passes)) {
    list.push_back({{"name", change.name},
                    {"progress", change.progress},
                    {"starts", change.starts_ir},
                    {"lines", change.lines},
                    {"added", change.added},
                    {"removed", change.removed},
                    {"rows", change.rows},
                    {"leftOut", change.rows_left_out}});
  }
  return list;
}

// Inside a script element, only `<` can end the data or start a comment.
std::string embeddable(const Json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<')
      text += "\\u003c";
    else
      text += c;
  }
  return text;
}

class PageData {
 public:
  PageData(const InputFile& file, ShaderInput& input, const CompileArguments& arguments)
      : file_(file), input_(input), arguments_(arguments), source_(input.read_source_lines()) {}

  void add_target(const Target& target, Outcome& outcome) {
    std::vector<TracedPass> passes;
    Json entry = {{"name", target.name()}, {"description", target.description()}};
    const size_t earlier_messages = outcome.messages.size();
    const auto work = [&] { compile(target, passes, entry); };
    if (outcome.attempt(file_.label(), work, target.name()) != Status::ok)
      entry["error"] = outcome.messages.substr(earlier_messages);
    // After a finding, these lead up to the pass at fault.
    entry["passes"] = passes_json(passes);
    targets_.push_back(std::move(entry));
  }

  Json finish() {
    return {{"name", file_.label()},
            {"version", CAPROCK_VERSION},
            {"stage", stage_},
            {"source", source_json()},
            {"targets", std::move(targets_)}};
  }

 private:
  void compile(const Target& target, std::vector<TracedPass>& passes, Json& entry) {
    CompileTrace trace{.wants_code = true};
    CompileContext context = arguments_.make_context(file_);
    context.options.remarks = context.options.keep_ir = true;
    context.trace = &trace;
    record_passes(context, passes);
    const Program program = input_.compile(target, context);
    stage_ = stage_name(program.stage);
    entry["statistics"] = statistics_json(program);
    entry["available"] = trace.available_registers;
    entry["code"] = code_json(target.disassemble(program.code), trace);
    entry["nir"] = nir_json(context.nir_text);
    Json& remarks = entry["remarks"] = Json::array();
    for (const Remark& remark : context.remarks)
      remarks.push_back({used(remark.line), remark.text});
    Json& loops = entry["loops"] = Json::array();
    if (input_.is_visa()) return;
    for (Json& loop : describe_loops(input_, file_, &target)) {
      if (!loop["line"].is_null()) used(loop["line"].get<uint32_t>());
      loop["trips"] = trips_text(loop);
      loops.push_back(std::move(loop));
    }
  }

  uint32_t used(uint32_t line) {
    if (line) lines_.insert(line);
    return line;
  }

  // Rows of [text] or [text, line, live registers, falls through, the instructions jumped to].
  Json code_json(const std::string& listing, const CompileTrace& trace) {
    Json rows = Json::array();
    for (const ListingRow& row : listing_rows(listing, trace)) {
      const TracedInstruction* traced = row.instruction;
      rows.push_back(traced ? Json::array({row.text, used(traced->line), traced->live_registers,
                                           traced->falls_through, traced->jumps_to})
                            : Json::array({row.text}));
    }
    return rows;
  }

  // Rows of [text, line]. In NIR's text, `line N` holds for the instructions that follow.
  Json nir_json(std::string_view text) {
    Json rows = Json::array();
    uint32_t line = 0;
    for (const std::string_view row : split_lines(text.substr(text.find("\nimpl ") + 1))) {
      const std::string_view words = row.substr(std::min(row.find_first_not_of(' '), row.size()));
      if (words.starts_with("line ")) {
        line = parse_unsigned(words.substr(5)).value_or(0);
      } else if (!words.starts_with("// succs")) {
        const bool is_structure = words.starts_with("block ") || words.starts_with("decl_") ||
                                  words.ends_with('{') || words.ends_with('}');
        rows.push_back(Json::array({row, is_structure ? 0 : used(line)}));
      }
    }
    return rows;
  }

  // Rows of [line, file, its number there, text or null].
  Json source_json() {
    for (const auto& entry : source_.texts()) lines_.insert(entry.first);
    const std::string label = file_.label();
    Json rows = Json::array();
    for (const uint32_t line : lines_) {
      const auto text = source_.texts().find(line);
      rows.push_back(
          Json::array({line, source_.file_of(line, label), spirv::SourceLines::number_in_file(line),
                       text == source_.texts().end() ? Json() : Json(text->second)}));
    }
    return rows;
  }

  const InputFile& file_;
  const ShaderInput& input_;
  const CompileArguments& arguments_;
  spirv::SourceLines source_;
  std::set<uint32_t> lines_;
  std::string_view stage_;
  Json targets_ = Json::array();
};

}  // namespace

std::string make_page(const InputFile& file, ShaderInput& input, const CompileArguments& arguments,
                      std::span<const Target* const> targets, Outcome& outcome) {
  PageData data(file, input, arguments);
  for (const Target* target : targets) data.add_target(*target, outcome);
  constexpr std::string_view kPlace = "/* data */";
  std::string page(kPageTemplate);
  return page.replace(page.find(kPlace), kPlace.size(), embeddable(data.finish()));
}

}  // namespace caprock::tools
