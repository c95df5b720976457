// Describes an allocated shader to the shared checker, as hardware would run it, and names the rule
// that each mismatch breaks. It reads only what the text form shows.

#include "gallium/drivers/r600/sb/validate.h"

#ifndef NDEBUG

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "compiler/backend/allocation_checker.h"
#include "gallium/drivers/r600/sb/slots.h"
#include "gallium/drivers/r600/sb/text.h"

namespace caprock::r600::sb::validator {
namespace {

using Checker = backend::AllocationChecker;

// Cells: the registers, then what a clause or group forgets, then the rest.
constexpr uint32_t kFirstTempCell = kChannels * kFirstClauseTemp;
constexpr uint32_t kAddressCell = kChannels * kNumGprs;
constexpr uint32_t kQueueCell = kAddressCell + 1;
constexpr uint32_t kPreviousCell = kQueueCell + 1;
constexpr uint32_t kIndexCell = kPreviousCell + kMaxSlots;
constexpr uint32_t kStagingCell = kIndexCell + 2;  // A group's results, before any is written.
constexpr uint32_t kScratchCell = kStagingCell + kChannels * 2 * kMaxSlots;

std::string cell_name(uint32_t cell) {
  if (cell >= kScratchCell)
    return location_name({.gpr = static_cast<uint16_t>((cell - kScratchCell) / kChannels),
                          .chan = static_cast<uint8_t>((cell - kScratchCell) % kChannels),
                          .file = File::scratch});
  if (cell >= kIndexCell) return fmt::format("CF_IDX{}", cell - kIndexCell);
  if (cell >= kPreviousCell) return std::string(kForwardNames[cell - kPreviousCell]);
  if (cell >= kAddressCell) return cell == kAddressCell ? "AR" : "the LDS queue";
  return location_name({.gpr = static_cast<uint16_t>(cell / kChannels),
                        .chan = static_cast<uint8_t>(cell % kChannels)});
}

class AllocationCheck {
 public:
  AllocationCheck(const Shader& shader, Findings& findings) : shader_(shader), findings_(findings) {
    uint32_t next = shader.values.size();
    for (const Array& array : shader.arrays)
      first_element_.push_back(std::exchange(next, next + array.size));
  }

  void run() {
    find_equal_values();
    for (const Block* block : shader_.blocks) describe(*block);
    for (const Checker::Mismatch& mismatch : checker_.check()) report(mismatch);
  }

 private:
  struct Write {
    uint32_t cell;
    uint32_t content;
    uint32_t step;
  };

  // A copy is its source, and so is a phi whose sources are all one value.
  void find_equal_values() {
    find_twin_phis();
    equal_to_.assign(shader_.values.size(), kNoValue);
    for (ValueId id = 0; id < equal_to_.size(); ++id)
      if (!is_plain_copy(shader_.values[id].def) && !is_phi(shader_.values[id].def))
        equal_to_[id] = id;
    for (bool changed = true; changed;) {
      changed = false;
      for (const Block* block : shader_.blocks)
        for (const IntrusiveList<Instr>* list : {&block->phis, &block->instrs})
          for (const Instr& instr : *list)
            if (is_plain_copy(&instr) || is_phi(&instr)) changed |= update_equal(instr);
    }
    for (ValueId id = 0; id < equal_to_.size(); ++id)
      if (equal_to_[id] == kNoValue) equal_to_[id] = id;
  }

  // Phis of one block in one register are one value, given that each source is found there.
  void find_twin_phis() {
    twin_of_.assign(shader_.values.size(), kNoValue);
    for (const Block* block : shader_.blocks) {
      std::map<uint32_t, ValueId> first_in;
      for (const Instr& phi : block->phis) {
        const auto [first, is_first] = first_in.emplace(cell_of(phi.dst[0]), phi.dst[0]);
        if (!is_first) twin_of_[phi.dst[0]] = first->second;
      }
    }
  }

