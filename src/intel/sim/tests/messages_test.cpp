#include <bit>
#include <numeric>

#include <gmock/gmock.h>

#include "intel/sim/tests/harness.h"

namespace caprock::intel::test {
namespace {

using enum Opcode;
using sim::FaultKind;
using testing::HasSubstr;

Inst port(const DataPortMessage& message, unsigned data, unsigned response, unsigned address = 3) {
  return send_inst(8, encode(message).with_lengths(1, data, response),
                   response ? ud(20) : Operand{}, ud(address), data ? ud(10) : Operand{});
}

// Word N of the buffer starts as 100 + N.
Words run_on_counts(Harness& harness, const Insts& body) {
  std::iota(harness.memory.begin(), harness.memory.end(), 100);
  return harness.run(body);
}

TEST(Memory, DataPortMessages) {
  using enum DataPortOp;
  const auto header = [](uint32_t offset) { return move(8, ud(4), imm_ud(offset)).unmasked(); };
  const DataPortMessage exchange{.op = untyped_atomic, .atomic = LscOp::atomic_cmpxchg};
  const std::pair<Insts, Words> cases[] = {
      {{port({untyped_read, 0, 8, 0b100}, 0, 1)}, {102, 103, 104, 105, 106, 107, 108, 109}},
      {{port({byte_scattered_read, 0, 8, 1, 1}, 0, 1, 2)}, {100, 0, 0, 0, 101, 0, 0, 0}},
      {{port({dword_scattered_read}, 0, 1)}, {100, 104, 108, 112, 116, 120, 124, 128}},
      {{header(2), port({oword_block_read}, 0, 1, 4)}, {108, 109, 110, 111, 112, 113, 114, 115}},
      {{header(4), port({unaligned_oword_block_read}, 0, 1, 4)},
       {101, 102, 103, 104, 105, 106, 107, 108}},
      {{header(0), move(8, ud(10), ud(2)), port({.op = untyped_atomic, .returns = true}, 1, 1, 4)},
       {100, 100, 101, 103, 106, 110, 115, 121}},
      {{move(8, ud(10), imm_ud(102)), move(8, ud(11), imm_ud(7)), port(exchange, 2, 0),
        port({}, 0, 1)},
       {100, 101, 7, 103, 104, 105, 106, 107}},
      {{move(8, ud(10), ud(3)), port({.op = scratch_write, .scratch_offset = 64}, 1, 0, 0),
        port({.op = scratch_read, .scratch_offset = 64}, 0, 1, 0)},
       {0, 4, 8, 12, 16, 20, 24, 28}},
  };
  for (const auto& [body, result] : cases) {
    Harness harness;
    harness.program.scratch_bytes = 1024;
    EXPECT_EQ(run_on_counts(harness, body), result) << to_string(harness.target, body.back());
  }
}

TEST(Memory, LscLoadsVectorsAndBlocks) {
  for (const char* name : {"dg2", "lnl"}) {
    Harness harness(name);
    const DeviceInfo& target = harness.target;
    const Message pair = encode(target, LscMessage{.components = 2}).with_lengths(1, 0, 2);
    const Message block = encode(target, LscMessage{.components = 16, .transpose = true})
                              .with_lengths(1, 0, 64 / target.grf_bytes);
    const Inst vector_load = send_inst(target.min_simd_width, pair, ud(19), ud(3));
    EXPECT_EQ(run_on_counts(harness, {vector_load})[7], 108);
    EXPECT_EQ(run_on_counts(harness, {send_inst(1, block, ud(20), ud(3)).unmasked()})[7], 107);
  }
}

TEST(Memory, OutsideABufferIsZeroOrAFault) {
  const Insts body = {alu(add, 8, ud(4), ud(3), imm_ud(240)), port({}, 0, 1, 4)};
  Harness harness;
  EXPECT_THAT(harness.fault_of(FaultKind::out_of_bounds, body), HasSubstr("binding 0.0"));
  harness.settings.strict = false;
  EXPECT_EQ(run_on_counts(harness, body), (Words{160, 161, 162, 163}));
}

TEST(Memory, BadMessagesAreFaults) {
  using enum DataPortOp;
  Harness harness;
  harness.program.scratch_bytes = 64;
  harness.state->binding_table.push_back({SurfaceKind::descriptor, {3, 5}});
  const Inst stray = send_inst(
      8, encode(DataPortMessage{a64_byte_scattered_read}).with_lengths(2, 0, 1), ud(20), ud(2));
  const struct {
    Inst inst;
    FaultKind kind;
    const char* message;
  } cases[] = {
      {port({untyped_read, 1}, 0, 1), FaultKind::unmapped, "binding 3.5"},
      {port({untyped_read, 2}, 0, 1), FaultKind::unmapped, "no entry 2"},
      {port({}, 0, 1, 2), FaultKind::bad_instruction, "0x1 is not a multiple of 4"},
      {port({untyped_read, 0, 8, 3}, 0, 1), FaultKind::bad_instruction, "response length"},
      {port({untyped_write}, 0, 0), FaultKind::bad_instruction, "payload is too short"},
      {port({untyped_read, kBtiSlm}, 0, 1), FaultKind::out_of_bounds, "shared memory"},
      {port({scratch_read}, 0, 1, 0), FaultKind::poison, "the stored value"},
      {stray, FaultKind::unmapped, "0x300000002"},
  };
  for (const auto& c : cases) EXPECT_THAT(harness.fault_of(c.kind, {c.inst}), HasSubstr(c.message));
}

// Two threads swap their lanes' numbers through shared memory; the second one's are stored last.
TEST(Barrier, WaitsForEveryThread) {
  Harness harness;
  harness.program.workgroup_size[0] = 16;
  harness.program.shared_bytes = 64;
  harness.state->push_ranges = {{{SurfaceKind::push_constants}, kPushBaseWorkgroup, 32}};
  const Operand thread = ud(1, 6).scalar();
  Insts body = {
      alu(shl, 8, ud(4), thread, imm_ud(5)),
      alu(add, 8, ud(10), ud(4), ud(3)),
      port({DataPortOp::untyped_write, kBtiSlm}, 1, 0, 10),
      alu(and_, 8, ud(5), ud(0, 2).scalar(), imm_ud(barrier_id_mask(harness.target))).unmasked(),
      alu(cmp, 8, null_reg(), thread, imm_ud(2)).cond(CondMod::l),
      jump(if_, 8, 8).when(),
      send_inst(8, barrier_message(), {}, ud(5)).unmasked(),
      sync_inst(SyncFunction::bar),
      jump(endif, 9),
      alu(xor_, 8, ud(11), ud(10), imm_ud(32)),
      port({DataPortOp::untyped_read, kBtiSlm}, 0, 1, 11),
      alu(add, 8, ud(3), ud(3), ud(4)),
  };
  EXPECT_EQ(harness.run(body), (Words{32, 36, 40, 44, 48, 52, 56, 60}));
  EXPECT_EQ(harness.profile.barriers, 2);

  body[4].src[1] = imm_ud(1);
  EXPECT_THAT(harness.fault_of(FaultKind::barrier, body),
              HasSubstr("thread 1 ends without reaching"));
  body[3] = move(8, ud(5), imm_ud(0)).unmasked();
  EXPECT_THAT(harness.fault_of(FaultKind::barrier, body), HasSubstr("does not name"));
}

TEST(Images, SamplerAndTypedMessages) {
  sim::Image image({.format = sim::Format::r32_uint, .extent = {8, 2, 1}});
  for (unsigned i = 0; i < 16; ++i) image.bytes[i * 4] = 10 + i;
  const auto run = [&image](const Insts& body) {
    Harness harness;
    sim::Descriptor descriptor{{0, 1}, DescriptorType::combined_image_sampler, {}, image.view()};
    descriptor.sampler.mag_filter = descriptor.sampler.min_filter = sim::Filter::nearest;
    harness.bind(descriptor);
    return harness.run(body);
  };
  const auto sample = [](SamplerOp op, bool header, unsigned length, unsigned response = 1) {
    const Message message = encode(device("tgl"), SamplerMessage{op, 1, 0, 8, header});
    return send_inst(8, message.with_lengths(length, 0, response), ud(20), ud(header ? 9 : 10));
  };
  const Inst x = move(8, ud(10), ud(2));
  const Inst y = move(8, ud(11), imm_ud(1));
  const Insts with_offset = {move(8, ud(9), ud(0)).unmasked(),
                             move(1, ud(9, 2), imm_ud(encode(SamplerHeader{-1, 1}))).unmasked(),
                             move(8, f(10), ud(2)), alu(mul, 8, f(10), f(10), imm_f(0.125F)),
                             sample(SamplerOp::sample_lz, true, 2)};
  EXPECT_EQ(run({x, y, sample(SamplerOp::ld, false, 2)}), (Words{18, 19, 20, 21, 22, 23, 24, 25}));
  EXPECT_EQ(run(with_offset), (Words{25, 18, 19, 20, 21, 22, 23, 24}));
  EXPECT_EQ(run({x, sample(SamplerOp::resinfo, false, 1)}), (Words{8}));

  const Message write = encode(DataPortMessage{DataPortOp::typed_write, 1}).with_lengths(2, 1, 0);
  const Message read = encode(DataPortMessage{DataPortOp::typed_read, 1}).with_lengths(2, 0, 1);
  EXPECT_EQ(
      run({x, y, send_inst(8, write, {}, ud(10), ud(3)), send_inst(8, read, ud(20), ud(10))})[7],
      28);
  EXPECT_EQ(image.bytes[15 * 4], 28);
}

TEST(Stages, VertexAttributesReachTheirVaryings) {
  for (const char* name : {"tgl", "lnl"}) {
    Harness harness(name);
    const DeviceInfo& target = harness.target;
    harness.program.stage = Stage::vertex;
    harness.state->first_push_register = 2;
    harness.state->vertex = {.attributes = 1 << 3, .uses_vertex_ids = true};
    harness.state->vertex.urb_slot[kVaryingVar0] = 0;
    harness.state->vertex.urb_slot[kVaryingVar0 + 1] = 1;
    const Message write =
        target.has_lsc_urb
            ? encode(target, LscMessage{Sfid::urb, LscOp::store, LscAddressType::flat, 4,
                                        LscDataSize::d32, 8})
            : encode(UrbWriteMessage{});
    std::vector<sim::VertexInput> inputs(19);
    std::vector<sim::Varyings> outputs(19);
    inputs[18].vertex_index = 50;
    inputs[18].attributes[3] = {1, 2, 3, 4};
    harness
        .load_program(
            {send_inst(target.min_simd_width, write.with_lengths(1, 8, 0), {}, ud(1), ud(2))
                 .last()})
        ->run_vertices({7, 40, 5, 0, inputs, outputs}, harness.resources, {});
    EXPECT_EQ(outputs[18][kVaryingVar0], (sim::Slot{1, 2, 3, 4}));
    EXPECT_EQ(outputs[18][kVaryingVar0 + 1], (sim::Slot{40, 5, 10, 2}));
  }
}

TEST(Stages, FragmentsInterpolateAndAreKilled) {
  Harness harness;
  harness.program.stage = Stage::fragment;
  harness.state->first_push_register = 4;
  harness.state->binding_table = {{SurfaceKind::render_target, {}, 2}};
  harness.state->fragment.barycentrics = 1;
  harness.state->fragment.setup_slot[kVaryingVar0] = 0;
  harness.state->output_components[kFragResultData0 + 2] = 1;
  const Message write =
      encode(harness.target, RenderTargetMessage{.last = true}).with_lengths(4, 0, 0);
  Insts insts = {
      alu(mad, 8, f(120), f(4, 3).scalar(), f(4, 0).scalar(), f(2)),
      alu(mad, 8, f(120), f(120), f(4, 1).scalar(), f(3)),
      alu(cmp, 8, null_reg(Type::f), f(120), imm_f(20)).cond(CondMod::l),
      send_inst(8, write, {}, f(120)).when().last(),
  };
  std::array<sim::Varyings, 3> vertices{};
  for (int i = 0; i < 3; ++i)
    vertices[i][kVaryingVar0][0] = std::bit_cast<uint32_t>(1.0F * (2 << 2 * i));
  sim::FragmentQuad quad;
  quad.pixels[1].coverage = quad.pixels[2].coverage = 1;
  quad.pixels[1].barycentrics[0][0] = {0.5F, 0.25F};
  quad.pixels[2].barycentrics[0][0] = {0, 1};
  std::array<sim::FragmentOutput, 4> outputs;
  const sim::FragmentBatch batch{
      {&vertices[0], &vertices[1], &vertices[2]}, true, 1, 0, {&quad, 1}, outputs};
  harness.load_program(insts)->run_fragments(batch, harness.resources, {});
  EXPECT_EQ(std::bit_cast<float>(outputs[1].colors[2][0]), 12.5F);
  EXPECT_TRUE(!outputs[1].discarded && outputs[2].discarded);

  harness.state->output_components[kFragResultData0 + 2] = 3;
  const auto unwritten = [&] {
    harness.load_program(insts)->run_fragments(batch, harness.resources, {});
  };
  EXPECT_THAT(unwritten, testing::ThrowsMessage<sim::Fault>(HasSubstr("the colour in r121.1")));
}

}  // namespace
}  // namespace caprock::intel::test
