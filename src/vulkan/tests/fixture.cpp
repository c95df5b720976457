#include "vulkan/tests/fixture.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <random>

#include "compiler/spirv/source.h"
#include "targets/registry.h"

namespace caprock::vk::test {

std::vector<std::string> device_names() {
  std::vector<std::string> names;
  for (const Target* target : targets())
    if (target->device_traits()) names.emplace_back(target->name());
  names.emplace_back("nir");
  return names;
}

std::unique_ptr<Client> open_any_device() {
  std::unique_ptr<Client> client = Client::open(device_names().front());
  if (!client) fail_finding("the driver does not load; $CAPROCK_ICD names its manifest");
  return client;
}

const std::vector<uint32_t>& module_of(Stage stage, const std::string& source) {
  static std::map<std::string, std::vector<uint32_t>> known;
  std::vector<uint32_t>& words = known[source];
  if (words.empty())
    words = spirv::load_source("#version 460\n" + source, {.name = "test.glsl", .stage = stage});
  return words;
}

std::vector<uint8_t> random_bytes(size_t count) {
  std::mt19937 random(count);
  std::vector<uint8_t> bytes(count);
  for (uint8_t& byte : bytes) byte = random();
  return bytes;
}

Variable::Variable(const char* name, const std::string& value) : name_(name) {
  setenv(name, value.c_str(), true);
}

Variable::~Variable() { unsetenv(name_); }

ScratchFolder::ScratchFolder() : path(testing::TempDir() + "caprock-XXXXXX") {
  if (!mkdtemp(path.data())) fail_finding("cannot make {}", path);
}

ScratchFolder::~ScratchFolder() { std::filesystem::remove_all(path); }

std::vector<std::string> ScratchFolder::files() const {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(path)) paths.push_back(entry.path());
  std::ranges::sort(paths);
  return paths;
}

}  // namespace caprock::vk::test
