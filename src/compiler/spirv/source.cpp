#include "compiler/spirv/source.h"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "compiler/spirv/binary.h"
#include "compiler/spirv/high_level.h"
#include "compiler/spirv/input_limits.h"
#include "compiler/spirv/validate.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

struct StageEnding {
  std::string_view ending;
  std::string_view name;
  std::optional<Stage> stage;
};

constexpr StageEnding kStageEndings[] = {
    {"vert", "vertex", Stage::vertex},
    {"frag", "fragment", Stage::fragment},
    {"comp", "compute", Stage::compute},
    {"geom", "geometry"},
    {"tesc", "tessellation control"},
    {"tese", "tessellation evaluation"},
    {"mesh", "mesh"},
    {"task", "task"},
    {"rgen", "ray generation"},
    {"rint", "ray intersection"},
    {"rahit", "ray any-hit"},
    {"rchit", "ray closest-hit"},
    {"rmiss", "ray miss"},
    {"rcall", "ray callable"},
};

// What a name such as `blur.frag.hlsl` says.
struct FileName {
  std::string format;  // spv, spvasm, glsl, hlsl or empty.
  const StageEnding* stage = nullptr;
};

std::string take_ending(std::string_view& name) {
  const size_t dot = name.find_last_of("./");
  if (dot == std::string_view::npos || name[dot] != '.') return {};
  std::string ending(name.substr(dot + 1));
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  name = name.substr(0, dot);
  return ending;
}

FileName parse_file_name(std::string_view name) {
  FileName parsed;
  std::string ending = take_ending(name);
  if (ending == "spv" || ending == "spvasm" || ending == "glsl" || ending == "hlsl") {
    parsed.format = ending;
    ending = take_ending(name);
  }
  for (const StageEnding& stage : kStageEndings)
    if (stage.ending == ending) parsed.stage = &stage;
  return parsed;
}

bool has_magic_number(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

std::vector<uint32_t> words_of(std::string_view bytes) {
  if (bytes.size() % 4 != 0)
    fail_bad_input("the SPIR-V module is cut short or damaged: {} bytes are not whole words",
                   bytes.size());
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber)
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  return words;
}

bool looks_like_spirv_text(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.starts_with(';') || text.starts_with('%') || text.starts_with("OpCapability");
}

// HLSL is often saved as .vert or .frag too. It has no version line, and words of its own.
Language language_of(std::string_view text, const FileName& name) {
  if (!name.format.empty()) return name.format == "hlsl" ? Language::hlsl : Language::glsl;
  const auto has = [text](std::string_view word) { return text.find(word) != text.npos; };
  const bool has_hlsl_words = has("SV_") || has("numthreads") || has("register(") || has("[[vk::");
  return has_hlsl_words && !has("#version") ? Language::hlsl : Language::glsl;
}

Stage stage_of(const SourceOptions& options, const FileName& name) {
  if (options.stage) return *options.stage;
  if (!name.stage)
    fail_bad_input(
        "the stage is unknown: end the name in .vert, .frag or .comp (before any .glsl or .hlsl), "
        "or pass --stage");
  if (!name.stage->stage) fail_unsupported("the {} stage is not supported", name.stage->name);
  return *name.stage->stage;
}

std::vector<uint32_t> translate(std::string_view bytes, const SourceOptions& options) {
  if (bytes.size() > kMaxModuleBytes)
    fail_bad_input("the file is larger than the limit of {} MiB", kMaxModuleBytes >> 20);
  if (has_magic_number(bytes)) return words_of(bytes);
  if (bytes.find_first_not_of(" \t\r\n") == std::string_view::npos)
    fail_bad_input("the file is empty");

  const FileName name = parse_file_name(options.name);
  if (name.format == "spv" && !looks_like_spirv_text(bytes))
    fail_bad_input("not SPIR-V: the file does not start with the magic number 0x07230203{}",
                   bytes.find("\x23\x07") < 16 ? "; was it saved or copied as text?" : "");
  const std::string text = normalized_text(bytes);
  if (name.format == "spvasm" || looks_like_spirv_text(text)) return assemble(text);

  return compile_high_level(text, language_of(text, name), stage_of(options, name), options);
}

}  // namespace

std::vector<uint32_t> load_source(std::string_view bytes, const SourceOptions& options) {
  std::vector<uint32_t> words = translate(bytes, options);
  validate_module(words);
  return words;
}

bool is_shader_file_name(std::string_view name) {
  const FileName parsed = parse_file_name(name);
  return parsed.stage || parsed.format.starts_with("spv");
}

}  // namespace caprock::spirv
