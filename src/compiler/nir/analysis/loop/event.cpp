#include "compiler/nir/analysis/loop/event.h"

#include <algorithm>
#include <utility>

#include "util/bits.h"

namespace caprock::nir::loops {
namespace {

// What is safe to say about the iterations from `reached` on without looking at them.
When give_up(Certainty certainty, Iteration reached) {
  return certainty == Certainty::possible ? When(reached) : std::nullopt;
}

class SpanEvent final : public Event {
 public:
  SpanEvent(When possible_from, When certain_from, Iteration certain_to)
      : possible_from_(possible_from), certain_from_(certain_from), certain_to_(certain_to) {}

  When first(Certainty certainty, Iteration from) override {
    const When start = certainty == Certainty::certain ? certain_from_ : possible_from_;
    if (!start || (certainty == Certainty::certain && from > certain_to_)) return std::nullopt;
    return std::max(*start, from);
  }

 private:
  When possible_from_;
  When certain_from_;
  Iteration certain_to_;
};

class AnyOf final : public Event {
 public:
  AnyOf(EventPtr a, EventPtr b) : a_(std::move(a)), b_(std::move(b)) {}

  When first(Certainty certainty, Iteration from) override {
    return earlier(a_->first(certainty, from), b_->first(certainty, from));
  }
  When deadline() override { return earlier(a_->deadline(), b_->deadline()); }

 private:
  EventPtr a_;
  EventPtr b_;
};

// Each side in turn skips to its next iteration, until both name the same.
class AllOf final : public Event {
 public:
  AllOf(EventPtr a, EventPtr b) : a_(std::move(a)), b_(std::move(b)) {}

  When first(Certainty certainty, Iteration from) override {
    for (unsigned& rounds = rounds_left_[static_cast<int>(certainty)]; rounds; --rounds) {
      const When of_a = a_->first(certainty, from);
      const When of_b = of_a ? b_->first(certainty, *of_a) : std::nullopt;
      if (of_a == of_b || !of_b) return of_b;
      from = *of_b;
    }
    return give_up(certainty, from);
  }

 private:
  EventPtr a_;
  EventPtr b_;
  unsigned rounds_left_[2] = {128, 128};  // Over all queries, so that nesting does not multiply.
};

class Delayed final : public Event {
 public:
  Delayed(bool first, EventPtr previous) : first_(first), previous_(std::move(previous)) {}

  When first(Certainty certainty, Iteration from) override {
    if (from == 0 && first_) return 0;
    const When before = previous_->first(certainty, from ? from - 1 : 0);
    if (before == UINT64_MAX) return give_up(certainty, from);
    return before ? When(*before + 1) : before;
  }

 private:
  bool first_;
  EventPtr previous_;
};

}  // namespace

When earlier(When a, When b) { return a && b ? std::min(a, b) : a ? a : b; }

EventPtr span_event(When possible_from, When certain_from, Iteration certain_to) {
  return std::make_unique<SpanEvent>(possible_from, certain_from, certain_to);
}

EventPtr any_of(EventPtr a, EventPtr b) {
  return std::make_unique<AnyOf>(std::move(a), std::move(b));
}

EventPtr all_of(EventPtr a, EventPtr b) {
  return std::make_unique<AllOf>(std::move(a), std::move(b));
}

EventPtr delayed(bool first, EventPtr previous) {
  return std::make_unique<Delayed>(first, std::move(previous));
}

When IntegerEvent::first(Certainty certainty, Iteration from) {
  const CyclicRange& range = certainty == Certainty::certain ? certain : possible;
  const When ahead = first_in_range((start + from * stride) & low_bits(range.bits), stride, range);
  if (!ahead) return std::nullopt;
  return *ahead > UINT64_MAX - from ? give_up(certainty, from) : from + *ahead;
}

}  // namespace caprock::nir::loops
