#pragma once

#include <array>
#include <vector>

#include "check/nir_expressions.h"

namespace caprock::check {

// The variables and memory of a generated shader. All is written before it is read, and an
// invocation writes only what is its own.
class RandomStorage final : public RandomExpressions::Leaves {
 public:
  RandomStorage(nir::Builder& builder, Random& random, bool narrow_storage)
      : expressions(builder, random, *this),
        b_(builder),
        random_(random),
        narrow_storage_(narrow_storage) {}

  // Declares everything, and gives it values that differ from lane to lane and some that do not.
  void initialize();
  // Writes out a digest of every variable.
  void write_results();

  void assign();
  void rotate_variables();
  void store();
  void store_vector();
  void atomic();
  // Reads the shared memory of other invocations, between barriers.
  void exchange();
  // Returns a 32-bit variable, to write.
  nir::Variable* any_word() { return words_[random_.below(words_.size())]; }
  nir::Variable* add_local(const nir::Type* type);

  nir::Def* integer_leaf(unsigned bits) override;
  nir::Def* real_leaf() override { return b_.load_var(reals_[random_.below(reals_.size())]); }
  nir::Def* truth_leaf() override { return b_.load_var(truths_[random_.below(truths_.size())]); }
  nir::Def* vector_leaf() override;

  RandomExpressions expressions;
  std::vector<nir::Variable*> counters;  // Of the loops around the cursor; only to be read.

 private:
  bool is_compute() const { return b_.shader().info.stage == Stage::compute; }
  nir::Def* invocation_number();
  void declare_resources();
  nir::Variable* add_buffer(nir::VarMode mode, const char* name, const nir::Type* element,
                            uint32_t length);
  nir::Deref* element(nir::Variable* variable, nir::Def* index);
  nir::Deref* own_element(nir::Variable* variable, uint32_t share);
  nir::Deref* writable_integer(unsigned bits);
  nir::Def* uniform_word();
  nir::Def* first_value();
  void barrier();

  nir::Builder& b_;
  Random& random_;
  bool narrow_storage_;
  nir::Def* id_ = nullptr;
  uint32_t invocations_ = 0;
  uint32_t bindings_ = 0;

  std::vector<nir::Variable*> words_;
  std::vector<nir::Variable*> sized_;  // One for each other width in use.
  std::array<nir::Variable*, 2> reals_{};
  std::array<nir::Variable*, 2> truths_{};
  nir::Variable* vector_ = nullptr;
  nir::Variable* array_ = nullptr;  // May be absent.

  nir::Variable* uniforms_ = nullptr;
  nir::Variable* results_ = nullptr;
  // Only in compute shaders.
  nir::Variable* inputs_ = nullptr;
  nir::Variable* totals_ = nullptr;
  nir::Variable* vectors_ = nullptr;
  nir::Variable* shared_ = nullptr;
  std::vector<nir::Variable*> outputs_;  // One for each width in use.
};

}  // namespace caprock::check