  bool update_equal(const Instr& instr) {
    const ValueId result = instr.dst[0];
    if (const ValueId twin = twin_of_[result]; twin != kNoValue)
      return std::exchange(equal_to_[result], equal_to_[twin]) != equal_to_[twin];
    if (equal_to_[result] == result) return false;
    ValueId common = kNoValue;
    for (const Operand& source : instr.srcs()) {
      const ValueId known = equal_to_[source.id];
      if (known != kNoValue) common = common == kNoValue || common == known ? known : result;
    }
    return std::exchange(equal_to_[result], common) != common;
  }

  static bool is_phi(const Instr* instr) { return instr && instr->kind == InstrKind::phi; }
  static bool is_plain_copy(const Instr* instr) {
    if (!instr) return false;
    if (instr->kind == InstrKind::spill || instr->kind == InstrKind::reload) return true;
    return instr->is_copy() && instr->src[0].is_value() && !instr->src[0].has_modifiers();
  }

  uint32_t cell_of(ValueId id) const {
    const Value& value = shader_.values[id];
    if (value.file == File::lds_queue) return kQueueCell;
    return (value.file == File::scratch ? kScratchCell : 0) + kChannels * value.gpr + value.chan;
  }

  Checker::Access elements(const Operand& element, bool whole_array) const {
    const Array& array = shader_.arrays[element.array()];
    const unsigned first = whole_array ? 0 : element.array_index();
    return {kChannels * (array.gpr + first) + array.chan, first_element_[element.array()] + first,
            whole_array ? array.size : uint16_t{1}};
  }

  // Elements lie a register apart, and are numbered one apart.
  template <class Visit>
  static void for_each_element(Checker::Access all, Visit visit) {
    for (uint32_t i = 0; i < all.count; ++i)
      visit(Checker::Access{all.cell + kChannels * i, all.value + i});
  }

  void read(const Instr& instr, unsigned operand, uint32_t cell, uint32_t content) {
    if (steps_.empty() || steps_.back() != &instr) steps_.push_back(&instr);
    checker_.read({cell, content}, steps_.size() - 1, operand);
  }

  void write(uint32_t cell, uint32_t content) {
    checker_.write({cell, content});
    writes_.push_back({cell, content, static_cast<uint32_t>(steps_.size())});
  }

  void copy(uint32_t cell, uint32_t from, uint32_t content) {
    checker_.copy({cell, from});
    writes_.push_back({cell, content, static_cast<uint32_t>(steps_.size())});
  }

  void forget(uint32_t first, uint32_t end) {
    checker_.write({first, Checker::kUnnamed, static_cast<uint16_t>(end - first)});
  }

  void describe(const Block& block) {
    checker_.begin_block();
    for (uint32_t from : block.predecessors) checker_.add_edge(from, block.index);
    if (block.index == 0) describe_entry();
    for (Instr* cursor = block.instrs.first(); cursor;) {
      if (!cursor->in_clause || cursor->begins_clause) forget(kFirstTempCell, kIndexCell);
      if (cursor->begins_clause) clause_results_.clear();
      describe_group(next_group(cursor));
    }
    forget(kFirstTempCell, kIndexCell);
    const Block* next = phi_successor(block);
    if (!next) return;
    for (const Instr& phi : next->phis)
      read(phi, block.edge, cell_of(phi.dst[0]), equal_to_[phi.src[block.edge].id]);
    for (const Instr& phi : next->phis)
      if (equal_to_[phi.dst[0]] == phi.dst[0]) write(cell_of(phi.dst[0]), phi.dst[0]);
  }

  void describe_entry() {
    for (ValueId input : shader_.inputs) write(cell_of(input), input);
    for (unsigned i = 0; i < shader_.arrays.size(); ++i)
      if (const Array& array = shader_.arrays[i]; array.initialized && array.gpr != kNoGpr)
        for_each_element(
            elements(Operand::element(i, 0), true),
            [&](const Checker::Access& element) { write(element.cell, element.value); });
  }

  void describe_group(const Group& group) {
    for (const Instr* instr : group) describe_reads(*instr, group);
    uint32_t staged = kStagingCell;
    for (const Instr* instr : group) {
      for (ValueId result : instr->dsts())
        if (result != kNoValue) stage(*instr, result, staged++);
      if (loads_index(*instr)) checker_.copy({staged++, source_cell(*instr, 0)});
    }
    forget(kPreviousCell, kIndexCell);
    staged = kStagingCell;
    for (const Instr* instr : group) describe_writes(*instr, staged);
  }

