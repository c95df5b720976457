#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace caprock::nir {

struct MesaDump {
  std::string_view text;
  uint32_t lines_before = 0;
};

// The shaders that Mesa printed into a log, whatever stands between them. None for our own text.
std::vector<MesaDump> find_mesa_dumps(std::string_view log);

}  // namespace caprock::nir
