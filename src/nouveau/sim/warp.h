#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "nouveau/isa/operands.h"
#include "nouveau/sim/banks.h"
#include "util/bits.h"

namespace caprock::nouveau {

using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~0U;

// A register across the warp. Lanes outside `known` hold poison.
struct Lanes {
  static Lanes splat(uint32_t word, LaneMask known = kAllLanes) {
    Lanes lanes{{}, known};
    lanes.words.fill(word);
    return lanes;
  }
  uint32_t& operator[](unsigned lane) { return words[lane]; }
  uint32_t operator[](unsigned lane) const { return words[lane]; }

  std::array<uint32_t, kWarpSize> words;
  LaneMask known;
};

// The same for a register pair.
struct WideLanes {
  uint64_t& operator[](unsigned lane) { return words[lane]; }
  uint64_t operator[](unsigned lane) const { return words[lane]; }

  std::array<uint64_t, kWarpSize> words;
  LaneMask known;
};

struct Flags {
  bool operator[](unsigned lane) const { return set >> lane & 1; }

  LaneMask set = 0;
  LaneMask known = 0;
};

// An instruction, decoded once.
struct Step : Inst {
  Opcode action = Opcode::nop;
  SlotOperand d, d2, first, second, third;
  bool is_uniform = false;
  std::string defect;  // Why it faults when reached.
  sim::FaultKind defect_kind = sim::FaultKind::hazard;
};

// What the warps of one run share.
struct Machine {
  Chip chip;
  std::span<const Step> steps;
  const Program& program;
  const LaunchState& launch;
  const Banks& banks;
  Banks::Work work;
  const sim::RunSettings& settings;
};

class Warp {
 public:
  enum class Status : uint8_t { running, at_barrier, done };

  explicit Warp(const Machine& machine);

  // `first_lane` is lane 0's place in its workgroup or batch.
  void start(uint32_t first_lane, LaneMask lanes, LaneMask helpers, sim::Profile& profile);
  void join_workgroup(const sim::Workgroup& group, std::span<uint8_t> shared);
  // Runs for a while, so that a warp that spins lets others go on.
  Status run();
  void pass_barrier();
  bool has_exited_lanes() const { return alive_ != launched_; }
  [[noreturn]] void fault_at_barrier();

 private:
  // Lanes that run together.
  struct Group {
    enum class Wait : uint8_t { nothing, convergence, warp, workgroup };

    LaneMask lanes = 0;
    uint32_t next = 0;
    Wait wait = Wait::nothing;
    LaneMask awaited = 0;  // For Wait::warp.
    uint8_t barrier = 0;
  };

  // warp.cpp
  void issue(const Step& step);
  void execute(const Step& step);
  void trace(const Step& step, uint32_t index) const;
  std::string place(uint32_t index) const;
  Lanes read(const SlotOperand& operand, unsigned word = 0);
  WideLanes read_wide(const SlotOperand& operand);
  Flags read(Predicate predicate) const { return read(predicate, step_->is_uniform); }
  Flags read(Predicate predicate, bool uniform) const;
  void write(const SlotOperand& operand, const Lanes& value, unsigned word = 0);
  void write(const SlotOperand& operand, const WideLanes& value);
  void write_predicate(uint8_t index, Flags value);
  bool read_constant(uint32_t bank, uint64_t offset, void* destination, uint32_t size);
  void require_known(LaneMask known, LaneMask lanes, std::string_view what) const;
  LaneMask writers() const { return enabled_ & ~helpers_; }

  // flow.cpp
  void run_flow(const Step& step);
  void jump(LaneMask lanes, int64_t address);
  void park(Group::Wait wait, LaneMask awaited);
  void retire(LaneMask lanes);
  void release_groups();
  bool pick_group();

  // float_alu.cpp
  void run_float(const Step& step);
  void run_double(const Step& step);
  void run_half(const Step& step);
  void run_math(const Step& step);
  void run_float_select(const Step& step);
  void run_float_compare(const Step& step);
  void run_double_extreme(const Step& step, const WideLanes& a, const WideLanes& b);
  void run_quad_add(const Step& step);
  void run_conversion(const Step& step);
  Lanes read_float(const SlotOperand& operand);
  WideLanes read_double(const SlotOperand& operand);

  // integer_alu.cpp
  void run_add(const Step& step);
  void run_multiply(const Step& step);
  void run_lea(const Step& step);
  void run_compare(const Step& step);
  void run_bits(const Step& step);
  void run_select(const Step& step);
  void run_predicate_logic(const Step& step);
  void run_predicate_transfer(const Step& step);
  void write_comparison(const Step& step, Flags result);

  // lanes.cpp
  void run_shuffle(const Step& step);
  void run_vote(const Step& step);
  void run_reduction(const Step& step);
  void run_special(const Step& step);

  // memory.cpp
  WideLanes addresses(const Step& step);
  uint8_t* locate(const Step& step, unsigned lane, uint64_t address, uint32_t size);
  void run_constant_load(const Step& step);
  void run_load(const Step& step);
  void run_store(const Step& step);
  void run_atomic(const Step& step);
  uint64_t apply_atomic(const Step& step, uint8_t* location, uint64_t first, uint64_t second);

  // attributes.cpp
  void run_load_attribute(const Step& step);
  void run_store_attribute(const Step& step);
  void run_interpolate(const Step& step);
  void run_pixel(const Step& step);
  void export_pixels(LaneMask lanes);
  const sim::FragmentQuad& quad_of(unsigned lane) const {
    return machine_.work.fragments->quads[(first_lane_ + lane) / 4];
  }
  void require_stage(Stage stage) const;

  // texture.cpp
  struct TextureOperands;
  TextureOperands texture_operands(const Step& step);
  void run_texture(const Step& step);
  void run_texture_query(const Step& step);
  void run_surface(const Step& step);
  Lanes bound_handle(const Step& step);
  void write_texels(const Step& step, const std::array<Lanes, 4>& texels);

  const Machine& machine_;
  sim::Profile* profile_ = nullptr;
  const Step* step_ = nullptr;

  std::vector<Lanes> registers_;
  std::vector<Lanes> uniforms_;  // The same in every lane.
  std::array<Flags, 16> predicates_{};
  std::vector<uint8_t> local_;
  std::vector<LaneMask> local_known_;  // By word.
  std::span<uint8_t> shared_;

  sim::Workgroup workgroup_;
  uint32_t first_lane_ = 0;
  LaneMask launched_ = 0;
  LaneMask alive_ = 0;
  LaneMask helpers_ = 0;
  LaneMask enabled_ = 0;  // By the present instruction's guard.
  LaneMask traced_ = 0;
  uint64_t executed_ = 0;

  Group group_;
  std::vector<Group> others_;
  std::array<std::array<LaneMask, kWarpSize>, kConvergenceBarriers> barriers_{};

  // The last read outside a uniform buffer. It may have been speculative, so it only gives poison.
  std::optional<std::pair<uint32_t, uint64_t>> stray_constant_;
};

}  // namespace caprock::nouveau
