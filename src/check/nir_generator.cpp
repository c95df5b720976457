// The statements and control flow of a generated shader.
#include "check/nir_generator.h"

#include <algorithm>
#include <utility>

#include "check/nir_storage.h"

namespace caprock::check {
namespace {

using nir::Def;
using nir::JumpKind;
using nir::Op;

constexpr unsigned kMaxNesting = 5;
constexpr unsigned kMaxLoopNesting = 3;

class NirGenerator {
 public:
  NirGenerator(nir::Shader& shader, const NirGeneratorOptions& options)
      : random_(options.seed),
        b_(*shader.add_function("main")),
        storage_(b_, random_, options.narrow_storage),
        values_(storage_.expressions),
        stage_(options.stage) {
    if (stage_ == Stage::compute)
      shader.info.workgroup_size = random_.pick<std::array<uint32_t, 3>>(
          {{32, 1, 1}, {16, 1, 1}, {8, 3, 1}, {20, 1, 1}, {5, 2, 4}, {11, 1, 1}});
    if (random_.one_in(3)) {
      for (const unsigned bits : {8, 16, 64})
        if (random_.one_in(2)) values_.integer_widths.push_back(bits);
      if (random_.one_in(2)) values_.real_widths.push_back(16);
      if (random_.one_in(3) && options.doubles) values_.real_widths.push_back(64);
    }
    has_subgroup_operations_ = random_.one_in(6) && options.subgroups && stage_ == Stage::compute;
    may_leave_ = random_.one_in(4);
    statements_left_ =
        options.statements ? options.statements : random_.between(5, random_.one_in(4) ? 60 : 30);
  }

  void run() {
    storage_.initialize();
    while (statements_left_ > 0) statement();
    storage_.write_results();
  }

 private:
  void statement() {
    --statements_left_;
    const bool nests = statements_left_ > 0 && nesting_ < kMaxNesting;
    // A barrier needs every invocation, and only here must lanes have come together again.
    if (nesting_ == 0 && !may_leave_ && random_.one_in(5))
      return has_subgroup_operations_ ? subgroup_operation() : storage_.exchange();
    if (nests && loops_ && random_.one_in(4)) return loop_exit();
    if (nests && random_.one_in(nesting_ ? 3 : 2)) return compound();
    if (may_leave_ && random_.one_in(10)) return leave();
    switch (random_.below(12)) {
      case 0: return storage_.rotate_variables();
      case 1:
      case 2:
      case 3: return storage_.store();
      case 4: return storage_.atomic();
      case 5: return random_.one_in(2) ? storage_.store_vector() : storage_.assign();
      default: return storage_.assign();
    }
  }

  // Values that `body` defines cannot be used after it.
  template <class Body>
  void scoped(Body body) {
    const size_t visible = values_.in_scope.size();
    ++nesting_;
    body();
    --nesting_;
    values_.in_scope.resize(visible);
  }

  void statements(unsigned least = 1) {
    for (auto count = random_.between(least, 3); count > 0; --count) statement();
  }

  void compound() {
    const uint64_t choice = random_.below(loops_ < kMaxLoopNesting ? 8 : 4);
    if (choice < 4) return branch();
    if (choice < 7) return counted_loop();
    switch_like();
  }

  void branch() {
    nir::If* node = b_.push_if(values_.truth());
    if (random_.one_in(4)) node->control = nir::SelectionControl::dont_flatten;
    scoped([&] { statements(); });
    b_.push_else(node);
    if (random_.one_in(2)) scoped([&] { statements(); });
    b_.pop_if(node);
  }

  void loop_exit() {
    nir::If* node = b_.push_if(values_.truth());
    if (random_.one_in(4)) b_.push_else(node);
    scoped([&] {
      if (random_.one_in(2)) statements();
    });
    b_.jump(may_continue_ && random_.one_in(2) ? JumpKind::continue_ : JumpKind::break_);
    b_.pop_if(node);
  }

  void leave() {
    Def* condition = b_.alu(Op::iand, {values_.truth(), values_.truth()});
    if (stage_ == Stage::fragment && random_.one_in(2)) {
      b_.intrinsic(random_.pick({nir::IntrinsicOp::terminate_if, nir::IntrinsicOp::demote_if}),
                   {condition});
      return;
    }
    b_.push_if(condition);
    scoped([&] {
      if (stage_ == Stage::compute) return storage_.store();
      storage_.write_results();
    });
    b_.jump(JumpKind::return_);
    b_.pop_if();
  }

