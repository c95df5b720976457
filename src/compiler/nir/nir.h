#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/nir/float_controls.h"
#include "compiler/nir/instr.h"
#include "compiler/program/stage.h"
#include "util/arena.h"
#include "util/small_vector.h"

namespace caprock::nir {

class Shader;
struct Loop;

// Control flow is a tree. Each list starts and ends with a block, and blocks alternate with ifs
// and loops. The tree is the truth: edges, block numbers and dominators are derived from it.
enum class CfKind : uint8_t { block, if_, loop };

struct CfNode {
  template <class T>
  T* as() {
    return cf_kind == T::kKind ? static_cast<T*>(this) : nullptr;
  }
  template <class T>
  const T* as() const {
    return cf_kind == T::kKind ? static_cast<const T*>(this) : nullptr;
  }

  // Of an if or a loop.
  Block* block_before() const;
  Block* block_after() const;
  Loop* enclosing_loop() const;

  CfNode* prev = nullptr;
  CfNode* next = nullptr;
  CfNode* parent = nullptr;  // Null at a function's top level.
  Function* function = nullptr;
  CfKind cf_kind = CfKind::block;
  bool in_else = false;  // Which list of a parent if holds it.
};

struct CfList : IntrusiveList<CfNode> {
  Block* first_block() const;
  Block* last_block() const;
  bool is_single_block() const { return first() == last(); }
};

struct Block : CfNode {
  static constexpr CfKind kKind = CfKind::block;

  static Phi* phi_after(Phi* phi) { return phi->next ? phi->next->as<Phi>() : nullptr; }
  auto phis() const {
    return LinkedRange<Phi, phi_after>(instrs.empty() ? nullptr : instrs.first()->as<Phi>());
  }
  Jump* jump() const { return instrs.empty() ? nullptr : instrs.last()->as<Jump>(); }

  // Metadata::dominance. Every block dominates an unreachable one.
  bool dominates(const Block& other) const {
    return dom_pre <= other.dom_pre && other.dom_post <= dom_post;
  }
  bool is_reachable() const { return dom_post != 0; }

  IntrusiveList<Instr> instrs;

  // Metadata::cfg
  uint32_t index = 0;  // In source order.
  uint32_t loop_depth = 0;
  std::array<Block*, 2> successors{};
  ArenaVector<Block*> predecessors;  // In source order.

  // Metadata::dominance
  Block* imm_dom = nullptr;
  uint32_t dom_pre = 0;
  uint32_t dom_post = 0;
};

enum class SelectionControl : uint8_t { none, flatten, dont_flatten };

struct If : CfNode {
  static constexpr CfKind kKind = CfKind::if_;

  Src condition;  // One 1-bit component.
  CfList then_list;
  CfList else_list;
  SelectionControl control = SelectionControl::none;
};

enum class LoopControl : uint8_t { none, unroll, dont_unroll };

// Repeats its body until a break. Its header is the body's first block.
struct Loop : CfNode {
  static constexpr CfKind kKind = CfKind::loop;

  Block* header() const { return body.first_block(); }

  CfList body;
  LoopControl control = LoopControl::none;
  bool partially_unrolled = false;
  // Metadata::divergence: lanes may break, or continue, at different times.
  bool divergent_break = true;
  bool divergent_continue = true;
  uint32_t id = 0;  // The header's SPIR-V id.
  uint32_t line = 0;
  std::string_view source_function;  // Survives inlining.
};

inline Block* CfNode::block_before() const { return static_cast<Block*>(prev); }
inline Block* CfNode::block_after() const { return static_cast<Block*>(next); }
inline Block* CfList::first_block() const { return static_cast<Block*>(first()); }
inline Block* CfList::last_block() const { return static_cast<Block*>(last()); }

// Source order, from the tree alone; null past either end of the function.
Block* next_block(Block* block);
Block* previous_block(Block* block);
// From the tree alone. The second is null unless an if follows.
std::array<Block*, 2> tree_successors(const Block& block);

// The blocks from `first` up to, not including, `stop`. A loop body may insert control flow: the
// blocks that this makes are passed over, while a walk of Block::instrs follows the instructions
// into them.
class BlockRange {
 public:
  BlockRange(Block* first, Block* stop) : first_(first), stop_(stop) {}
  auto begin() const { return LinkedRange<Block, next_block>(first_); }
  auto end() const { return LinkedRange<Block, next_block>(stop_); }

 private:
  Block* first_;
  Block* stop_;
};

// All the blocks of a list that is in a function, or inside an if or loop, nested ones included.
BlockRange blocks_in(const CfList& list);
BlockRange blocks_in(CfNode& node);

// Cached analyses. The helpers of control_flow.h and builder.h invalidate all of them when they
// change the tree, and the pass runner drops divergence after any progress.
enum class Metadata : uint8_t { none = 0, cfg = 1, dominance = 2, divergence = 4, all = 7 };
constexpr bool is_flag_enum(Metadata) { return true; }

struct Parameter {
  uint8_t num_components = 1;
  uint8_t bit_size = 32;
};

struct Function {
  Block* start_block() const { return body.first_block(); }
  BlockRange blocks() const { return {start_block(), nullptr}; }
  auto blocks_reversed() const { return LinkedRange<Block, previous_block>(body.last_block()); }

