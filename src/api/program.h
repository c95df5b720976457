#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "caprock/caprock.h"
#include "compiler/backend/target.h"
#include "compiler/spirv/reflect.h"

namespace caprock::api {

struct Program::Contents {
  const Target* target = nullptr;
  caprock::Program program;
  Statistics statistics;
  std::string name;
  bool robust = false;
  std::vector<spirv::ReflectedBinding> bindings;
};

struct ProgramAccess {
  using Contents = Program::Contents;

  static Program make(Contents contents) {
    Program program;
    program.contents_ = std::make_shared<const Contents>(std::move(contents));
    return program;
  }
  static const Contents& of(const Program& program) { return *program.contents_; }
};

}  // namespace caprock::api
