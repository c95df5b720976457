#pragma once

#include <array>

#include "compiler/nir/interp/wave.h"
#include "sim/atomic.h"

namespace caprock::nir::interp {

enum class Space : uint8_t { ubo, ssbo, push_constant, constant, shared, scratch, global };

// Where each active lane's access starts. See layout.h for what a pointer holds.
struct Pointers {
  Status status;
  uint64_t component_stride = 0;
  std::array<uint64_t, kMaxLanes> lanes;
};

// A vector in consecutive registers.
struct Vector {
  Reg first;
  unsigned components;
  unsigned bit_size;
};

void load_memory(Wave& wave, Space space, const Pointers& from, Vector dst);
void store_memory(Wave& wave, Space space, const Pointers& to, Vector src, uint32_t write_mask);
// The step's last sources are the operands.
void atomic_memory(Wave& wave, const Step& step, Space space, const Pointers& at);

// One lane of an atomic on `bytes`, which are known to ShadowMemory as `key`.
void atomic_lane(Wave& wave, const Step& step, unsigned lane, uint8_t* bytes, uint64_t key);
// One lane's store of a scalar.
void store_lane(Wave& wave, unsigned lane, uint8_t* bytes, uint64_t key, unsigned size,
                uint64_t value, Uncertainty uncertainty);

// Loads outside an object give zeros, and stores are dropped, unless the run is strict. A watched
// run only loses the value of such a load.
bool tolerates_bad_load(Wave& wave, Origins origins);
// A watched run cannot go on after a store to an unknown place.
void require_known_address(Wave& wave, const Status& address);

}  // namespace caprock::nir::interp