  template <class Body>
  void loop(bool may_continue, Body body) {
    nir::Loop* node = b_.push_loop();
    if (random_.one_in(4)) node->control = nir::LoopControl::dont_unroll;
    const bool outer = std::exchange(may_continue_, may_continue);
    ++loops_;
    scoped(body);
    --loops_;
    may_continue_ = outer;
    b_.pop_loop(node);
  }

  // Runs up to four times. With `!=` the counter may wrap on the way.
  void counted_loop() {
    const unsigned bits = values_.integer_width();
    const int64_t step = random_.pick({1, 1, 1, -1, 2, -3, 7});
    const Op test = random_.pick({Op::ieq, Op::ige, Op::uge});
    Def* first = test == Op::ieq
                     ? (random_.one_in(3) ? values_.integer(bits) : values_.constant(bits))
                     : b_.imm_int(test == Op::ige ? random_.between(-9, 9) : 20, bits);
    Def* trips = random_.one_in(2) ? b_.imm_int(random_.between(1, 4), bits)
                                   : b_.iadd_imm(b_.iand_imm(values_.integer(bits), 3), 1);
    Def* last = b_.iadd(first, b_.imul_imm(trips, step));
    nir::Variable* counter = storage_.add_local(nir::scalar_type(nir::BaseType::uint, bits));
    b_.store_var(counter, first);

    const auto break_if_done = [&] {
      Def* now = b_.load_var(counter);
      b_.break_if(step > 0 ? b_.alu(test, {now, last}) : b_.alu(test, {last, now}));
    };
    const auto advance = [&] { b_.store_var(counter, b_.iadd_imm(b_.load_var(counter), step)); };
    enum class Form : uint8_t { for_, advance_first, do_while };
    const Form form = random_.pick({Form::for_, Form::advance_first, Form::do_while});
    storage_.counters.push_back(counter);
    loop(form == Form::advance_first, [&] {
      if (form != Form::do_while) break_if_done();
      if (form == Form::advance_first) advance();
      statements();
      if (form != Form::advance_first) advance();
      if (form == Form::do_while) break_if_done();
    });
    // Its last value is of interest too.
    if (random_.one_in(2)) storage_.assign();
    storage_.counters.pop_back();
  }

  // A loop that runs once, with cases that fall through or break.
  void switch_like() {
    Def* selector = b_.iand_imm(values_.integer(), 3);
    loop(false, [&] {
      for (auto label = random_.between(1, 3); label > 0; --label) {
        b_.push_if(b_.alu(random_.pick({Op::ieq, Op::uge}), {selector, b_.imm_int(label)}));
        scoped([&] { statement(); });
        if (!random_.one_in(3)) b_.jump(JumpKind::break_);
        b_.pop_if();
      }
      statements(0);
      b_.jump(JumpKind::break_);
    });
  }

  void subgroup_operation() {
    using enum nir::IntrinsicOp;
    const auto across_lanes = [&](nir::IntrinsicOp op, Def* value) {
      return b_.intrinsic(op, {value}, 1, value->bit_size);
    };
    Def* result = nullptr;
    switch (random_.below(4)) {
      case 0: result = b_.channel(b_.intrinsic(ballot, {values_.truth()}, 4, 32), 0); break;
      case 1: {
        Def* vote = values_.truth();
        result = b_.b2i32(across_lanes(random_.pick({vote_any, vote_all}), vote));
        break;
      }
      case 2:
        result = across_lanes(read_first_invocation, values_.integer(values_.integer_width()));
        break;
      default: {
        Def* value = values_.integer(values_.integer_width());
        nir::Intrinsic* scan =
            across_lanes(random_.pick({reduce, inclusive_scan, exclusive_scan}), value);
        scan->set_reduction_op(random_.pick({Op::iadd, Op::umin, Op::imax, Op::ixor, Op::iand}));
        result = scan;
      }
    }
    result = values_.resize(result, 32);
    b_.store_var(storage_.any_word(), result);
  }

  Random random_;
  nir::Builder b_;
  RandomStorage storage_;
  RandomExpressions& values_;
  Stage stage_;
  bool has_subgroup_operations_ = false;
  bool may_leave_ = false;  // By returning or discarding.
  bool may_continue_ = false;
  int64_t statements_left_ = 0;
  unsigned nesting_ = 0;
  unsigned loops_ = 0;
};

}  // namespace

std::unique_ptr<nir::Shader> generate_nir(const NirGeneratorOptions& options) {
  auto shader = std::make_unique<nir::Shader>(options.stage);
  NirGenerator(*shader, options).run();
  shader->entry->require(nir::Metadata::cfg);
  return shader;
}

}  // namespace caprock::check
