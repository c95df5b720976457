#include "compiler/spirv/module.h"

#include <algorithm>

#include "compiler/spirv/names.h"
#include "util/diagnostic.h"

namespace caprock::spirv {

using spv::Op;

constexpr auto kTarget = [](Instruction inst) { return inst[1]; };

Module::Module(Words words) : words_(words) {
  const Instructions instructions(words);
  // The header's bound may be far above the ids in use.
  ids_.resize(std::min<size_t>(words[3], words.size()));
  decorations_.reserve(64);
  decorations_.emplace_back();
  declarations.reserve(std::min<size_t>(words.size() / 8, 256));

  bool in_functions = false;
  for (const Instruction inst : instructions) {
    if (const uint32_t result = result_word(inst.op()))
      entry(inst[result]).definition = offset_of(inst);
    in_functions |= inst.op() == Op::OpFunction;
    if (in_functions)
      index_in_function(inst);
    else
      index_global(inst);
  }
  for (const BasicBlock& block : blocks)
    if (!block.terminator) fail_bad_input("block %{} has no terminator", block.label[1]);
  if (!std::ranges::is_sorted(member_names_, {}, kTarget))
    std::ranges::stable_sort(member_names_, {}, kTarget);
}

Module::Entry& Module::entry(Id id) {
  if (id >= ids_.size()) {
    if (id >= words_[3]) fail_bad_input("id %{} is not below the module's bound", id);
    ids_.resize(std::min<size_t>(words_[3], size_t{id} * 2 + 1));
  }
  return ids_[id];
}

void Module::index_global(Instruction inst) {
  switch (inst.op()) {
    case Op::OpCapability: capabilities.push_back(inst.as<spv::Capability>(1)); break;
    case Op::OpExtension: extensions.push_back(inst.string(1)); break;
    case Op::OpEntryPoint: entry_points.push_back(inst); break;
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId: execution_modes.push_back(inst); break;
    case Op::OpName: entry(inst[1]).name = offset_of(inst); break;
    case Op::OpMemberName: member_names_.push_back(inst); break;
    case Op::OpDecorate:
    case Op::OpDecorateId:
      decorate(inst[1], inst.as<spv::Decoration>(2), kNoMember, inst.size() > 3 ? inst[3] : 0);
      break;
    case Op::OpMemberDecorate:
      decorate(inst[1], inst.as<spv::Decoration>(3), inst[2], inst.size() > 4 ? inst[4] : 0);
      break;
    case Op::OpGroupDecorate:
      for (const Id id : inst.from(2)) decorate_from_group(id, inst[1], kNoMember);
      break;
    case Op::OpGroupMemberDecorate:
      for (uint32_t i = 2; i < inst.size(); i += 2)
        decorate_from_group(inst[i], inst[1], inst[i + 1]);
      break;
    case Op::OpString:
    case Op::OpExtInst:
    case Op::OpExtInstImport:
    case Op::OpDecorationGroup: break;
    default:
      if (result_word(inst.op())) declarations.push_back(inst);
  }
}

void Module::index_in_function(Instruction inst) {
  if (inst.op() == Op::OpLabel) {
    entry(inst[1]).block = blocks.size();
    blocks.push_back({.label = inst, .function = functions_});
  }
  functions_ += inst.op() == Op::OpFunction;
  if (blocks.empty()) return;
  switch (inst.op()) {
    case Op::OpPhi: ++blocks.back().phis; break;
    case Op::OpSelectionMerge:
    case Op::OpLoopMerge: blocks.back().merge = inst; break;
    default:
      if (is_terminator(inst.op())) blocks.back().terminator = inst;
  }
}

void Module::decorate(Id id, spv::Decoration kind, uint32_t member, uint32_t operand) {
  // Only groups can pass this, by applying many decorations to many ids.
  if (decorations_.size() > words_.size() * 16)
    fail_bad_input("decoration groups expand past the limit of 16 decorations a word");
  Entry& target = entry(id);
  decorations_.push_back({kind, member, operand, target.decorations});
  target.decorations = decorations_.size() - 1;
}

void Module::decorate_from_group(Id id, Id group, uint32_t member) {
  for (uint32_t i = entry(group).decorations; i; i = decorations_[i].next)
    decorate(id, decorations_[i].kind, member, decorations_[i].operand);
}

std::string_view Module::name(Id id) const {
  if (id >= ids_.size() || !ids_[id].name) return {};
  return Instruction(&words_[ids_[id].name]).string(2);
}

std::span<const Instruction> Module::member_names(Id type) const {
  return {std::ranges::lower_bound(member_names_, type, {}, kTarget),
          std::ranges::upper_bound(member_names_, type, {}, kTarget)};
}

bool Module::has_capability(spv::Capability capability) const {
  return std::ranges::find(capabilities, capability) != capabilities.end();
}

uint32_t Module::block_index(Id label) const {
  if (definition(label).op() != Op::OpLabel || blocks.empty())
    fail_bad_input("%{} is not a block", label);
  return ids_[label].block;
}

std::optional<DescriptorType> Module::descriptor_type(Instruction variable) const {
  const auto storage = variable.as<spv::StorageClass>(3);
  if (storage == spv::StorageClass::StorageBuffer) return DescriptorType::storage_buffer;
  if (storage != spv::StorageClass::Uniform && storage != spv::StorageClass::UniformConstant)
    return std::nullopt;

  Instruction type = definition(definition(variable[1])[3]);
  while (type.op() == Op::OpTypeArray || type.op() == Op::OpTypeRuntimeArray)
    type = definition(type[2]);
  if (storage == spv::StorageClass::Uniform)
    return decoration(type[1], spv::Decoration::BufferBlock) ? DescriptorType::storage_buffer
                                                             : DescriptorType::uniform_buffer;
  if (type.op() == Op::OpTypeSampler) return DescriptorType::sampler;

  const bool combined = type.op() == Op::OpTypeSampledImage;
  if (combined) type = definition(type[2]);
  if (type.op() != Op::OpTypeImage) return std::nullopt;
  const bool is_storage = type[7] == 2;
  switch (type.as<spv::Dim>(3)) {
    case spv::Dim::SubpassData: return DescriptorType::input_attachment;
    case spv::Dim::Buffer:
      return is_storage ? DescriptorType::storage_texel_buffer
                        : DescriptorType::uniform_texel_buffer;
    default:
      if (combined) return DescriptorType::combined_image_sampler;
      return is_storage ? DescriptorType::storage_image : DescriptorType::sampled_image;
  }
}

void Module::fail_undefined(Id id) { fail_bad_input("id %{} is not defined", id); }

bool is_terminator(Op op) {
  switch (op) {
    case Op::OpBranch:
    case Op::OpBranchConditional:
    case Op::OpSwitch:
    case Op::OpReturn:
    case Op::OpReturnValue:
    case Op::OpKill:
    case Op::OpTerminateInvocation:
    case Op::OpUnreachable:
    case Op::OpIgnoreIntersectionKHR:
    case Op::OpTerminateRayKHR:
    case Op::OpEmitMeshTasksEXT: return true;
    default: return false;
  }
}

std::optional<Stage> stage_of(spv::ExecutionModel model) {
  switch (model) {
    case spv::ExecutionModel::Vertex: return Stage::vertex;
    case spv::ExecutionModel::Fragment: return Stage::fragment;
    case spv::ExecutionModel::GLCompute: return Stage::compute;
    default: return std::nullopt;
  }
}

}  // namespace caprock::spirv
