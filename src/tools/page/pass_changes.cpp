#include "tools/page/pass_changes.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <unordered_map>
#include <utility>

#include "compiler/program/pass_runner.h"
#include "tools/listing.h"
#include "tools/page/line_diff.h"

namespace caprock::tools {
namespace {

using Kind = LineEdit::Kind;

constexpr size_t kContextLines = 2;
// Keeps the page of a large shader within what a browser opens at once.
constexpr size_t kMaxRows = 1500;

// NIR's values and blocks, and nouveau's instructions, are numbered afresh in each text, so their
// numbers must not count.
std::string comparable(std::string_view line, bool is_nir) {
  const size_t start = line.find_first_not_of(" 0123456789");
  if (start != std::string_view::npos && line[start] == ':') line.remove_prefix(start);
  std::string key;
  for (const char c : line) {
    const bool is_number = is_nir && std::isdigit(static_cast<unsigned char>(c)) &&
                           (key.ends_with('%') || key.ends_with(" b"));
    const bool is_padding = c == ' ' && (key.empty() || key.ends_with(' '));
    if (!is_number && !is_padding) key += c;
  }
  return key;
}

bool is_annotation(std::string_view key) {
  return key.empty() || key.starts_with("line ") || key.starts_with("// succs");
}

struct Snapshot {
  std::string_view header;
  std::vector<std::string_view> lines;
  std::vector<uint32_t> keys;
};

class Describer {
 public:
  PassChange describe(const TracedPass& pass) {
    PassChange change{pass.name, pass.progress};
    if (pass.progress) {
      Snapshot next = read(pass.ir);
      // Intel selects instructions again for another width.
      change.starts_ir =
          first_passes_.try_emplace(next.header, pass.name).first->second == pass.name;
      if (change.starts_ir) {
        for (const std::string_view line : next.lines) add_row(Kind::keep, line, change);
      } else {
        compare(next, change);
      }
      current_ = std::move(next);
    }
    change.lines = current_.lines.size();
    return change;
  }

 private:
  Snapshot read(std::string_view text) {
    Snapshot snapshot{text.substr(0, text.find('\n'))};
    const bool is_nir = snapshot.header.starts_with("// caprock nir");
    for (const std::string_view line : split_lines(text)) {
      std::string key = comparable(line, is_nir);
      if (is_annotation(key)) continue;
      snapshot.lines.push_back(line);
      snapshot.keys.push_back(keys_.try_emplace(std::move(key), keys_.size()).first->second);
    }
    return snapshot;
  }

  static void add_row(Kind kind, std::string_view line, PassChange& change) {
    if (change.rows.size() < kMaxRows)
      change.rows.push_back(static_cast<char>(kind) + std::string(line));
    else
      ++change.rows_left_out;
  }

  void compare(const Snapshot& next, PassChange& change) const {
    const std::vector<LineEdit> edits = diff_lines(current_.keys, next.keys);
    size_t shown_until = 0;
    for (size_t i = 0; i < edits.size(); ++i) {
      if (edits[i].kind == Kind::keep) continue;
      ++(edits[i].kind == Kind::add ? change.added : change.removed);
      const size_t first = std::max(shown_until, i - std::min(i, kContextLines));
      if (first > shown_until && !change.rows_left_out) change.rows.emplace_back("@");
      shown_until = std::min(edits.size(), i + kContextLines + 1);
      for (size_t k = first; k < shown_until; ++k) {
        const Snapshot& side = edits[k].kind == Kind::remove ? current_ : next;
        add_row(edits[k].kind, side.lines[edits[k].index], change);
      }
    }
  }

  Snapshot current_;
  std::map<std::string_view, std::string_view> first_passes_;  // By the header of their IR.
  std::unordered_map<std::string, uint32_t> keys_;
};

}  // namespace

void record_passes(CompileContext& context, std::vector<TracedPass>& passes) {
  context.before_pass = [&passes](const PassEvent& pass) {
    if (passes.empty()) passes.push_back({"input", true, pass.runner.ir_text()});
    passes.push_back({std::string(pass.name)});
  };
  context.after_pass = [&passes](const PassEvent& pass) {
    // What makes an IR is not announced.
    if (!passes.empty() && !passes.back().progress && passes.back().name == pass.name)
      passes.pop_back();
    passes.push_back({std::string(pass.name), true, pass.runner.ir_text()});
  };
}

std::vector<PassChange> describe_passes(std::span<const TracedPass> passes) {
  Describer describer;
  std::vector<PassChange> changes;
  for (const TracedPass& pass : passes) changes.push_back(describer.describe(pass));
  return changes;
}

}  // namespace caprock::tools
