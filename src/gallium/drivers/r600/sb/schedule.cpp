// List scheduling from the top of each block, into ALU groups and clauses. It runs before registers
// are assigned, so that only true dependences and the webs of phis limit what a group can hold.

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "gallium/drivers/r600/sb/dependences.h"
#include "gallium/drivers/r600/sb/group_packer.h"
#include "gallium/drivers/r600/sb/passes.h"
#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

using Node = Dependences::Node;
constexpr uint32_t kNone = Dependences::kNone;

// How many ready instructions are tried for one group. It keeps scheduling linear.
constexpr unsigned kMaxCandidates = 24;
// With more values alive than this, the present order leads: it is taken to be the frugal one.
constexpr int kComfortableValues = 160;
constexpr uint32_t kCrowdedWindow = 48;

// The ready nodes of one queue, most urgent first.
class ReadySet {
 public:
  void reset(size_t ranks) {
    words_.assign(div_round_up(ranks, 64), 0);
    first_word_ = size_ = 0;
  }
  size_t size() const { return size_; }
  void insert(uint32_t rank) {
    words_[rank / 64] |= uint64_t{1} << rank % 64;
    first_word_ = std::min<size_t>(first_word_, rank / 64);
    ++size_;
  }
  void erase(uint32_t rank) {
    const uint64_t bit = uint64_t{1} << rank % 64;
    size_ -= (words_[rank / 64] & bit) != 0;
    words_[rank / 64] &= ~bit;
  }

  // Until `visit` returns false.
  template <class Visit>
  void for_each(Visit visit) {
    while (size_ && !words_[first_word_]) ++first_word_;
    size_t left = size_;
    for (size_t w = first_word_; left; ++w)
      for (unsigned bit : set_bits(words_[w]))
        if (--left, !visit(64 * w + bit)) return;
  }

 private:
  std::vector<uint64_t> words_;
  size_t first_word_ = 0;
  size_t size_ = 0;
};

class Scheduler {
 public:
  Scheduler(Shader& shader, const Frugality& frugality)
      : shader_(shader),
        frugality_(frugality),
        graph_(shader),
        nodes_(graph_.nodes),
        channels_(shader),
        packer_(shader, channels_) {}

  void run() {
    for (ValueId input : shader_.inputs) channels_.define(input);
    for (Block* block : shader_.blocks) {
      for (const Instr& phi : block->phis) channels_.define(phi.dst[0]);
      if (!block->instrs.empty()) schedule_block(*block);
      if (const Block* next = phi_successor(*block))
        for (const Instr& phi : next->phis) channels_.use(phi.src[block->edge].id);
    }
  }

 private:
  using Candidates = InlineVector<uint32_t, kMaxCandidates>;

  void schedule_block(Block& block) {
    begin_block(block);
    while (left_ > 0 || popping_) {
      switch (next_queue()) {
        case Queue::alu: schedule_group(); break;
        case Queue::fetch: schedule_fetch_clause(); break;
        case Queue::write: schedule_write(); break;
      }
    }
    if (branch_ != kNone && !nodes_[branch_].done) issue_alone(*nodes_[branch_].instr);
  }

