#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace caprock::visa {

// What the G4 verifier does with a finding. Only `assert_` stops.
enum class VerifyMode : uint8_t { assert_, warn, new_dump, append_dump };

struct Options {
  bool full_verification = true;
  VerifyMode verify_mode = VerifyMode::assert_;

  bool clean_headers = true;
  bool rename = true;
  bool hoist = true;
  bool propagate_copies = true;
  bool reassociate = true;
  bool combine = true;
  bool form_csel = true;
  bool merge = true;
  bool schedule = true;
  bool compact = true;

  bool load_payload = true;
  bool inline_data = false;
  bool send_overlap_workaround = false;

  uint32_t register_count = 128;
  bool force_spills = false;

  bool dump_passes = false;
  bool dump_visa = false;
  bool dump_asm = false;
  bool dump_binary = false;
  bool asm_to_console = false;
  bool time_stats = false;
  std::string dump_folder;  // Empty for the current one.
};

// Applies space-separated options in IGC's spelling. One that is unknown or lacks its value is bad
// input; IGC's that have no effect here are passed over.
void parse_options(std::string_view text, Options& options);

// IGC_VISAOptions, IGC_ShaderDumpEnable and their kin, read once.
const Options& environment_options();

}  // namespace caprock::visa
