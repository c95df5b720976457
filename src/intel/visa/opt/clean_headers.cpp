#include <algorithm>
#include <vector>

#include "intel/visa/g4/def_use.h"
#include "intel/visa/opt/access_log.h"
#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {
namespace {

// A header is kept for this many later messages, as each kept one takes a register.
constexpr size_t kRecentHeaders = 2;

struct Header {
  Inst* send = nullptr;
  InlineVector<Inst*, 8> steps;  // The instructions that build it, in order.
};

// Empty unless the steps have no other input from the header than they write themselves.
Header find_header(Inst& send) {
  Header header{&send};
  bool is_simple = true;
  for_each_def(send, [&](const Edge& edge) {
    if (edge.slot != kSrc0) return;
    const Inst& step = *edge.def;
    is_simple = is_simple && !header.steps.full() && step.use_count == 1 && step.lanes.no_mask &&
                is_alu(step.op) && !step.has(kPredicate) && !step.has(kCondMod);
    if (is_simple) header.steps.push_back(edge.def);
  });
  if (!is_simple) header.steps.clear();
  std::ranges::sort(header.steps, {}, &Inst::position);
  return header;
}

bool is_same_step(const AccessLog& log, const Inst& earlier, const Inst& later) {
  const auto is_same_source = [&](const Operand* a, const Operand* b) {
    return same_value(*a, *b) && !log.is_written_after(*a, earlier);
  };
  const Operand& dst = earlier.dst();
  return earlier.op == later.op && earlier.lanes == later.lanes &&
         earlier.saturate == later.saturate && earlier.condition == later.condition &&
         earlier.bfn_table == later.bfn_table && earlier.math == later.math &&
         dst.type == later.dst().type && dst.bounds == later.dst().bounds &&
         std::ranges::equal(earlier.sources(), later.sources(), is_same_source);
}

}  // namespace

bool clean_message_headers(Kernel& kernel) {
  const auto is_header = [](const Declare* declare) { return declare->is_header; };
  if (std::ranges::count_if(kernel.declares, is_header) < 2) return false;

  AccessLog log(kernel);
  std::vector<Header> recent;
  return log.walk([&](Inst& send) {
    if (send.op != Op::send || !send.src(0).is_grf() || !send.src(0).root()->is_header)
      return false;
    const Header header = find_header(send);
    if (header.steps.empty()) return false;
    for (const Header& kept : recent) {
      const auto is_same = [&](const Inst* a, const Inst* b) { return is_same_step(log, *a, *b); };
      if (kept.send->block != send.block || kept.send->src(0).bounds != send.src(0).bounds ||
          log.is_written_after(kept.send->src(0), *kept.send) ||
          !std::ranges::equal(kept.steps, header.steps, is_same))
        continue;
      replace_source(kernel, send, kSrc0, chained(*kept.send, kSrc0));
      for (Inst* step : header.steps) remove_with_edges(*step);
      return true;
    }
    if (recent.size() == kRecentHeaders) recent.erase(recent.begin());
    recent.push_back(header);
    return false;
  });
}

}  // namespace caprock::visa::g4
