// Myers' search for a shortest edit, in stretches: past kMaxEdits it keeps the path that got
// furthest and starts again from there.

#include "tools/page/line_diff.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace caprock::tools {
namespace {

constexpr int kMaxEdits = 400;

class Differ {
 public:
  Differ(std::span<const uint32_t> before, std::span<const uint32_t> after)
      : before_(before), after_(after) {}

  std::vector<LineEdit> run() {
    while (old_left() > 0 || new_left() > 0) take_path(search());
    return std::move(edits_);
  }

 private:
  static constexpr int kUnreached = -1;

  int old_left() const { return static_cast<int>(before_.size() - old_done_); }
  int new_left() const { return static_cast<int>(after_.size() - new_done_); }

  // How many old lines the best path with so many edits has used, on the diagonal where it has
  // used `lead` more old lines than new ones.
  int reach(int edits, int lead) const {
    return lead < -edits || lead > edits ? kUnreached : reaches_[edits][(lead + edits) / 2];
  }

  struct Step {
    int old_lines;
    bool removes;
  };

  Step last_edit(int edits, int lead) const {
    const int removal = reach(edits - 1, lead - 1);
    const int addition = reach(edits - 1, lead + 1);
    const bool can_remove = removal != kUnreached && removal < old_left();
    const bool can_add = addition != kUnreached && addition - lead <= new_left();
    if (can_remove && (!can_add || removal >= addition)) return {removal + 1, true};
    return {can_add ? addition : kUnreached, false};
  }

  // Returns the diagonal of the path to take.
  int search() {
    reaches_.clear();
    for (int edits = 0;; ++edits) {
      reaches_.emplace_back(edits + 1);
      int best_lead = 0;
      int best_lines = -1;
      for (int lead = -edits; lead <= edits; lead += 2) {
        int x = edits ? last_edit(edits, lead).old_lines : 0;
        while (x != kUnreached && x < old_left() && x - lead < new_left() &&
               before_[old_done_ + x] == after_[new_done_ + x - lead])
          ++x;
        reaches_.back()[(lead + edits) / 2] = x;
        if (x == kUnreached || 2 * x - lead <= best_lines) continue;
        best_lines = 2 * x - lead;
        best_lead = lead;
      }
      if (best_lines == old_left() + new_left() || edits == kMaxEdits) return best_lead;
    }
  }

  void take_path(int last_lead) {
    using Kind = LineEdit::Kind;
    const size_t first = edits_.size();
    const int last_edits = static_cast<int>(reaches_.size()) - 1;
    for (int edits = last_edits, lead = last_lead; edits >= 0; --edits) {
      const Step step = edits ? last_edit(edits, lead) : Step{};
      for (int x = reach(edits, lead); x > step.old_lines; --x)
        edits_.push_back({Kind::keep, new_done_ + x - lead - 1});
      if (edits == 0) break;
      edits_.push_back(step.removes ? LineEdit{Kind::remove, old_done_ + step.old_lines - 1}
                                    : LineEdit{Kind::add, new_done_ + step.old_lines - lead - 1});
      lead += step.removes ? -1 : 1;
    }
    std::reverse(edits_.begin() + static_cast<std::ptrdiff_t>(first), edits_.end());
    const int old_lines = reach(last_edits, last_lead);
    old_done_ += old_lines;
    new_done_ += old_lines - last_lead;
  }

  std::span<const uint32_t> before_;
  std::span<const uint32_t> after_;
  uint32_t old_done_ = 0;
  uint32_t new_done_ = 0;
  std::vector<std::vector<int>> reaches_;
  std::vector<LineEdit> edits_;
};

}  // namespace

std::vector<LineEdit> diff_lines(std::span<const uint32_t> before,
                                 std::span<const uint32_t> after) {
  return Differ(before, after).run();
}

}  // namespace caprock::tools
