#include "intel/visa/kernel/opcodes.h"

#include <algorithm>
#include <iterator>

namespace caprock::visa {
namespace {

using enum Family;
using enum SizeSyntax;

constexpr OpInfo kOps[] = {
    {"mov", "dS"},
    {"movs", "ds"},
    {"sel", "dss"},
    {"setp", "Ds"},
    {"cmp", "Dss", alu, true},
    {"min", "dss"},
    {"max", "dss"},
    {"add", "dss"},
    {"add3", "dsss"},
    {"addc", "ddss"},
    {"subb", "ddss"},
    {"avg", "dss"},
    {"mul", "dss"},
    {"mulh", "dss"},
    {"mad", "dsss"},
    {"madw", "dsss"},
    {"dp4a", "dsss"},
    {"lrp", "dsss"},
    {"div", "dss"},
    {"divm", "dss"},
    {"mod", "dss"},
    {"inv", "ds"},
    {"log", "ds"},
    {"exp", "ds"},
    {"sqrt", "ds"},
    {"rsqrt", "ds"},
    {"sin", "ds"},
    {"cos", "ds"},
    {"pow", "dss"},
    {"frc", "ds"},
    {"rndd", "ds"},
    {"rndu", "ds"},
    {"rnde", "ds"},
    {"rndz", "ds"},
    {"not", "DS"},
    {"and", "DSS"},
    {"or", "DSS"},
    {"xor", "DSS"},
    {"bfn", "dsss", alu, true},
    {"shl", "dss"},
    {"shr", "dss"},
    {"asr", "dss"},
    {"rol", "dss"},
    {"ror", "dss"},
    {"lzd", "ds"},
    {"cbit", "ds"},
    {"fbh", "ds"},
    {"fbl", "ds"},
    {"bfrev", "ds"},
    {"bfe", "dsss"},
    {"bfi", "dssss"},
    {"addr_add", "dss"},
    {"faddr", "yd", alu, false, none},
    {"dpas", "rrrm", alu, true},
    {"dpasw", "rrrm", alu, true},
    {":", "l", control, false, none},
    {".function", "l", control, false, none},
    {"goto", "l", control},
    {"jmp", "l", control},
    {"call", "l", control},
    {"ret", "", control},
    {"lifetime", "v", control, true, none},
    {"barrier", "", sync, false, none},
    {"fence_global", "", sync, true, none},
    {"fence_local", "", sync, true, none},
    {"fence_sw", "", sync, false, none},
    {"lsc_fence", "", sync, true, none},
    {"gather_scaled", "Tcrr", data_port, true},
    {"scatter_scaled", "Tcrr", data_port, true},
    {"gather4_scaled", "Tcrr", data_port, true},
    {"scatter4_scaled", "Tcrr", data_port, true},
    {"dword_atomic", "Trrrr", data_port, true},
    {"oword_ld", "Tcr", data_port, true, owords},
    {"oword_ld_unaligned", "Tcr", data_port, true, owords},
    {"oword_st", "Tcr", data_port, true, owords},
    {"gather4_typed", "Trrrrr", data_port, true},
    {"scatter4_typed", "Trrrrr", data_port, true},
    {"typed_atomic", "Trrrrrrr", data_port, true},
    {"svm_gather", "rr", data_port, true},
    {"svm_scatter", "rr", data_port, true},
    {"svm_gather4scaled", "crr", data_port, true},
    {"svm_scatter4scaled", "crr", data_port, true},
    {"svm_atomic", "rrrr", data_port, true},
    {"svm_block_ld", "cr", data_port, true, owords},
    {"svm_block_st", "cr", data_port, true, owords},
    {"sample_3d", "cZTr*", sampler, true},
    {"sample_b", "cZTr*", sampler, true},
    {"sample_l", "cZTr*", sampler, true},
    {"sample_c", "cZTr*", sampler, true},
    {"sample_d", "cZTr*", sampler, true},
    {"sample_b_c", "cZTr*", sampler, true},
    {"sample_l_c", "cZTr*", sampler, true},
    {"sample_d_c", "cZTr*", sampler, true},
    {"sample_lz", "cZTr*", sampler, true},
    {"sample_c_lz", "cZTr*", sampler, true},
    {"load_3d", "cTr*", sampler, true},
    {"load_lz", "cTr*", sampler, true},
    {"load_mcs", "cTr*", sampler, true},
    {"load_2dms_w", "cTr*", sampler, true},
    {"sample4", "cZTr*", sampler, true},
    {"sample4_c", "cZTr*", sampler, true},
    {"sample4_po", "cZTr*", sampler, true},
    {"sample4_po_c", "cZTr*", sampler, true},
    {"lod", "cZTr*", sampler, true},
    {"resinfo", "Trr", sampler, true},
    {"sampleinfo", "Tr", sampler, true},
    {"lsc_load", "", lsc, true},
    {"lsc_load_quad", "", lsc, true},
    {"lsc_store", "", lsc, true},
    {"lsc_store_quad", "", lsc, true},
    {"lsc_atomic_iinc", "", lsc, true},
    {"lsc_atomic_idec", "", lsc, true},
    {"lsc_atomic_load", "", lsc, true},
    {"lsc_atomic_store", "", lsc, true},
    {"lsc_atomic_iadd", "", lsc, true},
    {"lsc_atomic_isub", "", lsc, true},
    {"lsc_atomic_smin", "", lsc, true},
    {"lsc_atomic_smax", "", lsc, true},
    {"lsc_atomic_umin", "", lsc, true},
    {"lsc_atomic_umax", "", lsc, true},
    {"lsc_atomic_icas", "", lsc, true},
    {"lsc_atomic_fadd", "", lsc, true},
    {"lsc_atomic_fsub", "", lsc, true},
    {"lsc_atomic_fmin", "", lsc, true},
    {"lsc_atomic_fmax", "", lsc, true},
    {"lsc_atomic_fcas", "", lsc, true},
    {"lsc_atomic_and", "", lsc, true},
    {"lsc_atomic_or", "", lsc, true},
    {"lsc_atomic_xor", "", lsc, true},
};
static_assert(std::size(kOps) == static_cast<size_t>(Op::lsc_atomic_xor) + 1);

// clang-format off
constexpr std::string_view kUnsupported[] = {
    "dp2", "dp3", "dp4", "dph", "line", "plane", "sad2", "sad2add", "sqrtm", "asin", "acos",
    "atan", "fcvt", "srnd", "add3o", "invm", "rsqtm", "qw_gather", "qw_scatter", "gather",
    "scatter", "media_ld", "media_st", "sampler_cache_flush", "wait", "yield", "sbarrier",
    "nbarrier", "sample", "load", "sample_unorm", "avs", "vme_ime", "vme_sic", "vme_fbr",
    "vme_idm", "fret", "fcall", "fccall", "ifcall", "switchjmp", "raw_send", "raw_sendc",
    "raw_sends", "raw_sendsc", "raw_sends_eot", "raw_sendsc_eot", "rt_write_3d", "rt_read_3d",
    "urb_write_3d", "lsc_load_status", "lsc_load_strided", "lsc_load_block2d",
    "lsc_store_strided", "lsc_store_block2d", "lsc_store_uncompressed", "lsc_ccs_update",
    "lsc_apndctr_atomic_add", "lsc_apndctr_atomic_sub", "lsc_read_state_info", "breakpoint",
};
// clang-format on

}  // namespace

const OpInfo& op_info(Op op) { return kOps[static_cast<size_t>(op)]; }

std::optional<Op> find_op(std::string_view name) {
  const OpInfo* found = std::ranges::find(kOps, name, &OpInfo::name);
  if (found == std::end(kOps)) return std::nullopt;
  return static_cast<Op>(found - kOps);
}

bool is_unsupported_op(std::string_view name) {
  return std::ranges::find(kUnsupported, name) != std::end(kUnsupported);
}

}  // namespace caprock::visa
