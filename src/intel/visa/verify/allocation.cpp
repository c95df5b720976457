// g4.ra-value. A cell is a byte of a register or of scratch memory, or a bit of a flag. vISA may
// read what it never wrote, so a read counts only if it is sound when nothing shares a cell.

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "compiler/backend/allocation_checker.h"
#include "intel/visa/g4/text.h"
#include "intel/visa/verify/check.h"
#include "util/bits.h"

#ifndef NDEBUG

namespace caprock::visa::g4::validator {
namespace {

using backend::AllocationChecker;
using Access = AllocationChecker::Access;
using Mismatch = AllocationChecker::Mismatch;

const Declare& variable_of(const Declare& root) { return root.holds ? *root.holds->root : root; }

class Trace {
 public:
  // With `only`, just those variables are followed, each in cells of its own.
  Trace(const Kernel& kernel, const std::vector<bool>* only)
      : kernel_(kernel), only_(only), first_value_(kernel.declares.size(), kNone) {
    for (const Block* block : kernel.blocks) {
      checker_.begin_block();
      if (block->index == 0) add_whole(*kernel.payload, Kind::write, kDst);
      for (const Inst& inst : block->insts) add(inst);
      for (const Block* next : kernel.successors(*block))
        checker_.add_edge(block->index, next->index);
    }
  }

  std::vector<Mismatch> check() const { return checker_.check(); }
  const Inst& inst_of(const Mismatch& mismatch) const { return *insts_[mismatch.instruction - 1]; }

  const Declare& variable_at(uint32_t value) const {
    return **std::prev(std::ranges::upper_bound(
        named_, value, {}, [this](const Declare* root) { return first_value_[root->id]; }));
  }

