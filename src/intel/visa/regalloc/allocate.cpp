#include <algorithm>

#include "intel/visa/regalloc/regalloc.h"
#include "util/diagnostic.h"

namespace caprock::visa::g4 {
namespace {

using backend::Placement;
using backend::RegisterFile;
using backend::RegisterRequest;

constexpr unsigned kSlotBytes = 8;

bool try_to_assign(const LiveRanges& live, const RegisterFile& file) {
  if (live.variables.empty()) return true;
  for (const Placement placement : {Placement::spread, Placement::tight}) {
    const std::vector assignments =
        backend::allocate_registers(live.requests, live.intervals, file, placement);
    for (size_t i = 0; i < assignments.size(); ++i)
      live.variables[i]->location =
          (assignments[i].first_register << live.shift) + assignments[i].slot * kSlotBytes;
    if (!assignments.empty()) return true;
  }
  return false;
}

// Spilling gains nothing on what the spiller made, or on a value that the next instruction ends.
void protect(LiveRanges& live, uint32_t first_new_id) {
  for (size_t i = 0; i < live.variables.size(); ++i) {
    const Declare& variable = *live.variables[i];
    RegisterRequest& request = live.requests[i];
    const auto is_brief = [](const backend::Interval& unit) {
      return unit.empty() || unit.end - unit.begin <= 3;
    };
    if (variable.is_fixed || variable.address_taken || variable.id >= first_new_id ||
        std::ranges::all_of(std::span(live.intervals).subspan(request.first_unit, request.units),
                            is_brief))
      request.spill_cost = RegisterRequest::kNeverSpill;
  }
}

// Where the count fits and yet the allocation failed, the budget shrinks until something goes.
std::vector<uint32_t> find_victims(const LiveRanges& live, const RegisterFile& file,
                                   uint32_t& budget) {
  for (; budget > 0; budget -= std::max(budget / 16, 1U)) {
    std::vector<uint32_t> victims =
        backend::choose_spills(live.requests, live.intervals, file, budget);
    if (!victims.empty()) return victims;
  }
  return {};
}

std::vector<uint32_t> all_spillable(const LiveRanges& live) {
  std::vector<uint32_t> victims;
  for (uint32_t i = 0; i < live.requests.size(); ++i)
    if (live.requests[i].spill_cost != RegisterRequest::kNeverSpill) victims.push_back(i);
  return victims;
}

void allocate_small_file(Kernel& kernel, File file, unsigned units) {
  const auto is_in_file = [file](const Declare* declare) { return declare->file == file; };
  if (std::ranges::none_of(kernel.declares, is_in_file)) return;
  const uint32_t first_new_id = kernel.declares.size();
  for (uint32_t budget = units;;) {
    LiveRanges live = find_live_ranges(kernel, file);
    if (try_to_assign(live, {units})) return;
    protect(live, first_new_id);
    const std::vector<uint32_t> victims = find_victims(live, {units}, budget);
    if (victims.empty())
      fail_unsupported("an instruction needs more {} registers than there are",
                       file == File::flag ? "flag" : "address");
    spill_to_registers(kernel, live, victims);
  }
}

// LSC takes a spill's offset from a register: the one below the last, which ends the thread.
void reserve_spill_address(Kernel& kernel, RegisterFile& file) {
  if (kernel.spill_address || kernel.platform.grf_bytes() == 32) return;
  kernel.spill_address =
      kernel.add_declare(File::grf, kernel.platform.grf_bytes(), "%spill_address");
  kernel.spill_address->is_fixed = true;
  kernel.spill_address->location = (file.count - 2) * kernel.platform.grf_bytes();
  file.forbidden.begin = std::min(file.forbidden.begin, file.count - 2);
}

}  // namespace

void allocate_flags_and_addresses(Kernel& kernel) {
  allocate_small_file(kernel, File::address, 16);
  allocate_small_file(kernel, File::flag, 2 * kernel.platform.device->flag_registers);
}

void allocate_general_registers(Kernel& kernel, unsigned register_limit, bool force_spills,
                                Statistics& statistics) {
  const intel::DeviceInfo& device = *kernel.platform.device;
  RegisterFile file{
      device.grf_count, {register_limit, device.grf_count}, device.grf_bytes / kSlotBytes};
  if (file.forbidden.empty()) file.forbidden = {file.count, file.count};
  const uint32_t first_new_id = kernel.declares.size();
  // Fills and spills need a few registers of their own.
  for (uint32_t budget = register_limit - std::min(register_limit / 4, 6U);; force_spills = false) {
    LiveRanges live = find_live_ranges(kernel, File::grf);
    if (!force_spills && try_to_assign(live, file)) {
      statistics.registers = backend::max_pressure(live.intervals);
      return;
    }
    protect(live, first_new_id);
    const std::vector<uint32_t> victims =
        force_spills ? all_spillable(live) : find_victims(live, file, budget);
    if (victims.empty() && force_spills) continue;
    if (victims.empty())
      fail_unsupported("the kernel does not fit {} registers, even with spills", register_limit);
    reserve_spill_address(kernel, file);
    spill_to_scratch(kernel, live, victims);
    statistics.pressure_spills += victims.size();
  }
}

}  // namespace caprock::visa::g4
