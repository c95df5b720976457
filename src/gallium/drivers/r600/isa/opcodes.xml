<?xml version="1.0"?>
<opcodes>
  <!-- Three-source codes start at 0x100, and LDS operations at 0x200. -->
  <enum name="AluOp">
    <attribute name="sources" type="uint8_t" default="2"/>
    <attribute name="unit" type="Unit" default="Unit::any"/>
    <attribute name="cayman_unit" type="Unit" default="Unit::any"/>
    <attribute name="family" type="AluFamily" default="AluFamily::plain"/>
    <attribute name="condition" type="Condition" default="Condition::none"/>
    <attribute name="source_type" type="AluType" default="AluType::int_"/>
    <attribute name="result_type" type="AluType" default="AluType::int_"/>
    <attribute name="commutative" type="bool" default="false"/>
    <!-- Floats -->
    <value name="add" display="ADD" code="0x00" source_type="AluType::float_" result_type="AluType::float_" commutative="true"/>
    <value name="mul" display="MUL" code="0x01" source_type="AluType::float_" result_type="AluType::float_" commutative="true"/>
    <value name="mul_ieee" display="MUL_IEEE" code="0x02" source_type="AluType::float_" result_type="AluType::float_" commutative="true"/>
    <value name="max" display="MAX" code="0x03" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="min" display="MIN" code="0x04" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="max_dx10" display="MAX_DX10" code="0x05" source_type="AluType::float_" result_type="AluType::float_" commutative="true"/>
    <value name="min_dx10" display="MIN_DX10" code="0x06" source_type="AluType::float_" result_type="AluType::float_" commutative="true"/>
    <value name="fract" display="FRACT" code="0x10" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="trunc" display="TRUNC" code="0x11" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="ceil" display="CEIL" code="0x12" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="rndne" display="RNDNE" code="0x13" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="floor" display="FLOOR" code="0x14" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="mov" display="MOV" code="0x19" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="fma" display="FMA" code="0x107" source_type="AluType::float_" result_type="AluType::float_" sources="3" commutative="true" unit="Unit::vector"/>
    <value name="muladd" display="MULADD" code="0x114" source_type="AluType::float_" result_type="AluType::float_" sources="3" commutative="true"/>
    <value name="muladd_m2" display="MULADD_M2" code="0x115" source_type="AluType::float_" result_type="AluType::float_" sources="3" commutative="true"/>
    <value name="muladd_m4" display="MULADD_M4" code="0x116" source_type="AluType::float_" result_type="AluType::float_" sources="3" commutative="true"/>
    <value name="muladd_d2" display="MULADD_D2" code="0x117" source_type="AluType::float_" result_type="AluType::float_" sources="3" commutative="true"/>
    <value name="muladd_ieee" display="MULADD_IEEE" code="0x118" source_type="AluType::float_" result_type="AluType::float_" sources="3" commutative="true"/>
    <value name="exp_ieee" display="EXP_IEEE" code="0x81" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="log_clamped" display="LOG_CLAMPED" code="0x82" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="log_ieee" display="LOG_IEEE" code="0x83" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="recip_clamped" display="RECIP_CLAMPED" code="0x84" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="recip_ff" display="RECIP_FF" code="0x85" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="recip_ieee" display="RECIP_IEEE" code="0x86" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="recipsqrt_clamped" display="RECIPSQRT_CLAMPED" code="0x87" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="recipsqrt_ff" display="RECIPSQRT_FF" code="0x88" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="recipsqrt_ieee" display="RECIPSQRT_IEEE" code="0x89" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="sqrt_ieee" display="SQRT_IEEE" code="0x8a" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="sin" display="SIN" code="0x8d" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="cos" display="COS" code="0x8e" sources="1" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="mul_lit" display="MUL_LIT" code="0x11f" unit="Unit::trans" source_type="AluType::float_" result_type="AluType::float_" sources="3" cayman_unit="Unit::vector"/>
    <!-- Across slots -->
    <value name="dot4" display="DOT4" code="0xbe" unit="Unit::quad" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="dot4_ieee" display="DOT4_IEEE" code="0xbf" unit="Unit::quad" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="cube" display="CUBE" code="0xc0" unit="Unit::quad" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="max4" display="MAX4" code="0xc1" unit="Unit::quad" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="interp_xy" display="INTERP_XY" code="0xd6" unit="Unit::quad" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="interp_zw" display="INTERP_ZW" code="0xd7" unit="Unit::quad" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="interp_x" display="INTERP_X" code="0xd8" unit="Unit::pair" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="interp_z" display="INTERP_Z" code="0xd9" unit="Unit::pair" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="dot_ieee" display="DOT_IEEE" code="0xaf" unit="Unit::vector" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="dot" display="DOT" code="0xd0" unit="Unit::vector" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="mul_prev" display="MUL_PREV" code="0xd1" unit="Unit::vector" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="mul_ieee_prev" display="MUL_IEEE_PREV" code="0xd2" unit="Unit::vector" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="add_prev" display="ADD_PREV" code="0xd3" unit="Unit::vector" source_type="AluType::float_" result_type="AluType::float_" sources="1"/>
    <value name="muladd_prev" display="MULADD_PREV" code="0xd4" unit="Unit::vector" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="muladd_ieee_prev" display="MULADD_IEEE_PREV" code="0xd5" unit="Unit::vector" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="interp_load_p0" display="INTERP_LOAD_P0" code="0xe0" unit="Unit::vector" sources="1"/>
    <value name="interp_load_p10" display="INTERP_LOAD_P10" code="0xe1" unit="Unit::vector" sources="1"/>
    <value name="interp_load_p20" display="INTERP_LOAD_P20" code="0xe2" unit="Unit::vector" sources="1"/>
    <value name="mbcnt_32hi_int" display="MBCNT_32HI_INT" code="0xb3" unit="Unit::vector" sources="1"/>
    <value name="bcnt_accum_prev_int" display="BCNT_ACCUM_PREV_INT" code="0xb6" unit="Unit::vector" sources="1"/>
    <value name="mbcnt_32lo_accum_prev_int" display="MBCNT_32LO_ACCUM_PREV_INT" code="0xb7" unit="Unit::vector" sources="1"/>
    <value name="sad_accum_prev_uint" display="SAD_ACCUM_PREV_UINT" code="0xcf" unit="Unit::vector"/>
    <!-- Integers -->
    <value name="ashr_int" display="ASHR_INT" code="0x15"/>
    <value name="lshr_int" display="LSHR_INT" code="0x16"/>
    <value name="lshl_int" display="LSHL_INT" code="0x17"/>
    <value name="and_int" display="AND_INT" code="0x30" commutative="true"/>
    <value name="or_int" display="OR_INT" code="0x31" commutative="true"/>
    <value name="xor_int" display="XOR_INT" code="0x32" commutative="true"/>
    <value name="not_int" display="NOT_INT" code="0x33" sources="1"/>
    <value name="add_int" display="ADD_INT" code="0x34" commutative="true"/>
    <value name="sub_int" display="SUB_INT" code="0x35"/>
    <value name="max_int" display="MAX_INT" code="0x36" commutative="true"/>
    <value name="min_int" display="MIN_INT" code="0x37" commutative="true"/>
    <value name="max_uint" display="MAX_UINT" code="0x38" commutative="true"/>
    <value name="min_uint" display="MIN_UINT" code="0x39" commutative="true"/>
    <value name="bfrev_int" display="BFREV_INT" code="0x51" sources="1"/>
    <value name="addc_uint" display="ADDC_UINT" code="0x52" commutative="true"/>
    <value name="subb_uint" display="SUBB_UINT" code="0x53"/>
    <value name="mullo_int" display="MULLO_INT" code="0x8f" unit="Unit::trans" commutative="true" cayman_unit="Unit::quad"/>
    <value name="mulhi_int" display="MULHI_INT" code="0x90" unit="Unit::trans" commutative="true" cayman_unit="Unit::quad"/>
    <value name="mullo_uint" display="MULLO_UINT" code="0x91" unit="Unit::trans" commutative="true" cayman_unit="Unit::quad"/>
    <value name="mulhi_uint" display="MULHI_UINT" code="0x92" unit="Unit::trans" commutative="true" cayman_unit="Unit::quad"/>
    <value name="recip_int" display="RECIP_INT" code="0x93" unit="Unit::trans" sources="1" gens="cypress"/>
    <value name="recip_uint" display="RECIP_UINT" code="0x94" unit="Unit::trans" sources="1" gens="cypress"/>
    <value name="mul_int24" display="MUL_INT24" code="0x5b" unit="Unit::vector" commutative="true" gens="cayman"/>
    <value name="mulhi_int24" display="MULHI_INT24" code="0x5c" unit="Unit::vector" commutative="true" gens="cayman"/>
    <value name="bfm_int" display="BFM_INT" code="0xa0" unit="Unit::vector"/>
    <value name="bcnt_int" display="BCNT_INT" code="0xaa" unit="Unit::vector" sources="1"/>
    <value name="ffbh_uint" display="FFBH_UINT" code="0xab" unit="Unit::vector" sources="1"/>
    <value name="ffbl_int" display="FFBL_INT" code="0xac" unit="Unit::vector" sources="1"/>
    <value name="ffbh_int" display="FFBH_INT" code="0xad" unit="Unit::vector" sources="1"/>
    <value name="mulhi_uint24" display="MULHI_UINT24" code="0xb2" unit="Unit::vector" commutative="true"/>
    <value name="mul_uint24" display="MUL_UINT24" code="0xb5" unit="Unit::vector" commutative="true"/>
    <value name="bfe_uint" display="BFE_UINT" code="0x104" unit="Unit::vector" sources="3"/>
    <value name="bfe_int" display="BFE_INT" code="0x105" unit="Unit::vector" sources="3"/>
    <value name="bfi_int" display="BFI_INT" code="0x106" unit="Unit::vector" sources="3"/>
    <value name="muladd_int24" display="MULADD_INT24" code="0x108" unit="Unit::vector" sources="3" commutative="true" gens="cayman"/>
    <value name="lerp_uint" display="LERP_UINT" code="0x10b" unit="Unit::vector" sources="3"/>
    <value name="bit_align_int" display="BIT_ALIGN_INT" code="0x10c" unit="Unit::vector" sources="3"/>
    <value name="byte_align_int" display="BYTE_ALIGN_INT" code="0x10d" unit="Unit::vector" sources="3"/>
    <value name="sad_accum_uint" display="SAD_ACCUM_UINT" code="0x10e" unit="Unit::vector" sources="3"/>
    <value name="sad_accum_hi_uint" display="SAD_ACCUM_HI_UINT" code="0x10f" unit="Unit::vector" sources="3"/>
    <value name="muladd_uint24" display="MULADD_UINT24" code="0x110" unit="Unit::vector" sources="3" commutative="true"/>
    <!-- Conversions -->
    <value name="flt_to_int" display="FLT_TO_INT" code="0x50" sources="1" unit="Unit::vector" source_type="AluType::float_"/>
    <value name="flt_to_int_trunc" display="FLT_TO_INT_TRUNC" code="0x5d" sources="1" unit="Unit::vector" source_type="AluType::float_" gens="cayman"/>
    <value name="flt_to_int_rpi" display="FLT_TO_INT_RPI" code="0xb0" sources="1" unit="Unit::vector" source_type="AluType::float_"/>
    <value name="flt_to_int_floor" display="FLT_TO_INT_FLOOR" code="0xb1" sources="1" unit="Unit::vector" source_type="AluType::float_"/>
    <value name="flt_to_uint4" display="FLT_TO_UINT4" code="0xae" sources="1" unit="Unit::vector" source_type="AluType::float_"/>
    <value name="flt32_to_flt16" display="FLT32_TO_FLT16" code="0xa2" sources="1" unit="Unit::vector" source_type="AluType::float_"/>
    <value name="flt16_to_flt32" display="FLT16_TO_FLT32" code="0xa3" sources="1" unit="Unit::vector" result_type="AluType::float_"/>
    <value name="ubyte0_flt" display="UBYTE0_FLT" code="0xa4" sources="1" unit="Unit::vector" result_type="AluType::float_"/>
    <value name="ubyte1_flt" display="UBYTE1_FLT" code="0xa5" sources="1" unit="Unit::vector" result_type="AluType::float_"/>
    <value name="ubyte2_flt" display="UBYTE2_FLT" code="0xa6" sources="1" unit="Unit::vector" result_type="AluType::float_"/>
    <value name="ubyte3_flt" display="UBYTE3_FLT" code="0xa7" sources="1" unit="Unit::vector" result_type="AluType::float_"/>
    <value name="offset_to_flt" display="OFFSET_TO_FLT" code="0xb4" sources="1" unit="Unit::vector" result_type="AluType::float_"/>
    <value name="flt_to_uint" display="FLT_TO_UINT" code="0x9a" sources="1" unit="Unit::trans" source_type="AluType::float_" cayman_unit="Unit::vector"/>
    <value name="int_to_flt" display="INT_TO_FLT" code="0x9b" sources="1" unit="Unit::trans" result_type="AluType::float_" cayman_unit="Unit::vector"/>
    <value name="uint_to_flt" display="UINT_TO_FLT" code="0x9c" sources="1" unit="Unit::trans" result_type="AluType::float_" cayman_unit="Unit::vector"/>
    <!-- Comparisons -->
    <value name="sete" display="SETE" code="0x08" family="AluFamily::set_float" condition="Condition::e" source_type="AluType::float_" result_type="AluType::float_" commutative="true"/>
    <value name="setgt" display="SETGT" code="0x09" family="AluFamily::set_float" condition="Condition::gt" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="setge" display="SETGE" code="0x0a" family="AluFamily::set_float" condition="Condition::ge" source_type="AluType::float_" result_type="AluType::float_"/>
    <value name="setne" display="SETNE" code="0x0b" family="AluFamily::set_float" condition="Condition::ne" source_type="AluType::float_" result_type="AluType::float_" commutative="true"/>
    <value name="sete_dx10" display="SETE_DX10" code="0x0c" family="AluFamily::set" condition="Condition::e" source_type="AluType::float_" commutative="true"/>
    <value name="setgt_dx10" display="SETGT_DX10" code="0x0d" family="AluFamily::set" condition="Condition::gt" source_type="AluType::float_"/>
    <value name="setge_dx10" display="SETGE_DX10" code="0x0e" family="AluFamily::set" condition="Condition::ge" source_type="AluType::float_"/>
    <value name="setne_dx10" display="SETNE_DX10" code="0x0f" family="AluFamily::set" condition="Condition::ne" source_type="AluType::float_" commutative="true"/>
    <value name="sete_int" display="SETE_INT" code="0x3a" family="AluFamily::set" condition="Condition::e" commutative="true"/>
    <value name="setgt_int" display="SETGT_INT" code="0x3b" family="AluFamily::set" condition="Condition::gt"/>
    <value name="setge_int" display="SETGE_INT" code="0x3c" family="AluFamily::set" condition="Condition::ge"/>
    <value name="setne_int" display="SETNE_INT" code="0x3d" family="AluFamily::set" condition="Condition::ne" commutative="true"/>
    <value name="setgt_uint" display="SETGT_UINT" code="0x3e" family="AluFamily::set" condition="Condition::gt" source_type="AluType::uint"/>
    <value name="setge_uint" display="SETGE_UINT" code="0x3f" family="AluFamily::set" condition="Condition::ge" source_type="AluType::uint"/>
    <value name="cnde" display="CNDE" code="0x119" sources="3" family="AluFamily::select" condition="Condition::e" source_type="AluType::float_"/>
    <value name="cndgt" display="CNDGT" code="0x11a" sources="3" family="AluFamily::select" condition="Condition::gt" source_type="AluType::float_"/>
    <value name="cndge" display="CNDGE" code="0x11b" sources="3" family="AluFamily::select" condition="Condition::ge" source_type="AluType::float_"/>
    <value name="cnde_int" display="CNDE_INT" code="0x11c" sources="3" family="AluFamily::select" condition="Condition::e"/>
    <value name="cndgt_int" display="CNDGT_INT" code="0x11d" sources="3" family="AluFamily::select" condition="Condition::gt"/>
    <value name="cndge_int" display="CNDGE_INT" code="0x11e" sources="3" family="AluFamily::select" condition="Condition::ge"/>
    <value name="pred_sete" display="PRED_SETE" code="0x20" family="AluFamily::pred" condition="Condition::e" source_type="AluType::float_" commutative="true"/>
    <value name="pred_setgt" display="PRED_SETGT" code="0x21" family="AluFamily::pred" condition="Condition::gt" source_type="AluType::float_"/>
    <value name="pred_setge" display="PRED_SETGE" code="0x22" family="AluFamily::pred" condition="Condition::ge" source_type="AluType::float_"/>
    <value name="pred_setne" display="PRED_SETNE" code="0x23" family="AluFamily::pred" condition="Condition::ne" source_type="AluType::float_" commutative="true"/>
    <value name="pred_sete_int" display="PRED_SETE_INT" code="0x42" family="AluFamily::pred" condition="Condition::e" commutative="true"/>
    <value name="pred_setgt_int" display="PRED_SETGT_INT" code="0x43" family="AluFamily::pred" condition="Condition::gt"/>
    <value name="pred_setge_int" display="PRED_SETGE_INT" code="0x44" family="AluFamily::pred" condition="Condition::ge"/>
    <value name="pred_setne_int" display="PRED_SETNE_INT" code="0x45" family="AluFamily::pred" condition="Condition::ne" commutative="true"/>
    <value name="pred_setgt_uint" display="PRED_SETGT_UINT" code="0x1e" family="AluFamily::pred" condition="Condition::gt" source_type="AluType::uint"/>
    <value name="pred_setge_uint" display="PRED_SETGE_UINT" code="0x1f" family="AluFamily::pred" condition="Condition::ge" source_type="AluType::uint"/>
    <value name="kille" display="KILLE" code="0x2c" family="AluFamily::kill" condition="Condition::e" source_type="AluType::float_" commutative="true"/>
    <value name="killgt" display="KILLGT" code="0x2d" family="AluFamily::kill" condition="Condition::gt" source_type="AluType::float_"/>
    <value name="killge" display="KILLGE" code="0x2e" family="AluFamily::kill" condition="Condition::ge" source_type="AluType::float_"/>
    <value name="killne" display="KILLNE" code="0x2f" family="AluFamily::kill" condition="Condition::ne" source_type="AluType::float_" commutative="true"/>
    <value name="kille_int" display="KILLE_INT" code="0x46" family="AluFamily::kill" condition="Condition::e" commutative="true"/>
    <value name="killgt_int" display="KILLGT_INT" code="0x47" family="AluFamily::kill" condition="Condition::gt"/>
    <value name="killge_int" display="KILLGE_INT" code="0x48" family="AluFamily::kill" condition="Condition::ge"/>
    <value name="killne_int" display="KILLNE_INT" code="0x49" family="AluFamily::kill" condition="Condition::ne" commutative="true"/>
    <value name="killgt_uint" display="KILLGT_UINT" code="0x40" family="AluFamily::kill" condition="Condition::gt" source_type="AluType::uint"/>
    <value name="killge_uint" display="KILLGE_UINT" code="0x41" family="AluFamily::kill" condition="Condition::ge" source_type="AluType::uint"/>
    <value name="pred_set_inv" display="PRED_SET_INV" code="0x24" family="AluFamily::pred" sources="1"/>
    <value name="pred_set_pop" display="PRED_SET_POP" code="0x25" family="AluFamily::pred"/>
    <value name="pred_set_clr" display="PRED_SET_CLR" code="0x26" family="AluFamily::pred" sources="0"/>
    <value name="pred_set_restore" display="PRED_SET_RESTORE" code="0x27" family="AluFamily::pred" sources="1"/>
    <value name="pred_sete_push" display="PRED_SETE_PUSH" code="0x28" family="AluFamily::pred"/>
    <value name="pred_setgt_push" display="PRED_SETGT_PUSH" code="0x29" family="AluFamily::pred"/>
    <value name="pred_setge_push" display="PRED_SETGE_PUSH" code="0x2a" family="AluFamily::pred"/>
    <value name="pred_setne_push" display="PRED_SETNE_PUSH" code="0x2b" family="AluFamily::pred"/>
    <value name="pred_sete_push_int" display="PRED_SETE_PUSH_INT" code="0x4a" family="AluFamily::pred"/>
    <value name="pred_setgt_push_int" display="PRED_SETGT_PUSH_INT" code="0x4b" family="AluFamily::pred"/>
    <value name="pred_setge_push_int" display="PRED_SETGE_PUSH_INT" code="0x4c" family="AluFamily::pred"/>
    <value name="pred_setne_push_int" display="PRED_SETNE_PUSH_INT" code="0x4d" family="AluFamily::pred"/>
    <value name="pred_setlt_push_int" display="PRED_SETLT_PUSH_INT" code="0x4e" family="AluFamily::pred"/>
    <value name="pred_setle_push_int" display="PRED_SETLE_PUSH_INT" code="0x4f" family="AluFamily::pred"/>
    <!-- Doubles -->
    <value name="recip_64" display="RECIP_64" code="0x95" unit="Unit::trans"/>
    <value name="recip_clamped_64" display="RECIP_CLAMPED_64" code="0x96" unit="Unit::trans"/>
    <value name="recipsqrt_64" display="RECIPSQRT_64" code="0x97" unit="Unit::trans"/>
    <value name="recipsqrt_clamped_64" display="RECIPSQRT_CLAMPED_64" code="0x98" unit="Unit::trans"/>
    <value name="sqrt_64" display="SQRT_64" code="0x99" unit="Unit::trans"/>
    <value name="sete_64" display="SETE_64" code="0xb8" unit="Unit::vector"/>
    <value name="setne_64" display="SETNE_64" code="0xb9" unit="Unit::vector"/>
    <value name="setgt_64" display="SETGT_64" code="0xba" unit="Unit::vector"/>
    <value name="setge_64" display="SETGE_64" code="0xbb" unit="Unit::vector"/>
    <value name="min_64" display="MIN_64" code="0xbc" unit="Unit::vector"/>
    <value name="max_64" display="MAX_64" code="0xbd" unit="Unit::vector"/>
    <value name="frexp_64" display="FREXP_64" code="0xc4" unit="Unit::vector" sources="1"/>
    <value name="ldexp_64" display="LDEXP_64" code="0xc5" unit="Unit::vector"/>
    <value name="fract_64" display="FRACT_64" code="0xc6" unit="Unit::vector" sources="1"/>
    <value name="pred_setgt_64" display="PRED_SETGT_64" code="0xc7" unit="Unit::vector"/>
    <value name="pred_sete_64" display="PRED_SETE_64" code="0xc8" unit="Unit::vector"/>
    <value name="pred_setge_64" display="PRED_SETGE_64" code="0xc9" unit="Unit::vector"/>
    <value name="mul_64" display="MUL_64" code="0xca" unit="Unit::vector"/>
    <value name="add_64" display="ADD_64" code="0xcb" unit="Unit::vector"/>
    <value name="flt64_to_flt32" display="FLT64_TO_FLT32" code="0xcd" unit="Unit::vector" sources="1"/>
    <value name="flt32_to_flt64" display="FLT32_TO_FLT64" code="0xce" unit="Unit::vector" sources="1"/>
    <value name="cndne_64" display="CNDNE_64" code="0x109" unit="Unit::vector" sources="3"/>
    <value name="fma_64" display="FMA_64" code="0x10a" unit="Unit::vector" sources="3"/>
    <!-- State -->
    <value name="nop" display="ALU_NOP" code="0x1a" sources="0"/>
    <value name="group_barrier" display="GROUP_BARRIER" code="0x54" family="AluFamily::state" sources="0"/>
    <value name="group_seq_begin" display="GROUP_SEQ_BEGIN" code="0x55" family="AluFamily::state" sources="0" gens="cypress"/>
    <value name="group_seq_end" display="GROUP_SEQ_END" code="0x56" family="AluFamily::state" sources="0" gens="cypress"/>
    <value name="set_mode" display="SET_MODE" code="0x57" family="AluFamily::state"/>
    <value name="set_cf_idx0" display="SET_CF_IDX0" code="0x58" family="AluFamily::state" sources="0" gens="cypress"/>
    <value name="set_cf_idx1" display="SET_CF_IDX1" code="0x59" family="AluFamily::state" sources="0" gens="cypress"/>
    <value name="set_lds_size" display="SET_LDS_SIZE" code="0x5a" family="AluFamily::state"/>
    <value name="mova_int" display="MOVA_INT" code="0xcc" family="AluFamily::state" sources="1" unit="Unit::vector"/>
    <!-- Local data share -->
    <value name="lds_add" display="LDS_ADD" code="0x200" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_sub" display="LDS_SUB" code="0x201" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_rsub" display="LDS_RSUB" code="0x202" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_inc" display="LDS_INC" code="0x203" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_dec" display="LDS_DEC" code="0x204" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_min_int" display="LDS_MIN_INT" code="0x205" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_max_int" display="LDS_MAX_INT" code="0x206" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_min_uint" display="LDS_MIN_UINT" code="0x207" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_max_uint" display="LDS_MAX_UINT" code="0x208" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_and" display="LDS_AND" code="0x209" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_or" display="LDS_OR" code="0x20a" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_xor" display="LDS_XOR" code="0x20b" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_mskor" display="LDS_MSKOR" code="0x20c" unit="Unit::vector" family="AluFamily::lds" sources="3"/>
    <value name="lds_write" display="LDS_WRITE" code="0x20d" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_write_rel" display="LDS_WRITE_REL" code="0x20e" unit="Unit::vector" family="AluFamily::lds" sources="3"/>
    <value name="lds_write2" display="LDS_WRITE2" code="0x20f" unit="Unit::vector" family="AluFamily::lds" sources="3"/>
    <value name="lds_cmp_store" display="LDS_CMP_STORE" code="0x210" unit="Unit::vector" family="AluFamily::lds" sources="3"/>
    <value name="lds_cmp_store_spf" display="LDS_CMP_STORE_SPF" code="0x211" unit="Unit::vector" family="AluFamily::lds" sources="3"/>
    <value name="lds_byte_write" display="LDS_BYTE_WRITE" code="0x212" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_short_write" display="LDS_SHORT_WRITE" code="0x213" unit="Unit::vector" family="AluFamily::lds"/>
    <value name="lds_add_ret" display="LDS_ADD_RET" code="0x220" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_sub_ret" display="LDS_SUB_RET" code="0x221" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_rsub_ret" display="LDS_RSUB_RET" code="0x222" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_inc_ret" display="LDS_INC_RET" code="0x223" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_dec_ret" display="LDS_DEC_RET" code="0x224" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_min_int_ret" display="LDS_MIN_INT_RET" code="0x225" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_max_int_ret" display="LDS_MAX_INT_RET" code="0x226" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_min_uint_ret" display="LDS_MIN_UINT_RET" code="0x227" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_max_uint_ret" display="LDS_MAX_UINT_RET" code="0x228" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_and_ret" display="LDS_AND_RET" code="0x229" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_or_ret" display="LDS_OR_RET" code="0x22a" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_xor_ret" display="LDS_XOR_RET" code="0x22b" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_mskor_ret" display="LDS_MSKOR_RET" code="0x22c" unit="Unit::vector" family="AluFamily::lds_return" sources="3"/>
    <value name="lds_xchg_ret" display="LDS_XCHG_RET" code="0x22d" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_xchg_rel_ret" display="LDS_XCHG_REL_RET" code="0x22e" unit="Unit::vector" family="AluFamily::lds_return" sources="3"/>
    <value name="lds_xchg2_ret" display="LDS_XCHG2_RET" code="0x22f" unit="Unit::vector" family="AluFamily::lds_return" sources="3"/>
    <value name="lds_cmp_xchg_ret" display="LDS_CMP_XCHG_RET" code="0x230" unit="Unit::vector" family="AluFamily::lds_return" sources="3"/>
    <value name="lds_cmp_xchg_spf_ret" display="LDS_CMP_XCHG_SPF_RET" code="0x231" unit="Unit::vector" family="AluFamily::lds_return" sources="3"/>
    <value name="lds_read_ret" display="LDS_READ_RET" code="0x232" unit="Unit::vector" family="AluFamily::lds_return" sources="1"/>
    <value name="lds_read_rel_ret" display="LDS_READ_REL_RET" code="0x233" unit="Unit::vector" family="AluFamily::lds_return" sources="1"/>
    <value name="lds_read2_ret" display="LDS_READ2_RET" code="0x234" unit="Unit::vector" family="AluFamily::lds_return"/>
    <value name="lds_readwrite_ret" display="LDS_READWRITE_RET" code="0x235" unit="Unit::vector" family="AluFamily::lds_return" sources="3"/>
    <value name="lds_byte_read_ret" display="LDS_BYTE_READ_RET" code="0x236" unit="Unit::vector" family="AluFamily::lds_return" sources="1"/>
    <value name="lds_ubyte_read_ret" display="LDS_UBYTE_READ_RET" code="0x237" unit="Unit::vector" family="AluFamily::lds_return" sources="1"/>
    <value name="lds_short_read_ret" display="LDS_SHORT_READ_RET" code="0x238" unit="Unit::vector" family="AluFamily::lds_return" sources="1"/>
    <value name="lds_ushort_read_ret" display="LDS_USHORT_READ_RET" code="0x239" unit="Unit::vector" family="AluFamily::lds_return" sources="1"/>
  </enum>

  <!-- The codes of ALU clauses start at 0x100. -->
  <enum name="CfOp">
    <attribute name="kind" type="CfKind" default="CfKind::flow"/>
    <attribute name="jumps" type="bool" default="false"/>
    <value name="nop" display="NOP" code="0x00"/>
    <value name="call_fs" display="CALL_FS" code="0x13"/>
    <value name="ret" display="RET" code="0x14"/>
    <value name="emit_vertex" display="EMIT_VERTEX" code="0x15"/>
    <value name="emit_cut_vertex" display="EMIT_CUT_VERTEX" code="0x16"/>
    <value name="cut_vertex" display="CUT_VERTEX" code="0x17"/>
    <value name="kill" display="KILL" code="0x18"/>
    <value name="wait_ack" display="WAIT_ACK" code="0x1a"/>
    <value name="wave_sync" display="WAVE_SYNC" code="0x1e"/>
    <value name="halt" display="HALT" code="0x1f"/>
    <value name="cf_end" display="CF_END" code="0x20" gens="cayman"/>
    <value name="lds_dealloc" display="LDS_DEALLOC" code="0x21" gens="cayman"/>
    <value name="loop_start" display="LOOP_START" code="0x04" jumps="true"/>
    <value name="loop_end" display="LOOP_END" code="0x05" jumps="true"/>
    <value name="loop_start_dx10" display="LOOP_START_DX10" code="0x06" jumps="true"/>
    <value name="loop_start_no_al" display="LOOP_START_NO_AL" code="0x07" jumps="true"/>
    <value name="loop_continue" display="LOOP_CONTINUE" code="0x08" jumps="true"/>
    <value name="loop_break" display="LOOP_BREAK" code="0x09" jumps="true"/>
    <value name="jump" display="JUMP" code="0x0a" jumps="true"/>
    <value name="push" display="PUSH" code="0x0b" jumps="true"/>
    <value name="else_" display="ELSE" code="0x0d" jumps="true"/>
    <value name="pop" display="POP" code="0x0e" jumps="true"/>
    <value name="call" display="CALL" code="0x12" jumps="true"/>
    <value name="jumptable" display="JUMPTABLE" code="0x1d" jumps="true"/>
    <value name="push_wqm" display="PUSH_WQM" code="0x22" jumps="true" gens="cayman"/>
    <value name="pop_wqm" display="POP_WQM" code="0x23" jumps="true" gens="cayman"/>
    <value name="else_wqm" display="ELSE_WQM" code="0x24" jumps="true" gens="cayman"/>
    <value name="jump_any" display="JUMP_ANY" code="0x25" jumps="true" gens="cayman"/>
    <value name="tex" display="TEX" code="0x01" kind="CfKind::fetch"/>
    <value name="vtx" display="VTX" code="0x02" kind="CfKind::fetch" gens="cypress"/>
    <value name="tex_ack" display="TEX_ACK" code="0x1b" kind="CfKind::fetch"/>
    <value name="vtx_ack" display="VTX_ACK" code="0x1c" kind="CfKind::fetch" gens="cypress"/>
    <value name="alu" display="ALU" code="0x108" kind="CfKind::alu"/>
    <value name="alu_push_before" display="ALU_PUSH_BEFORE" code="0x109" kind="CfKind::alu"/>
    <value name="alu_pop_after" display="ALU_POP_AFTER" code="0x10a" kind="CfKind::alu"/>
    <value name="alu_pop2_after" display="ALU_POP2_AFTER" code="0x10b" kind="CfKind::alu"/>
    <value name="alu_continue" display="ALU_CONTINUE" code="0x10d" kind="CfKind::alu" gens="cypress"/>
    <value name="alu_break" display="ALU_BREAK" code="0x10e" kind="CfKind::alu" gens="cypress"/>
    <value name="alu_valid_pixel_mode" display="ALU_VALID_PIXEL_MODE" code="0x10e" kind="CfKind::alu" gens="cayman"/>
    <value name="alu_else_after" display="ALU_ELSE_AFTER" code="0x10f" kind="CfKind::alu"/>
    <value name="alu_ext" display="ALU_EXT" code="0x10c" kind="CfKind::alu_ext"/>
    <value name="export_" display="EXPORT" code="0x53" kind="CfKind::export_"/>
    <value name="export_done" display="EXPORT_DONE" code="0x54" kind="CfKind::export_"/>
    <value name="mem_stream0_buf0" display="MEM_STREAM0_BUF0" code="0x40" kind="CfKind::memory"/>
    <value name="mem_stream0_buf1" display="MEM_STREAM0_BUF1" code="0x41" kind="CfKind::memory"/>
    <value name="mem_stream0_buf2" display="MEM_STREAM0_BUF2" code="0x42" kind="CfKind::memory"/>
    <value name="mem_stream0_buf3" display="MEM_STREAM0_BUF3" code="0x43" kind="CfKind::memory"/>
    <value name="mem_stream1_buf0" display="MEM_STREAM1_BUF0" code="0x44" kind="CfKind::memory"/>
    <value name="mem_stream1_buf1" display="MEM_STREAM1_BUF1" code="0x45" kind="CfKind::memory"/>
    <value name="mem_stream1_buf2" display="MEM_STREAM1_BUF2" code="0x46" kind="CfKind::memory"/>
    <value name="mem_stream1_buf3" display="MEM_STREAM1_BUF3" code="0x47" kind="CfKind::memory"/>
    <value name="mem_stream2_buf0" display="MEM_STREAM2_BUF0" code="0x48" kind="CfKind::memory"/>
    <value name="mem_stream2_buf1" display="MEM_STREAM2_BUF1" code="0x49" kind="CfKind::memory"/>
    <value name="mem_stream2_buf2" display="MEM_STREAM2_BUF2" code="0x4a" kind="CfKind::memory"/>
    <value name="mem_stream2_buf3" display="MEM_STREAM2_BUF3" code="0x4b" kind="CfKind::memory"/>
    <value name="mem_stream3_buf0" display="MEM_STREAM3_BUF0" code="0x4c" kind="CfKind::memory"/>
    <value name="mem_stream3_buf1" display="MEM_STREAM3_BUF1" code="0x4d" kind="CfKind::memory"/>
    <value name="mem_stream3_buf2" display="MEM_STREAM3_BUF2" code="0x4e" kind="CfKind::memory"/>
    <value name="mem_stream3_buf3" display="MEM_STREAM3_BUF3" code="0x4f" kind="CfKind::memory"/>
    <value name="mem_scratch" display="MEM_SCRATCH" code="0x50" kind="CfKind::memory"/>
    <value name="mem_ring" display="MEM_RING" code="0x52" kind="CfKind::memory"/>
    <value name="mem_export" display="MEM_EXPORT" code="0x55" kind="CfKind::memory"/>
    <value name="mem_ring1" display="MEM_RING1" code="0x58" kind="CfKind::memory"/>
    <value name="mem_ring2" display="MEM_RING2" code="0x59" kind="CfKind::memory"/>
    <value name="mem_ring3" display="MEM_RING3" code="0x5a" kind="CfKind::memory"/>
    <value name="mem_rat" display="MEM_RAT" code="0x56" kind="CfKind::rat"/>
    <value name="mem_rat_cacheless" display="MEM_RAT_CACHELESS" code="0x57" kind="CfKind::rat"/>
  </enum>

  <enum name="FetchOp">
    <attribute name="kind" type="FetchKind" default="FetchKind::texture"/>
    <attribute name="level" type="FetchLevel" default="FetchLevel::none"/>
    <attribute name="compares" type="bool" default="false"/>
    <value name="vfetch" display="VFETCH" code="0x00" kind="FetchKind::buffer"/>
    <value name="get_buffer_resinfo" display="GET_BUFFER_RESINFO" code="0x0e" kind="FetchKind::buffer"/>
    <value name="read_scratch" display="READ_SCRATCH" code="0x02" kind="FetchKind::scratch"/>
    <value name="ld" display="LD" code="0x03"/>
    <value name="get_texture_resinfo" display="GET_TEXTURE_RESINFO" code="0x04"/>
    <value name="get_number_of_samples" display="GET_NUMBER_OF_SAMPLES" code="0x05"/>
    <value name="get_lod" display="GET_LOD" code="0x06" level="FetchLevel::implicit"/>
    <value name="get_gradients_h" display="GET_GRADIENTS_H" code="0x07"/>
    <value name="get_gradients_v" display="GET_GRADIENTS_V" code="0x08"/>
    <value name="set_texture_offsets" display="SET_TEXTURE_OFFSETS" code="0x09"/>
    <value name="keep_gradients" display="KEEP_GRADIENTS" code="0x0a"/>
    <value name="set_gradients_h" display="SET_GRADIENTS_H" code="0x0b"/>
    <value name="set_gradients_v" display="SET_GRADIENTS_V" code="0x0c"/>
    <value name="pass" display="PASS" code="0x0d"/>
    <value name="sample" display="SAMPLE" code="0x10" level="FetchLevel::implicit"/>
    <value name="sample_l" display="SAMPLE_L" code="0x11" level="FetchLevel::explicit_"/>
    <value name="sample_lb" display="SAMPLE_LB" code="0x12" level="FetchLevel::bias"/>
    <value name="sample_lz" display="SAMPLE_LZ" code="0x13" level="FetchLevel::zero"/>
    <value name="sample_g" display="SAMPLE_G" code="0x14" level="FetchLevel::gradients"/>
    <value name="gather4" display="GATHER4" code="0x15" level="FetchLevel::gather"/>
    <value name="sample_g_lb" display="SAMPLE_G_LB" code="0x16"/>
    <value name="gather4_o" display="GATHER4_O" code="0x17" level="FetchLevel::gather"/>
    <value name="sample_c" display="SAMPLE_C" code="0x18" level="FetchLevel::implicit" compares="true"/>
    <value name="sample_c_l" display="SAMPLE_C_L" code="0x19" level="FetchLevel::explicit_" compares="true"/>
    <value name="sample_c_lb" display="SAMPLE_C_LB" code="0x1a" level="FetchLevel::bias" compares="true"/>
    <value name="sample_c_lz" display="SAMPLE_C_LZ" code="0x1b" level="FetchLevel::zero" compares="true"/>
    <value name="sample_c_g" display="SAMPLE_C_G" code="0x1c" level="FetchLevel::gradients" compares="true"/>
    <value name="gather4_c" display="GATHER4_C" code="0x1d" level="FetchLevel::gather" compares="true"/>
    <value name="sample_c_g_lb" display="SAMPLE_C_G_LB" code="0x1e" compares="true"/>
    <value name="gather4_c_o" display="GATHER4_C_O" code="0x1f" level="FetchLevel::gather" compares="true"/>
  </enum>

  <enum name="RatOp">
    <value name="nop" display="NOP" code="0x00"/>
    <value name="store_typed" display="STORE_TYPED" code="0x01"/>
    <value name="store_raw" display="STORE_RAW" code="0x02"/>
    <value name="cmpxchg_int" display="CMPXCHG_INT" code="0x04"/>
    <value name="add" display="ADD" code="0x07"/>
    <value name="sub" display="SUB" code="0x08"/>
    <value name="rsub" display="RSUB" code="0x09"/>
    <value name="min_int" display="MIN_INT" code="0x0a"/>
    <value name="min_uint" display="MIN_UINT" code="0x0b"/>
    <value name="max_int" display="MAX_INT" code="0x0c"/>
    <value name="max_uint" display="MAX_UINT" code="0x0d"/>
    <value name="and_" display="AND" code="0x0e"/>
    <value name="or_" display="OR" code="0x0f"/>
    <value name="xor_" display="XOR" code="0x10"/>
    <value name="mskor" display="MSKOR" code="0x11"/>
    <value name="inc_uint" display="INC_UINT" code="0x12"/>
    <value name="dec_uint" display="DEC_UINT" code="0x13"/>
    <value name="store_dword" display="STORE_DWORD" code="0x14" gens="cayman"/>
    <value name="nop_rtn" display="NOP_RTN" code="0x20"/>
    <value name="xchg_rtn" display="XCHG_RTN" code="0x22"/>
    <value name="cmpxchg_int_rtn" display="CMPXCHG_INT_RTN" code="0x24"/>
    <value name="add_rtn" display="ADD_RTN" code="0x27"/>
    <value name="sub_rtn" display="SUB_RTN" code="0x28"/>
    <value name="rsub_rtn" display="RSUB_RTN" code="0x29"/>
    <value name="min_int_rtn" display="MIN_INT_RTN" code="0x2a"/>
    <value name="min_uint_rtn" display="MIN_UINT_RTN" code="0x2b"/>
    <value name="max_int_rtn" display="MAX_INT_RTN" code="0x2c"/>
    <value name="max_uint_rtn" display="MAX_UINT_RTN" code="0x2d"/>
    <value name="and_rtn" display="AND_RTN" code="0x2e"/>
    <value name="or_rtn" display="OR_RTN" code="0x2f"/>
    <value name="xor_rtn" display="XOR_RTN" code="0x30"/>
    <value name="mskor_rtn" display="MSKOR_RTN" code="0x31"/>
    <value name="inc_uint_rtn" display="INC_UINT_RTN" code="0x32"/>
    <value name="dec_uint_rtn" display="DEC_UINT_RTN" code="0x33"/>
  </enum>
</opcodes>
