// Each case breaks one rule, beside a near miss that keeps it.

#include <gmock/gmock.h>

#include "intel/isa/codec.h"
#include "intel/isa/scoreboard.h"
#include "intel/isa/tests/builders.h"
#include "intel/isa/validate.h"

namespace caprock::intel::test {
namespace {

using enum Opcode;
constexpr Type b = Type::b, w = Type::w, uw = Type::uw, q = Type::q, hf = Type::hf, df = Type::df;

struct Case {
  const char* device;
  const char* message;
  Insts broken;
  Insts kept;
};

// Operands are encoded exactly as written, where the assembler would otherwise tidy them.
std::string findings_of(const DeviceInfo& target, std::string_view rule, Insts insts) {
  if (insts.back().opcode != nop) insts.push_back(end_thread(target));
  if (rule != "eu.scoreboard" && rule != "eu.jump") insts = insert_scoreboard(target, insts);
  Insts tidied = decode(target, assemble(target, insts, Compaction::never)).insts;
  for (size_t i = 0; rule == "eu.region" && i < insts.size(); ++i) {
    const Form form = form_of(insts[i].opcode);
    if (form == Form::unary || form == Form::binary) tidied[i] = insts[i];
  }
  std::string text;
  for (const Finding& finding :
       validate_code(target, assemble(target, tidied, Compaction::as_marked))) {
    text += fmt::format("{}: {}\n", finding.rule, finding.message);
  }
  return text;
}

void check_cases(std::string_view rule, const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    EXPECT_THAT(findings_of(device(c.device), rule, c.broken),
                testing::ContainsRegex(fmt::format("{}: [^\n]*{}", rule, c.message)));
    EXPECT_EQ(findings_of(device(c.device), rule, c.kept), "") << c.message;
  }
}

Operand r(unsigned nr, Type type, uint8_t stride = 1) {
  return stride == 1 ? grf(nr, type) : strided(grf(nr, type), stride);
}

TEST(Rules, Region) {
  const Operand acc = arf(Arf::accumulator, 0, Type::d);
  const Operand word = imm(uw, 3);
  // clang-format off
  check_cases("eu.region", {
    {"tgl", "width 1", {move(8, f(1), f(2).region(8, 1, 1))}, {move(8, f(1), f(2).region(1, 1, 0))}},
    {"tgl", "exceeds the execution size",
     {move(4, f(1), f(2))}, {move(4, f(1), f(2).region(4, 4, 1))}},
    {"tgl", "is one row",
     {move(8, f(1), f(2).region(4, 8, 1))}, {move(16, f(4), f(2).region(0, 8, 1))}},
    {"tgl", "is one element", {move(1, f(1), f(2).region(1, 1, 0))}, {move(1, f(1), f(2).scalar())}},
    {"tgl", "has no strides",
     {move(8, f(1), f(2).region(0, 2, 0))}, {move(8, f(1), f(2).region(1, 2, 0))}},
    {"tgl", "crosses", {move(8, f(1), f(2, 4))}, {move(8, f(1), f(2, 4).region(4, 4, 1))}},
    {"tgl", "src0 spans 4", {move(16, f(8), r(2, Type::f, 2))}, {move(8, f(8), r(2, Type::f, 2))}},
    {"tgl", "destination spans 4", {move(32, f(8), imm_f(0))}, {move(32, r(8, hf), imm(hf, 0))}},
    {"lnl", "destination spans 3", {move(32, d(8, 1), imm_d(0))}, {move(32, d(8), imm_d(0))}},
    {"tgl", "past the last register", {move(8, f(200), f(2))}, {move(8, f(126), f(2))}},
    {"tgl", "past the last register", {move(16, f(2), f(127))}, {move(16, f(2), f(126))}},
    {"tgl", "not aligned to its type",
     {move(1, grf(1, Type::f, 2), imm_f(0))}, {move(1, f(1, 1), imm_f(0))}},
    {"tgl", "stride is 0", {move(1, f(1).scalar(), imm_f(0))}, {move(1, f(1), imm_f(0))}},
    {"tgl", "1 bytes apart, not 4",
     {alu(add, 8, r(1, b), d(2), d(3))}, {alu(add, 8, r(1, b, 4), d(2), d(3))}},
    {"tgl", "1 bytes apart, not 2",
     {move(8, r(1, b), negated(r(2, b)))}, {move(8, r(1, b), r(2, b))}},
    {"tgl", "execution type", {move(8, strided(grf(1, w, 2), 2), d(4))}, {move(8, r(1, w, 2), d(4))}},
    {"tgl", "2 bytes apart, not 4", {move(8, r(1, hf), r(2, w))}, {move(8, r(1, hf, 2), r(2, w))}},
    {"tgl", "vector immediate",
     {move(8, grf(1, w, 8), imm(Type::v, 1))}, {move(8, grf(1, w, 16), imm(Type::v, 1))}},
    {"tgl", "null register",
     {alu(add, 8, f(1), f(2), null_reg(Type::f))}, {alu(add, 8, null_reg(Type::f), f(2), f(3))}},
    {"tgl", "one accumulator", {alu(mul, 16, acc, d(2), word)}, {alu(mul, 8, acc, d(2), word)}},
    {"tgl", "channel offset",
     {move(16, f(4), f(2)).at_channel(8)}, {move(8, f(4), f(2)).at_channel(8)}},
    {"tgl", "end of the flag",
     {move(16, f(4), f(2)).at_channel(16).when().on_flag(1)},
     {move(16, f(4), f(2)).when().on_flag(1)}},
    {"tgl", "half of its lanes",
     {math_inst(MathFunction::inv, 8, f(4, 2), f(2))}, {math_inst(MathFunction::inv, 8, f(4, 4), f(2))}},
    {"tgl", "more addresses",
     {move(32, r(4, w), indirect(w, 0, kVxH))}, {move(16, r(4, w), indirect(w, 0, kVxH))}},
    {"dg2", "address for each row",
     {move(8, f(4), indirect(Type::f, 0, kVxH))}, {move(8, d(4), indirect(Type::d, 0, kVxH))}},
    {"dg2", "offset and byte stride",
     {move(8, f(1), r(2, Type::f, 2))}, {move(8, d(1), r(2, Type::d, 2))}},
    {"dg2", "offset and byte stride", {move(8, f(1), r(2, w))}, {move(8, f(1), r(2, w, 2))}},
    {"lnl", "different lanes",
     {move(16, grf(1, w, 4), r(2, w, 2))}, {move(16, grf(1, w, 32), r(2, w, 2))}},
    {"skl", "16-byte aligned",
     {alu(mad, 4, f(1), f(2, 1), f(3), f(4))}, {alu(mad, 4, f(1), f(2, 4), f(3), f(4))}},
  });
  // clang-format on
}

TEST(Rules, Type) {
  const Operand low_words = r(3, uw, 2);
  // clang-format off
  check_cases("eu.type", {
    {"tgl", "mix integers and floats", {alu(add, 8, f(1), d(2), f(3))}, {move(8, f(1), d(2))}},
    {"tgl", "no 64-bit floats", {move(4, r(1, df), r(2, df))}, {move(8, f(1), f(2))}},
    {"dg2", "no 64-bit integers", {move(4, r(1, q), r(2, q))}, {move(8, d(1), d(2))}},
    {"tgl", "only src0 can be bytes",
     {alu(add, 8, d(1), d(2), r(3, b))}, {alu(add, 8, d(1), r(3, b), d(2))}},
    {"skl", "64-bit type and bytes", {move(8, r(4, df), r(2, b))}, {move(8, r(4, df), r(2, w))}},
    {"tgl", "at most SIMD8",
     {alu(add, 16, f(4), f(2), r(1, hf))}, {alu(add, 8, f(4), f(2), r(1, hf))}},
    {"tgl", "32 bits by 16", {alu(mul, 8, d(1), d(2), d(3))}, {alu(mul, 8, d(1), d(2), low_words)}},
    {"skl", "comes first", {alu(mul, 8, d(1), low_words, d(2))}, {alu(mul, 8, d(1), d(2), d(3))}},
    {"tgl", "neither saturates",
     {alu(mul, 8, d(1), d(2), low_words).sat()}, {alu(mul, 8, f(1), f(2), f(3)).sat()}},
    {"tgl", "no modifier",
     {alu(mul, 8, d(1), d(2), negated(low_words))}, {alu(mul, 8, d(1), negated(d(2)), low_words)}},
    {"skl", "mad takes floats",
     {alu(mad, 8, d(1), d(2), d(3), d(4))}, {alu(mad, 8, f(1), f(2), f(3), f(4))}},
    {"tgl", "logic takes integers",
     {alu(and_, 8, f(1), f(2), f(3))}, {alu(and_, 8, d(1), d(2), d(3))}},
    {"tgl", "it takes integers", {alu(shl, 8, f(1), d(2), d(3))}, {alu(shl, 8, d(1), d(2), d(3))}},
    {"tgl", "it takes floats", {alu(frc, 8, d(1), d(2))}, {alu(frc, 8, f(1), f(2))}},
    {"tgl", "no modifiers", {alu(cbit, 8, d(1), negated(d(2)))}, {alu(cbit, 8, d(1), d(2))}},
    {"tgl", "no condition",
     {alu(cmp, 8, f(1), f(2), f(3))}, {alu(cmp, 8, f(1), f(2), f(3)).cond(CondMod::z)}},
    {"tgl", "either a predicate",
     {alu(sel, 8, f(1), f(2), f(3))}, {alu(sel, 8, f(1), f(2), f(3)).when()}},
    {"skl", "csel does not",
     {alu(csel, 8, d(1), d(2), d(3), d(4)).cond(CondMod::z)},
     {alu(csel, 8, f(1), f(2), f(3), f(4)).cond(CondMod::z)}},
    {"tgl", "at most SIMD8",
     {math_inst(MathFunction::int_quotient, 16, d(6), d(2), d(4))},
     {math_inst(MathFunction::int_quotient, 8, d(6), d(2), d(4))}},
    {"tgl", "floats or half floats",
     {math_inst(MathFunction::inv, 8, d(1), d(2))}, {math_inst(MathFunction::inv, 8, r(1, hf), r(2, hf))}},
    {"lnl", "broadcast a half",
     {math_inst(MathFunction::inv, 16, r(1, hf), r(2, hf).scalar())},
     {math_inst(MathFunction::inv, 16, f(1), f(2).scalar())}},
  });
  // clang-format on
}

TEST(Rules, Send) {
  const DeviceInfo& tgl = device("tgl");
  const DeviceInfo& dg2 = device("dg2");
  const Message read = encode(DataPortMessage{DataPortOp::untyped_read, 1, 16, 3});
  const Message write = encode(DataPortMessage{DataPortOp::untyped_write, 1, 16});
  const Message gradients = encode(tgl, SamplerMessage{SamplerOp::sample_d, 0, 0, 16});
  const Message block =
      encode(dg2, LscMessage{.components = 16, .transpose = true}).with_lengths(1, 0, 2);
  const Message lsc_store = encode(dg2, LscMessage{.op = LscOp::store});
  const Message color = encode(tgl, RenderTargetMessage{.last = true}).with_lengths(4, 0, 0);
  const Message early = encode(tgl, RenderTargetMessage{}).with_lengths(4, 0, 0);
  const Message urb = encode(UrbWriteMessage{});
  const auto plain = [](uint8_t n, const Message& m, unsigned dst, unsigned src0,
                        unsigned src1 = 0) {
    return Insts{send_inst(n, m, dst ? d(dst) : Operand{}, d(src0), src1 ? d(src1) : Operand{})};
  };
  const auto ending = [](const Message& m, unsigned src0) {
    return Insts{send_inst(8, m, {}, d(src0)).last(), alu(nop, 1)};
  };
  // clang-format off
  check_cases("eu.send", {
    {"tgl", "returns 4 registers",
     plain(16, read.with_lengths(2, 0, 2), 10, 2), plain(16, read.with_lengths(2, 0, 4), 10, 2)},
    {"tgl", "takes 4 registers",
     plain(16, write.with_lengths(2, 1, 0), 0, 2, 8),
     plain(16, write.with_lengths(4, 0, 0), 0, 2)},
    {"tgl", "only 16 lanes",
     plain(32, read.with_lengths(2, 0, 4), 10, 2), plain(8, read.with_lengths(2, 0, 4), 10, 2)},
    {"tgl", "overlap",
     plain(16, write.with_lengths(2, 2, 0), 0, 2, 3),
     plain(16, write.with_lengths(2, 2, 0), 0, 2, 4)},
    {"tgl", "response lies outside",
     plain(16, read.with_lengths(2, 0, 4), 125, 2), plain(16, read.with_lengths(2, 0, 4), 120, 2)},
    {"tgl", "payload lies outside",
     plain(16, read.with_lengths(2, 0, 4), 10, 127),
     plain(16, read.with_lengths(2, 0, 4), 10, 126)},
    {"skl", "last register",
     plain(16, read.with_lengths(2, 0, 4), 124, 124),
     plain(16, read.with_lengths(2, 0, 4), 123, 123)},
    {"tgl", "at most 11",
     plain(16, gradients.with_lengths(12, 0, 8), 20, 2),
     plain(16, gradients.with_lengths(10, 0, 8), 20, 2)},
    {"tgl", "whole parameters",
     plain(16, gradients.with_lengths(3, 0, 8), 20, 2),
     plain(16, gradients.with_lengths(3, 1, 8), 20, 2, 8)},
    {"tgl", "1 to 8 registers",
     plain(8, urb.with_lengths(1, 9, 0), 0, 1, 8), plain(8, urb.with_lengths(1, 8, 0), 0, 1, 8)},
    {"dg2", "only SIMD1", plain(8, block, 10, 2), plain(1, block, 10, 2)},
    {"dg2", "just the addresses",
     plain(8, lsc_store.with_lengths(2, 0, 0), 0, 2),
     plain(8, lsc_store.with_lengths(1, 1, 0), 0, 2, 3)},
    {"tgl", "r112 or above", ending(color, 111), ending(color, 112)},
    {"tgl", "not marked last", ending(early, 112), plain(8, early, 0, 112)},
  });
  // clang-format on
}

TEST(Rules, Jump) {
  const Inst work = move(8, f(1), imm_f(0));
  const Insts choice = {jump(if_, 3, 4).when(), work, jump(else_, 4, 4), work, jump(endif, 5)};
  const Insts loop = {work, jump(if_, 3, 3).when(), jump(break_, 3, 5), jump(endif, 5),
                      work, jump(while_, 0)};
  const auto with = [](Insts insts, size_t index, const Inst& inst) {
    insts[index] = inst;
    return insts;
  };
  // clang-format off
  check_cases("eu.jump", {
    {"tgl", "just after its `else`", with(choice, 0, jump(if_, 2, 4)), choice},
    {"tgl", "UIP is not its `endif`", with(choice, 0, jump(if_, 3, 5)), choice},
    {"tgl", "lead to its `endif`", with(choice, 2, jump(else_, 5, 5)), choice},
    {"tgl", "no `endif`", with(choice, 4, work), choice},
    {"tgl", "no `if`", {work, jump(endif, 2)}, choice},
    {"tgl", "end of the enclosing block", with(loop, 2, jump(break_, 5, 5)), loop},
    {"tgl", "end of the enclosing block",
     with(loop, 3, jump(endif, 6)), with(loop, 3, jump(endif, 4))},
    {"tgl", "innermost loop", with(loop, 2, jump(break_, 3, 6)), with(loop, 2, jump(cont, 3, 5))},
    {"tgl", "lead back", {jump(while_, 1)}, {work, jump(while_, 0).when()}},
    {"tgl", "lead forward", {jump(halt, 0, 1)}, {jump(halt, 1, 1)}},
    {"skl", "not an instruction", {jump(jmpi, 2)}, {jump(jmpi, 1)}},
    {"skl", "off the end", {work, alu(nop, 1)}, {work, end_thread(device("skl")), alu(nop, 1)}},
  });
  // clang-format on
}

TEST(Rules, AJumpIntoAnInstructionIsFound) {
  const DeviceInfo& tgl = device("tgl");
  std::vector<uint8_t> code = assemble(tgl, Insts{jump(jmpi, 1), end_thread(tgl)});
  EXPECT_TRUE(validate_code(tgl, code).empty());
  code[12] += 8;
  EXPECT_EQ(validate_code(tgl, code).at(0).instruction, "0x0000: (W) jmpi <no instruction>");
}

TEST(Rules, Scoreboard) {
  using enum SbidMode;
  const DeviceInfo& tgl = device("tgl");
  const auto write = [](unsigned nr) { return move(8, f(nr), imm_f(0)); };
  const auto write_int = [](unsigned nr) { return move(8, d(nr), imm_d(0)); };
  const auto read = [](unsigned nr) { return move(8, f(50), f(nr)); };
  const auto fetch = [&](unsigned dst, unsigned address, uint8_t token) {
    return load(tgl, 0, d(dst), d(address)).token(token);
  };
  const auto far = [&](size_t between) {
    Insts insts(between + 1, write(9));
    insts.front() = write(1);
    insts.push_back(read(1));
    return insts;
  };
  const Inst open = jump(if_, 3, 3).when();
  const Inst close = jump(endif, 4);
  const Inst inverse = math_inst(MathFunction::inv, 16, f(2), f(4));
  // clang-format off
  check_cases("eu.scoreboard", {
    {"tgl", "reads r1.*needs \\{@1", {write(1), read(1)}, {write(1), read(1).after(1)}},
    {"tgl", "needs \\{@2",
     {write(1), write(2), read(1).after(3)}, {write(1), write(2), read(1).after(1)}},
    {"tgl", "needs \\{@7", far(9), far(10)},
    {"tgl", "reads r1",
     {move(1, f(1, 2), imm_f(0)), move(8, f(5), f(1, 2).scalar())},
     {move(1, f(1, 2), imm_f(0)), move(8, f(5), f(1, 3).scalar())}},
    {"tgl", "reads r3.*needs \\{.4.dst",
     {fetch(3, 2, 4), read(3).token(4, src)}, {fetch(3, 2, 4), read(3).token(4, dst)}},
    {"tgl", "writes r2.*needs \\{.4.src",
     {fetch(3, 2, 4), write(2)}, {fetch(3, 2, 4), write(2).token(4, src)}},
    {"tgl", "writes r3.*writing",
     {fetch(3, 2, 4), fetch(3, 2, 5)}, {fetch(3, 2, 4), fetch(3, 2, 4)}},
    {"tgl", "writes r1.*reading", {read(1), fetch(1, 2, 0)}, {read(1), write(1)}},
    {"tgl", "writes r2",
     {fetch(5, 6, 1), fetch(3, 2, 0), write(2).token(1, src)},
     {fetch(3, 2, 0), fetch(5, 6, 1), write(2).token(1, src)}},
    {"tgl", "reads r3",
     {fetch(3, 2, 4), sync_inst(SyncFunction::allrd), read(3)},
     {fetch(3, 2, 4), sync_inst(SyncFunction::allwr), read(3)}},
    {"tgl", "no token", {inverse}, {Build{inverse}.token(0)}},
    {"tgl", "reads r3",
     {fetch(3, 2, 4), open, read(3).token(4, dst), close, read(3)},
     {fetch(3, 2, 4), open, read(3).token(4, dst), close, read(3).token(4, dst)}},
    {"tgl", "reads r3",
     {read(3), fetch(3, 2, 4).after(1), jump(while_, 0).when()},
     {read(3).token(4, dst), fetch(3, 2, 4).after(1), jump(while_, 0).when()}},
    {"dg2", "needs \\{F@1",
     {write(1), read(1).after(1, Pipe::int_)},
     {write(1), write_int(2), read(1).after(1, Pipe::all)}},
    {"dg2", "needs \\{I@1", {write_int(1), read(1).after(1)}, {write(1), read(1).after(1)}},
    {"dg2", "writes r1.*writing", {write(1), write_int(1)}, {write(1), write(1)}},
    {"lnl", "needs \\{M@1", {inverse, read(2).after(1)}, {inverse, read(2).after(1, Pipe::math)}},
  });
  // clang-format on
}

}  // namespace
}  // namespace caprock::intel::test
