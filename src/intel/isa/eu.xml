<?xml version="1.0"?>
<!-- The EU's instruction formats, as members of intel::Inst. -->
<isa namespace="caprock::intel::eu" generations="gfx9 gfx12 xehp xehpc xe2" generation_type="Encoding">
  <include header="intel/dev/device_info.h"/>
  <include header="intel/isa/inst.h"/>
  <include source="intel/isa/derived_fields.h"/>
  <import file="values.xml"/>
  <import file="compaction.xml"/>
  <import file="compaction_tables.xml"/>

  <group name="Control">
    <field name="opcode" bits="6:0" enum="Opcode"/>
    <field name="align16" bits="8" gfx12="-"/>
    <field name="no_dd_clear" bits="9" gfx12="-"/>
    <field name="no_dd_check" bits="10" gfx12="-"/>
    <field name="thread_switch" bits="15" gfx12="-"/>
    <field name="atomic" bits="14" gfx12="32"/>
    <field name="swsb" gfx12="15:8" xehpc="17:8"
           get="swsb_code(generation, v)" set="set_swsb(generation, v, x)"/>
    <field name="exec_size" bits="23:21" gfx12="18:16" xehpc="20:18" enum="Log2"/>
    <field name="channel_offset" bits="13:11 z2" gfx12="21:19 z2" xehpc="25:24 z3"/>
    <field name="flag" bits="33:32" gfx12="23:22" xehpc="23:21"/>
    <field name="predicate" bits="19:16" gfx12="27:24" xehpc="27:26" enum="Predicate"/>
    <field name="predicate_inverse" bits="20" gfx12="28"/>
    <field name="breakpoint" bits="30"/>
    <field name="no_mask" bits="34" gfx12="31"/>
  </group>

  <group name="Result">
    <field name="saturate" bits="31" gfx12="34"/>
    <field name="acc_write" bits="28" gfx12="33" xehpc="-"/>
  </group>

  <group name="Function">
    <choice>
      <when test="@opcode == Opcode::math">
        <field name="math" bits="27:24" gfx12="95:92" enum="Math"/>
      </when>
      <when test="@opcode == Opcode::sync" gens="gfx12..">
        <field name="sync" bits="95:92" enum="Sync"/>
      </when>
      <otherwise>
        <field name="cond_mod" bits="27:24" gfx12="95:92" enum="CondMod"/>
      </otherwise>
    </choice>
  </group>

  <!-- One and two sources -->

  <group name="Destination">
    <field name="dst.type" bits="40:37" gfx12="39:36" enum="RegisterType"/>
    <field name="dst.hstride" bits="62:61" gfx12="49:48" enum="Stride"/>
    <field name="dst.indirect" bits="63" gfx12="35"/>
    <field name="dst.file" bits="36:35" gfx12="-" enum="File"/>
    <choice>
      <when test="@dst.indirect">
        <implied name="dst.file" value="RegFile::grf" gens="gfx12.."/>
        <field name="dst.subnr" bits="60:57" gfx12="63:60"/>
        <field name="dst.address_offset" bits="47 56:48" gfx12="59:50" xehpc="59:50 {odd}"
               signed="true"/>
      </when>
      <when test="@align16" gens="gfx9">
        <field name="dst.nr" bits="60:53"/>
        <field name="dst.subnr" bits="52 z4"/>
        <field name="write_mask" bits="51:48"/>
      </when>
      <otherwise>
        <field name="dst.file" gfx12="50" enum="File"/>
        <field name="dst.nr" bits="60:53" gfx12="63:56"/>
        <field name="dst.subnr" bits="52:48" gfx12="55:51" xehpc="55:51 {odd}"/>
      </otherwise>
    </choice>
  </group>

  <group name="Source0">
    <field name="src[0].type" bits="46:43" gfx12="43:40" enum="RegisterType"/>
    <field name="src[0].abs" bits="77" gfx12="44"/>
    <field name="src[0].negate" bits="78" gfx12="45"/>
    <field name="src[0].indirect" bits="79" gfx12="80"/>
    <field name="src[0].vstride" bits="88:85" gfx12="87:84" xehpc="86:84" enum="Stride"/>
    <choice>
      <when test="@align16" gens="gfx9">
        <field name="src[0].nr" bits="76:69"/>
        <field name="src[0].subnr" bits="68 z4"/>
        <field name="src[0].swizzle" bits="83:80 67:64"/>
        <implied name="src[0].width" value="4"/>
        <implied name="src[0].hstride" value="1"/>
      </when>
      <otherwise>
        <field name="src[0].width" bits="84:82" gfx12="83:81" enum="Log2"/>
        <field name="src[0].hstride" bits="81:80" gfx12="65:64" enum="Stride"/>
        <choice>
          <when test="@src[0].indirect">
            <field name="src[0].subnr" bits="76:73" gfx12="79:76"/>
            <field name="src[0].address_offset" bits="95 72:64" gfx12="75:66" xehpc="75:66 87"
                   signed="true"/>
          </when>
          <otherwise>
            <field name="src[0].file" gfx12="66" enum="File"/>
            <field name="src[0].nr" bits="76:69" gfx12="79:72"/>
            <field name="src[0].subnr" bits="68:64" gfx12="71:67" xehpc="71:67 87"/>
          </otherwise>
        </choice>
      </otherwise>
    </choice>
  </group>

  <group name="Source1">
    <field name="src[1].type" bits="94:91" gfx12="91:88" enum="RegisterType"/>
    <field name="src[1].abs" bits="109" gfx12="120"/>
    <field name="src[1].negate" bits="110" gfx12="121"/>
    <field name="src[1].indirect" bits="111" gfx12="112"/>
    <field name="src[1].vstride" bits="120:117" gfx12="119:116" xehpc="118:116" enum="Stride"/>
    <choice>
      <when test="@align16" gens="gfx9">
        <field name="src[1].nr" bits="108:101"/>
        <field name="src[1].subnr" bits="100 z4"/>
        <field name="src[1].swizzle" bits="115:112 99:96"/>
        <implied name="src[1].width" value="4"/>
        <implied name="src[1].hstride" value="1"/>
      </when>
      <otherwise>
        <field name="src[1].width" bits="116:114" gfx12="115:113" enum="Log2"/>
        <field name="src[1].hstride" bits="113:112" gfx12="97:96" enum="Stride"/>
        <choice>
          <when test="@src[1].indirect">
            <field name="src[1].subnr" bits="108:105" gfx12="111:108"/>
            <field name="src[1].address_offset" bits="121 104:96" gfx12="107:98" xehpc="107:98 z1"
                   signed="true"/>
          </when>
          <otherwise>
            <field name="src[1].file" gfx12="98" enum="File"/>
            <field name="src[1].nr" bits="108:101" gfx12="111:104"/>
            <field name="src[1].subnr" bits="100:96" gfx12="103:99" xehpc="103:99 z1"/>
          </otherwise>
        </choice>
      </otherwise>
    </choice>
  </group>

  <group name="Source0Kind">
    <field name="src[0].file" bits="42:41" gfx12="-" enum="File"/>
    <field name="src[0].file" gfx12="46" enum="IsImmediate"/>
  </group>

  <group name="Source1Kind">
    <field name="src[1].file" bits="90:89" gfx12="-" enum="File"/>
    <field name="src[1].file" gfx12="47" enum="IsImmediate"/>
  </group>

  <format name="Alu" struct="Inst" bits="128">
    <use group="Control"/>
    <use group="Result"/>
    <use group="Destination" odd="33"/>
    <use group="Source0Kind"/>
    <choice>
      <when test="@src[0].is_imm()">
        <field name="src[0].type" bits="46:43" gfx12="43:40" enum="ImmediateType"/>
        <choice>
          <when test="type_bytes(@src[0].type) == 8">
            <field name="src[0].imm" bits="95:64" gfx12="127:96"/>
            <field name="imm_high" bits="127:96" gfx12="95:64"/>
            <use group="Function" gens="gfx9"/>
          </when>
          <otherwise>
            <field name="src[0].imm" bits="127:96"/>
            <field name="src[1].type" bits="94:91" gfx12="91:88" enum="RegisterType"/>
            <use group="Function"/>
          </otherwise>
        </choice>
      </when>
      <otherwise>
        <use group="Function"/>
        <use group="Source0"/>
        <use group="Source1Kind"/>
        <choice>
          <when test="@src[1].is_imm()">
            <field name="src[1].type" bits="94:91" gfx12="91:88" enum="ImmediateType"/>
            <field name="src[1].imm" bits="127:96"/>
          </when>
          <otherwise><use group="Source1"/></otherwise>
        </choice>
      </otherwise>
    </choice>
  </format>

  <!-- What compaction needs to know before it can choose a form. -->
  <format name="Immediates" struct="Inst" bits="128" strict="false">
    <use group="Source0Kind"/>
    <use group="Source1Kind"/>
    <choice>
      <when test="@src[0].is_imm()">
        <field name="src[0].type" bits="46:43" gfx12="43:40" enum="ImmediateType"/>
      </when>
      <when test="@src[1].is_imm()">
        <field name="src[1].type" bits="94:91" gfx12="91:88" enum="ImmediateType"/>
      </when>
    </choice>
  </format>

  <!-- Three sources -->

  <group name="Align16Source">
    <field name="src[{n}].swizzle" bits="{swizzle}"/>
    <field name="src[{n}].subnr" bits="{subnr} z1"/>
    <field name="src[{n}].nr" bits="{nr}"/>
    <field name="src[{n}].abs" bits="{abs}"/>
    <field name="src[{n}].negate" bits="{negate}"/>
    <field name="src[{n}] replication" bits="{replicate}"
           get="replication_code(@src[{n}])" set="set_replication(@src[{n}], x)"/>
  </group>

  <group name="Align16Ternary">
    <field name="cond_mod" bits="27:24" enum="CondMod"/>
    <implied name="dst" value="grf(0, Type::f)"/>
    <field name="dst.type" bits="48:46" enum="Align16Type"/>
    <field name="dst.nr" bits="63:56"/>
    <field name="dst.subnr" bits="55:53 z2"/>
    <field name="write_mask" bits="52:49"/>
    <field name="src[0].type" bits="45:43" enum="Align16Type"/>
    <field name="src[1].type" bits="36" get="@src[1].type == Type::hf"
           set="set_align16_type(@src[1], @src[0].type, x)"/>
    <field name="src[2].type" bits="35" get="@src[2].type == Type::hf"
           set="set_align16_type(@src[2], @src[0].type, x)"/>
    <use group="Align16Source" n="0" replicate="64" swizzle="72:65" subnr="75:73 84" nr="83:76"
         abs="37" negate="38"/>
    <use group="Align16Source" n="1" replicate="85" swizzle="93:86" subnr="96:94 105" nr="104:97"
         abs="39" negate="40"/>
    <use group="Align16Source" n="2" replicate="106" swizzle="114:107" subnr="117:115 126"
         nr="125:118" abs="41" negate="42"/>
  </group>

  <group name="TernaryRegister">
    <field name="src[{n}].hstride" bits="{hstride}" enum="Stride"/>
    <field name="src[{n}].file" bits="{file}" enum="File"/>
    <field name="src[{n}].subnr" bits="{subnr}" xehpc="{subnr} z1"/>
    <field name="src[{n}].nr" bits="{nr}"/>
  </group>

  <group name="Align1Ternary">
    <!-- Bit 39 makes all four types integers or all floats. -->
    <field name="dst.type" bits="39 38:36" shared="39" enum="RegisterType"/>
    <field name="src[0].type" bits="39 42:40" shared="39" enum="RegisterType"/>
    <field name="src[1].type" bits="39 90:88" shared="39" enum="RegisterType"/>
    <field name="src[2].type" bits="39 82:80" shared="39" enum="RegisterType"/>
    <field name="dst.hstride" bits="48" bias="1"/>
    <field name="dst.file" bits="50" enum="File"/>
    <field name="dst.subnr" bits="55:54 z3" xehp="55:51" xehpc="55:51 z1"/>
    <field name="dst.nr" bits="63:56"/>
    <choice>
      <when test="@opcode == Opcode::bfn" gens="xehp..">
        <field name="bfn_table" bits="95:92 87:84"/>
        <field name="cond_mod" bits="45:44" enum="BfnCondMod"/>
      </when>
      <otherwise>
        <field name="cond_mod" bits="95:92" enum="CondMod"/>
        <field name="src[0].abs" bits="44"/>
        <field name="src[0].negate" bits="45"/>
        <field name="src[1].abs" bits="86"/>
        <field name="src[1].negate" bits="87"/>
        <field name="src[2].abs" bits="84"/>
        <field name="src[2].negate" bits="85"/>
      </otherwise>
    </choice>

    <field name="src[0].file" bits="46" enum="IsImmediate"/>
    <choice>
      <when test="@src[0].is_imm()">
        <field name="src[0].imm" bits="79:64" get="short_imm(@src[0])" set="set_short_imm(@src[0], x)"/>
      </when>
      <otherwise>
        <use group="TernaryRegister" n="0" hstride="65:64" file="66" subnr="71:67" nr="79:72"/>
        <field name="src[0].vstride" bits="43 35" enum="TernaryStride"/>
        <implied name="src[0].width" value="ternary_width(@src[0])"/>
      </otherwise>
    </choice>

    <use group="TernaryRegister" n="1" hstride="97:96" file="98" subnr="103:99" nr="111:104"/>
    <field name="src[1].vstride" bits="91 83" enum="TernaryStride"/>
    <implied name="src[1].width" value="ternary_width(@src[1])"/>

    <field name="src[2].file" bits="47" enum="IsImmediate"/>
    <choice>
      <when test="@src[2].is_imm()">
        <field name="src[2].imm" bits="127:112" get="short_imm(@src[2])" set="set_short_imm(@src[2], x)"/>
      </when>
      <otherwise>
        <use group="TernaryRegister" n="2" hstride="113:112" file="114" subnr="119:115" nr="127:120"/>
        <implied name="src[2].vstride" value="@src[2].hstride * 2"/>
        <implied name="src[2].width" value="ternary_width(@src[2])"/>
      </otherwise>
    </choice>
  </group>

  <group name="SystolicRegister">
    <implied name="{operand}" value="grf(0, Type::ud)"/>
    <field name="{operand}.file" bits="{file}" enum="File"/>
    <field name="{operand}.subnr" bits="{subnr}" xehpc="{subnr} z1"/>
    <field name="{operand}.nr" bits="{nr}"/>
  </group>

  <group name="Systolic">
    <use group="SystolicRegister" operand="dst" file="50" subnr="55:51" nr="63:56"/>
    <use group="SystolicRegister" operand="src[0]" file="66" subnr="71:67" nr="79:72"/>
    <use group="SystolicRegister" operand="src[1]" file="98" subnr="103:99" nr="111:104"/>
    <use group="SystolicRegister" operand="src[2]" file="114" subnr="119:115" nr="127:120"/>
    <field name="dst.type" bits="39 38:36" shared="39" enum="RegisterType"/>
    <field name="src[0].type" bits="39 42:40" shared="39" enum="RegisterType"/>
    <field name="systolic.weights" bits="39 90:86" shared="39" enum="Precision"/>
    <field name="systolic.activations" bits="39 82:80 85:84" shared="39" enum="Precision"/>
    <field name="systolic.depth" bits="49:48" enum="SystolicDepth"/>
    <field name="systolic.repeat" bits="45:43" bias="1"/>
  </group>

  <format name="Ternary" struct="Inst" bits="128">
    <use group="Control"/>
    <use group="Result"/>
    <use group="Align16Ternary" gens="gfx9"/>
    <choice gens="gfx12..">
      <when test="is_dpas(@opcode)" gens="xehp.."><use group="Systolic"/></when>
      <otherwise><use group="Align1Ternary"/></otherwise>
    </choice>
  </format>

  <!-- Jumps. Here `jip` and `uip` are byte distances; the operands have no meaning. -->

  <format name="Jump" struct="Inst" bits="128">
    <use group="Control"/>
    <field name="branch_control" bits="28" gfx12="33"/>
    <use group="Destination" odd="z1"/>
    <field name="jip" bits="127:96" signed="true"/>
    <use group="Source0Kind"/>
    <choice>
      <when test="@src[0].is_imm()">
        <field name="src[0].type" bits="46:43" gfx12="43:40" enum="ImmediateType"/>
        <choice>
          <when test="form_of(@opcode) == Form::jump_uip">
            <pattern name="a target in a register" gfx12="47" value="1"/>
            <field name="uip" bits="95:64" signed="true"/>
          </when>
          <otherwise>
            <field name="src[1].type" bits="94:91" gfx12="91:88" enum="RegisterType"/>
          </otherwise>
        </choice>
      </when>
      <otherwise>
        <use group="Source0"/>
        <pattern name="a target in a register" bits="90:89" gfx12="-" value="3"/>
        <pattern name="a target in a register" gfx12="47" value="1"/>
        <field name="src[1].type" bits="94:91" gfx12="91:88" enum="ImmediateType"/>
      </otherwise>
    </choice>
  </format>

  <!-- Sends -->

  <group name="Gfx9Send">
    <use group="Destination"/>
    <field name="src[0].file" bits="42:41" enum="File"/>
    <field name="src[0].type" bits="46:43" enum="RegisterType"/>
    <field name="src[0].nr" bits="76:69"/>
    <field name="src[0].subnr" bits="68 z4"/>
    <!-- What the extended descriptor leaves of the source's region. -->
    <field name="src[0].width" bits="84" get="@src[0].width == 16"
           set="(@src[0].width = x ? 16 : 8, true)"/>
    <field name="ex_desc" bits="94:91 88:85 83:80 67:64 z16"/>
    <field name="desc_in_a0" bits="90:89" get="@desc_in_a0 ? 0 : 3"
           set="(@desc_in_a0 = x == 0, x == 0 || x == 3)"/>
    <choice>
      <when test="@desc_in_a0"><pattern name="desc" bits="108:101" value="0x10"/></when>
      <otherwise><field name="desc" bits="126:96"/></otherwise>
    </choice>
  </group>

  <group name="Gfx9SplitSend">
    <field name="dst.file" bits="35" enum="File"/>
    <field name="dst.type" bits="40:37" enum="RegisterType"/>
    <field name="dst.nr" bits="60:53"/>
    <implied name="src[0].file" value="RegFile::grf"/>
    <field name="src[0].nr" bits="76:69"/>
    <field name="src[1].file" bits="36" enum="File"/>
    <field name="src[1].nr" bits="51:44"/>
    <field name="desc_in_a0" bits="77"/>
    <field name="ex_desc_in_a0" bits="61"/>
    <choice>
      <when test="!@desc_in_a0"><field name="desc" bits="126:96"/></when>
    </choice>
    <choice>
      <when test="@ex_desc_in_a0"><field name="ex_desc_subnr" bits="82:80"/></when>
      <otherwise><field name="ex_desc" bits="95:80 z6 67:64 z6"/></otherwise>
    </choice>
  </group>

  <group name="Gfx12Send">
    <field name="serialize" bits="33"/>
    <field name="dst.file" bits="50" enum="File"/>
    <field name="dst.nr" bits="63:56"/>
    <field name="src[0].file" bits="66" enum="File"/>
    <field name="src[0].nr" bits="79:72"/>
    <field name="src[1].file" bits="98" enum="File"/>
    <field name="src[1].nr" bits="111:104"/>
    <field name="desc_in_a0" bits="48"/>
    <field name="ex_desc_in_a0" bits="49"/>
    <choice>
      <when test="!@desc_in_a0"><field name="desc" bits="123:122 71:67 55:51 121:113 91:81"/></when>
    </choice>
    <choice>
      <when test="@ex_desc_in_a0">
        <field name="ex_desc_subnr" bits="42:40"/>
        <field name="ex_bso" xehp="39"/>
        <field name="ex_desc" xehp="103:99 z6"/>
      </when>
      <otherwise><field name="ex_desc" bits="127:124 97:96 65:64 47:35 103:99 z6"/></otherwise>
    </choice>
  </group>

  <format name="Send" struct="Inst" bits="128">
    <use group="Control"/>
    <field name="sfid" bits="27:24" gfx12="95:92" enum="Sfid"/>
    <field name="eot" bits="127" gfx12="34"/>
    <use group="Gfx12Send" gens="gfx12.."/>
    <choice gens="gfx9">
      <when test="@opcode >= Opcode::sends"><use group="Gfx9SplitSend"/></when>
      <otherwise><use group="Gfx9Send"/></otherwise>
    </choice>
  </format>
</isa>
