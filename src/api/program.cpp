#include "api/program.h"

#include <nlohmann/json.hpp>

namespace caprock::api {

Stage Program::stage() const { return static_cast<Stage>(contents_->program.stage); }

std::array<uint32_t, 3> Program::workgroup_size() const {
  return contents_->program.workgroup_size;
}

const Statistics& Program::statistics() const { return contents_->statistics; }

std::span<const std::byte> Program::code() const {
  return std::as_bytes(std::span(contents_->program.code));
}

std::string Program::disassembly() const {
  return contents_->target->disassemble(contents_->program.code);
}

std::string Program::launch_state() const {
  return contents_->target->launch_to_json(contents_->program)
      .dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace caprock::api
