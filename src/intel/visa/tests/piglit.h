#pragma once

// piglit's descriptions of OpenCL program tests.

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace caprock::visa::piglit {

struct Argument {
  std::string type;  // Of one component: "uint", "float".
  unsigned components = 1;
  bool is_buffer = false;
  std::vector<uint8_t> bytes;
  double tolerance = 0;
  bool tolerance_in_ulps = false;
};

struct Test {
  std::string kernel;
  uint32_t dimensions = 1;
  std::array<uint32_t, 3> global_size{1, 1, 1};
  std::array<uint32_t, 3> local_size{1, 1, 1};
  std::array<uint32_t, 3> global_offset{};
  std::map<uint32_t, Argument> inputs;
  std::map<uint32_t, Argument> outputs;
  bool needs_images = false;
};

std::vector<Test> read_tests(const std::string& text);

// Empty if they agree within the tolerance, else the first difference.
std::string compare(const Argument& expected, const std::vector<uint8_t>& actual);

}  // namespace caprock::visa::piglit
