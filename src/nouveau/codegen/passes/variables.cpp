#include "nouveau/codegen/passes/variables.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "compiler/backend/coalescer.h"
#include "nouveau/isa/operands.h"

namespace caprock::nouveau {
namespace {

using backend::Coalescer;
using backend::RegisterRequest;

constexpr uint32_t kNone = UINT32_MAX;

// An instruction reads at an even position and writes at the next, so a result may take a source's
// register. Phis, merges and splits do neither: their operands are one variable.
class VariableFinder {
 public:
  VariableFinder(Function& function, File file, bool keeps_vectors_apart, ValueId first_temporary)
      : function_(function),
        file_(file),
        keeps_vectors_apart_(keeps_vectors_apart),
        first_temporary_(first_temporary) {
    result_.places.resize(function.values.size());
    variables_.reserve(function.values.size());
    mentions_.reserve(3 * function.values.size());
  }

  Variables run() {
    for (BasicBlock* block : function_.blocks)
      for (Instruction* instruction = block->code.first(); instruction;
           instruction = instruction->next)
        if (instruction->info().shape == Shape::copies) tie(*instruction);
    find_loops();
    for (BasicBlock* block : function_.blocks) collect(*block);
    if (!copies_.empty()) coalesce();
    make_requests();
    return std::move(result_);
  }

 private:
  using Place = Variables::Place;  // Here its `request` is a variable.

  struct Variable {
    uint32_t words;
    Place root;
    uint32_t coalescer_unit = kNone;
    uint32_t coalescer_variable = kNone;
    uint32_t request = kNone;
    bool is_output = false;
    bool is_temporary = false;
  };
  struct Mention {
    Place place;
    uint32_t position;
    uint32_t block;
    uint32_t words;
    uint32_t copy = kNone;  // For a write by a copy, its index.
  };
  struct Copy {
    Place to;
    Place from;
    uint32_t depth;
  };

  Place add_variable(uint32_t words) {
    const Place place{static_cast<uint32_t>(variables_.size()), 0};
    variables_.push_back({words, place});
    return place;
  }

  Place place_of(ValueId id) {
    Place& place = result_.places[id];
    if (place.request != kNone) return place;
    place = add_variable(function_.values[id].words());
    variables_.back().is_temporary = id >= first_temporary_;
    return place;
  }

  void tie(const Instruction& instruction) {
    if (instruction.op == Op::exit ? file_ != File::gpr || !instruction.num_sources
                                   : function_.values[instruction.defs[0]].file != file_)
      return;
    if (instruction.op == Op::split) {
      Place next = place_of(instruction.src[0].value);
      for (ValueId def : instruction.defs)
        result_.places[def] = {
            next.request, std::exchange(next.offset, next.offset + function_.values[def].words())};
      return;
    }
    // The outputs are never the smaller of two, so they keep their place at register 0.
    Place next = instruction.op == Op::exit ? add_variable(std::max(instruction.num_sources, 4U))
                                            : place_of(instruction.defs[0]);
    variables_[next.request].is_output = instruction.op == Op::exit;
    for (const Operand& source : instruction.sources()) {
      if (source.file != File::none) result_.places[source.value] = next;
      next.offset += instruction.op != Op::phi;
    }
  }

  // A loop runs from the target of a backward edge to its source. Those that overlap grow to nest.
  void find_loops() {
    loop_end_.assign(function_.blocks.size(), kNone);
    for (const BasicBlock* block : function_.blocks)
      for (const Edge& edge : block->successors)
        if (edge.to->index <= block->index) loop_end_[edge.to->index] = block->index;
    std::vector<uint32_t> later_ends;
    for (auto header = static_cast<uint32_t>(loop_end_.size()); header-- > 0;) {
      if (loop_end_[header] == kNone) continue;
      for (; !later_ends.empty() && later_ends.back() <= loop_end_[header]; later_ends.pop_back())
        loop_end_[header] = std::max(loop_end_[header], loop_end_[later_ends.back()]);
      later_ends.push_back(header);
    }
  }

  void collect(BasicBlock& block) {
    if (loop_end_[block.index] != kNone) open_loops_.push_back(loop_end_[block.index]);
    const auto depth = static_cast<uint32_t>(open_loops_.size());
    const uint32_t begin = position_;
    const auto mention = [&](ValueId id, uint32_t position) {
      const Value& value = function_.values[id];
      if (value.file == file_)
        mentions_.push_back({place_of(id), position, block.index, value.words()});
    };
    position_ += 2;
    if (block.index == 0)
      for (ValueId in : function_.ins) mention(in, begin + 1);
    for (Instruction* instruction = block.code.first(); instruction;
         instruction = instruction->next) {
      if (instruction->op >= Op::phi && instruction->op <= Op::merge) continue;
      instruction->for_each_use([&](ValueId id) { mention(id, position_); });
      for (ValueId def : instruction->defs) mention(def, position_ + 1);
      position_ += 2;
      const Operand& source = instruction->src[0];
      if (instruction->op != Op::mov || source.file != file_ ||
          source.modifiers != Modifier::none || instruction->is_guarded() ||
          function_.values[instruction->defs[0]].file != file_)
        continue;
      mentions_.back().copy = copies_.size();
      copies_.push_back({mentions_.back().place, place_of(source.value), depth});
    }
    if (block.successors.empty())
      for (ValueId out : function_.outs) mention(out, position_);
    position_ += 2;
    flow_.push_back({{begin, position_}, {}});
    depths_.push_back(depth);
    while (!open_loops_.empty() && open_loops_.back() == block.index) open_loops_.pop_back();
  }

