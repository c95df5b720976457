<?xml version="1.0"?>
<!-- The descriptors of send instructions, as members of the structs in messages.h. In a 64-bit
     format the extended descriptor is the upper half. Lengths are not described here. -->
<isa namespace="caprock::intel::descriptors" generations="gfx9 gfx12 xehp xehpc xe2"
     generation_type="Encoding">
  <include header="intel/isa/messages.h"/>

  <enum name="SamplerOp" type="SamplerOp">
    <value name="sample" code="0"/>
    <value name="sample_b" code="1"/>
    <value name="sample_l" code="2"/>
    <value name="sample_c" code="3"/>
    <value name="sample_d" code="4"/>
    <value name="sample_b_c" code="5"/>
    <value name="sample_l_c" code="6"/>
    <value name="ld" code="7"/>
    <value name="gather4" code="8"/>
    <value name="lod" code="9"/>
    <value name="resinfo" code="10"/>
    <value name="sampleinfo" code="11"/>
    <value name="gather4_c" code="16"/>
    <value name="gather4_po" code="17" xehp="-"/>
    <value name="gather4_po_c" code="18" xehp="-"/>
    <value name="sample_mlod" xe2="18"/>
    <value name="sample_c_mlod" xe2="19"/>
    <value name="sample_d_c" code="20"/>
    <value name="sample_lz" code="24"/>
    <value name="sample_c_lz" code="25"/>
    <value name="ld_lz" code="26"/>
    <value name="ld2dms_w" code="28"/>
    <value name="ld_mcs" code="29"/>
  </enum>

  <enum name="SamplerWidth" type="uint8_t">
    <value name="8" code="1" xehpc="-"/>
    <value name="16" code="2" xehpc="1"/>
    <value name="32" xehpc="2"/>
  </enum>

  <format name="Sampler" struct="SamplerMessage" bits="32" strict="false">
    <field name="surface" bits="7:0"/>
    <field name="sampler" bits="11:8"/>
    <field name="op" bits="16:12" xe2="31 16:12" enum="SamplerOp"/>
    <field name="simd" bits="18:17" enum="SamplerWidth"/>
    <field name="header" bits="19"/>
    <field name="half_parameters" bits="29"/>
    <field name="half_response" bits="30"/>
  </format>

  <format name="SamplerHeader" struct="SamplerHeader" bits="32" strict="false">
    <field name="offset_r" bits="3:0" signed="true"/>
    <field name="offset_v" bits="7:4" signed="true"/>
    <field name="offset_u" bits="11:8" signed="true"/>
    <field name="disabled_channels" bits="15:12"/>
    <field name="gather_channel" bits="17:16"/>
  </format>

  <!-- The data port. Bit 32 is set for the second data cache's SFID. -->

  <enum name="DataPortOp" type="DataPortOp">
    <value name="oword_block_read" code="0x00"/>
    <value name="unaligned_oword_block_read" code="0x01"/>
    <value name="dword_scattered_read" code="0x03"/>
    <value name="byte_scattered_read" code="0x04"/>
    <value name="fence" code="0x07"/>
    <value name="oword_block_write" code="0x08"/>
    <value name="dword_scattered_write" code="0x0b"/>
    <value name="byte_scattered_write" code="0x0c"/>
    <value name="scratch_read" code="0x10"/>
    <value name="scratch_write" code="0x18"/>
    <value name="untyped_read" code="0x21"/>
    <value name="untyped_atomic" code="0x22"/>
    <value name="typed_read" code="0x25"/>
    <value name="typed_atomic" code="0x26"/>
    <value name="untyped_write" code="0x29"/>
    <value name="typed_write" code="0x2d"/>
    <value name="a64_byte_scattered_read" code="0x30"/>
    <value name="a64_untyped_read" code="0x31"/>
    <value name="a64_atomic" code="0x32"/>
    <value name="a64_oword_block_read" code="0x34"/>
    <value name="a64_oword_block_write" code="0x35"/>
    <value name="a64_untyped_write" code="0x39"/>
    <value name="a64_byte_scattered_write" code="0x3a"/>
    <value name="untyped_atomic_float" code="0x3b"/>
    <value name="a64_atomic_float" code="0x3d"/>
  </enum>

  <enum name="IntegerAtomic" type="LscOp">
    <value name="atomic_and" code="1"/>
    <value name="atomic_or" code="2"/>
    <value name="atomic_xor" code="3"/>
    <value name="atomic_store" code="4"/>
    <value name="atomic_inc" code="5"/>
    <value name="atomic_dec" code="6"/>
    <value name="atomic_add" code="7"/>
    <value name="atomic_sub" code="8"/>
    <value name="atomic_max" code="10"/>
    <value name="atomic_min" code="11"/>
    <value name="atomic_umax" code="12"/>
    <value name="atomic_umin" code="13"/>
    <value name="atomic_cmpxchg" code="14"/>
  </enum>

  <enum name="FloatAtomic" type="LscOp">
    <value name="atomic_fmax" code="1"/>
    <value name="atomic_fmin" code="2"/>
    <value name="atomic_fcmpxchg" code="3"/>
  </enum>

  <enum name="UntypedWidth" type="uint8_t">
    <value name="16" code="1"/>
    <value name="8" code="2"/>
  </enum>
  <enum name="ScatteredWidth" type="uint8_t">
    <value name="8" code="0"/>
    <value name="16" code="1"/>
  </enum>
  <enum name="AtomicWidth" type="uint8_t">
    <value name="16" code="0"/>
    <value name="8" code="1"/>
  </enum>
  <enum name="DataBytes" type="uint8_t">
    <value name="1" code="0"/>
    <value name="2" code="1"/>
    <value name="4" code="2"/>
    <value name="8" code="3"/>
  </enum>
  <enum name="ElementBytes" type="uint8_t">
    <value name="1" code="0"/>
    <value name="4" code="1"/>
    <value name="8" code="2"/>
  </enum>
  <enum name="AtomicBytes" type="uint8_t">
    <value name="4" code="0"/>
    <value name="8" code="1"/>
  </enum>
  <enum name="BlockOwords" type="uint8_t">
    <value name="1" code="0"/>
    <value name="2" code="2"/>
    <value name="4" code="3"/>
    <value name="8" code="4"/>
  </enum>

  <group name="Channels">
    <field name="channel_mask" bits="11:8" get="@channel_mask ^ 0xf"
           set="(@channel_mask = x ^ 0xf) != 0"/>
  </group>
  <group name="Block">
    <field name="block_bytes" bits="10:8" enum="BlockOwords" get="@block_bytes / 16"
           set="(@block_bytes = x * 16) != 0"/>
  </group>

  <format name="DataPort" struct="DataPortMessage" bits="64" strict="false">
    <field name="op" bits="32 18:14" enum="DataPortOp"/>
    <field name="header" bits="19"/>
    <choice>
      <when test="@op == DataPortOp::scratch_read || @op == DataPortOp::scratch_write">
        <field name="scratch_offset" bits="11:0 z5"/>
        <field name="block_bytes" bits="13:12" enum="DataBytes" get="@block_bytes / 32"
               set="(@block_bytes = x * 32) != 0"/>
      </when>
      <otherwise>
        <field name="surface" bits="7:0"/>
        <use group="DataPortControl"/>
      </otherwise>
    </choice>
  </format>

  <group name="DataPortControl">
    <choice>
      <when test="@op == DataPortOp::untyped_read || @op == DataPortOp::untyped_write ||
                  @op == DataPortOp::a64_untyped_read || @op == DataPortOp::a64_untyped_write">
        <use group="Channels"/>
        <field name="simd" bits="13:12" enum="UntypedWidth"/>
      </when>
      <when test="@op == DataPortOp::typed_read || @op == DataPortOp::typed_write">
        <use group="Channels"/>
        <field name="high_slots" bits="13:12" get="1 + @high_slots"
               set="(@high_slots = x == 2, x == 1 || x == 2)"/>
      </when>
      <when test="@op == DataPortOp::untyped_atomic">
        <field name="atomic" bits="11:8" enum="IntegerAtomic"/>
        <field name="simd" bits="12" enum="AtomicWidth"/>
        <field name="returns" bits="13"/>
      </when>
      <when test="@op == DataPortOp::untyped_atomic_float">
        <field name="atomic" bits="10:8" enum="FloatAtomic"/>
        <field name="simd" bits="12" enum="AtomicWidth"/>
        <field name="returns" bits="13"/>
      </when>
      <when test="@op == DataPortOp::typed_atomic">
        <field name="atomic" bits="11:8" enum="IntegerAtomic"/>
        <field name="high_slots" bits="12"/>
        <field name="returns" bits="13"/>
      </when>
      <when test="@op == DataPortOp::a64_atomic">
        <field name="atomic" bits="11:8" enum="IntegerAtomic"/>
        <field name="data_bytes" bits="12" enum="AtomicBytes"/>
        <field name="returns" bits="13"/>
      </when>
      <when test="@op == DataPortOp::a64_atomic_float">
        <field name="atomic" bits="10:8" enum="FloatAtomic"/>
        <field name="returns" bits="13"/>
      </when>
      <when test="@op == DataPortOp::byte_scattered_read || @op == DataPortOp::byte_scattered_write">
        <field name="simd" bits="8" enum="ScatteredWidth"/>
        <field name="data_bytes" bits="11:10" enum="DataBytes"/>
      </when>
      <when test="@op == DataPortOp::dword_scattered_read || @op == DataPortOp::dword_scattered_write">
        <field name="simd" bits="8" enum="ScatteredWidth"/>
        <pattern name="legacy SIMD mode" bits="9" value="1"/>
      </when>
      <when test="@op == DataPortOp::a64_byte_scattered_read ||
                  @op == DataPortOp::a64_byte_scattered_write">
        <field name="element_bytes" bits="9:8" enum="ElementBytes"/>
        <field name="data_bytes" bits="11:10" enum="DataBytes" get="@data_bytes / @element_bytes"
               set="(@data_bytes = x * @element_bytes) != 0"/>
        <field name="simd" bits="12" enum="ScatteredWidth"/>
      </when>
      <when test="@op == DataPortOp::a64_oword_block_read || @op == DataPortOp::a64_oword_block_write">
        <use group="Block"/>
        <field name="unaligned" bits="11"/>
        <pattern name="block kind" bits="12" value="0"/>
      </when>
      <when test="@op == DataPortOp::fence"><field name="returns" bits="13"/></when>
      <otherwise><use group="Block"/></otherwise>
    </choice>
  </group>

  <!-- LSC -->

  <enum name="LscOp" type="LscOp">
    <value name="load" code="0"/>
    <value name="load_cmask" code="2"/>
    <value name="store" code="4"/>
    <value name="store_cmask" code="6"/>
    <value name="atomic_inc" code="8"/>
    <value name="atomic_dec" code="9"/>
    <value name="atomic_load" code="10"/>
    <value name="atomic_store" code="11"/>
    <value name="atomic_add" code="12"/>
    <value name="atomic_sub" code="13"/>
    <value name="atomic_min" code="14"/>
    <value name="atomic_max" code="15"/>
    <value name="atomic_umin" code="16"/>
    <value name="atomic_umax" code="17"/>
    <value name="atomic_cmpxchg" code="18"/>
    <value name="atomic_fadd" code="19"/>
    <value name="atomic_fsub" code="20"/>
    <value name="atomic_fmin" code="21"/>
    <value name="atomic_fmax" code="22"/>
    <value name="atomic_fcmpxchg" code="23"/>
    <value name="atomic_and" code="24"/>
    <value name="atomic_or" code="25"/>
    <value name="atomic_xor" code="26"/>
    <value name="fence" code="31"/>
  </enum>

  <enum name="LscDataSize" type="LscDataSize">
    <value name="d8" code="0"/>
    <value name="d16" code="1"/>
    <value name="d32" code="2"/>
    <value name="d64" code="3"/>
    <value name="d8u32" code="4"/>
    <value name="d16u32" code="5"/>
  </enum>

  <enum name="LscAddressBytes" type="uint8_t">
    <value name="2" code="1"/>
    <value name="4" code="2"/>
    <value name="8" code="3"/>
  </enum>

  <enum name="LscComponents" type="uint8_t">
    <value name="1" code="0"/>
    <value name="2" code="1"/>
    <value name="3" code="2"/>
    <value name="4" code="3"/>
    <value name="8" code="4"/>
    <value name="16" code="5"/>
    <value name="32" code="6"/>
    <value name="64" code="7"/>
  </enum>

  <format name="Lsc" struct="LscMessage" bits="64" strict="false">
    <field name="op" bits="5:0" enum="LscOp"/>
    <choice>
      <when test="@op == LscOp::fence">
        <field name="address_bytes" bits="8:7" get="2" set="true"/>
        <field name="scope" bits="11:9"/>
        <field name="flush" bits="14:12"/>
        <field name="route_to_lsc" bits="18"/>
        <implied name="address_type" value="LscAddressType::flat"/>
      </when>
      <otherwise>
        <field name="address_bytes" bits="8:7" enum="LscAddressBytes"/>
        <field name="data_size" bits="11:9" enum="LscDataSize"/>
        <choice>
          <when test="has_cmask(@op)"><field name="channel_mask" bits="15:12"/></when>
          <otherwise>
            <field name="components" bits="14:12" enum="LscComponents"/>
            <field name="transpose" bits="15"/>
          </otherwise>
        </choice>
        <field name="cache" bits="19:17" xe2="19:16"/>
        <field name="address_type" bits="30:29"/>
        <choice>
          <when test="@address_type == LscAddressType::bti">
            <field name="surface" bits="63:56"/>
            <field name="offset" xe2="55:44" signed="true"/>
          </when>
          <when test="@address_type == LscAddressType::flat">
            <field name="offset" xe2="63:44" signed="true"/>
          </when>
        </choice>
      </otherwise>
    </choice>
  </format>

  <!-- Vertex and fragment stages -->

  <format name="UrbWrite" struct="UrbWriteMessage" bits="32" strict="false">
    <pattern name="operation" bits="3:0" value="7"/>
    <field name="slot" bits="14:4"/>
    <field name="channel_masks" bits="15"/>
    <field name="per_lane_offsets" bits="17"/>
    <pattern name="header" bits="19" value="1"/>
  </format>

  <!-- Bits 10:8, the kind of write, are worked out in messages.cpp. -->
  <format name="RenderTarget" struct="RenderTargetMessage" bits="64" strict="false">
    <field name="surface" bits="7:0"/>
    <field name="channel_offset" bits="11" get="@channel_offset / 16"
           set="(@channel_offset = x * 16, true)"/>
    <field name="last" bits="12"/>
    <field name="per_sample" bits="13"/>
    <pattern name="operation" bits="17:14" value="12"/>
    <field name="header" bits="19"/>
    <field name="target" gfx12="46:44" xe2="55:53"/>
    <field name="sample_mask" xe2="44"/>
    <field name="depth" xe2="45"/>
    <field name="stencil" xe2="46"/>
    <field name="source0_alpha" gfx12="47"/>
    <field name="null_target" gfx12="52"/>
  </format>

  <format name="Interpolator" struct="InterpolatorMessage" bits="32" strict="false">
    <field name="high_slots" bits="11"/>
    <field name="at" bits="13:12"/>
    <field name="noperspective" bits="14"/>
    <field name="simd" bits="16" enum="ScatteredWidth"/>
    <choice>
      <when test="@at == InterpolateAt::sample"><field name="sample" bits="7:4"/></when>
      <otherwise>
        <field name="offset_x" bits="3:0" signed="true"/>
        <field name="offset_y" bits="7:4" signed="true"/>
      </otherwise>
    </choice>
  </format>
</isa>
