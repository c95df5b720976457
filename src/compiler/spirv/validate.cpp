#include "compiler/spirv/validate.h"

#include <algorithm>
#include <charconv>
#include <memory>
#include <string>
#include <unordered_set>

#include <spirv-tools/libspirv.h>

#include "compiler/spirv/binary.h"
#include "compiler/spirv/capabilities.h"
#include "compiler/spirv/input_limits.h"
#include "compiler/spirv/isolate.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/straighten.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

uint32_t cpu_seconds_for(size_t bytes) { return 10 + bytes / 100'000; }

// Counts the constructs that are open in the order of the file.
void check_nesting(Words module) {
  std::unordered_set<Id> open_merges;
  for (const Instruction inst : Instructions(module)) {
    switch (inst.op()) {
      case spv::Op::OpSelectionMerge:
      case spv::Op::OpLoopMerge: open_merges.insert(inst[1]); break;
      case spv::Op::OpLabel: open_merges.erase(inst[1]); break;
      default: break;
    }
    if (open_merges.size() > kMaxControlFlowNesting)
      fail_bad_input("control flow nests deeper than the limit of {}", kMaxControlFlowNesting);
  }
}

size_t count_blocks(Words module) {
  size_t blocks = 0;
  for (const Instruction inst : Instructions(module)) blocks += inst.op() == spv::Op::OpLabel;
  return blocks;
}

void check_version(Words module) {
  const uint32_t major = module[1] >> 16;
  const uint32_t minor = module[1] >> 8 & 0xff;
  if (major != 1 || minor > 6)
    fail_bad_input("SPIR-V version {}.{} is unknown; 1.0 to 1.6 are read", major, minor);
}

std::unordered_set<Id> non_semantic_ids(Words module) {
  std::unordered_set<Id> ids;
  for (const Instruction inst : Instructions(module)) {
    const bool extended = inst.op() == spv::Op::OpExtInst || inst.op() == kOpExtInstWithForwardRefs;
    if (inst.op() == spv::Op::OpExtInstImport && inst.string(2).starts_with("NonSemantic."))
      ids.insert(inst[1]);
    else if (extended && ids.contains(inst[3]))
      ids.insert(inst[2]);
  }
  return ids;
}

// The module without what has no meaning, and what newer producers spell in ways that our
// SPIRV-Tools refuses: debug information and source languages.
std::vector<uint32_t> semantic_part(Words module) {
  const std::unordered_set<Id> dropped = non_semantic_ids(module);
  std::vector<uint32_t> kept(module.begin(), module.begin() + kHeaderWords);
  for (const Instruction inst : Instructions(module)) {
    const spv::Op op = inst.op();
    if ((op == spv::Op::OpExtInst || op == kOpExtInstWithForwardRefs) && dropped.contains(inst[3]))
      continue;
    if (op == spv::Op::OpName && dropped.contains(inst[1])) continue;
    if (op == spv::Op::OpExecutionMode && inst.as<spv::ExecutionMode>(2) == kMaximallyReconverges)
      continue;
    const size_t start = kept.size();
    kept.insert(kept.end(), inst.data(), inst.data() + inst.size());
    if (op == spv::Op::OpSource && !in_grammar(inst.as<spv::SourceLanguage>(1)))
      kept[start + 1] = static_cast<uint32_t>(spv::SourceLanguage::Unknown);
  }
  return kept;
}

std::string message_of(spv_diagnostic diagnostic) {
  constexpr size_t kLongest = 1000;
  std::string text = diagnostic && diagnostic->error ? diagnostic->error : "no reason given";
  if (text.size() > kLongest) text.replace(kLongest, std::string::npos, "...");
  text.erase(text.find_last_not_of(" \n") + 1);
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' && c != '\n'; }, '?');
  return text;
}

void run_validator(Words module) {
  const Owned<spv_context_t> context(spvContextCreate(SPV_ENV_VULKAN_1_3), spvContextDestroy);
  const Owned<spv_validator_options_t> options(spvValidatorOptionsCreate(),
                                               spvValidatorOptionsDestroy);
  spvValidatorOptionsSetScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetAllowLocalSizeId(options.get(), true);
  // Making equal names distinct, for its messages, takes quadratic time.
  spvValidatorOptionsSetFriendlyNames(options.get(), module.size() < 20'000);

  spv_const_binary_t binary{module.data(), module.size()};
  spv_diagnostic raw = nullptr;
  const spv_result_t result = spvValidateWithOptions(context.get(), options.get(), &binary, &raw);
  const Owned<spv_diagnostic_t> diagnostic(raw, spvDiagnosticDestroy);
  if (result == SPV_SUCCESS) return;
  // What is newer than the validator, or not Vulkan's, is better named than called invalid.
  check_capabilities(module);
  fail_bad_input("invalid SPIR-V: {}", message_of(raw));
}

// The version is only a comment in SPIR-V text; 0 if there is none.
uint32_t commented_version(std::string_view text) {
  constexpr std::string_view kTag = "; Version: 1.";
  const size_t at = text.find(kTag);
  uint32_t minor = 0;
  if (at == std::string_view::npos) return 0;
  std::from_chars(text.data() + at + kTag.size(), text.data() + text.size(), minor);
  return 1 << 16 | minor << 8;
}

// SPIR-V 1.4 dropped BufferBlock, and made entry points list every global that they use.
uint32_t inferred_version(Words module) {
  constexpr uint32_t kVersion1_3 = 0x10300;
  std::unordered_set<Id> listed;
  bool has_resources = false;
  for (const Instruction inst : Instructions(module)) {
    if (inst.op() == spv::Op::OpEntryPoint) {
      const Words interface = inst.from(3 + string_words(inst.string(3)));
      listed.insert(interface.begin(), interface.end());
    } else if (inst.op() == spv::Op::OpDecorate) {
      if (inst.as<spv::Decoration>(2) == spv::Decoration::BufferBlock) return kVersion1_3;
    } else if (inst.op() == spv::Op::OpVariable) {
      const auto storage = inst.as<spv::StorageClass>(3);
      if (storage == spv::StorageClass::Input || storage == spv::StorageClass::Output ||
          storage == spv::StorageClass::Function)
        continue;
      if (listed.contains(inst[2])) return module[1];
      has_resources = true;
    }
  }
  return has_resources ? kVersion1_3 : module[1];
}

std::vector<uint32_t> run_assembler(std::string_view text) {
  const Owned<spv_context_t> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  spv_binary raw_binary = nullptr;
  spv_diagnostic raw = nullptr;
  const spv_result_t result =
      spvTextToBinaryWithOptions(context.get(), text.data(), text.size(),
                                 SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &raw_binary, &raw);
  const Owned<spv_binary_t> binary(raw_binary, spvBinaryDestroy);
  const Owned<spv_diagnostic_t> diagnostic(raw, spvDiagnosticDestroy);
  if (result != SPV_SUCCESS) {
    SourceLocation where;
    if (raw) where.line = raw->position.line + 1;
    throw Error(Status::bad_input, "invalid SPIR-V text: " + message_of(raw), where);
  }
  std::vector<uint32_t> words(binary->code, binary->code + binary->wordCount);
  const uint32_t version = commented_version(text);
  words[1] = version ? version : inferred_version(words);
  return words;
}

}  // namespace

void validate_module(std::span<const uint32_t> words) {
  check_nesting(words);
  check_version(words);
  run_isolated("the SPIR-V validator", cpu_seconds_for(words.size_bytes()), [words] {
    const std::vector<uint32_t> semantic = semantic_part(words);
    run_validator(count_blocks(semantic) > kMaxValidatedBlocks ? without_control_flow(semantic)
                                                               : semantic);
    return std::vector<uint32_t>();
  });
}

std::vector<uint32_t> assemble(std::string_view text) {
  return run_isolated("the SPIR-V assembler", cpu_seconds_for(text.size()),
                      [text] { return run_assembler(text); });
}

}  // namespace caprock::spirv
