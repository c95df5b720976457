#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "compiler/nir/analysis/loop/progression.h"

namespace caprock::nir::loops {

using When = std::optional<Iteration>;

// An empty `When` comes after all others.
When earlier(When a, When b);

enum class Certainty : uint8_t {
  possible,  // For some inputs. The answer may be too early; empty proves that it never happens.
  certain,   // For all inputs. The answer may be too late; empty proves nothing.
};

// The iterations in which a condition holds, bracketed from both sides.
class Event {
 public:
  virtual ~Event() = default;

  virtual When first(Certainty certainty, Iteration from) = 0;
  // By when it has held at least once, though which iteration that is may depend on the inputs.
  virtual When deadline() { return first(Certainty::certain, 0); }
};

using EventPtr = std::unique_ptr<Event>;

// Possible from one iteration on, and certain between two others.
EventPtr span_event(When possible_from, When certain_from, Iteration certain_to = UINT64_MAX);
inline EventPtr constant_event(bool holds) {
  return holds ? span_event(0, 0) : span_event(std::nullopt, std::nullopt);
}
inline EventPtr unknown_event() { return span_event(0, std::nullopt); }

EventPtr any_of(EventPtr a, EventPtr b);
EventPtr all_of(EventPtr a, EventPtr b);

// `first` in iteration 0, and from then on what `previous` was one iteration before.
EventPtr delayed(bool first, EventPtr previous);

// `start + iteration * stride` lies in a range.
struct IntegerEvent final : Event {
  When first(Certainty certainty, Iteration from) override;
  When deadline() override { return earlier(first(Certainty::certain, 0), bound); }

  uint64_t start = 0;
  uint64_t stride = 0;
  CyclicRange possible;
  CyclicRange certain;
  When bound;
};

struct FloatEvent final : Event {
  When first(Certainty certainty, Iteration from) override {
    return first_passing(progression, certainty == Certainty::certain ? certain : possible, from);
  }

  FloatProgression progression;
  FloatTest possible;
  FloatTest certain;
};

}  // namespace caprock::nir::loops
