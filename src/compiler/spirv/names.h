#pragma once

#include <cstdint>
#include <string>

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.hpp11>

// What the SPIR-V grammar says of opcodes and enumerants. names_gen.py generates the definitions.
namespace caprock::spirv {

// The specification's name, or the number for a value that the grammar lacks.
std::string name_of(spv::Op value);
std::string name_of(spv::Capability value);
std::string name_of(spv::ExecutionModel value);
std::string name_of(spv::ExecutionMode value);
std::string name_of(spv::StorageClass value);
std::string name_of(spv::BuiltIn value);
std::string name_of(spv::Decoration value);
std::string name_of(spv::ImageFormat value);
std::string name_of(GLSLstd450 value);

bool in_grammar(spv::SourceLanguage value);

// The word of an instruction that holds its result id, or 0 if it has no result.
uint32_t result_word(spv::Op op);

}  // namespace caprock::spirv