  // Computes cfg or dominance, which includes it, unless valid.
  void require(Metadata wanted);
  void invalidate(Metadata stale) { valid_metadata &= ~stale; }

  // A new instruction in no block, with null sources. Most code uses a Builder.
  template <class T>
  T* make_instr(uint32_t num_srcs, unsigned num_components = 0, unsigned bit_size = 0);
  LoadConst* make_const(unsigned num_components, unsigned bit_size);  // All zero.
  // New nodes in no list; each list of an if or loop holds one empty block.
  Block* make_block();
  If* make_if();
  Loop* make_loop();

  Arena& arena() const;

  Shader* shader = nullptr;
  std::string_view name;
  std::span<Parameter> params;
  CfList body;
  Block* end_block = nullptr;  // Where returns lead. It is empty and in no list.
  ArenaVector<Variable*> locals;
  uint32_t num_defs = 0;
  uint32_t num_blocks = 0;  // Metadata::cfg. The end block comes last and is counted.
  Metadata valid_metadata = Metadata::none;
};

enum class DepthLayout : uint8_t { any, greater, less, unchanged };

struct ShaderInfo {
  Stage stage = Stage::compute;
  std::string name;
  std::array<uint32_t, 3> workgroup_size{1, 1, 1};
  FloatControls float_controls;
  uint8_t clip_distances = 0;
  uint8_t cull_distances = 0;
  bool early_fragment_tests = false;
  bool uses_sample_shading = false;
  DepthLayout depth_layout = DepthLayout::any;
  uint32_t shared_size = 0;   // Bytes that load_shared and its kin reach.
  uint32_t scratch_size = 0;  // Bytes per invocation that load_scratch and store_scratch reach.
};

// What an `opaque` intrinsic stands for: an operation of Mesa's that we do not know.
struct OpaqueOperation {
  std::string name;
  std::string attributes;
};

class Shader {
 public:
  explicit Shader(Stage stage) { info.stage = stage; }

  // The first function is the entry point until `entry` is set.
  Function* add_function(std::string_view name, std::span<const Parameter> params = {});
  // A function_temp variable goes to its `owner`'s locals.
  Variable* add_variable(VarMode mode, const Type* type, std::string_view name,
                         Function* owner = nullptr);

  Arena arena;
  ShaderInfo info;
  std::vector<Variable*> variables;
  std::vector<Function*> functions;
  Function* entry = nullptr;
  uint32_t num_variables = 0;
  std::vector<uint8_t> constant_data;  // What load_constant reads.
  std::vector<OpaqueOperation> opaque_operations;
};

inline Arena& Function::arena() const { return shader->arena; }

template <class T>
T* Function::make_instr(uint32_t num_srcs, unsigned num_components, unsigned bit_size) {
  T* instr = arena().make<T>();
  instr->kind = T::kKind;
  instr->index = num_defs++;
  instr->num_components = num_components;
  instr->bit_size = bit_size;
  instr->src = arena().make_array<Src>(num_srcs).data();
  instr->num_srcs = num_srcs;
  for (Src& src : instr->srcs()) src.user = reinterpret_cast<uintptr_t>(static_cast<Instr*>(instr));
  return instr;
}

// A place between instructions: before `next`, or at the end of `block` if that is null. A cursor
// before an instruction follows it to another block.
class Cursor {
 public:
  Cursor() = default;
  static Cursor before(Instr& instr) { return {nullptr, &instr}; }
  static Cursor after(Instr& instr) { return {instr.block, instr.next}; }
  static Cursor start_of(Block& block) { return {&block, block.instrs.first()}; }
  static Cursor after_phis(Block& block);
  static Cursor end_of(Block& block) { return {&block, nullptr}; }
  static Cursor before_jump(Block& block) { return {&block, block.jump()}; }
  static Cursor before_node(CfNode& if_or_loop) { return end_of(*if_or_loop.block_before()); }
  static Cursor after_node(CfNode& if_or_loop) { return after_phis(*if_or_loop.block_after()); }

  Block* block() const { return next_ ? next_->block : block_; }
  Instr* next() const { return next_; }

 private:
  Cursor(Block* block, Instr* next) : block_(block), next_(next) {}

  Block* block_ = nullptr;
  Instr* next_ = nullptr;
};

// For anything but a jump; see Builder::jump.
inline void insert_instr(Cursor at, Instr* instr) {
  instr->block = at.block();
  instr->block->instrs.insert_before(at.next(), instr);
}

inline void move_instr(Cursor to, Instr* instr) {
  if (to.next() == instr) return;
  instr->block->instrs.remove(instr);
  insert_instr(to, instr);
}

}  // namespace caprock::nir
