#pragma once

// The IR's text form. docs/brw.md describes it.

#include <memory>
#include <string>
#include <string_view>

#include "intel/compiler/ir/shader.h"
#include "util/lexer.h"

namespace caprock::brw {

inline constexpr TextFormat kTextFormat{"brw", 1};

// By bit of Memory, and by Arf number over 16.
inline constexpr std::string_view kMemoryNames[] = {"global", "shared", "scratch", "output"};
inline constexpr std::string_view kArfNames[] = {"null", "a", "acc", "f", "ce",
                                                 "msg",  "",  "sr",  "cr"};

std::string print(const Shader& shader);
std::string print(const Inst& inst);
std::string print(const Reg& reg);

// `device` serves text that names none. The result may break any rule, but is safe to validate.
std::unique_ptr<Shader> parse(std::string_view text, const intel::DeviceInfo& device);

}  // namespace caprock::brw
