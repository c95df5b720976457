// The libFuzzer target for every parser; `--parser=NAME` chooses one. Any input may be refused with
// an Error, and none may do anything worse.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "compiler/nir/nir.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/print.h"
#include "compiler/spirv/reflect.h"
#include "compiler/spirv/to_nir.h"
#include "compiler/spirv/validate.h"
#include "targets/registry.h"
#include "util/file.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace caprock {
namespace {

using Parser = std::function<void(std::string_view)>;

void read_spirv(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (words.empty()) return;
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  spirv::validate_module(words);
  spirv::reflect(words);
  spirv::to_nir(words);
}

void read_nir(std::string_view text) { nir::print_shader(*nir::parse_shader(text)); }

std::map<std::string, Parser> all_parsers() {
  std::map<std::string, Parser> parsers{{"spirv", read_spirv}, {"nir", read_nir}};
  for (const Target* target : targets()) {
    const std::string name(target->name());
    parsers[name + "-ir"] = [target](std::string_view text) {
      CompileContext context;
      if (target->validate_ir(text).empty()) target->run_ir_passes(text, {}, context);
    };
    parsers[name + "-code"] = [target](std::string_view bytes) {
      target->disassemble(as_bytes(bytes));
      target->validate_code(as_bytes(bytes));
    };
    parsers[name + "-asm"] = [target](std::string_view text) { target->assemble(text); };
    if (target->backend() != "visa") continue;
    parsers[name + "-visaasm"] = [target](std::string_view text) {
      CompileContext context;
      target->compile_visa(text, context);
    };
  }
  return parsers;
}

// libFuzzer's entry points have no argument to carry it.
struct Choice {
  std::string name;
  Parser parser;
};
Choice& chosen() {
  static Choice choice;
  return choice;
}

// Few changes of bytes get past spirv-val. A small number in place of another often does.
void change_spirv_operand(uint8_t* data, size_t size, std::minstd_rand& random) {
  const size_t words = size / sizeof(uint32_t);
  uint32_t word = 0;
  std::memcpy(&word, data + random() % words * sizeof word, sizeof word);
  word = random() % 2 ? word & 0xffff : random() % 64;
  for (unsigned tries = 0; tries < 8; ++tries) {
    uint8_t* place = data + random() % words * sizeof word;
    // The upper half of an instruction's first word is its length.
    if (place[2] || place[3]) continue;
    std::memcpy(place, &word, sizeof word);
    return;
  }
}

}  // namespace
}  // namespace caprock

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  constexpr std::string_view kOption = "--parser=";
  caprock::Choice& choice = caprock::chosen();
  for (const std::string_view argument : std::span(*argv, *argc))
    if (argument.starts_with(kOption)) choice.name = argument.substr(kOption.size());
  const auto parsers = caprock::all_parsers();
  if (!parsers.contains(choice.name)) {
    fmt::print(stderr, "{} takes one of:\n", kOption);
    for (const auto& entry : parsers) fmt::print(stderr, "  {}\n", entry.first);
    std::exit(2);
  }
  choice.parser = parsers.at(choice.name);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  if (caprock::chosen().name != "spirv" || size < sizeof(uint32_t) || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  caprock::change_spirv_operand(data, size, random);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    caprock::chosen().parser(caprock::as_text({data, size}));
  } catch (const caprock::Error&) {
    // Refused, with a message.
  }
  return 0;
}
