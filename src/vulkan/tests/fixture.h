#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "compiler/program/stage.h"
#include "vulkan/tests/client.h"

namespace caprock::vk::test {

// The targets that were built, and `nir`.
std::vector<std::string> device_names();
// The first of them: for what does not depend on the target.
std::unique_ptr<Client> open_any_device();

// GLSL without its version line.
const std::vector<uint32_t>& module_of(Stage stage, const std::string& source);

std::vector<uint8_t> random_bytes(size_t count);

// Sets a variable for as long as it lives.
class Variable {
 public:
  Variable(const char* name, const std::string& value);
  ~Variable();

 private:
  const char* name_;
};

// A folder that is removed with it.
struct ScratchFolder {
  ScratchFolder();
  ~ScratchFolder();
  std::vector<std::string> files() const;

  std::string path;
};

}  // namespace caprock::vk::test
