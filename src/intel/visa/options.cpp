#include "intel/visa/options.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "util/diagnostic.h"
#include "util/lexer.h"

namespace caprock::visa {
namespace {

struct Switch {
  std::string_view name;
  bool Options::*member;
  bool value;
  std::string_view help;
};

constexpr Switch kSwitches[] = {
    {"-fullIRVerify", &Options::full_verification, true, "verify after every pass (default)"},
    {"-noFullIRVerify", &Options::full_verification, false,
     "only after conformity, allocation and scoreboarding"},
    {"-nomsgheaderopt", &Options::clean_headers, false, "skip cleanMessageHeader"},
    {"-noregrenaming", &Options::rename, false, "skip renameRegister"},
    {"-nodefhoist", &Options::hoist, false, "skip localDefHoisting"},
    {"-nocopyprop", &Options::propagate_copies, false, "skip localCopyPropagation"},
    {"-noreassoc", &Options::reassociate, false, "skip reassociateConst"},
    {"-noinstcombine", &Options::combine, false, "skip localInstCombine"},
    {"-disablecsel", &Options::form_csel, false, "skip cselPeepHoleOpt"},
    {"-nomergescalar", &Options::merge, false, "skip mergeInstructions"},
    {"-noschedule", &Options::schedule, false, "skip scheduling"},
    {"-nopresched", &Options::schedule, false, "the same"},
    {"-nocompaction", &Options::compact, false, "emit only 16-byte instructions"},
    {"-noLoadPayload", &Options::load_payload, false, "take the inputs to be in registers already"},
    {"-useInlineData", &Options::inline_data, true,
     "the first cross-thread register arrives in r1"},
    {"-noSendSrcDstOverlap", &Options::send_overlap_workaround, true,
     "keep responses apart from payloads"},
    {"-forcespills", &Options::force_spills, true, "spill every variable that can be"},
    {"-dumpPassesAll", &Options::dump_passes, true, "write NAME.NNN.PASS.g4 after each pass"},
    {"-dumpcommonisa", &Options::dump_visa, true, "write NAME.isaasm"},
    {"-output", &Options::dump_asm, true, "write NAME.asm"},
    {"-binary", &Options::dump_binary, true, "write NAME.dat"},
    {"-asmToConsole", &Options::asm_to_console, true, "print the listing on standard error"},
    {"-timestats", &Options::time_stats, true, "print each pass's time on standard error"},
};

// They turn off what this finalizer does not have, or ask for what it always does.
constexpr std::string_view kWithoutEffect[] = {"-nolvn",    "-noremat",      "-nolocalra",
                                               "-verifyra", "-noverifyCISA", "-dstSrcOverlapWA"};

std::string_view next_option(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(" \t\n"));
  text.remove_prefix(word.size());
  return word;
}

void print_help() {
  for (const Switch& option : kSwitches) fmt::print(stderr, "{:24} {}\n", option.name, option.help);
  fmt::print(stderr, "{:24} allocate below register N, 16 to 128\n", "-TotalGRFNum N");
  fmt::print(stderr, "{:24} assert, warn, dump or append\n", "-verifyMode MODE");
}

VerifyMode parse_mode(std::string_view word) {
  constexpr std::string_view kModes[] = {"assert", "warn", "dump", "append"};
  const auto* found = std::ranges::find(kModes, word);
  if (found == std::end(kModes)) fail_bad_input("-verifyMode takes assert, warn, dump or append");
  return static_cast<VerifyMode>(found - kModes);
}

void parse_option(std::string_view name, std::string_view& rest, Options& options) {
  if (const auto* found = std::ranges::find(kSwitches, name, &Switch::name);
      found != std::end(kSwitches)) {
    options.*found->member = found->value;
  } else if (name == "-verifyMode") {
    options.verify_mode = parse_mode(next_option(rest));
  } else if (name == "-TotalGRFNum") {
    const uint64_t count = parse_unsigned(next_option(rest)).value_or(0);
    if (count < 16 || count > 128) fail_bad_input("-TotalGRFNum takes a number from 16 to 128");
    options.register_count = count;
  } else if (name == "-help" || name == "help") {
    print_help();
  } else if (std::ranges::find(kWithoutEffect, name) == std::end(kWithoutEffect)) {
    fail_bad_input("unknown vISA option '{}'; -help lists them", name);
  }
}

std::string_view environment(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value ? value : "";
}

Options read_environment() {
  Options options;
  const auto is_set = [](const char* variable) {
    return !environment(variable).empty() && environment(variable) != "0";
  };
  if (is_set("IGC_ShaderDumpEnable") || is_set("IGC_ShaderDumpEnableAll"))
    options.dump_passes = options.dump_visa = options.dump_asm = options.dump_binary = true;
  options.dump_folder = environment("IGC_DumpToCustomDir");
  // The variable may be meant for IGC itself, which knows many more.
  std::string_view text = environment("IGC_VISAOptions");
  for (std::string_view name = next_option(text); !name.empty(); name = next_option(text)) {
    try {
      parse_option(name, text, options);
    } catch (const Error& error) {
      fmt::print(stderr, "IGC_VISAOptions: warning: {}\n", error.message);
    }
  }
  return options;
}

}  // namespace

void parse_options(std::string_view text, Options& options) {
  for (std::string_view name = next_option(text); !name.empty(); name = next_option(text))
    parse_option(name, text, options);
}

const Options& environment_options() {
  static const Options options = read_environment();
  return options;
}

}  // namespace caprock::visa
