#include "intel/isa/codec.h"

#include <cstring>
#include <random>

#include <gmock/gmock.h>

#include "intel/isa/swsb.h"
#include "intel/isa/tests/sample_program.h"
#include "intel/isa/validate.h"

namespace caprock::intel::test {
namespace {

using enum Opcode;
using testing::HasSubstr;
using Bytes = std::vector<uint8_t>;

constexpr const char* kDevices[] = {"skl", "tgl", "dg2", "lnl"};

Bytes bytes_of(std::initializer_list<uint64_t> words) {
  Bytes bytes(words.size() * 8);
  std::memcpy(bytes.data(), words.begin(), bytes.size());
  return bytes;
}

template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.message;
  }
  return "no error";
}

// The words are what iga64 assembles the text to.
TEST(Codec, AgreesWithIntelsAssembler) {
  const struct {
    const char* device;
    uint64_t high;
    uint64_t low;
    const char* text;
  } cases[] = {
      {"tgl", 0x3F8000005A460305, 0x0205BAA700030040,
       "add (8|M0) (lt)f0.0 (sat)r2.0<1>:f  -(abs)r3.0<8;8,1>:f  0x3F800000:f {AccWrEn,Atomic}"},
      {"tgl", 0xFFFD03050D0D0005, 0x0A45C5500003005B,
       "mad (8|M0) r10.4<2>:w  5:w  r3.0<8;1>:w  -3:w"},
      {"tgl", 0x00F10FF0, 0x2041066800030061, "mov (8|M0) r[a0.2,16]<1>:d  r[a0.0,-4]<1,0>:d"},
      {"tgl", 0x00160814CC000214, 0x041400000004A131,
       "send.dc1 (16|M0) r4  r2  r8  0x80  0x04205E00 {@2,$1}"},
      {"dg2", 0x05050404C2AA0304, 0x020402280003516B,
       "bfn.0xCA (8|M0) r2.0<1>:ud  r3.0<1;0>:ud  r4.0<1;0>:ud  r5.0<1>:ud {L@1}"},
      {"dg2", 0x00000814FB000214, 0x0416028000049131,
       "send.ugm (16|M0) r4  r2  r8:2  a0.2  0x04200580 {ExBSO,A@1,$1}"},
      {"lnl", 0x2345678900000001, 0x0205477008F32361,
       "(f3.1.any) mov (16|M0) r2.0<1>:q  4886718345:q {A@1,$3.dst}"},
      {"lnl", 0x0080020C, 0x0205000200000061, "mov (1|M0) r2.1<1>:ub  r2.3<0;1,0>:ub"},
      {"skl", 0x01072006390023C9, 0x0A1E00000060015B,
       "mad (8|M0) r10.0<1>:f  r2.1<0;0>:f  r3.0<2;1>:f  r4.0<1>:f"},
      {"skl", 0x04025E0000000042, 0x000040700C800033,
       "sends (16|M0) null:w  r2  r4  0x8C  0x04025E00"},
  };
  for (const auto& c : cases) {
    const Bytes code = bytes_of({c.low, c.high});
    const Insts insts = decode(device(c.device), code).insts;
    EXPECT_EQ(to_string(device(c.device), insts[0]), c.text);
    EXPECT_EQ(assemble(device(c.device), insts, Compaction::as_marked), code) << c.text;
  }
}

TEST(Codec, CompactionChangesOnlySizesAndDistances) {
  for (const char* name : kDevices) {
    const DeviceInfo& target = device(name);
    const Insts program = sample_program(target);
    const Bytes full = assemble(target, program, Compaction::never);
    const Bytes compact = assemble(target, program);
    EXPECT_EQ(full.size(), program.size() * 16);
    EXPECT_LT(compact.size(), full.size());

    Insts decoded = decode(target, compact).insts;
    for (size_t i = 0; i < decoded.size(); ++i) {
      decoded[i].compacted = false;
      EXPECT_TRUE(decoded[i].jip == program[i].jip && decoded[i].uip == program[i].uip) << i;
    }
    EXPECT_TRUE(decoded == decode(target, full).insts) << name;
    for (const Finding& finding : validate_code(target, compact))
      ADD_FAILURE() << finding.describe();
  }
}

