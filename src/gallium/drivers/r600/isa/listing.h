#pragma once

// From a listing to bytecode, and the words that the disassembler and the assembler share.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gallium/drivers/r600/isa/bytecode.h"
#include "util/lexer.h"

namespace caprock::r600 {

// Reads what `disassemble` writes. Errors are bad input with a line and a column.
std::vector<uint8_t> assemble(Chip chip, std::string_view listing);

// What the assembler needs beside an instruction's text, to give the same bits.
std::string hidden_bits(Chip chip, CfInst inst);
std::string hidden_bits(Chip chip, AluInst inst, std::span<const uint32_t> literals);
std::string hidden_bits(Chip chip, const FetchInst& inst);

// A group's literals, by channel.
using Literals = std::array<std::optional<uint32_t>, kMaxLiterals>;

// Where the listing says that a control flow instruction leads.
struct Destination {
  Token target;                    // A jump's, or the address of a clause.
  std::optional<uint32_t> length;  // Of a clause.
};

// `count` and `addr` stay zero.
CfInst read_cf(Lexer& lexer, Destination& destination);
// Gives the instruction's literals their places among those of its group.
AluInst read_alu(Lexer& lexer, Literals& literals);
FetchInst read_fetch(Chip chip, Lexer& lexer);

// One instruction of each kind, in the format that its opcode has.
isaspec::Failure encode_inst(Chip chip, const CfInst& inst, isaspec::Bits& bits);
isaspec::Failure encode_inst(Chip chip, const AluInst& inst, isaspec::Bits& bits);
isaspec::Failure encode_inst(Chip chip, const FetchInst& inst, isaspec::Bits& bits);
isaspec::Failure decode_inst(Chip chip, const isaspec::Bits& bits, CfInst& inst);
isaspec::Failure decode_inst(Chip chip, const isaspec::Bits& bits, AluInst& inst);
isaspec::Failure decode_inst(Chip chip, const isaspec::Bits& bits, FetchInst& inst);

// The unit that an instruction goes to, when those before it in its group have the slots `taken`.
unsigned slot_of(Chip chip, const AluInst& inst, unsigned taken);

// By the field's value.
inline constexpr std::string_view kIndexNames[] = {"AR", "AR.y", "AR.z", "AR.w",
                                                   "AL", "G",    "G+AR", "?"};
inline constexpr std::string_view kScaleNames[] = {"", "*2", "*4", "/2"};
inline constexpr std::string_view kExportNames[] = {"PIXEL", "POS", "PARAM", "?"};
inline constexpr std::string_view kWriteNames[] = {"WRITE", "WRITE_IND", "WRITE_ACK",
                                                   "WRITE_IND_ACK"};

struct SourceName {
  uint16_t sel;
  std::string_view name;
};

// The sources that have no channel.
inline constexpr SourceName kSourceNames[] = {
    {sel::kLdsQueueA, "LDS_OQ_A"},
    {sel::kLdsQueueA + 1, "LDS_OQ_B"},
    {sel::kLdsQueueAPop, "LDS_OQ_A_POP"},
    {sel::kLdsQueueAPop + 1, "LDS_OQ_B_POP"},
    {sel::kWaveId, "HW_WAVE_ID"},
    {sel::kShaderEngineId, "SE_ID"},
    {sel::kZero, "0"},
    {sel::kOne, "1.0"},
    {sel::kOneInt, "1"},
    {sel::kMinusOneInt, "-1"},
    {sel::kHalf, "0.5"},
    {sel::kPreviousScalar, "PS"},
};

}  // namespace caprock::r600
