#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/program/pipeline_layout.h"
#include "compiler/program/stage.h"
#include "compiler/spirv/binary.h"

namespace caprock::spirv {

inline constexpr uint32_t kNoMember = ~0U;

struct Decoration {
  spv::Decoration kind;
  uint32_t member;   // kNoMember decorates the id itself.
  uint32_t operand;  // The first, or 0.
  uint32_t next;
};

struct BasicBlock {
  Instruction label;
  Instruction merge;  // OpSelectionMerge, OpLoopMerge or null.
  Instruction terminator;
  uint32_t phis = 0;
  uint32_t function = 0;  // Counts the functions.
};

// An index of a module, made in one walk. It does not own the words.
class Module {
 public:
  explicit Module(Words words);

  // Every id is below this.
  uint32_t id_count() const { return ids_.size(); }
  Instruction definition(Id id) const {
    if (id >= ids_.size() || !ids_[id].definition) fail_undefined(id);
    return Instruction(&words_[ids_[id].definition]);
  }
  std::string_view name(Id id) const;
  std::span<const Instruction> member_names(Id type) const;

  template <class Visit>
  void for_each_decoration(Id id, Visit visit) const {
    if (id >= ids_.size()) return;
    for (uint32_t i = ids_[id].decorations; i; i = decorations_[i].next) visit(decorations_[i]);
  }
  // The decoration's first operand (0 if it has none), if `id` has that decoration.
  std::optional<uint32_t> decoration(Id id, spv::Decoration kind) const {
    if (id >= ids_.size()) return std::nullopt;
    for (uint32_t i = ids_[id].decorations; i; i = decorations_[i].next)
      if (decorations_[i].kind == kind && decorations_[i].member == kNoMember)
        return decorations_[i].operand;
    return std::nullopt;
  }

  bool has_capability(spv::Capability capability) const;
  uint32_t block_index(Id label) const;

  // What a variable of the resource interface binds, or nothing for another variable.
  std::optional<DescriptorType> descriptor_type(Instruction variable) const;

  std::vector<spv::Capability> capabilities;
  std::vector<std::string_view> extensions;
  std::vector<Instruction> entry_points;
  std::vector<Instruction> execution_modes;
  std::vector<Instruction> declarations;  // Types, constants and global variables, in order.
  std::vector<BasicBlock> blocks;

 private:
  struct Entry {
    uint32_t definition = 0;  // Offsets in words; 0 is none.
    uint32_t name = 0;
    uint32_t decorations = 0;
    uint32_t block = 0;
  };

  Entry& entry(Id id);
  uint32_t offset_of(Instruction inst) const { return inst.data() - words_.data(); }
  void index_global(Instruction inst);
  void index_in_function(Instruction inst);
  void decorate(Id id, spv::Decoration kind, uint32_t member, uint32_t operand);
  void decorate_from_group(Id id, Id group, uint32_t member);
  [[noreturn]] static void fail_undefined(Id id);

  Words words_;
  uint32_t functions_ = 0;
  std::vector<Entry> ids_;
  std::vector<Decoration> decorations_;
  std::vector<Instruction> member_names_;  // By type.
};

bool is_terminator(spv::Op op);
std::optional<Stage> stage_of(spv::ExecutionModel model);

}  // namespace caprock::spirv