  std::string describe(uint32_t content) const {
    if (content == AllocationChecker::kUnwritten) return "nothing";
    if (content == AllocationChecker::kStale) return "an outdated value";
    if (!AllocationChecker::is_value(content)) return "different values on different paths";
    const Declare& variable = variable_at(content);
    return fmt::format("{} {} of {}", variable.file == File::flag ? "bit" : "byte",
                       content - first_value_[variable.id], to_string(variable));
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  static constexpr uint32_t kFlagCells = 0;
  static constexpr uint32_t kAddressCells = 128;
  static constexpr uint32_t kGrfCells = 192;
  enum class Kind : uint8_t { read, write, write_part };

  bool is_followed(const Declare& root) const {
    return root.file != File::architecture && (!only_ || (*only_)[variable_of(root).id]);
  }

  // The first cell and value of a root.
  Access origin(const Declare& root) {
    const Declare& variable = variable_of(root);
    if (first_value_[variable.id] == kNone) {
      first_value_[variable.id] = values_;
      values_ += align_up(variable.size, variable.file == File::flag ? 16 : 1);
      named_.push_back(&variable);
    }
    const uint32_t value =
        first_value_[variable.id] + (root.holds ? root.holds->root_offset + root.holds_offset : 0);
    const uint32_t file = root.file == File::flag      ? kFlagCells
                          : root.file == File::address ? kAddressCells
                                                       : kGrfCells;
    return {only_ ? value : file + root.location, value};
  }

  void add_step(Kind kind, const Access& access, Slot slot) {
    if (kind == Kind::read)
      checker_.read(access, insts_.size(), slot);
    else if (kind == Kind::write)
      checker_.write(access);
    else
      checker_.write_part(access);
  }

  void add_run(const Declare& root, Kind kind, Slot slot, uint32_t first, uint32_t count,
               uint32_t stride, AllocationChecker::Owner owner) {
    const Access start = origin(root);
    for (uint32_t done = 0; done < count; done += UINT16_MAX) {
      add_step(kind,
               {start.cell + first + done, start.value + first + done,
                static_cast<uint16_t>(std::min<uint32_t>(count - done, UINT16_MAX)),
                static_cast<uint16_t>(stride), owner},
               slot);
    }
  }

  void add_whole(const Declare& root, Kind kind, Slot slot) {
    if (is_followed(root)) add_run(root, kind, slot, 0, root.size, 1, AllocationChecker::kUnmasked);
  }

  // Equal for bytes that the same channel writes at the same spacing.
  static AllocationChecker::Owner owner_of(const Inst& inst, unsigned pitch, unsigned byte) {
    if (inst.lanes.no_mask) return AllocationChecker::kUnmasked;
    return std::bit_width(pitch) * 4096 + inst.lanes.offset * pitch + byte;
  }

  void add_operand(const Inst& inst, Slot slot, Kind kind) {
    const Operand& operand = *inst.operands[slot];
    const Declare& root = *operand.root();
    if (!is_followed(root)) return;
    const uint32_t left = operand.bounds.left;
    if (operand.is_dense) {
      // A temporary is whole registers, and may be longer than the variable it stands for.
      const uint32_t end = root.holds ? std::min(operand.bounds.right + 1,
                                                 variable_of(root).size - root.holds_offset)
                                      : operand.bounds.right + 1;
      const unsigned pitch = operand.kind == OperandKind::flag ? 1 : operand.size();
      return add_run(root, kind, slot, left, end - std::min(left, end), 1,
                     owner_of(inst, pitch, 0));
    }
    const Region region = operand.region;
    const unsigned rows = region.is_linear() ? 1 : inst.lanes.size / region.width;
    const unsigned count = inst.lanes.size / rows;
    const unsigned pitch = (region.is_linear() ? region.vstride : region.hstride) * operand.size();
    for (unsigned row = 0; row < rows; ++row) {
      for (unsigned byte = 0; byte < operand.size(); ++byte)
        add_run(root, kind, slot, left + region.element(row * count) * operand.size() + byte,
                pitch ? count : 1, std::max(pitch, 1U), owner_of(inst, pitch, byte));
    }
  }

  void add_transfer(const Inst& inst) {
    if (only_) return;
    const Operand& data = inst.op == Op::spill ? inst.src(0) : inst.dst();
    const intel::DeviceInfo& device = *kernel_.platform.device;
    const uint32_t in_registers = kGrfCells + Check::placed(data).left;
    const uint32_t in_memory = kGrfCells + device.grf_count * device.grf_bytes + inst.number;
    const bool spills = inst.op == Op::spill;
    checker_.copy({spills ? in_memory : in_registers, spills ? in_registers : in_memory,
                   inst.data_bytes, 1, AllocationChecker::kUnmasked});
  }

  void add(const Inst& inst) {
    insts_.push_back(&inst);
    if (inst.op == Op::spill || inst.op == Op::fill) return add_transfer(inst);
    if (inst.op == Op::lifetime_end || inst.op == Op::pseudo_kill) return;
    for (unsigned index = 0; index < kSlotCount; ++index) {
      const auto slot = static_cast<Slot>(index);
      const Operand* operand = inst.operands[slot];
      if (!operand || !operand->has_bounds()) continue;
      const bool writes = is_result(slot) && !operand->is_indirect();
      add_operand(inst, slot,
                  !writes                       ? Kind::read
                  : inst.writes_conditionally() ? Kind::write_part
                                                : Kind::write);
      if (!operand->is_indirect()) continue;
      for (const Declare* pointee : operand->root()->pointees)
        add_whole(*pointee, is_result(slot) ? Kind::write_part : Kind::read, slot);
    }
  }

  const Kernel& kernel_;
  const std::vector<bool>* only_;
  AllocationChecker checker_;
  std::vector<uint32_t> first_value_;
  std::vector<const Declare*> named_;
  std::vector<const Inst*> insts_;
  uint32_t values_ = 0;
};

}  // namespace

void check_allocation(const Kernel& kernel, Findings& findings) {
  const Trace allocated(kernel, nullptr);
  const std::vector<Mismatch> mismatches = allocated.check();
  if (mismatches.empty()) return;

  std::vector<bool> is_suspect(kernel.declares.size());
  for (const Mismatch& mismatch : mismatches)
    is_suspect[allocated.variable_at(mismatch.expected).id] = true;
  std::vector<std::pair<uint32_t, uint32_t>> undefined;
  for (const Mismatch& mismatch : Trace(kernel, &is_suspect).check())
    undefined.emplace_back(mismatch.instruction, mismatch.operand);
  std::ranges::sort(undefined);

  std::optional<std::pair<uint32_t, uint32_t>> reported;
  for (const Mismatch& mismatch : mismatches) {
    const std::pair read(mismatch.instruction, mismatch.operand);
    if (std::ranges::binary_search(undefined, read) || std::exchange(reported, read) == read)
      continue;
    const Check check{kernel, allocated.inst_of(mismatch), Pass::reg_alloc, findings};
    Finding& finding = check.fail(
        "g4.ra-value",
        fmt::format("{} holds the wrong value{}", slot_name(static_cast<Slot>(mismatch.operand)),
                    mismatch.only_after_back_edge ? " on a later trip of its loop" : ""));
    finding.expected = allocated.describe(mismatch.expected);
    finding.actual = allocated.describe(mismatch.held);
  }
}

}  // namespace caprock::visa::g4::validator

#endif