// Damaged code is refused, or else every bit of it is in some field of the decoded instructions.
TEST(Codec, WhatDecodesEncodesToTheSameBytes) {
  std::mt19937 random(1);
  for (const char* name : kDevices) {
    const DeviceInfo& target = device(name);
    const Bytes intact = assemble(target, sample_program(target), Compaction::never);
    int compared = 0;
    for (int round = 0; round < 1500; ++round) {
      Bytes code = intact;
      const unsigned bit = random() % (code.size() * 8);
      if (bit % 128 == 29) continue;
      code[bit / 8] ^= 1 << bit % 8;
      DecodedProgram program;
      if (error_of([&] { program = decode(target, code); }) != "no error") continue;
      validate_code(target, code);
      Bytes again;
      if (error_of([&] { again = assemble(target, program.insts, Compaction::as_marked); }) !=
          "no error") {
        continue;
      }
      ASSERT_EQ(again, code) << name << ": " << to_string(target, program.insts[bit / 128]);
      ++compared;
    }
    EXPECT_GT(compared, 700);
  }
}

TEST(Codec, BadCodeGetsItsOffset) {
  const DeviceInfo& tgl = device("tgl");
  const auto refusal = [&](const Bytes& code) { return error_of([&] { decode(tgl, code); }); };
  EXPECT_THAT(refusal(bytes_of({0x60, 0, 0x7f, 0})),
              HasSubstr("offset 0x10: not a tgl instruction: bad opcode"));
  EXPECT_THAT(refusal(bytes_of({0x60, 0, 0xe0, 0})), HasSubstr("bad reserved bits"));
  EXPECT_THAT(refusal(bytes_of({0x60, 0, 0x60})),
              HasSubstr("offset 0x10: the last instruction is cut"));
  EXPECT_THAT(refusal(bytes_of({0, 0})), HasSubstr("no instruction"));
  EXPECT_EQ(decode(tgl, bytes_of({0x60, 0, 0, 0, 0})).insts.size(), 1);
}

TEST(Codec, WhatHasNoEncodingIsRefusedByName) {
  const struct {
    const char* device;
    Inst inst;
    const char* reason;
  } cases[] = {
      {"tgl", alu(pln, 8, f(1), f(2), f(4)), "opcode"},
      {"tgl", alu(mad, 1, f(1, 1), f(2), f(3), f(4)), "dst.subnr"},
      {"tgl", alu(mad, 8, f(1), imm_f(2), f(3), f(4)), "src[0].imm"},
      {"tgl", alu(mad, 8, f(1), d(2), f(3), f(4)), "a mix of integer and float"},
      {"tgl", alu(add, 8, f(1), imm_f(1), f(3)), "an immediate first source"},
      {"tgl", move(8, f(1), f(2)).after(1).token(2, SbidMode::src), "swsb"},
      {"skl", alu(mad, 8, f(1), strided(f(2), 2), f(4), f(5)), "src[0] replication"},
      {"lnl", move(4, f(1), f(2)).at_channel(4), "channel_offset"},
      {"dg2", jump(jmpi, 5), "the target"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(error_of([&] { assemble(device(c.device), {&c.inst, 1}); }), HasSubstr(c.reason));
  }
}

TEST(Codec, EveryScoreboardAnnotationThatFitsReadsBack) {
  for (const char* name : {"dg2", "lnl"}) {
    const DeviceInfo& target = device(name);
    int fitting = 0;
    for (Inst inst : Insts{move(8, f(1), f(2)), math_inst(MathFunction::inv, 8, f(1), f(2)),
                           end_thread(target)}) {
      for (int i = 0; i < 6 * 4; ++i) {
        const auto mode = static_cast<SbidMode>(i % 4);
        inst.swsb = {static_cast<Pipe>(i / 4), 5, uint8_t(mode == SbidMode::none ? 0 : 11), mode};
        if (!can_encode(target, inst.opcode, inst.swsb)) continue;
        EXPECT_TRUE(decode(target, assemble(target, {&inst, 1})).insts[0].swsb == inst.swsb);
        ++fitting;
      }
    }
    EXPECT_EQ(fitting, target.has_in_order_math ? 27 : 18);
  }
}

}  // namespace
}  // namespace caprock::intel::test
