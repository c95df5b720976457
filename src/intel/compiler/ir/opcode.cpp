#include "intel/compiler/ir/opcode.h"

#include <iterator>

#include "intel/compiler/ir/logical.h"

namespace caprock::brw {
namespace {

using Hw = intel::Opcode;
constexpr uint8_t kVariable = OpcodeInfo::kVariable;

constexpr OpcodeInfo kOpcodes[] = {
    {"mov", 1, Hw::mov},
    {"sel", 2, Hw::sel},
    {"not", 1, Hw::not_},
    {"and", 2, Hw::and_},
    {"or", 2, Hw::or_},
    {"xor", 2, Hw::xor_},
    {"shr", 2, Hw::shr},
    {"shl", 2, Hw::shl},
    {"asr", 2, Hw::asr},
    {"ror", 2, Hw::ror},
    {"rol", 2, Hw::rol},
    {"cmp", 2, Hw::cmp},
    {"bfrev", 1, Hw::bfrev},
    {"bfi1", 2, Hw::bfi1},
    {"lzd", 1, Hw::lzd},
    {"fbh", 1, Hw::fbh},
    {"fbl", 1, Hw::fbl},
    {"cbit", 1, Hw::cbit},
    {"add", 2, Hw::add},
    {"addc", 2, Hw::addc},
    {"subb", 2, Hw::subb},
    {"mul", 2, Hw::mul},
    {"mac", 2, Hw::mac},
    {"mach", 2, Hw::mach},
    {"pln", 2, Hw::pln},
    {"frc", 1, Hw::frc},
    {"rndu", 1, Hw::rndu},
    {"rndd", 1, Hw::rndd},
    {"rnde", 1, Hw::rnde},
    {"rndz", 1, Hw::rndz},
    {"math", kVariable, Hw::math},
    {"csel", 3, Hw::csel},
    {"bfe", 3, Hw::bfe},
    {"bfi2", 3, Hw::bfi2},
    {"add3", 3, Hw::add3},
    {"mad", 3, Hw::mad},
    {"lrp", 3, Hw::lrp},
    {"dp4a", 3, Hw::dp4a},
    {"if", 0, Hw::if_},
    {"else", 0, Hw::else_},
    {"endif", 0, Hw::endif},
    {"do", 0},
    {"while", 0, Hw::while_},
    {"break", 0, Hw::break_},
    {"continue", 0, Hw::cont},
    {"halt", 0, Hw::halt},
    {"halt_target", 0},
    {"undef", 0},
    {"scheduling_fence", kVariable},
    {"barrier_wait", 0},
    {"mulh", 2},
    {"mov_indirect", 3},
    {"load_payload", kVariable},
    {"send", 4},
    {"send_gather", kVariable},
    {"fb_write_logical", fb_write::kCount},
    {"tex_logical", tex::kCount},
    {"get_buffer_size", 1},
    {"memory_load_logical", mem::kCount},
    {"memory_store_logical", mem::kCount},
    {"memory_atomic_logical", mem::kCount},
    {"varying_pull_constant_load_logical", 2},
    {"interpolate_at_logical", interpolate::kCount},
    {"trace_ray_logical", kVariable},
    {"urb_write_logical", kVariable},
    {"reduce", 3},
    {"inclusive_scan", 3},
    {"exclusive_scan", 3},
    {"vote_any", 1},
    {"vote_all", 1},
    {"vote_equal", 1},
    {"ballot", 1},
    {"quad_swap", 2},
    {"read_from_live_channel", 1},
    {"read_from_channel", 2},
    {"shuffle", 2},
};
static_assert(std::size(kOpcodes) == kNumOpcodes);

}  // namespace

const OpcodeInfo& info_of(Opcode opcode) { return kOpcodes[static_cast<unsigned>(opcode)]; }

std::optional<Opcode> opcode_from_name(std::string_view name) {
  for (unsigned i = 0; i < kNumOpcodes; ++i)
    if (kOpcodes[i].name == name) return static_cast<Opcode>(i);
  return std::nullopt;
}

}  // namespace caprock::brw