  static bool loads_index(const Instr& instr) {
    return (instr.is(AluOp::mova_int) || instr.is(AluOp::set_cf_idx0) ||
            instr.is(AluOp::set_cf_idx1)) &&
           instr.src[0].is_value();
  }

  // A copy carries its source's name along. A bad source has been reported, and is not again.
  void stage(const Instr& instr, ValueId result, uint32_t cell) {
    if (equal_to_[result] == result)
      checker_.write({cell, result});
    else
      checker_.copy({cell, source_cell(instr, 0)});
  }

  // Hardware reads a vector from the register of its first value, and some in a fixed order.
  uint32_t source_cell(const Instr& instr, unsigned operand) const {
    const Operand& source = instr.src[operand];
    const size_t data = instr.data_srcs().size();
    if (operand >= data && instr.kind == InstrKind::alu && instr.in_group()) return kAddressCell;
    if (operand >= data && instr.kind != InstrKind::alu) return kIndexCell + operand - data;
    if (source.forward != Forward::none)
      return kPreviousCell + static_cast<uint32_t>(source.forward);
    const Value& value = shader_.values[source.id];
    if (instr.kind == InstrKind::spill)
      return kChannels * value.gpr + shader_.values[instr.dst[0]].chan;
    if (instr.kind != InstrKind::fetch && instr.kind != InstrKind::write) return cell_of(source.id);
    const SourceVector vector = source_vectors(instr)[operand / kChannels];
    const Value& first =
        shader_.values[std::ranges::find_if(vector.operands, &Operand::is_value)->id];
    if (first.file != File::gpr || value.file != File::gpr) return kQueueCell;
    return kChannels * first.gpr + (vector.in_order ? operand % kChannels : value.chan);
  }

  void describe_reads(const Instr& instr, const Group& group) {
    for (unsigned i = 0; i < instr.num_srcs; ++i) {
      const Operand& source = instr.src[i];
      if (source.is_element())
        for_each_element(elements(source, instr.num_indices), [&](const Checker::Access& element) {
          read(instr, i, element.cell, element.value);
        });
      if (!source.is_value()) continue;
      const Instr* def = shader_.values[source.id].def;
      const bool alongside =
          std::ranges::count(group, def) ||
          (instr.in_clause && !instr.in_group() && std::ranges::count(clause_results_, source.id));
      if (alongside != (source.forward == Forward::dot))
        findings_.push_back(
            make_finding(shader_, kRuleGroupParallel, instr,
                         fmt::format("operand {}: %{} is {} of this {}", i, source.id,
                                     alongside ? "a result" : "no result",
                                     instr.in_group() ? "group" : "clause")));
      else if (!alongside)
        read(instr, i, source_cell(instr, i), equal_to_[source.id]);
    }
  }

  void describe_writes(const Instr& instr, uint32_t& staged) {
    uint16_t gpr = kNoGpr;
    for (unsigned i = 0; i < instr.num_dsts; ++i) {
      const ValueId result = instr.dst[i];
      if (result == kNoValue) continue;
      const Value& value = shader_.values[result];
      clause_results_.push_back(result);
      if (gpr == kNoGpr || instr.kind != InstrKind::fetch) gpr = value.gpr;
      if (value.file != File::gpr)
        copy(cell_of(result), staged, equal_to_[result]);
      else if (gpr != kNoGpr)
        copy(kChannels * gpr + value.chan, staged, equal_to_[result]);
      if (instr.in_group() && value.file == File::gpr)
        checker_.copy({kPreviousCell + forwarding_slot(shader_, instr, i), staged});
      ++staged;
    }
    if (loads_index(instr))
      copy(instr.op == AluOp::mova_int ? kAddressCell
                                       : kIndexCell + (instr.op == AluOp::set_cf_idx1),
           staged++, equal_to_[instr.src[0].id]);
    if (!instr.dst_element.is_element()) return;
    for_each_element(
        elements(instr.dst_element, instr.num_indices), [&](const Checker::Access& element) {
          if (!instr.num_indices) return write(element.cell, element.value);
          checker_.write_part(element);
          writes_.push_back({element.cell, element.value, static_cast<uint32_t>(steps_.size())});
        });
  }

