#pragma once

#include <cstdint>
#include <memory>

#include "compiler/program/stage.h"

namespace caprock::nir {
class Shader;
}

namespace caprock::check {

struct NirGeneratorOptions {
  uint64_t seed = 1;
  Stage stage = Stage::compute;
  // What the target has.
  bool doubles = false;
  bool narrow_storage = false;
  bool subgroups = false;
  unsigned statements = 0;  // 0 leaves the size to the seed.
};

// A shader, as the front end would leave it, whose behaviour is fully defined in one workgroup and
// whose floats are exact on any GPU.
std::unique_ptr<nir::Shader> generate_nir(const NirGeneratorOptions& options);

}  // namespace caprock::check
