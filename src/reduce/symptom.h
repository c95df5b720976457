#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "check/check.h"

namespace caprock::reduce {

struct Problem {
  const Target* target = nullptr;  // Null stands for the NIR passes alone.
  CompileContext context;
  check::SearchOptions search;
  // If set, it alone says whether a shader, given as text, still has the problem.
  std::function<bool(const std::string& text)> users_test;
};

// What is wrong with a shader, and whether the same is wrong with a smaller one.
class Symptom {
 public:
  // A shader with which nothing is wrong is bad input.
  Symptom(const nir::Shader& shader, const Problem& problem);

  // True only if the shader is also as well defined as the last that passed, on every known input.
  // It must declare the original's resources.
  bool shows_in(const nir::Shader& shader, const CompileContext& context);

  struct Repeat {
    uint64_t seed;
    std::string message;
  };
  // How `check`, which invents its inputs afresh, sees it in this text.
  std::optional<Repeat> repeats_in(const std::string& text, const CompileContext& context) const;

 private:
  // Inputs, and how much of the shader's behaviour on them is undefined.
  struct Witness {
    const check::Inputs* inputs;
    uint64_t step_limit;
    uint64_t unknown_results = 0;
    bool all_invocations_known = true;
    bool may_fault = false;

    void learn(const check::Observation& seen);
    bool allows(const check::Observation& seen) const;
  };

  void gather_witnesses(const nir::Shader& shader, unsigned subgroup_size);
  void find_wrong_result(const sim::Executor& compiled);
  bool stays_defined(const nir::Interpreter& reference, bool exact);

  const Problem& problem_;
  std::string kind_;
  bool is_wrong_result_ = false;  // It then shows on the first witness.
  check::Evidence evidence_;
  std::vector<Witness> witnesses_;
};

}  // namespace caprock::reduce
