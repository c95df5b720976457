<?xml version="1.0"?>
<!-- The codes of the EU's enumerated fields. Names are those of Intel's assembler. -->
<values>
  <enum name="Opcode" type="Opcode">
    <attribute name="form" type="Form" default="Form::binary"/>
    <value name="illegal" code="0x00" form="Form::bare"/>
    <value name="nop" code="0x7e" gfx12="0x60" form="Form::bare"/>
    <value name="sync" gfx12="0x01" form="Form::sync"/>
    <value name="wait" code="0x30" gfx12="-" form="Form::sync"/>

    <value name="mov" code="0x01" gfx12="0x61" form="Form::unary"/>
    <value name="sel" code="0x02" gfx12="0x62"/>
    <value name="movi" code="0x03" gfx12="0x63" form="Form::unary"/>
    <value name="not_" code="0x04" gfx12="0x64" form="Form::unary"/>
    <value name="and_" code="0x05" gfx12="0x65"/>
    <value name="or_" code="0x06" gfx12="0x66"/>
    <value name="xor_" code="0x07" gfx12="0x67"/>
    <value name="shr" code="0x08" gfx12="0x68"/>
    <value name="shl" code="0x09" gfx12="0x69"/>
    <value name="asr" code="0x0c" gfx12="0x6c"/>
    <value name="ror" gfx12="0x6e"/>
    <value name="rol" gfx12="0x6f"/>
    <value name="cmp" code="0x10" gfx12="0x70"/>
    <value name="cmpn" code="0x11" gfx12="0x71"/>
    <value name="csel" code="0x12" gfx12="0x72" form="Form::ternary"/>

    <value name="bfrev" code="0x17" gfx12="0x77" form="Form::unary"/>
    <value name="bfe" code="0x18" gfx12="0x78" form="Form::ternary"/>
    <value name="bfi1" code="0x19" gfx12="0x79"/>
    <value name="bfi2" code="0x1a" gfx12="0x7a" form="Form::ternary"/>
    <value name="bfn" xehp="0x6b" form="Form::ternary"/>
    <value name="lzd" code="0x4a" form="Form::unary"/>
    <value name="fbh" code="0x4b" form="Form::unary"/>
    <value name="fbl" code="0x4c" form="Form::unary"/>
    <value name="cbit" code="0x4d" form="Form::unary"/>

    <value name="add" code="0x40"/>
    <value name="add3" xehp="0x52" form="Form::ternary"/>
    <value name="addc" code="0x4e"/>
    <value name="subb" code="0x4f"/>
    <value name="avg" code="0x42"/>
    <value name="mul" code="0x41"/>
    <value name="mac" code="0x48"/>
    <value name="mach" code="0x49"/>
    <value name="macl" xehpc="0x53"/>
    <value name="mad" code="0x5b" form="Form::ternary"/>
    <value name="madm" xehpc="0x5d" form="Form::ternary"/>
    <value name="dpas" xehp="0x59" form="Form::ternary"/>
    <value name="dpasw" code="0x5a" gens="xehp" form="Form::ternary"/>
    <value name="lrp" code="0x5c" gfx12="-" form="Form::ternary"/>
    <value name="dp4a" gfx12="0x58" form="Form::ternary"/>
    <value name="line" code="0x59" gfx12="-"/>
    <value name="pln" code="0x5a" gfx12="-"/>
    <value name="frc" code="0x43" form="Form::unary"/>
    <value name="rndu" code="0x44" form="Form::unary"/>
    <value name="rndd" code="0x45" form="Form::unary"/>
    <value name="rnde" code="0x46" form="Form::unary"/>
    <value name="rndz" code="0x47" form="Form::unary"/>
    <value name="math" code="0x38" form="Form::math"/>

    <value name="jmpi" code="0x20" form="Form::jump"/>
    <value name="if_" code="0x22" form="Form::jump_uip"/>
    <value name="else_" code="0x24" form="Form::jump_uip"/>
    <value name="endif" code="0x25" form="Form::jump"/>
    <value name="while_" code="0x27" form="Form::jump"/>
    <value name="break_" code="0x28" form="Form::jump_uip"/>
    <value name="cont" code="0x29" form="Form::jump_uip"/>
    <value name="halt" code="0x2a" form="Form::jump_uip"/>
    <value name="goto_" code="0x2e" form="Form::jump_uip"/>
    <value name="call" gfx12="0x2c" form="Form::jump"/>
    <value name="ret" gfx12="0x2d" form="Form::unary"/>
    <value name="join" code="0x2f" form="Form::jump"/>

    <value name="send" code="0x31" form="Form::send"/>
    <value name="sendc" code="0x32" form="Form::send"/>
    <value name="sends" code="0x33" gfx12="-" form="Form::send"/>
    <value name="sendsc" code="0x34" gfx12="-" form="Form::send"/>
  </enum>

  <enum name="RegisterType" type="Type">
    <value name="ub" code="4" gfx12="0"/>
    <value name="uw" code="2" gfx12="1"/>
    <value name="ud" code="0" gfx12="2"/>
    <value name="uq" code="8" gfx12="3"/>
    <value name="b" code="5" gfx12="4"/>
    <value name="w" code="3" gfx12="5"/>
    <value name="d" code="1" gfx12="6"/>
    <value name="q" code="9" gfx12="7"/>
    <value name="hf" code="10" gfx12="9"/>
    <value name="f" code="7" gfx12="10"/>
    <value name="df" code="6" gfx12="11"/>
    <value name="bf" xehp="13"/>
    <value name="uv"/>
    <value name="v"/>
    <value name="vf"/>
  </enum>

  <enum name="ImmediateType" type="Type">
    <value name="uv" code="4" gfx12="0"/>
    <value name="uw" code="2" gfx12="1"/>
    <value name="ud" code="0" gfx12="2"/>
    <value name="uq" code="8" gfx12="3"/>
    <value name="v" code="6" gfx12="4"/>
    <value name="w" code="3" gfx12="5"/>
    <value name="d" code="1" gfx12="6"/>
    <value name="q" code="9" gfx12="7"/>
    <value name="vf" code="5" gfx12="8"/>
    <value name="hf" code="11" gfx12="9"/>
    <value name="f" code="7" gfx12="10"/>
    <value name="df" code="10" gfx12="11"/>
  </enum>

  <enum name="Align16Type" type="Type">
    <value name="f" code="0" gens="gfx9"/>
    <value name="d" code="1" gens="gfx9"/>
    <value name="ud" code="2" gens="gfx9"/>
    <value name="df" code="3" gens="gfx9"/>
    <value name="hf" code="4" gens="gfx9"/>
  </enum>

  <!-- The float bit, the rest of the type, then two bits that halve or quarter a byte. -->
  <enum name="Precision" type="Precision">
    <value name="u8" display="ub" xehp="0"/>
    <value name="u4" xehp="1"/>
    <value name="u2" xehp="2"/>
    <value name="s8" display="b" xehp="16"/>
    <value name="s4" xehp="17"/>
    <value name="s2" xehp="18"/>
    <value name="hf" xehp="36"/>
    <value name="bf" xehp="52"/>
    <value name="tf32" xehpc="56"/>
    <value name="bf8"/>
    <value name="hf8"/>
  </enum>

  <enum name="File" type="RegFile">
    <value name="arf" code="0"/>
    <value name="grf" code="1"/>
    <value name="imm" code="3"/>
  </enum>

  <!-- From Gfx12 one bit marks an immediate, and another tells the two register files apart. -->
  <enum name="IsImmediate" type="RegFile" aliases="true">
    <value name="grf" code="0"/>
    <value name="arf" code="0"/>
    <value name="imm" code="1"/>
  </enum>

  <enum name="Log2" type="uint8_t">
    <value name="1" code="0"/>
    <value name="2" code="1"/>
    <value name="4" code="2"/>
    <value name="8" code="3"/>
    <value name="16" code="4"/>
    <value name="32" code="5"/>
  </enum>

  <enum name="SystolicDepth" type="uint8_t">
    <value name="2" code="1"/>
    <value name="4" code="2"/>
    <value name="8" code="3"/>
  </enum>

  <enum name="Stride" type="uint8_t">
    <value name="0" code="0"/>
    <value name="1" code="1"/>
    <value name="2" code="2"/>
    <value name="4" code="3"/>
    <value name="8" code="4"/>
    <value name="16" code="5"/>
    <value name="32" code="6"/>
    <value name="255" display="VxH" code="15" xehpc="7"/>
  </enum>

  <enum name="TernaryStride" type="uint8_t">
    <value name="0" code="0"/>
    <value name="1" code="1"/>
    <value name="4" code="2"/>
    <value name="8" code="3"/>
  </enum>

  <enum name="Predicate" type="Predicate">
    <value name="none" display="" code="0"/>
    <value name="normal" display="" code="1"/>
    <value name="anyv" code="2" xehpc="-"/>
    <value name="allv" code="3" xehpc="-"/>
    <value name="any2h" code="4" xehpc="-"/>
    <value name="all2h" code="5" xehpc="-"/>
    <value name="any4h" code="6" xehpc="-"/>
    <value name="all4h" code="7" xehpc="-"/>
    <value name="any8h" code="8" xehpc="-"/>
    <value name="all8h" code="9" xehpc="-"/>
    <value name="any16h" code="10" xehpc="-"/>
    <value name="all16h" code="11" xehpc="-"/>
    <value name="any32h" code="12" xehpc="-"/>
    <value name="all32h" code="13" xehpc="-"/>
    <value name="any" xehpc="2"/>
    <value name="all" xehpc="3"/>
  </enum>

  <enum name="CondMod" type="CondMod">
    <value name="none" display="" code="0"/>
    <value name="z" display="eq" code="1"/>
    <value name="nz" display="ne" code="2"/>
    <value name="g" display="gt" code="3"/>
    <value name="ge" code="4"/>
    <value name="l" display="lt" code="5"/>
    <value name="le" code="6"/>
    <value name="o" display="ov" code="8"/>
    <value name="u" display="un" code="9"/>
  </enum>

  <enum name="BfnCondMod" type="CondMod">
    <value name="none" code="0"/>
    <value name="z" code="1"/>
    <value name="g" code="2"/>
    <value name="l" code="3"/>
  </enum>

  <enum name="Math" type="MathFunction">
    <value name="inv" code="1"/>
    <value name="log" code="2"/>
    <value name="exp" code="3"/>
    <value name="sqrt" display="sqt" code="4"/>
    <value name="rsq" display="rsqt" code="5"/>
    <value name="sin" code="6"/>
    <value name="cos" code="7"/>
    <value name="rsqtm" xehpc="15"/>
    <value name="invm" xehpc="14"/>
    <value name="fdiv" code="9" gfx12="-"/>
    <value name="pow" code="10" gfx12="-"/>
    <value name="int_div_both" display="idiv" code="11" xehp="-"/>
    <value name="int_quotient" display="iqot" code="12" xehp="-"/>
    <value name="int_remainder" display="irem" code="13" xehp="-"/>
  </enum>

  <enum name="Sync" type="SyncFunction">
    <value name="nop" gfx12="0"/>
    <value name="allrd" gfx12="2"/>
    <value name="allwr" gfx12="3"/>
    <value name="flush" xe2="12"/>
    <value name="fence" xe2="13"/>
    <value name="bar" gfx12="14"/>
    <value name="host" gfx12="15"/>
  </enum>

  <enum name="Sfid" type="Sfid">
    <value name="null" code="0"/>
    <value name="sampler" display="smpl" code="2"/>
    <value name="gateway" display="gtwy" code="3"/>
    <value name="sampler_cache" display="dc2" code="4" xe2="-"/>
    <value name="render_cache" display="rc" code="5"/>
    <value name="urb" code="6"/>
    <value name="thread_spawner" display="ts" code="7" xehp="-"/>
    <value name="constant_cache" display="dcro" code="9" xe2="-"/>
    <value name="data_cache" display="dc0" code="10" xe2="-"/>
    <value name="pixel_interpolator" display="pixi" code="11"/>
    <value name="data_cache1" display="dc1" code="12" xe2="-"/>
    <value name="tgm" xehp="13"/>
    <value name="slm" xehp="14"/>
    <value name="ugm" xehp="15"/>
  </enum>
</values>
