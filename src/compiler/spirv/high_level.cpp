#include "compiler/spirv/high_level.h"

#include <algorithm>
#include <charconv>
#include <deque>
#include <filesystem>
#include <mutex>
#include <set>

#define ENABLE_HLSL  // As the library was built.
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include "compiler/spirv/input_limits.h"
#include "compiler/spirv/isolate.h"
#include "compiler/spirv/reflect.h"
#include "util/diagnostic.h"
#include "util/file.h"

namespace caprock::spirv {
namespace {

namespace fs = std::filesystem;

constexpr int kDefaultGlslVersion = 450;

class Includer : public glslang::TShader::Includer {
 public:
  Includer(const std::vector<std::string>& folders, size_t source_bytes)
      : folders_(folders), total_bytes_(source_bytes) {}

  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    return open(fs::path(includer).parent_path() / name, depth);
  }

  IncludeResult* includeSystem(const char* name, const char* /*includer*/, size_t depth) override {
    for (const std::string& folder : folders_)
      if (IncludeResult* found = open(fs::path(folder) / name, depth)) return found;
    // A result without a name carries the error.
    texts_.emplace_back("not found beside the file or in a folder given with -I");
    return &results_.emplace_back("", texts_.back().data(), texts_.back().size(), nullptr);
  }

  void releaseInclude(IncludeResult* /*result*/) override {}

 private:
  IncludeResult* open(const fs::path& path, size_t depth) {
    std::error_code failed;
    const size_t size = fs::file_size(path, failed);
    if (failed) return nullptr;
    if (depth > kMaxIncludeDepth)
      fail_bad_input("includes nest deeper than the limit of {}: does {} include itself?",
                     kMaxIncludeDepth, path.string());
    total_bytes_ += size;
    if (total_bytes_ > kMaxSourceBytes)
      fail_bad_input("with its includes the source is larger than the limit of {} MiB",
                     kMaxSourceBytes >> 20);

    try {
      texts_.push_back(normalized_text(read_file(fs::absolute(path))));
    } catch (Error& error) {
      error.where.file = path.string();
      throw;
    }
    return &results_.emplace_back(path.string(), texts_.back().data(), texts_.back().size(),
                                  nullptr);
  }