  void begin_block(Block& block) {
    block_ = &block;
    graph_.build(block);
    branch_ = block.branch() ? nodes_.size() - 1 : kNone;
    block.instrs.clear();
    left_ = nodes_.size() - (branch_ != kNone);
    oldest_ = level_ = 0;
    alu_left_ = 0;
    in_alu_clause_ = false;
    indices_ = {kNoValue, kNoValue};

    keys_.clear();
    unready_fetches_.clear();
    fetches_left_.clear();
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      const Node& node = nodes_[i];
      keys_.push_back(uint64_t{~priority(node)} << 32 | i);
      alu_left_ += node.queue == Queue::alu;
      if (node.queue != Queue::fetch) continue;
      if (node.level >= fetches_left_.size()) fetches_left_.resize(node.level + 1);
      ++fetches_left_[node.level];
    }
    unready_fetches_ = fetches_left_;
    std::ranges::sort(keys_);
    ranks_.resize(nodes_.size());
    for (uint32_t rank = 0; rank < keys_.size(); ++rank) ranks_[node_at(rank)] = rank;
    for (ReadySet& set : ready_) set.reset(nodes_.size());
    for (uint32_t i = 0; i < nodes_.size(); ++i)
      if (nodes_[i].waits_for == 0) make_ready(i);
  }

  // Interpolations take every vector slot, so they go first, while little else could fill a group.
  static uint32_t priority(const Node& node) {
    const uint32_t alu_part = Dependences::kFetchLatency - 1;
    const bool interpolates = node.queue == Queue::alu && is_interpolation(node.instr->op);
    return node.height | (interpolates ? (alu_part + 1) / 2 : 0);
  }

  uint32_t node_at(uint32_t rank) const { return static_cast<uint32_t>(keys_[rank]); }
  ReadySet& ready(Queue queue) { return ready_[static_cast<int>(queue)]; }

  void make_ready(uint32_t index) {
    if (index == branch_) return;
    const Node& node = nodes_[index];
    ready(node.queue).insert(ranks_[index]);
    if (node.queue == Queue::fetch) --unready_fetches_[node.level];
  }

  void release(uint32_t index, bool same_group) {
    for (uint32_t e = nodes_[index].first_edge; e != kNone; e = graph_.edges[e].next) {
      const Dependences::Edge& edge = graph_.edges[e];
      if (edge.same_group == same_group && --nodes_[edge.to].waits_for == 0 &&
          !nodes_[edge.to].done)
        make_ready(edge.to);
    }
  }

  void mark_done(uint32_t index) {
    Node& node = nodes_[index];
    node.done = true;
    left_ -= index != branch_;
    alu_left_ -= node.queue == Queue::alu;
    ready(node.queue).erase(ranks_[index]);
    if (node.queue == Queue::fetch) --fetches_left_[node.level];
    for (const Operand& source : node.instr->srcs())
      if (source.is_value()) channels_.use(source.id);
    release(index, true);
    issued_.push_back(index);
  }

  // What has been issued becomes visible to the next group or clause.
  void release_issued() {
    for (uint32_t index : issued_) release(index, false);
    issued_.clear();
  }

  uint32_t window() const {
    if (frugality_.window) return frugality_.window;
    const int comfortable = std::min<int>(kComfortableValues, 2 * frugality_.gpr_limit);
    return channels_.live_values() > comfortable ? kCrowdedWindow : 0;
  }

  // A fetch clause waits for all the fetches that could join it, and writes wait to the last.
  Queue next_queue() {
    if (popping_) return Queue::alu;
    while (nodes_[oldest_].done) ++oldest_;
    if (window()) return nodes_[oldest_].queue;
    while (level_ < fetches_left_.size() && fetches_left_[level_] == 0) ++level_;
    const size_t fetches = ready(Queue::fetch).size();
    if (fetches >= kMaxFetchClause || (fetches && unready_fetches_[level_] == 0))
      return Queue::fetch;
    if (ready(Queue::alu).size()) return Queue::alu;
    return ready(Queue::write).size() ? Queue::write : Queue::fetch;
  }

  Candidates candidates(Queue queue) {
    Candidates found;
    if (const uint32_t reach = window()) {
      const size_t end = std::min<size_t>(nodes_.size() - (branch_ != kNone), oldest_ + reach);
      for (uint32_t i = oldest_; i < end && !found.full(); ++i)
        if (!nodes_[i].done && nodes_[i].waits_for == 0 && nodes_[i].queue == queue)
          found.push_back(i);
    } else {
      ready(queue).for_each([&](uint32_t rank) {
        found.push_back(node_at(rank));
        return !found.full();
      });
    }
    return found;
  }

  // ALU groups.

  void begin_alu_clause() {
    packer_.begin_clause();
    in_alu_clause_ = true;
    address_ = kNoValue;
    address_wanted_ = false;
  }

  void begin_group() {
    if (!in_alu_clause_ || !packer_.has_room(1)) begin_alu_clause();
    next_address_ = address_;
    uses_address_ = false;
  }

  void finish_group() {
    packer_.finish_group(*block_);
    address_ = next_address_;
    release_issued();
  }

  void schedule_group() {
    begin_group();
    if (popping_) pop_lds_queue();
    fill_group();
    if (packer_.empty()) {
      // The clause has no room, or no constant cache line, for what is ready.
      begin_alu_clause();
      begin_group();
      fill_group();
    }
    if (packer_.empty()) fail_finding("sb: no instruction fits an empty group");
    if (left_ == 0 && !popping_ && branch_ != kNone && nodes_[branch_].waits_for == 0 &&
        packer_.try_add(*nodes_[branch_].instr, true))
      mark_done(branch_);
    finish_group();
  }

  void fill_group() {
    const Candidates tried = candidates(Queue::alu);
    const size_t ready_before = ready(Queue::alu).size() + issued_.size();
    for (uint32_t index : tried)
      if (!packer_.full() && !nodes_[index].done) try_node(index, false);
    if (packer_.full()) return;
    const bool released = ready(Queue::alu).size() + issued_.size() != ready_before;
    for (uint32_t index : released ? candidates(Queue::alu) : tried)
      if (!packer_.full() && !nodes_[index].done) try_node(index, true);
  }

  // The second round takes what the first left: the transcendental slot, and parts of dot products.
  void try_node(uint32_t index, bool second_round) {
    const Node& node = nodes_[index];
    Instr& instr = *node.instr;
    if (node.next_part != kNone && node.part == 0) return try_dot_product(index, second_round);
    if (instr.num_indices && !has_address(instr.indices()[0].id)) return;
    if (instr.is(AluFamily::lds_return)) return try_lds_read(index);
    if (!packer_.try_add(instr, second_round)) return;
    if (instr.num_indices) {
      uses_address_ = true;
      address_wanted_ = false;
    }
    mark_done(index);
  }

  void try_dot_product(uint32_t head, bool second_round) {
    InlineVector<Instr*, kChannels> parts = {nodes_[head].instr};
    unsigned unready = 0;
    for (uint32_t i = nodes_[head].next_part; i != kNone; i = nodes_[i].next_part) {
      if (unready || nodes_[i].waits_for > 1)
        ++unready;
      else
        parts.push_back(nodes_[i].instr);
    }
    // Each part left over costs a group of latency, which only the last can hide.
    const bool has_slack =
        alu_left_ > kMaxSlots * (nodes_[head].height % Dependences::kFetchLatency + 2);
    const bool may_split = second_round && (packer_.empty() || has_slack || window());
    if (unready > 1 && !may_split) return;
    for (;; parts.pop_back()) {
      if (parts.size() == 1 ? packer_.try_add(*parts[0], second_round) : packer_.try_add_dot(parts))
        break;
      if (parts.size() == 1 || !(may_split || packer_.empty())) return;
    }
    for (const Instr* part : parts) mark_done(part->number);
  }

  Instr& make_state_instr(AluOp op, ValueId source, bool from_address) {
    Instr& instr = *shader_.make_instr(InstrKind::alu, 1);
    instr.op = op;
    instr.src[0] = Operand::value(source);
    instr.num_indices = from_address;
    instr.block = block_;
    return instr;
  }

  // AR is loaded a group ahead, and not again until something has used it.
  bool has_address(ValueId index) {
    if (next_address_ != address_) return false;
    if (address_ == index) return true;
    if (uses_address_ || address_wanted_ || !packer_.has_room(2)) return false;
    if (packer_.try_add(make_state_instr(AluOp::mova_int, index, false), false)) {
      next_address_ = index;
      address_wanted_ = true;
    }
    return false;
  }

  // The result goes to the queue, and the next group takes it from there.
  void try_lds_read(uint32_t index) {
    Instr& read = *nodes_[index].instr;
    if (!packer_.has_room(2) || !packer_.try_add(read, false)) return;
    Instr& pop = *shader_.make_instr(InstrKind::alu, 1);
    pop.op = AluOp::mov;
    pop.line = read.line;
    pop.block = block_;
    pop.number = index;
    pop.num_dsts = 1;
    pop.dst[0] = read.dst[0];
    shader_.values[pop.dst[0]].def = &pop;
    read.dst[0] = shader_.add_value(&read, File::lds_queue);
    pop.src[0] = read.result();
    popping_ = &pop;
    mark_done(index);
    issued_.pop_back();
  }

  void pop_lds_queue() {
    packer_.try_add(*popping_, false);
    issued_.push_back(popping_->number);
    popping_ = nullptr;
  }

  void issue_alone(Instr& instr) {
    begin_group();
    if (!packer_.try_add(instr, false)) {
      begin_alu_clause();
      packer_.try_add(instr, false);
    }
    finish_group();
  }

  // Fetches and writes.

  bool has_indices(const Instr& instr) const {
    for (unsigned i = 0; i < instr.num_indices; ++i)
      if (indices_[i] != instr.indices()[i].id) return false;
    return true;
  }

  void load_indices(const Instr& instr) {
    for (unsigned i = 0; i < instr.num_indices; ++i) {
      const ValueId index = instr.indices()[i].id;
      if (indices_[i] == index) continue;
      indices_[i] = index;
      const bool through_address = shader_.chip == Chip::cypress;
      if (!in_alu_clause_ || !packer_.has_room(2)) begin_alu_clause();
      if (through_address) issue_alone(make_state_instr(AluOp::mova_int, index, false));
      issue_alone(
          make_state_instr(i ? AluOp::set_cf_idx1 : AluOp::set_cf_idx0, index, through_address));
    }
  }

  void issue_outside_alu(uint32_t index) {
    Instr& instr = *nodes_[index].instr;
    in_alu_clause_ = false;
    // Those with a preference choose first.
    for (bool preferring : {true, false}) {
      for (ValueId result : instr.dsts()) {
        if (result == kNoValue || shader_.values[result].file != File::gpr) continue;
        if ((shader_.values[shader_.values[result].web].preferred_chan != kNoChannel) != preferring)
          continue;
        channels_.place(result, channels_.choose(result, channels_.allowed(result)));
        channels_.define(result);
      }
    }
    block_->instrs.push_back(&instr);
    mark_done(index);
  }

  void schedule_fetch_clause() {
    const Candidates tried = candidates(Queue::fetch);
    load_indices(*nodes_[tried[0]].instr);
    unsigned size = 0;
    for (uint32_t index : tried) {
      Instr& instr = *nodes_[index].instr;
      const unsigned fetches = div_round_up(instr.data_srcs().size(), kChannels);
      if (size + std::max(fetches, 1U) > kMaxFetchClause || !has_indices(instr)) continue;
      instr.in_clause = true;
      instr.begins_clause = size == 0;
      size += std::max(fetches, 1U);
      issue_outside_alu(index);
    }
    release_issued();
  }

  void schedule_write() {
    // Once the clause is broken, the writes that follow go too.
    do {
      const uint32_t index = candidates(Queue::write)[0];
      load_indices(*nodes_[index].instr);
      issue_outside_alu(index);
      release_issued();
    } while (!window() && ready(Queue::write).size());
  }

  Shader& shader_;
  const Frugality& frugality_;
  Dependences graph_;
  std::vector<Node>& nodes_;
  Channels channels_;
  GroupPacker packer_;

  Block* block_ = nullptr;
  std::vector<uint64_t> keys_;  // By rank.
  std::vector<uint32_t> ranks_;
  std::array<ReadySet, 3> ready_;
  std::vector<uint32_t> issued_;
  std::vector<uint32_t> fetches_left_;  // By level.
  std::vector<uint32_t> unready_fetches_;
  uint32_t level_ = 0;
  uint32_t oldest_ = 0;
  uint32_t left_ = 0;  // Without the branch, which goes last.
  uint32_t alu_left_ = 0;
  uint32_t branch_ = kNone;

  bool in_alu_clause_ = false;
  Instr* popping_ = nullptr;
  ValueId address_ = kNoValue;
  ValueId next_address_ = kNoValue;
  bool address_wanted_ = false;
  bool uses_address_ = false;
  std::array<ValueId, 2> indices_{};
};

}  // namespace

void schedule(Shader& shader, const Frugality& frugality) {
  count_uses(shader);
  Scheduler(shader, frugality).run();
}

}  // namespace caprock::r600::sb
