#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/program/stage.h"
#include "intel/compiler/ir/cfg.h"
#include "intel/compiler/ir/inst.h"
#include "intel/dev/device_info.h"
#include "util/arena.h"
#include "util/bits.h"

namespace caprock::brw {

enum class Phase : uint8_t {
  initial,
  after_nir,
  after_opt_loop,
  after_early_lowering,
  after_middle_lowering,
  after_late_lowering,
  after_regalloc,
};

constexpr std::string_view phase_name(Phase phase) {
  constexpr std::string_view kNames[] = {"INITIAL",
                                         "AFTER_NIR",
                                         "AFTER_OPT_LOOP",
                                         "AFTER_EARLY_LOWERING",
                                         "AFTER_MIDDLE_LOWERING",
                                         "AFTER_LATE_LOWERING",
                                         "AFTER_REGALLOC"};
  return kNames[static_cast<int>(phase)];
}

// A virtual register. Liveness follows each hardware register's worth of it, a "unit", on its own.
struct Vgrf {
  static constexpr uint16_t kAnywhere = UINT16_MAX;
  // Up to this size, several share a register. Three-source destinations need the alignment.
  static constexpr unsigned kSmallBytes = 8;

  bool is_pinned() const { return fixed_register != kAnywhere; }

  uint16_t bytes = 0;
  uint16_t fixed_register = kAnywhere;  // Part of what the thread starts with.
  bool is_spill_temporary = false;
};

// Values that go round a loop are first written before it; liveness relies on that.
struct Shader {
  Shader(const intel::DeviceInfo& device, Stage stage, unsigned dispatch_width)
      : device(device), stage(stage), dispatch_width(dispatch_width) {}

  uint32_t add_vgrf(unsigned bytes) {
    vgrfs.push_back({static_cast<uint16_t>(bytes)});
    return vgrfs.size() - 1;
  }
  unsigned units_of(const Vgrf& vgrf) const {
    return div_round_up<unsigned>(vgrf.bytes, device.grf_bytes);
  }

  // Whoever edits `insts` other than through replace_insts drops the cache.
  const Cfg& cfg() {
    if (!cached_cfg) cached_cfg = build_cfg(insts);
    return *cached_cfg;
  }
  void replace_insts(std::vector<Inst*> list) {
    insts = std::move(list);
    cached_cfg.reset();
  }

  const intel::DeviceInfo& device;
  Stage stage;
  unsigned dispatch_width;
  Phase phase = Phase::initial;

  Arena arena;
  std::vector<Inst*> insts;
  std::vector<Vgrf> vgrfs;
  std::optional<Cfg> cached_cfg;
  uint32_t address_numbers = 0;

  uint32_t register_limit = 0;  // Beside the pinned ones; 0 is all.
  uint32_t scratch_bytes = 0;   // Per thread.
  uint32_t spilled_values = 0;
  std::vector<uint32_t> spilled_lines;  // Where those values are written.
  uint32_t max_live_registers = 0;
  uint64_t cycles = 0;
};

// The virtual register that starts with r0.
inline constexpr uint32_t kThreadPayload = 0;

inline Reg thread_payload(unsigned byte, Type type = Type::ud) {
  return byte_offset(make_reg(File::vgrf, kThreadPayload, type), byte);
}
inline Reg r0_dword(unsigned index) { return component(thread_payload(0), index); }

}  // namespace caprock::brw
