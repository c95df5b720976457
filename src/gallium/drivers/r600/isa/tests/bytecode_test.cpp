#include "gallium/drivers/r600/isa/bytecode.h"

#include <cstring>
#include <random>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gallium/drivers/r600/isa/validate.h"

namespace caprock::r600 {
namespace {

using testing::HasSubstr;

// A clause of two groups, a fetch and a store.
const std::vector<uint64_t> kWords = {
    0xa00c000080000004, 0x8040000000000008, 0x95e010000000a020, 0,
    0x60000b90801fa000, 0x0000000000000002, 0x00201a10019fc482, 0x0000431080000400,
    0x135ff00110010140, 0x0000000000080000,
};

std::vector<uint8_t> bytes_of(const std::vector<uint64_t>& words) {
  std::vector<uint8_t> bytes(words.size() * kWordBytes);
  std::memcpy(bytes.data(), words.data(), bytes.size());
  return bytes;
}

std::string error_of(std::span<const uint8_t> code) {
  try {
    decode(Chip::cypress, code);
  } catch (const Error& error) {
    return error.status == Status::bad_input ? error.message : "another status";
  }
  return {};
}

TEST(R600Bytecode, ListsSlotsLiteralsAndClauses) {
  const Bytecode program = decode(Chip::cypress, bytes_of(kWords));
  const std::string listing = disassemble(program);
  for (const char* line :
       {"0000  ALU 4 @0x20 KC0[CB0:0-31]", "w: LSHL_INT           R0.w, R0.x, [0x00000002].x  // 2",
        "x: ADD_INT            R1.x, KC0[2].y, PV.w", "t: RECIP_IEEE         R0.x, R0.y",
        "VFETCH             R1.x___, R1.x RID:1", "RAT0 STORE_RAW R1.x___ @R0"})
    EXPECT_THAT(listing, HasSubstr(line));
  EXPECT_EQ(count_instructions(program).instructions, 7);
  EXPECT_EQ(count_instructions(program).cycles, 2);
}

TEST(R600Bytecode, EveryCutNamesAnOffset) {
  const std::vector<uint8_t> code = bytes_of(kWords);
  for (size_t size = 0; size < code.size(); ++size)
    EXPECT_THAT(error_of(std::span(code).first(size)), HasSubstr("offset 0x")) << size;
}

TEST(R600Bytecode, AnUnknownOpcodeNamesItsOwnOffset) {
  std::vector<uint64_t> words = kWords;
  words[6] |= uint64_t{0xff} << 39;
  EXPECT_THAT(error_of(bytes_of(words)), HasSubstr("offset 0x30: "));
}

// Every bit either lies in a field or is refused.
TEST(R600Bytecode, GarbledCodeIsRefusedOrEncodesUnchanged) {
  std::mt19937 random(1);
  unsigned decoded = 0;
  for (int round = 0; round < 3000; ++round) {
    std::vector<uint8_t> code = bytes_of(kWords);
    for (int flips = 1 + round % 3; flips > 0; --flips)
      code[random() % code.size()] ^= 1 << random() % 8;
    if (const std::string error = error_of(code); !error.empty()) {
      ASSERT_THAT(error, HasSubstr("offset 0x"));
      continue;
    }
    const Bytecode program = decode(Chip::cypress, code);
    ASSERT_EQ(encode(program), code) << disassemble(program);
    validate_bytecode(program, nullptr);
    ++decoded;
  }
  EXPECT_GT(decoded, 500);
}

TEST(R600Bytecode, RulesHoldOnMachineCodeToo) {
  Bytecode program = decode(Chip::cypress, bytes_of(kWords));
  EXPECT_TRUE(validate_bytecode(program, nullptr).empty());
  program.groups[1].insts[0].src[1].chan = 0;
  program.cf[0].inst.kcache[0].lines = 0;
  const Findings findings = validate_bytecode(program, nullptr);
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].rule, kRuleGroupResources);
  EXPECT_EQ(findings[1].rule, kRuleClauseLocal);
}

}  // namespace
}  // namespace caprock::r600