  void describe_edges() {
    for (const BasicBlock* block : function_.blocks)
      for (const BasicBlock* from : block->predecessors) predecessors_.push_back(from->index);
    const uint32_t* next = predecessors_.data();
    for (const BasicBlock* block : function_.blocks) {
      flow_[block->index].predecessors = {next, block->predecessors.size()};
      next += block->predecessors.size();
    }
  }

  // The coalescer sees only variables that a copy touches.
  void coalesce() {
    describe_edges();
    Coalescer coalescer(flow_);
    std::vector<uint32_t> members;
    const auto unit = [&](Place place) {
      Variable& variable = variables_[place.request];
      if (variable.coalescer_unit == kNone) {
        variable.coalescer_unit =
            coalescer.add_variable(variable.words, false, vector_alignment(variable.words));
        variable.coalescer_variable = members.size();
        members.push_back(place.request);
      }
      return variable.coalescer_unit + place.offset;
    };
    for (const Copy& copy : copies_) {
      unit(copy.to);
      unit(copy.from);
    }
    for (const Mention& mention : mentions_) {
      const Variable& variable = variables_[mention.place.request];
      for (uint32_t word = 0; word < mention.words && variable.coalescer_unit != kNone; ++word) {
        const uint32_t own = variable.coalescer_unit + mention.place.offset + word;
        if (mention.position % 2 == 0)
          coalescer.read(own, mention.position, mention.block);
        else
          coalescer.write(
              own, {mention.position, mention.block, backend::Mention::Kind::write}, true,
              mention.copy == kNone ? Coalescer::kNoUnit : unit(copies_[mention.copy].from));
      }
    }
    std::ranges::stable_sort(copies_, std::greater(), &Copy::depth);
    const auto stays_apart = [&](Place place) {
      return keeps_vectors_apart_ &&
             (variables_[place.request].words > 1 || variables_[place.request].is_temporary);
    };
    for (const Copy& copy : copies_)
      if (!stays_apart(copy.to) && !stays_apart(copy.from))
        coalescer.merge(unit(copy.to), unit(copy.from));
    for (uint32_t member : members) {
      const Coalescer::Place place = coalescer.place_of(variables_[member].coalescer_variable);
      variables_[member].root = {members[place.variable], place.offset};
    }
  }

  Place final_place(Place place) const {
    const Place root = variables_[place.request].root;
    return {variables_[root.request].request, root.offset + place.offset};
  }

  void make_requests() {
    std::vector<RegisterRequest>& requests = result_.requests;
    requests.reserve(variables_.size());
    uint32_t units = 0;
    for (uint32_t i = 0; i < variables_.size(); ++i) {
      Variable& variable = variables_[i];
      if (variable.root.request != i) continue;
      variable.request = requests.size();
      requests.push_back({.first_unit = units,
                          .units = variable.words,
                          .alignment = static_cast<uint8_t>(vector_alignment(variable.words))});
      units += variable.words;
    }
    find_intervals(units);
    for (const Variable& variable : variables_) {
      RegisterRequest& request = requests[variables_[variable.root.request].request];
      if (variable.is_output) request.fixed_register = 0;
      if (variable.is_temporary || request.units > 1)
        request.spill_cost = RegisterRequest::kNeverSpill;
    }
    for (Place& place : result_.places)
      if (place.request != kNone) place = final_place(place);
  }

  void find_intervals(uint32_t units) {
    backend::LiveIntervals intervals(units);
    auto mention = mentions_.begin();
    for (uint32_t block = 0; block < flow_.size(); ++block) {
      const backend::Interval span = flow_[block].positions;
      if (loop_end_[block] != kNone) {
        intervals.begin_loop(span.begin);
        open_loops_.push_back(loop_end_[block]);
      }
      const auto weight = static_cast<float>(1U << 3 * std::min(depths_[block], 5U));
      for (; mention != mentions_.end() && mention->block == block; ++mention) {
        const Place place = final_place(mention->place);
        RegisterRequest& request = result_.requests[place.request];
        request.spill_cost += weight;
        for (uint32_t word = 0; word < mention->words; ++word)
          intervals.touch(request.first_unit + place.offset + word, mention->position);
      }
      for (; !open_loops_.empty() && open_loops_.back() == block; open_loops_.pop_back())
        intervals.end_loop(span.end - 1);
    }
    result_.intervals = intervals.finish(backend::LiveIntervals::Writes::masked);
  }

  Function& function_;
  File file_;
  bool keeps_vectors_apart_;
  ValueId first_temporary_;
  Variables result_;
  std::vector<Variable> variables_;
  std::vector<Mention> mentions_;
  std::vector<Copy> copies_;
  std::vector<backend::FlowBlock> flow_;
  std::vector<uint32_t> predecessors_;
  std::vector<uint32_t> depths_;
  std::vector<uint32_t> loop_end_;  // By header.
  std::vector<uint32_t> open_loops_;
  uint32_t position_ = 0;
};

}  // namespace

Variables find_variables(Function& function, File file, bool keeps_vectors_apart,
                         ValueId first_temporary) {
  return VariableFinder(function, file, keeps_vectors_apart, first_temporary).run();
}

}  // namespace caprock::nouveau
