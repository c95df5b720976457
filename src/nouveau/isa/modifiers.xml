<?xml version="1.0"?>
<!-- The values of modifier fields. They print in upper case. -->
<isa>
  <!-- What sources a, b and c are: register, immediate, constant or uniform register. -->
  <enum name="Form">
    <value name="rrr" code="1"/>
    <value name="rri" code="2"/>
    <value name="rrc" code="3"/>
    <value name="rir" code="4"/>
    <value name="rcr" code="5"/>
    <value name="rur" code="6"/>
    <value name="rru" code="7"/>
  </enum>

  <enum name="Round">
    <value name="rn" code="0"/>
    <value name="rm" code="1"/>
    <value name="rp" code="2"/>
    <value name="rz" code="3"/>
  </enum>

  <!-- Bits 0 to 3 accept less, equal, greater and unordered. -->
  <enum name="Compare">
    <value name="f" code="0"/>
    <value name="lt" code="1"/>
    <value name="eq" code="2"/>
    <value name="le" code="3"/>
    <value name="gt" code="4"/>
    <value name="ne" code="5"/>
    <value name="ge" code="6"/>
    <value name="num" code="7"/>
    <value name="nan" code="8"/>
    <value name="ltu" code="9"/>
    <value name="equ" code="10"/>
    <value name="leu" code="11"/>
    <value name="gtu" code="12"/>
    <value name="neu" code="13"/>
    <value name="geu" code="14"/>
    <value name="t" code="15"/>
  </enum>

  <enum name="Combine">
    <value name="and_" code="0"/>
    <value name="or_" code="1"/>
    <value name="xor_" code="2"/>
  </enum>

  <enum name="MathFunction">
    <value name="cos" code="0"/>
    <value name="sin" code="1"/>
    <value name="ex2" code="2"/>
    <value name="lg2" code="3"/>
    <value name="rcp" code="4"/>
    <value name="rsq" code="5"/>
    <value name="rcp64h" code="6"/>
    <value name="rsq64h" code="7"/>
    <value name="sqrt" code="8"/>
    <value name="tanh" code="9"/>
  </enum>

  <enum name="ShiftType">
    <value name="s64" code="0"/>
    <value name="u64" code="1"/>
    <value name="s32" code="2"/>
    <value name="u32" code="3"/>
  </enum>

  <enum name="AccessSize">
    <value name="u8" code="0"/>
    <value name="s8" code="1"/>
    <value name="u16" code="2"/>
    <value name="s16" code="3"/>
    <value name="b32" code="4" display=""/>
    <value name="b64" code="5" display="64"/>
    <value name="b128" code="6" display="128"/>
  </enum>

  <enum name="Eviction">
    <value name="ef" code="0"/>
    <value name="normal" code="1" display=""/>
    <value name="el" code="2"/>
    <value name="lu" code="3"/>
    <value name="eu" code="4"/>
    <value name="na" code="5"/>
  </enum>

  <enum name="AtomicOp">
    <value name="add" code="0"/>
    <value name="min" code="1"/>
    <value name="max" code="2"/>
    <value name="inc" code="3"/>
    <value name="dec" code="4"/>
    <value name="and_" code="5"/>
    <value name="or_" code="6"/>
    <value name="xor_" code="7"/>
    <value name="exch" code="8"/>
    <value name="count" code="10" sm90="11" display="popc.inc.32"/>
  </enum>

  <enum name="AtomicType">
    <value name="u32" code="0" display=""/>
    <value name="s32" code="1"/>
    <value name="u64" code="2" display="64"/>
    <value name="f32" code="3" display="f32.ftz.rn"/>
    <value name="s64" code="5"/>
    <value name="f64" code="6" display="f64.rn"/>
  </enum>

  <enum name="Reduction">
    <value name="and_" code="0" display=""/>
    <value name="or_" code="1"/>
    <value name="xor_" code="2"/>
    <value name="sum" code="3"/>
    <value name="min" code="4"/>
    <value name="max" code="5"/>
  </enum>

  <enum name="ShuffleMode">
    <value name="idx" code="0"/>
    <value name="up" code="1"/>
    <value name="down" code="2"/>
    <value name="bfly" code="3"/>
  </enum>

  <enum name="VoteMode">
    <value name="all" code="0"/>
    <value name="any" code="1"/>
    <value name="eq" code="2"/>
  </enum>

  <enum name="PixelValue">
    <value name="count" code="0" display=""/>
    <value name="covmask" code="1"/>
    <value name="centroid_offset" code="2"/>
    <value name="my_index" code="3"/>
  </enum>

  <enum name="CacheOp">
    <value name="pf1" code="0"/>
    <value name="pf2" code="1"/>
    <value name="wb" code="2"/>
    <value name="iv" code="3"/>
    <value name="ivall" code="4"/>
    <value name="rs" code="5"/>
  </enum>

  <enum name="FenceScope">
    <value name="cta" code="0"/>
    <value name="sm" code="1"/>
    <value name="gpu" code="2"/>
    <value name="sys" code="3"/>
  </enum>

  <enum name="InterpolationMode">
    <value name="pass" code="0"/>
    <value name="constant" code="1"/>
    <value name="state" code="2"/>
  </enum>

  <enum name="SamplePlace">
    <value name="center" code="0" display=""/>
    <value name="centroid" code="1"/>
    <value name="offset" code="2"/>
  </enum>

  <enum name="TextureDim">
    <value name="d1" code="0" display="1d"/>
    <value name="d2" code="1" display="2d"/>
    <value name="d3" code="2" display="3d"/>
    <value name="cube" code="3"/>
    <value name="array_1d" code="4"/>
    <value name="array_2d" code="5"/>
    <value name="array_cube" code="7"/>
  </enum>

  <enum name="LodMode">
    <value name="implicit" code="0" display=""/>
    <value name="lz" code="1"/>
    <value name="lb" code="2"/>
    <value name="ll" code="3"/>
  </enum>

  <enum name="TextureQuery">
    <value name="dimension" code="0"/>
    <value name="texture_type" code="1"/>
  </enum>

  <enum name="SurfaceDim">
    <value name="d1" code="0" display="1d"/>
    <value name="buffer" code="1" display="1d_buffer"/>
    <value name="array_1d" code="2" display="1d_array"/>
    <value name="d2" code="3" display="2d"/>
    <value name="array_2d" code="4" display="2d_array"/>
    <value name="d3" code="5" display="3d"/>
  </enum>

  <!-- Special registers print as they stand here. -->
  <enum name="Special">
    <value name="laneid" code="0" display="SR_LANEID"/>
    <value name="thread_kill" code="19" display="SR_THREAD_KILL"/>
    <value name="tid" code="32" display="SR_TID"/>
    <value name="tid_x" code="33" display="SR_TID.X"/>
    <value name="tid_y" code="34" display="SR_TID.Y"/>
    <value name="tid_z" code="35" display="SR_TID.Z"/>
    <value name="ctaid_x" code="37" display="SR_CTAID.X"/>
    <value name="ctaid_y" code="38" display="SR_CTAID.Y"/>
    <value name="ctaid_z" code="39" display="SR_CTAID.Z"/>
    <value name="eqmask" code="56" display="SR_EQMASK"/>
    <value name="ltmask" code="57" display="SR_LTMASK"/>
    <value name="lemask" code="58" display="SR_LEMASK"/>
    <value name="gtmask" code="59" display="SR_GTMASK"/>
    <value name="gemask" code="60" display="SR_GEMASK"/>
    <value name="cga_cta_id" code="136" display="SR_CgaCtaId"/>
    <value name="zero" code="255" display="SRZ"/>
  </enum>
</isa>
