#pragma once

#include <cstdint>
#include <vector>

#include "compiler/backend/liveness.h"
#include "intel/compiler/ir/shader.h"

namespace caprock::brw {

// Numbers every hardware register's worth of the virtual registers.
class Units {
 public:
  explicit Units(const Shader& shader);

  uint32_t count() const { return first_.back(); }
  uint32_t first_of(uint32_t vgrf) const { return first_[vgrf]; }

  backend::Interval of(const Reg& reg, unsigned bytes) const {
    if (!reg.is_vgrf() || !bytes) return {0, 0};
    const uint32_t first = first_[reg.nr];
    return {first + (reg.offset >> shift_), first + ((reg.offset + bytes - 1) >> shift_) + 1};
  }

  template <class Visit>
  void for_each_read(const Inst& inst, Visit visit) const {
    for (unsigned i = 0; i < inst.num_srcs; ++i) {
      if (!inst.src[i].is_vgrf()) continue;
      const backend::Interval read = of(inst.src[i], size_read(inst, i, 1U << shift_));
      for (uint32_t unit = read.begin; unit < read.end; ++unit) visit(unit);
    }
  }

  template <class Visit>
  void for_each_written(const Inst& inst, Visit visit) const {
    const backend::Interval written = of(inst.dst, inst.size_written);
    for (uint32_t unit = written.begin; unit < written.end; ++unit) visit(unit);
  }

 private:
  std::vector<uint32_t> first_;
  unsigned shift_;
};

// An instruction reads at an even position and writes at the next. The payload is written at 1.
constexpr uint32_t read_position(uint32_t ip) { return 2 * ip + 2; }
inline constexpr uint32_t kEntryPosition = 1;

// Whether the destination is written before all sources are read, so that they must not overlap.
bool writes_early(const Inst& inst, unsigned grf_bytes);

std::vector<backend::Interval> live_intervals(const Shader& shader, const Units& units);

}  // namespace caprock::brw
