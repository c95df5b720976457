<?xml version="1.0"?>
<!-- Evergreen and Cayman. The members that fields name are those of instruction.h. -->
<isa namespace="caprock::r600" generations="cypress cayman" generation_type="Chip">
  <include header="gallium/drivers/r600/isa/op_traits.h"/>
  <include source="gallium/drivers/r600/isa/instruction.h"/>
  <import file="opcodes.xml"/>

  <!-- ALU -->

  <group name="Source">
    <field name="src[{n}].sel" bits="{sel}"/>
    <field name="src[{n}].rel" bits="{rel}"/>
    <field name="src[{n}].chan" bits="{chan}"/>
  </group>

  <group name="AluCommon">
    <use group="Source" n="0" sel="8:0" rel="9" chan="11:10"/>
    <use group="Source" n="1" sel="21:13" rel="22" chan="24:23"/>
    <field name="index_mode" bits="28:26"/>
    <field name="pred_sel" bits="30:29"/>
    <field name="last" bits="31"/>
    <field name="bank_swizzle" bits="52:50"/>
    <field name="dst_chan" bits="62:61"/>
  </group>

  <group name="AluArithmetic">
    <use group="AluCommon"/>
    <field name="src[0].neg" bits="12"/>
    <field name="src[1].neg" bits="25"/>
    <field name="dst_gpr" bits="59:53"/>
    <field name="dst_rel" bits="60"/>
    <field name="clamp" bits="63"/>
  </group>

  <format name="AluOp2" bits="64" struct="AluInst">
    <field name="op" bits="46:39" enum="AluOp"/>
    <use group="AluArithmetic"/>
    <field name="src[0].abs" bits="32"/>
    <field name="src[1].abs" bits="33"/>
    <field name="update_exec_mask" bits="34"/>
    <field name="update_pred" bits="35"/>
    <field name="write" bits="36"/>
    <field name="omod" bits="38:37"/>
  </format>

  <format name="AluOp3" bits="64" struct="AluInst">
    <field name="op" bits="49:45" enum="AluOp" bias="256"/>
    <use group="AluArithmetic"/>
    <use group="Source" n="2" sel="40:32" rel="41" chan="43:42"/>
    <field name="src[2].neg" bits="44"/>
  </format>

  <format name="AluLds" bits="64" struct="AluInst">
    <pattern name="LDS_IDX_OP" bits="49:45" value="17"/>
    <field name="op" bits="58:53" enum="AluOp" bias="512"/>
    <use group="AluCommon"/>
    <use group="Source" n="2" sel="40:32" rel="41" chan="43:42"/>
    <field name="lds_offset" bits="25 12 63 60 44 59"/>
  </format>

  <!-- Control flow -->

  <group name="Kcache">
    <field name="kcache[{a}].bank" bits="25:22"/>
    <field name="kcache[{b}].bank" bits="29:26"/>
    <field name="kcache[{a}].lines" bits="31:30"/>
    <field name="kcache[{b}].lines" bits="33:32"/>
    <field name="kcache[{a}].first_line" bits="41:34"/>
    <field name="kcache[{b}].first_line" bits="49:42"/>
  </group>

  <format name="CfAlu" bits="64" struct="CfInst">
    <field name="op" bits="61:58" enum="CfOp" bias="256"/>
    <field name="barrier" bits="63"/>
    <choice>
      <when test="@op == CfOp::alu_ext">
        <use group="Kcache" a="2" b="3"/>
        <field name="kcache[0].bank_index" bits="5:4"/>
        <field name="kcache[1].bank_index" bits="7:6"/>
        <field name="kcache[2].bank_index" bits="9:8"/>
        <field name="kcache[3].bank_index" bits="11:10"/>
      </when>
      <otherwise>
        <field name="addr" bits="21:0"/>
        <use group="Kcache" a="0" b="1"/>
        <field name="count" bits="56:50"/>
        <field name="alt_const" bits="57"/>
        <field name="whole_quad_mode" bits="62"/>
      </otherwise>
    </choice>
  </format>

  <group name="Write">
    <field name="type" bits="14:13"/>
    <field name="gpr" bits="21:15"/>
    <field name="gpr_rel" bits="22"/>
    <field name="index_gpr" bits="29:23"/>
    <field name="elem_size" bits="31:30"/>
    <field name="burst_count" bits="51:48"/>
    <field name="mark" bits="62"/>
  </group>

  <group name="MemoryWrite">
    <use group="Write"/>
    <field name="array_size" bits="43:32"/>
    <field name="comp_mask" bits="47:44"/>
  </group>

  <format name="Cf" bits="64" struct="CfInst">
    <field name="op" bits="61:54" enum="CfOp"/>
    <field name="valid_pixel_mode" bits="52"/>
    <!-- Reserved on Cayman, where LLVM sets it all the same. -->
    <field name="end_of_program" bits="53"/>
    <field name="barrier" bits="63"/>
    <choice>
      <when test="@info().kind == CfKind::export_">
        <use group="Write"/>
        <field name="array_base" bits="12:0"/>
        <field name="swizzle[0]" bits="34:32"/>
        <field name="swizzle[1]" bits="37:35"/>
        <field name="swizzle[2]" bits="40:38"/>
        <field name="swizzle[3]" bits="43:41"/>
      </when>
      <when test="@info().kind == CfKind::memory">
        <use group="MemoryWrite"/>
        <field name="array_base" bits="12:0"/>
      </when>
      <when test="@info().kind == CfKind::rat">
        <use group="MemoryWrite"/>
        <field name="rat_id" bits="3:0"/>
        <field name="rat_op" bits="9:4" enum="RatOp"/>
        <field name="rat_index" bits="12:11"/>
      </when>
      <otherwise>
        <field name="addr" bits="23:0"/>
        <field name="jumptable_sel" bits="26:24"/>
        <field name="pop_count" bits="34:32"/>
        <field name="cf_const" bits="39:35"/>
        <field name="cond" bits="41:40"/>
        <field name="count" bits="47:42"/>
        <field name="whole_quad_mode" bits="62" gens="cypress"/>
      </otherwise>
    </choice>
  </format>

  <!-- Fetches -->

  <group name="DataFormat">
    <field name="src_sel[0]" bits="25:24"/>
    <field name="data_format" bits="59:54"/>
    <field name="num_format" bits="61:60"/>
    <field name="format_signed" bits="62"/>
    <field name="srf_mode" bits="63"/>
    <field name="endian_swap" bits="81:80"/>
  </group>

  <format name="Fetch" bits="128" struct="FetchInst">
    <field name="op" bits="4:0" enum="FetchOp"/>
    <field name="whole_quad" bits="7"/>
    <field name="src_gpr" bits="22:16"/>
    <field name="src_rel" bits="23"/>
    <field name="dst_gpr" bits="38:32"/>
    <field name="dst_rel" bits="39"/>
    <field name="dst_sel[0]" bits="43:41"/>
    <field name="dst_sel[1]" bits="46:44"/>
    <field name="dst_sel[2]" bits="49:47"/>
    <field name="dst_sel[3]" bits="52:50"/>
    <choice>
      <when test="@info().kind == FetchKind::texture">
        <field name="inst_mod" bits="6:5"/>
        <field name="resource" bits="15:8"/>
        <field name="alt_const" bits="24"/>
        <field name="resource_index" bits="26:25"/>
        <field name="sampler_index" bits="28:27"/>
        <field name="lod_bias" bits="59:53" signed="true"/>
        <field name="normalized[0]" bits="60"/>
        <field name="normalized[1]" bits="61"/>
        <field name="normalized[2]" bits="62"/>
        <field name="normalized[3]" bits="63"/>
        <field name="texel_offset[0]" bits="68:64" signed="true"/>
        <field name="texel_offset[1]" bits="73:69" signed="true"/>
        <field name="texel_offset[2]" bits="78:74" signed="true"/>
        <field name="sampler" bits="83:79"/>
        <field name="src_sel[0]" bits="86:84"/>
        <field name="src_sel[1]" bits="89:87"/>
        <field name="src_sel[2]" bits="92:90"/>
        <field name="src_sel[3]" bits="95:93"/>
      </when>
      <when test="@info().kind == FetchKind::scratch">
        <use group="DataFormat"/>
        <field name="elem_size" bits="6:5"/>
        <pattern name="the memory operation" bits="10:8" value="0"/>
        <field name="uncached" bits="11"/>
        <field name="indexed" bits="12"/>
        <field name="src_sel[1]" bits="14:13"/>
        <field name="burst_count" bits="29:26"/>
        <field name="lds_request" bits="30"/>
        <field name="coalesced" bits="31"/>
        <field name="array_base" bits="76:64"/>
        <field name="array_size" bits="95:84"/>
      </when>
      <otherwise>
        <use group="DataFormat"/>
        <field name="fetch_type" bits="6:5"/>
        <field name="resource" bits="15:8"/>
        <field name="mega_fetch_count" bits="31:26" gens="cypress"/>
        <field name="src_sel[1]" bits="27:26" gens="cayman"/>
        <field name="structured_read" bits="29:28" gens="cayman"/>
        <field name="lds_request" bits="30" gens="cayman"/>
        <field name="coalesced" bits="31" gens="cayman"/>
        <field name="use_const_fields" bits="53"/>
        <field name="offset" bits="79:64"/>
        <field name="no_stride" bits="82"/>
        <field name="mega_fetch" bits="83" gens="cypress"/>
        <field name="alt_const" bits="84"/>
        <field name="resource_index" bits="86:85"/>
      </otherwise>
    </choice>
  </format>
</isa>
