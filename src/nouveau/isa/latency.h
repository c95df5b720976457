#pragma once

// The fixed latencies that the hazard check demands. NVIDIA documents none of them: each is the
// least distance that ptxas leaves in tests/*.cl, which the oracle suite measures again.

#include <array>
#include <cstdint>

#include "nouveau/isa/operands.h"

namespace caprock::nouveau {

enum class Producer : uint8_t {
  alu,
  fma,
  wide,
  half,
  fp64,
  predicate,
  uniform_load,
  uniform,
  uniform_predicate
};
// `queue` is any unit that signals barriers; `guard` is a predicate that decides whether to run.
enum class Consumer : uint8_t { alu, fma, uniform, queue, guard };
inline constexpr unsigned kProducers = 9;
inline constexpr unsigned kConsumers = 5;

// Cycles from the producer's issue to the consumer's.
using LatencyTable = std::array<std::array<uint8_t, kConsumers>, kProducers>;
const LatencyTable& latencies(Chip chip);

// For an instruction of fixed latency.
Producer producer_of(Chip chip, const Inst& inst, const RegisterAccess& result);
Consumer consumer_of(Chip chip, const Inst& inst, const RegisterAccess& source);

// A barrier counts from this many cycles after the instruction that signals it.
inline constexpr unsigned kBarrierDelay = 2;

}  // namespace caprock::nouveau