  bool is_element(uint32_t content) const {
    return Checker::is_value(content) && content >= shader_.values.size();
  }

  std::string content_name(uint32_t content) const {
    if (!is_element(content)) return fmt::format("%{}", content);
    const size_t array =
        std::ranges::upper_bound(first_element_, content) - first_element_.begin() - 1;
    return fmt::format("A{}[{}]", array, content - first_element_[array]);
  }

  // Where paths differ: the last other write before the read, or the first after it in a loop.
  uint32_t likely_intruder(const Checker::Mismatch& mismatch) const {
    uint32_t found = Checker::kUnwritten;
    for (const Write& write : writes_) {
      if (write.cell != mismatch.cell) continue;
      const bool is_later = write.step > mismatch.instruction;
      if (is_later && !mismatch.only_after_back_edge) break;
      if (write.content != mismatch.expected) found = write.content;
      if (is_later && write.content != mismatch.expected) break;
    }
    return found;
  }

  std::string describe_content(const Checker::Mismatch& mismatch) const {
    if (Checker::is_value(mismatch.held)) return content_name(mismatch.held);
    if (mismatch.held == Checker::kUnwritten) return "nothing yet";
    if (mismatch.held == Checker::kUnnamed) return "nothing from this clause or the group before";
    if (mismatch.held == Checker::kStale) return "that of an earlier trip";
    const uint32_t intruder = likely_intruder(mismatch);
    return fmt::format("{} on some {}",
                       Checker::is_value(intruder) ? content_name(intruder) : "nothing",
                       mismatch.only_after_back_edge ? "trips" : "paths");
  }

  std::string_view broken_rule(const Checker::Mismatch& mismatch) const {
    const Instr& instr = *steps_[mismatch.instruction];
    if (is_element(mismatch.expected))
      return mismatch.held == Checker::kUnwritten ? kRuleRelWrite : kRuleRelRead;
    if (mismatch.held == Checker::kUnnamed) return kRuleClauseLocal;
    if (instr.kind == InstrKind::phi)
      return instr.block->predecessors[mismatch.operand] >= instr.block->index ? kRuleLoopCarried
                                                                               : kRulePhiSrc;
    if (mismatch.only_after_back_edge) return kRuleLoopCarried;
    if (mismatch.held == Checker::kMixed)
      return is_element(likely_intruder(mismatch)) ? kRuleRelWrite : kRuleMerge;
    if (mismatch.held == Checker::kUnwritten) return kRuleSrcWritten;
    return is_element(mismatch.held) ? kRuleRelWrite : kRuleSrcValue;
  }

  void report(const Checker::Mismatch& mismatch) {
    const Instr& instr = *steps_[mismatch.instruction];
    const Operand& source = instr.src[mismatch.operand];
    const std::string expected = content_name(source.is_value() ? source.id : mismatch.expected);
    const std::string actual = describe_content(mismatch);
    Finding finding =
        make_finding(shader_, broken_rule(mismatch), instr,
                     fmt::format("operand {}: expected value {} in {}, which holds {}",
                                 mismatch.operand, expected, cell_name(mismatch.cell), actual));
    finding.expected = expected;
    finding.actual = actual;
    findings_.push_back(std::move(finding));
  }

  const Shader& shader_;
  Findings& findings_;
  Checker checker_;
  std::vector<ValueId> twin_of_;
  std::vector<ValueId> equal_to_;
  std::vector<uint32_t> first_element_;  // By array; elements are numbered after the values.
  std::vector<const Instr*> steps_;      // The instructions that read, in order.
  std::vector<Write> writes_;
  std::vector<ValueId> clause_results_;
};

}  // namespace

void check_allocation(const Shader& shader, Findings& findings) {
  AllocationCheck(shader, findings).run();
}

}  // namespace caprock::r600::sb::validator

#endif
