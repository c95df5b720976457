#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/program/stage.h"

namespace caprock::nir {
class Shader;
}

namespace caprock::spirv {

struct Specialization {
  uint32_t id = 0;
  uint64_t bits = 0;  // The low bits, for a narrower constant. Booleans are true unless 0.
};

struct TranslateOptions {
  // Together they choose the entry point: the first that matches what is given.
  std::string entry;
  std::optional<Stage> stage;
  std::vector<Specialization> specializations;  // Ids that the module lacks have no effect.
};

// Translates one entry point of a valid module, in host byte order, and what it calls.
std::unique_ptr<nir::Shader> to_nir(std::span<const uint32_t> words,
                                    const TranslateOptions& options = {});

}  // namespace caprock::spirv
