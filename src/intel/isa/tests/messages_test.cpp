#include "intel/isa/messages.h"

#include <gtest/gtest.h>

#include "intel/isa/tests/builders.h"

namespace caprock::intel::test {
namespace {

// The descriptors are from Mesa's binaries.
TEST(Messages, DescriptorsAreTheHardwares) {
  using enum DataPortOp;
  const DeviceInfo& tgl = device("tgl");
  const DeviceInfo& lnl = device("lnl");
  const struct {
    const DeviceInfo& device;
    Message message;
    uint32_t desc;
    uint32_t ex_desc;
    const char* text;
  } cases[] = {
      {tgl, encode(DataPortMessage{untyped_read, 1, 16, 0xf}).with_lengths(2, 0, 8), 0x04805001, 0,
       "untyped_read, surface 1; 2+0 -> 8"},
      {tgl, encode(DataPortMessage{untyped_write, 2, 16}).with_lengths(2, 2, 0), 0x04025e02, 0x80,
       "untyped_write, surface 2; 2+2 -> 0"},
      {tgl, encode(DataPortMessage{unaligned_oword_block_read, 1}).with_lengths(1, 0, 1),
       0x02184201, 0, "unaligned_oword_block_read, surface 1; 1+0 -> 1"},
      {tgl, encode(tgl, SamplerMessage{SamplerOp::sample, 4, 2, 16}).with_lengths(2, 2, 6),
       0x04640204, 0x80, "sample, surface 4, sampler 2; 2+2 -> 6"},
      {tgl, encode(UrbWriteMessage{}).with_lengths(1, 8, 0), 0x02080007, 0x200,
       "write slot 0; 1+8 -> 0"},
      {tgl,
       encode(tgl, RenderTargetMessage{.simd = 16, .channel_offset = 16, .last = true})
           .with_lengths(8, 0, 0),
       0x10031800, 0, "write surface 0, last; 8+0 -> 0"},
      {lnl, encode(lnl, RenderTargetMessage{.simd = 32, .last = true}).with_lengths(2, 6, 0),
       0x04031100, 0x180, "write surface 0, last; 2+6 -> 0"},
      {lnl, encode(lnl, LscMessage{.surface = 1}).with_lengths(2, 0, 2), 0x64200500, 0x01000000,
       "load d32x1, surface 1; 2+0 -> 2"},
      {lnl,
       encode(lnl, LscMessage{.components = 8, .transpose = true, .surface = 2})
           .with_lengths(1, 0, 1),
       0x6210c500, 0x02000000, "load d32x8 transposed, surface 2; 1+0 -> 1"},
  };
  for (const auto& c : cases) {
    EXPECT_TRUE(c.message.desc == c.desc && c.message.ex_desc == c.ex_desc) << c.text;
    EXPECT_EQ(describe(c.device, c.message), c.text);
  }
}

TEST(Messages, SamplerHeaderHoldsSignedOffsets) {
  EXPECT_EQ(encode(SamplerHeader{-8, 7, -1, 0xc, 2}), 0x2c87f);
  EXPECT_EQ(decode_sampler_header(0x2c87f).offset_u, -8);
}

TEST(Messages, ADeviceLacksWhatItsGenerationDropped) {
  const uint32_t gather = encode(device("tgl"), SamplerMessage{SamplerOp::gather4_po}).desc;
  EXPECT_TRUE(decode_sampler(device("tgl"), gather));
  EXPECT_FALSE(decode_sampler(device("dg2"), gather));
  EXPECT_FALSE(decode_lsc(device("tgl"), encode(device("dg2"), LscMessage{})));
}

}  // namespace
}  // namespace caprock::intel::test