  const std::vector<std::string>& folders_;
  size_t total_bytes_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
};

// Splits `file:line: message`; a file name may hold colons of its own.
Error parse_log_line(std::string_view line) {
  for (size_t colon = line.find(':'); colon != line.npos; colon = line.find(':', colon + 1)) {
    uint32_t number = 0;
    const auto parsed = std::from_chars(&line[colon] + 1, line.data() + line.size(), number);
    std::string_view rest = line.substr(parsed.ptr - line.data());
    if (parsed.ec != std::errc() || !rest.starts_with(": ")) continue;
    rest.remove_prefix(rest.starts_with(": '' : ") ? 7 : 2);
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    return {Status::bad_input, std::string(rest), {std::string(line.substr(0, colon)), number}};
  }
  return {Status::bad_input, std::string(line)};
}

// Throws the log's first error.
[[noreturn]] void fail_with_log(std::string_view log) {
  constexpr std::string_view kTag = "ERROR: ";
  const size_t tag = log.find(kTag);
  if (tag != log.npos) log.remove_prefix(tag + kTag.size());
  log = log.substr(0, log.find('\n'));
  throw parse_log_line(log.substr(0, log.find_last_not_of(' ') + 1));
}

std::string preamble_for(Language language, const SourceOptions& options) {
  std::string preamble;
  if (language == Language::glsl) preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string& define : options.defines) {
    if (define.find_first_of("\r\n") != std::string::npos)
      fail_bad_input("a definition given with -D holds a line break");
    const size_t equals = define.find('=');
    preamble += fmt::format("#define {} {}\n", define.substr(0, equals),
                            equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return preamble;
}

EShLanguage glslang_stage(Stage stage) {
  constexpr EShLanguage kStages[] = {EShLangVertex, EShLangFragment, EShLangCompute};
  return kStages[static_cast<int>(stage)];
}

EShMessages messages_for(Language language) {
  unsigned messages = EShMsgSpvRules | EShMsgVulkanRules | EShMsgDebugInfo | EShMsgSuppressWarnings;
  if (language == Language::hlsl)
    messages |= EShMsgReadHlsl | EShMsgHlslOffsets | EShMsgHlslLegalization;
  return static_cast<EShMessages>(messages);
}

void set_environment(glslang::TShader& shader, Language language) {
  const bool hlsl = language == Language::hlsl;
  shader.setEnvInput(hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, shader.getStage(),
                     glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  // Its HLSL buffers are written in a way that SPIR-V 1.4 dropped.
  shader.setEnvTarget(glslang::EShTargetSpv,
                      hlsl ? glslang::EShTargetSpv_1_3 : glslang::EShTargetSpv_1_5);
  // Loose uniforms, as OpenGL has them, form a block.
  if (!hlsl) shader.setEnvInputVulkanRulesRelaxed();
  shader.setAutoMapBindings(true);
}

// Who chooses GLSL's locations and HLSL's bindings.
enum class Numbering : uint8_t { shader, ours };

std::vector<uint32_t> run_glslang(const std::string& text, Language language, Stage stage,
                                  const SourceOptions& options, Numbering numbering) {
  glslang::TShader shader(glslang_stage(stage));
  shader.setAutoMapLocations(language == Language::hlsl || numbering == Numbering::ours);
  if (language == Language::hlsl && numbering == Numbering::ours) {
    shader.setHlslIoMapping(true);
    shader.setShiftBinding(glslang::EResTexture, 100);
    shader.setShiftBinding(glslang::EResSampler, 200);
    shader.setShiftBinding(glslang::EResUav, 300);
  }
  const std::string preamble = preamble_for(language, options);
  const char* const source = text.c_str();
  const char* const name = options.name.c_str();
  const int length = static_cast<int>(text.size());
  shader.setStringsWithLengthsAndNames(&source, &length, &name, 1);
  shader.setPreamble(preamble.c_str());
  set_environment(shader, language);
  const std::string entry = options.entry.empty() ? "main" : options.entry;
  if (language == Language::hlsl) shader.setEntryPoint(entry.c_str());

  const EShMessages messages = messages_for(language);
  Includer includer(options.include_folders, text.size());
  if (!shader.parse(GetDefaultResources(), kDefaultGlslVersion, false, messages, includer))
    fail_with_log(shader.getInfoLog());

  glslang::TProgram program;
  program.addShader(&shader);
  // With warnings on: a missing HLSL entry point is only a warning, and gives an empty shader.
  const auto link_messages = static_cast<EShMessages>(messages & ~EShMsgSuppressWarnings);
  const bool linked = program.link(link_messages) && program.mapIO();
  if (std::string_view(program.getInfoLog()).find("Entry point not found") != std::string::npos)
    fail_bad_input("there is no function named '{}'; name the entry point with --entry", entry);
  if (!linked) fail_with_log(program.getInfoLog());

  glslang::SpvOptions spirv_options;
  spirv_options.generateDebugInfo = true;
  // HLSL is legal SPIR-V only after SPIRV-Tools has propagated its resources.
  spirv_options.disableOptimizer = language != Language::hlsl;
  spv::SpvBuildLogger logger;
  std::vector<uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(shader.getStage()), words, &logger,
                        &spirv_options);
  return words;
}

// HLSL numbers its b, t, s and u registers apart, where Vulkan has one series of bindings.
bool has_clashing_bindings(std::span<const uint32_t> words) {
  const std::vector<ReflectedBinding> bindings = reflect(words).bindings;
  return std::ranges::adjacent_find(bindings, [](const auto& a, const auto& b) {
           return a.set == b.set && a.binding == b.binding;
         }) != bindings.end();
}

// Asked to choose locations, glslang also gives one to a block whose members have theirs.
std::vector<uint32_t> compile(const std::string& text, Language language, Stage stage,
                              const SourceOptions& options) {
  try {
    std::vector<uint32_t> words = run_glslang(text, language, stage, options, Numbering::shader);
    if (language == Language::glsl || !has_clashing_bindings(words)) return words;
  } catch (const Error& error) {
    if (error.message.find("requires location") == std::string::npos) throw;
  }
  return run_glslang(text, language, stage, options, Numbering::ours);
}

// glslang takes longer to build a version's built-ins than to compile a shader. Building them in
// this process, on text of our own, lets every child inherit them. Callers hold the lock.
void prepare_built_ins(const std::string& text, Language language, std::set<int>& prepared) {
  if (prepared.empty()) glslang::InitializeProcess();
  const int version = language == Language::hlsl                       ? 0
                      : text.find("#version 460") != std::string::npos ? 460
                                                                       : kDefaultGlslVersion;
  if (!prepared.insert(version).second) return;
  glslang::TShader shader(EShLangVertex);
  const char* const source = "void main() {}";
  shader.setStrings(&source, 1);
  set_environment(shader, language);
  shader.parse(GetDefaultResources(), version, false, messages_for(language));
}

}  // namespace

std::string normalized_text(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    fail_bad_input("the file is UTF-16 or UTF-32 text; save it as UTF-8");
  if (const size_t nul = bytes.find('\0'); nul != bytes.npos)
    fail_bad_input("the file is neither SPIR-V nor UTF-8 text: byte {} is zero", nul);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);

  std::string text;
  text.reserve(bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\r')
      text += bytes[i];
    else if (!bytes.substr(i + 1).starts_with('\n'))
      text += '\n';
  }
  return text;
}

std::vector<uint32_t> compile_high_level(const std::string& text, Language language, Stage stage,
                                         const SourceOptions& options) {
  if (text.size() > kMaxSourceBytes)
    fail_bad_input("the source is larger than the limit of {} MiB", kMaxSourceBytes >> 20);

  // Held across the fork, so that no child inherits glslang's own lock while it is taken.
  static std::mutex mutex;
  static std::set<int> prepared;
  std::unique_lock lock(mutex);
  prepare_built_ins(text, language, prepared);
  const uint32_t cpu_seconds = 5 + text.size() / 20'000;
  return run_isolated(
      "glslang", cpu_seconds, [&] { return compile(text, language, stage, options); },
      [&] { lock.unlock(); });
}

}  // namespace caprock::spirv
