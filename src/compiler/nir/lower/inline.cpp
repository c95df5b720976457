// Inlines from the entry point down, so that each instruction of the result is copied at most once.

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "compiler/nir/clone.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/lower/lower.h"
#include "util/diagnostic.h"

namespace caprock::nir {
namespace {

struct Callee {
  std::vector<Call*> calls;  // Those in its body.
  uint32_t unvisited_callers = 0;
  uint64_t copies = 0;   // Still to be made.
  uint32_t nesting = 0;  // Of ifs and loops, around its deepest copy.
};

uint32_t nesting_of(const CfNode& node) {
  uint32_t depth = 0;
  for (const CfNode* parent = node.parent; parent; parent = parent->parent) ++depth;
  return depth;
}

class Inliner {
 public:
  explicit Inliner(Shader& shader) : shader_(shader), entry_(*shader.entry) {}

  void run() {
    find_calls();
    count_copies();
    // From the last call to the first: splitting a block costs as much as its second part.
    pending_ = callees_[&entry_].calls;
    while (!pending_.empty()) {
      Call* call = pending_.back();
      pending_.pop_back();
      inline_call(*call);
    }
    shader_.functions = {&entry_};
  }

 private:
  void find_calls() {
    std::vector<Function*> found{&entry_};
    while (!found.empty()) {
      Function* function = found.back();
      found.pop_back();
      for (Block& block : function->blocks()) {
        for (Instr& instr : block.instrs) {
          Call* call = instr.as<Call>();
          if (!call) continue;
          callees_[function].calls.push_back(call);
          if (call->callee == &entry_) fail_recursion(entry_);
          if (callees_[call->callee].unvisited_callers++ == 0) found.push_back(call->callee);
        }
      }
    }
  }

  [[noreturn]] static void fail_recursion(const Function& function) {
    fail_bad_input("function '{}' is called recursively", function.name);
  }

  // Visits callers before callees, and refuses before any copy is made.
  void count_copies() {
    callees_[&entry_].copies = 1;
    uint64_t instructions = 0;
    std::vector<Function*> ready{&entry_};
    while (!ready.empty()) {
      const Callee& caller = callees_[ready.back()];
      instructions += caller.copies * (ready.back()->num_defs + 1);
      ready.pop_back();
      if (instructions > kMaxInlinedInstructions)
        fail_bad_input("inlining grows the shader past the limit of {} instructions",
                       kMaxInlinedInstructions);
      for (const Call* call : caller.calls) {
        Callee& callee = callees_[call->callee];
        callee.copies += caller.copies;
        callee.nesting = std::max(callee.nesting, caller.nesting + nesting_of(*call->block));
        if (callee.nesting > kMaxCallNesting)
          fail_bad_input("a call is nested in more than the limit of {} ifs and loops",
                         kMaxCallNesting);
        if (--callee.unvisited_callers == 0) ready.push_back(call->callee);
      }
    }
    for (Function* function : shader_.functions)
      if (callees_[function].unvisited_callers) fail_recursion(*function);
  }

  CfList copy_body(const Function& callee) {
    Cloner cloner(entry_);
    for (const Variable* local : callee.locals) {
      Variable* copy = shader_.add_variable(local->mode, local->type, local->name, &entry_);
      copy->line = local->line;
      copy->initializer = local->initializer;
      cloner.map(local, copy);
    }
    return cloner.clone_list(callee.body);
  }

  CfList take_body(Function& callee) {
    for (Variable* local : callee.locals) entry_.locals.push_back(shader_.arena, local);
    for (Block& block : callee.blocks()) {
      block.function = &entry_;
      if (block.next) block.next->function = &entry_;
      for (Instr& instr : block.instrs) instr.index = entry_.num_defs++;
    }
    return callee.body;
  }

  // A pointer argument is cast to its type in the callee; the caller's own deref says more.
  static void pass_argument(Intrinsic& parameter, Def* argument, std::vector<Instr*>& dead) {
    for (Src& use : parameter.uses()) {
      Deref* cast = use.is_if() ? nullptr : use.parent_instr()->as<Deref>();
      if (!cast || cast->deref_kind != DerefKind::cast || argument->kind != InstrKind::deref)
        continue;
      cast->replace_uses(argument);
      dead.push_back(cast);
    }
    parameter.replace_uses(argument);
    dead.push_back(&parameter);
  }

  void inline_call(Call& call) {
    Function& callee = *call.callee;
    const CfList body = --callees_[&callee].copies ? copy_body(callee) : take_body(callee);
    dead_.clear();
    for (Block& block : BlockRange(body.first_block(), nullptr)) {
      for (Instr& instr : block.instrs) {
        if (Call* inner = instr.as<Call>()) pending_.push_back(inner);
        Intrinsic* load = instr.as<Intrinsic>();
        if (load && load->op == IntrinsicOp::load_param)
          pass_argument(*load, call.src[load->param_idx()].def, dead_);
      }
    }
    for (Instr* instr : dead_) instr->remove();
    insert_list(Cursor::before(call), body);
    if (call.block) call.remove();
  }

  Shader& shader_;
  Function& entry_;
  std::unordered_map<const Function*, Callee> callees_;
  std::vector<Call*> pending_;
  std::vector<Instr*> dead_;
};

}  // namespace

bool inline_functions(Shader& shader) {
  if (shader.functions.size() == 1) return false;
  lower_returns(shader);
  Inliner(shader).run();
  return true;
}

}  // namespace caprock::nir
