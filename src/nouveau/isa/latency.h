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
  wide_low,  // The first word of a 64-bit product, which is there before the second.
  wide,
  half,
  fp64,
  predicate,
  uniform_load,
  uniform,
  uniform_predicate
};
// `queue` is any unit that signals barriers; `guard` is a predicate that decides whether to run.
// `late` is the upper word of what a 64-bit product is added to.
enum class Consumer : uint8_t { alu, fma, late, uniform, queue, guard };
inline constexpr unsigned kProducers = 10;
inline constexpr unsigned kConsumers = 6;

// ptxas seldom has these right before a reader, so all their readers share the least distance.
constexpr bool has_one_latency(Producer producer) {
  return producer == Producer::half || producer == Producer::fp64 ||
         producer == Producer::uniform_load;
}

// Cycles from the producer's issue to the consumer's.
using LatencyTable = std::array<std::array<uint8_t, kConsumers>, kProducers>;
const LatencyTable& latencies(Chip chip);

// For register `reg` of an instruction of fixed latency.
Producer producer_of(Chip chip, const Inst& inst, uint16_t reg);
Consumer consumer_of(Chip chip, const Inst& inst, const RegisterAccess& source, uint16_t reg);

// A barrier counts from this many cycles after the instruction that signals it.
inline constexpr unsigned kBarrierDelay = 2;

}  // namespace caprock::nouveau
