#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/nir/nir.h"
#include "compiler/nir/validate/rule_ids.h"
#include "compiler/nir/validate/validate.h"

// The validator's parts. Builds under NDEBUG have none of them.
namespace caprock::nir::validator {

class Report {
 public:
  explicit Report(const Locate& locate) : locate_(locate) {}

  template <class... Args>
  void error(std::string_view rule, Place place, fmt::format_string<Args...> format,
             Args&&... args) {
    add(rule, place, format, fmt::make_format_args(args...));
  }

  // Returns whether they are equal. `what` may name `number` with `{}`.
  bool expect_equal(std::string_view rule, Place place, uint64_t expected, uint64_t actual,
                    const char* what, unsigned number = 0) {
    if (expected != actual) add_mismatch(rule, place, expected, actual, what, number);
    return expected == actual;
  }

  // Gives the last finding the two sides of its comparison.
  void compare(std::string expected, std::string actual);

  size_t count() const { return count_; }
  Findings take() { return std::move(findings_); }

 private:
  [[gnu::cold]] void add(std::string_view rule, Place place, fmt::string_view format,
                         fmt::format_args args);
  [[gnu::cold]] void add_mismatch(std::string_view rule, Place place, uint64_t expected,
                                  uint64_t actual, const char* what, unsigned number);

  const Locate& locate_;
  Findings findings_;
  size_t count_ = 0;
};

inline Place at(const Instr& instr) { return {.instr = &instr}; }
inline Place at(const CfNode& node) { return {.node = &node}; }

// Dominance, worked out afresh from edges that have been checked.
class Dominators {
 public:
  explicit Dominators(const std::vector<const Block*>& blocks);

  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t immediate(const Block& block) const { return nodes_[block.index].parent; }
  bool is_reachable(const Block& block) const { return !block.index || immediate(block) != kNone; }
  // Code that no path reaches only has to come later.
  bool dominates(const Block& a, const Block& b) const {
    if (!is_reachable(b)) return a.index <= b.index;
    return is_reachable(a) && nodes_[b.index].first - nodes_[a.index].first < nodes_[a.index].size;
  }

 private:
  struct Node {
    uint32_t parent = kNone;
    uint32_t first = 0;  // Of its subtree, in preorder.
    uint32_t size = 1;
    uint32_t next_free = 1;
  };
  std::vector<Node> nodes_;
};

// The blocks in order, then the end block. Empty if the rest cannot be checked safely.
std::vector<const Block*> check_cfg(Function& function, Report& report);
void check_cached_dominance(const std::vector<const Block*>& blocks, const Dominators& dominators,
                            Report& report);
void check_call_graph(const Shader& shader, Report& report);

// Definitions, uses and phis. Returns whether every source is a value of the function.
bool check_ssa(const Function& function, const std::vector<const Block*>& blocks,
               const Dominators& dominators, Report& report);

void check_alu(const Alu& alu, Report& report);
void check_intrinsic(const Intrinsic& intrinsic, Report& report);
void check_call(const Call& call, Report& report);
void check_tex(const Tex& tex, Report& report);
// `declared` has the variables in scope, by their index.
void check_deref(const Deref& deref, const std::vector<const Variable*>& declared, Report& report);
void check_deref_access(const Intrinsic& intrinsic, Report& report);

}  // namespace caprock::nir::validator
