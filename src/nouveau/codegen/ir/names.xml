<?xml version="1.0"?>
<!-- nv50_ir's names, those of older chips included. The last six operations are Volta's. -->
<isa namespace="caprock::nouveau" generations="sm75 sm86 sm90" generation_type="Chip">
  <include header="nouveau/codegen/ir/traits.h"/>
  <include header="nouveau/isa/syntax.h"/>

  <enum name="Op">
    <attribute name="kind" type="OpKind" default="OpKind::plain"/>
    <attribute name="shape" type="Shape" default="Shape::absent"/>
    <attribute name="has_effect" type="bool" default="false"/>
    <attribute name="sub_ops" type="SubOpNames" default="SubOpNames::none"/>
    <value name="nop" shape="Shape::registers"/>
    <value name="phi" kind="OpKind::pseudo" shape="Shape::copies"/>
    <value name="union_" kind="OpKind::pseudo"/>
    <value name="split" kind="OpKind::pseudo" shape="Shape::copies"/>
    <value name="merge" kind="OpKind::pseudo" shape="Shape::copies"/>
    <value name="consec" kind="OpKind::pseudo"/>
    <value name="mov" shape="Shape::unary"/>
    <value name="ld" shape="Shape::registers" sub_ops="SubOpNames::locking"/>
    <value name="st" shape="Shape::registers" has_effect="true" sub_ops="SubOpNames::locking"/>
    <value name="add" shape="Shape::commutative"/>
    <value name="sub"/>
    <value name="mul" shape="Shape::commutative"/>
    <value name="div"/>
    <value name="mod"/>
    <value name="mad" shape="Shape::multiply_add"/>
    <value name="fma" shape="Shape::multiply_add"/>
    <value name="sad"/>
    <value name="shladd" shape="Shape::binary"/>
    <value name="abs" shape="Shape::unary"/>
    <value name="neg" shape="Shape::unary"/>
    <value name="not_" shape="Shape::unary"/>
    <value name="and_" shape="Shape::commutative"/>
    <value name="or_" shape="Shape::commutative"/>
    <value name="xor_" shape="Shape::commutative"/>
    <value name="shl" shape="Shape::ternary"/>
    <value name="shr" shape="Shape::ternary"/>
    <value name="max" shape="Shape::commutative"/>
    <value name="min" shape="Shape::commutative"/>
    <value name="sat" shape="Shape::unary"/>
    <value name="ceil" shape="Shape::unary"/>
    <value name="floor" shape="Shape::unary"/>
    <value name="trunc" shape="Shape::unary"/>
    <value name="cvt" shape="Shape::unary"/>
    <value name="set_and" display="set and" kind="OpKind::compare" shape="Shape::commutative"/>
    <value name="set_or" display="set or" kind="OpKind::compare" shape="Shape::commutative"/>
    <value name="set_xor" display="set xor" kind="OpKind::compare" shape="Shape::commutative"/>
    <value name="set" kind="OpKind::compare" shape="Shape::commutative"/>
    <value name="selp" shape="Shape::commutative"/>
    <value name="slct" kind="OpKind::compare"/>
    <value name="rcp" shape="Shape::unary" sub_ops="SubOpNames::reciprocal"/>
    <value name="rsq" shape="Shape::unary" sub_ops="SubOpNames::reciprocal"/>
    <value name="lg2" shape="Shape::unary"/>
    <value name="sin" shape="Shape::unary"/>
    <value name="cos" shape="Shape::unary"/>
    <value name="ex2" shape="Shape::unary"/>
    <value name="exp"/>
    <value name="log"/>
    <value name="presin"/>
    <value name="preex2"/>
    <value name="sqrt" shape="Shape::unary"/>
    <value name="pow"/>
    <value name="bra" kind="OpKind::flow" shape="Shape::registers" has_effect="true"/>
    <value name="call" kind="OpKind::flow" has_effect="true"/>
    <value name="ret" kind="OpKind::flow" has_effect="true"/>
    <value name="cont" kind="OpKind::flow" has_effect="true"/>
    <value name="break_" kind="OpKind::flow" shape="Shape::registers" has_effect="true"/>
    <value name="preret" kind="OpKind::flow" has_effect="true"/>
    <value name="precont" kind="OpKind::flow" has_effect="true"/>
    <value name="prebreak" kind="OpKind::flow" has_effect="true"/>
    <value name="brkpt" kind="OpKind::flow" has_effect="true"/>
    <value name="joinat" kind="OpKind::flow" shape="Shape::registers" has_effect="true"/>
    <value name="join" kind="OpKind::flow" shape="Shape::registers" has_effect="true"/>
    <value name="discard" shape="Shape::registers" has_effect="true"/>
    <value name="exit" kind="OpKind::flow" shape="Shape::copies" has_effect="true"/>
    <value name="membar" shape="Shape::registers" has_effect="true"/>
    <value name="vfetch" shape="Shape::registers"/>
    <value name="pfetch"/>
    <value name="afetch"/>
    <value name="export_" shape="Shape::registers" has_effect="true"/>
    <value name="linterp" shape="Shape::registers"/>
    <value name="pinterp"/>
    <value name="emit" has_effect="true" sub_ops="SubOpNames::emit"/>
    <value name="restart" has_effect="true"/>
    <value name="tex" kind="OpKind::texture" shape="Shape::registers"/>
    <value name="texbias" kind="OpKind::texture" shape="Shape::registers"/>
    <value name="texlod" kind="OpKind::texture" shape="Shape::registers"/>
    <value name="texfetch" kind="OpKind::texture" shape="Shape::registers"/>
    <value name="texquery" kind="OpKind::texture" shape="Shape::registers"/>
    <value name="texgrad" kind="OpKind::texture" shape="Shape::registers"/>
    <value name="texgather" kind="OpKind::texture" shape="Shape::registers"/>
    <value name="texquerylod" kind="OpKind::texture" shape="Shape::registers"/>
    <value name="texcsaa" kind="OpKind::texture"/>
    <value name="texprep" kind="OpKind::texture"/>
    <value name="suldb" kind="OpKind::texture"/>
    <value name="suldp" kind="OpKind::texture" shape="Shape::registers"/>
    <value name="sustb" kind="OpKind::texture" has_effect="true"/>
    <value name="sustp" kind="OpKind::texture" shape="Shape::registers" has_effect="true"/>
    <value name="suredb" kind="OpKind::texture" has_effect="true" sub_ops="SubOpNames::atomic"/>
    <value name="suredp" kind="OpKind::texture" shape="Shape::registers" has_effect="true" sub_ops="SubOpNames::atomic"/>
    <value name="sulea" kind="OpKind::texture"/>
    <value name="subfm" sub_ops="SubOpNames::subfm"/>
    <value name="suclamp"/>
    <value name="sueau"/>
    <value name="suq" kind="OpKind::texture"/>
    <value name="madsp"/>
    <value name="texbar" has_effect="true"/>
    <value name="dfdx"/>
    <value name="dfdy"/>
    <value name="rdsv" shape="Shape::registers"/>
    <value name="wrsv" has_effect="true"/>
    <value name="pixld" shape="Shape::registers" sub_ops="SubOpNames::pixel"/>
    <value name="quadop" shape="Shape::registers"/>
    <value name="quadon" has_effect="true"/>
    <value name="quadpop" has_effect="true"/>
    <value name="popcnt" shape="Shape::unary"/>
    <value name="insbf"/>
    <value name="extbf"/>
    <value name="bfind" shape="Shape::unary"/>
    <value name="permt" shape="Shape::ternary"/>
    <value name="atom" shape="Shape::registers" has_effect="true" sub_ops="SubOpNames::atomic"/>
    <value name="bar" shape="Shape::registers" has_effect="true" sub_ops="SubOpNames::barrier"/>
    <value name="vadd"/>
    <value name="vavg"/>
    <value name="vmin"/>
    <value name="vmax"/>
    <value name="vsad"/>
    <value name="vset"/>
    <value name="vshr"/>
    <value name="vshl"/>
    <value name="vsel"/>
    <value name="cctl" shape="Shape::registers" has_effect="true" sub_ops="SubOpNames::cache"/>
    <value name="shfl" shape="Shape::registers" sub_ops="SubOpNames::shuffle"/>
    <value name="vote" shape="Shape::registers"/>
    <value name="bufq"/>
    <value name="lop3" display="lop3 lut" shape="Shape::commutative"/>
    <value name="shf" shape="Shape::ternary"/>
    <value name="sgxt" shape="Shape::binary"/>
    <value name="bmsk" shape="Shape::binary"/>
    <value name="brev" shape="Shape::unary"/>
    <value name="dp4a" shape="Shape::binary"/>
  </enum>

  <enum name="DataType">
    <attribute name="bytes" type="uint8_t" default="0"/>
    <value name="none" display="-"/>
    <value name="u8" bytes="1"/>
    <value name="s8" bytes="1"/>
    <value name="u16" bytes="2"/>
    <value name="s16" bytes="2"/>
    <value name="u32" bytes="4"/>
    <value name="s32" bytes="4"/>
    <value name="u64" bytes="8"/>
    <value name="s64" bytes="8"/>
    <value name="f16" bytes="2"/>
    <value name="f32" bytes="4"/>
    <value name="f64" bytes="8"/>
    <value name="b96" bytes="12"/>
    <value name="b128" bytes="16"/>
  </enum>

  <enum name="RoundMode">
    <value name="nearest" display=""/>
    <value name="rm"/>
    <value name="rz"/>
    <value name="rp"/>
    <value name="rni"/>
    <value name="rmi"/>
    <value name="rzi"/>
    <value name="rpi"/>
  </enum>

  <!-- The first sixteen are in the order of the machine's Compare. -->
  <enum name="CondCode">
    <value name="never"/>
    <value name="lt"/>
    <value name="eq"/>
    <value name="le"/>
    <value name="gt"/>
    <value name="ne"/>
    <value name="ge"/>
    <value name="num"/>
    <value name="nan"/>
    <value name="ltu"/>
    <value name="equ"/>
    <value name="leu"/>
    <value name="gtu"/>
    <value name="neu"/>
    <value name="geu"/>
    <value name="always" display=""/>
    <value name="no"/>
    <value name="nc"/>
    <value name="ns"/>
    <value name="na"/>
    <value name="a"/>
    <value name="s"/>
    <value name="c"/>
    <value name="o"/>
  </enum>

  <enum name="Semantic">
    <value name="position" display="POSITION"/>
    <value name="vertex_id" display="VERTEX_ID"/>
    <value name="instance_id" display="INSTANCE_ID"/>
    <value name="invocation_id" display="INVOCATION_ID"/>
    <value name="primitive_id" display="PRIMITIVE_ID"/>
    <value name="vertex_count" display="VERTEX_COUNT"/>
    <value name="layer" display="LAYER"/>
    <value name="viewport_index" display="VIEWPORT_INDEX"/>
    <value name="viewport_mask" display="VIEWPORT_MASK"/>
    <value name="y_dir" display="Y_DIR"/>
    <value name="face" display="FACE"/>
    <value name="point_size" display="POINT_SIZE"/>
    <value name="point_coord" display="POINT_COORD"/>
    <value name="clip_distance" display="CLIP_DISTANCE"/>
    <value name="sample_index" display="SAMPLE_INDEX"/>
    <value name="sample_pos" display="SAMPLE_POS"/>
    <value name="sample_mask" display="SAMPLE_MASK"/>
    <value name="tess_outer" display="TESS_OUTER"/>
    <value name="tess_inner" display="TESS_INNER"/>
    <value name="tess_coord" display="TESS_COORD"/>
    <value name="tid" display="TID"/>
    <value name="combined_tid" display="COMBINED_TID"/>
    <value name="ctaid" display="CTAID"/>
    <value name="ntid" display="NTID"/>
    <value name="gridid" display="GRIDID"/>
    <value name="nctaid" display="NCTAID"/>
    <value name="laneid" display="LANEID"/>
    <value name="physid" display="PHYSID"/>
    <value name="nphysid" display="NPHYSID"/>
    <value name="clock" display="CLOCK"/>
    <value name="lbase" display="LBASE"/>
    <value name="sbase" display="SBASE"/>
    <value name="vertex_stride" display="VERTEX_STRIDE"/>
    <value name="invocation_info" display="INVOCATION_INFO"/>
    <value name="thread_kill" display="THREAD_KILL"/>
    <value name="basevertex" display="BASEVERTEX"/>
    <value name="baseinstance" display="BASEINSTANCE"/>
    <value name="drawid" display="DRAWID"/>
    <value name="work_dim" display="WORK_DIM"/>
    <value name="lanemask_eq" display="LANEMASK_EQ"/>
    <value name="lanemask_lt" display="LANEMASK_LT"/>
    <value name="lanemask_le" display="LANEMASK_LE"/>
    <value name="lanemask_gt" display="LANEMASK_GT"/>
    <value name="lanemask_ge" display="LANEMASK_GE"/>
  </enum>

  <enum name="TexTarget">
    <attribute name="axes" type="uint8_t" default="2"/>
    <attribute name="is_array" type="bool" default="false"/>
    <attribute name="is_cube" type="bool" default="false"/>
    <attribute name="is_shadow" type="bool" default="false"/>
    <attribute name="is_multisampled" type="bool" default="false"/>
    <value name="d1" display="1D" axes="1"/>
    <value name="d2" display="2D"/>
    <value name="d2_ms" display="2D_MS" is_multisampled="true"/>
    <value name="d3" display="3D" axes="3"/>
    <value name="cube" display="CUBE" axes="3" is_cube="true"/>
    <value name="d1_shadow" display="1D_SHADOW" axes="1" is_shadow="true"/>
    <value name="d2_shadow" display="2D_SHADOW" is_shadow="true"/>
    <value name="cube_shadow" display="CUBE_SHADOW" axes="3" is_cube="true" is_shadow="true"/>
    <value name="d1_array" display="1D_ARRAY" axes="1" is_array="true"/>
    <value name="d2_array" display="2D_ARRAY" is_array="true"/>
    <value name="d2_ms_array" display="2D_MS_ARRAY" is_array="true" is_multisampled="true"/>
    <value name="cube_array" display="CUBE_ARRAY" axes="3" is_array="true" is_cube="true"/>
    <value name="d1_array_shadow" display="1D_ARRAY_SHADOW" axes="1" is_array="true" is_shadow="true"/>
    <value name="d2_array_shadow" display="2D_ARRAY_SHADOW" is_array="true" is_shadow="true"/>
    <value name="rect" display="RECT"/>
    <value name="rect_shadow" display="RECT_SHADOW" is_shadow="true"/>
    <value name="cube_array_shadow" display="CUBE_ARRAY_SHADOW" axes="3" is_array="true" is_cube="true" is_shadow="true"/>
    <value name="buffer" display="BUFFER" axes="1"/>
  </enum>

  <enum name="EdgeType">
    <value name="tree"/>
    <value name="forward"/>
    <value name="back"/>
    <value name="cross"/>
  </enum>

  <enum name="InterpMode">
    <value name="pass"/>
    <value name="mul"/>
    <value name="flat"/>
    <value name="sc"/>
  </enum>

  <enum name="InterpPlace">
    <value name="center" display=""/>
    <value name="cent"/>
    <value name="off"/>
    <value name="samp"/>
  </enum>
</isa>
