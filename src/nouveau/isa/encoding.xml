<?xml version="1.0"?>
<!-- The 128-bit instruction encoding of Turing, Ampere and Hopper. Members are those of inst.h. -->
<isa namespace="caprock::nouveau" generations="sm75 sm86 sm90" generation_type="Chip">
  <include header="nouveau/isa/syntax.h"/>
  <include source="nouveau/isa/inst.h"/>
  <import file="opcodes.xml"/>
  <import file="modifiers.xml"/>

  <group name="Predicate">
    <field name="{name}.index" bits="{bits}"/>
    <field name="{name}.negate" bits="{negate}"/>
  </group>

  <group name="Condition">
    <use group="Predicate" name="ps[0]" bits="89:87" negate="90"/>
  </group>

  <group name="Modifiers">
    <field name="{name}.select" bits="61:60"/>
    <field name="{name}.abs" bits="62"/>
    <field name="{name}.neg" bits="63"/>
  </group>

  <group name="Constant">
    <field name="offset" bits="53:38" signed="true"/>
    <field name="bank" bits="58:54"/>
  </group>

  <group name="FloatModifiers">
    <field name="a.neg" bits="72"/>
    <field name="a.abs" bits="73"/>
    <field name="narrow().abs" bits="74"/>
    <field name="narrow().neg" bits="75"/>
  </group>

  <group name="Conversion">
    <field name="result_log2" bits="76:75"/>
    <field name="round" bits="79:78" enum="Round"/>
    <field name="ftz" bits="80"/>
    <field name="source_log2" bits="85:84"/>
  </group>

  <group name="Address">
    <field name="a.reg" bits="31:24"/>
    <field name="offset" bits="63:40" signed="true"/>
  </group>

  <group name="Ordering">
    <field name="order" bits="80:77"/>
    <field name="eviction" bits="86:84" enum="Eviction"/>
  </group>

  <group name="GlobalAccess">
    <field name="is_64bit" bits="72"/>
    <field name="size" bits="75:73" enum="AccessSize"/>
    <use group="Ordering"/>
  </group>

  <group name="UniformBase">
    <field name="form" bits="11:9" enum="Form"/>
    <field name="reads_uniform" bits="91"/>
    <choice>
      <when test="@reads_uniform">
        <field name="ur" bits="{ur}" shared="{ur}"/>
        <field name="has_wide_register" bits="{wide}" shared="{wide}"/>
        <field name="has_descriptor" bits="{descriptor}" shared="{descriptor}"/>
      </when>
    </choice>
  </group>

  <group name="TextureHandle">
    <field name="rd" bits="23:16"/>
    <field name="a.reg" bits="31:24"/>
    <field name="c.reg" bits="71:64"/>
    <field name="mask" bits="75:72"/>
    <field name="no_dependency" bits="90"/>
    <choice>
      <when test="@is_bindless()">
        <pattern name="form" bits="11:9" value="1"/>
        <pattern name="bindless" bits="59" value="1"/>
      </when>
      <otherwise>
        <pattern name="form" bits="11:9" value="5"/>
        <field name="offset" bits="53:40 z2"/>
        <field name="bank" bits="58:54"/>
      </otherwise>
    </choice>
  </group>

  <format name="Inst" struct="Inst" bits="128">
    <field name="op" bits="8:0" enum="Opcode"/>
    <use group="Predicate" name="guard" bits="14:12" negate="15"/>
    <field name="control.stall" bits="108:105"/>
    <field name="control.keeps_issuing" bits="109"/>
    <field name="control.write_barrier" bits="112:110"/>
    <field name="control.read_barrier" bits="115:113"/>
    <field name="control.wait_mask" bits="121:116"/>
    <field name="control.reuse" bits="125:122"/>
    <choice>
      <when test="@layout() == Layout::compare">
        <field name="form" bits="11:9" enum="Form"/>
        <field name="a.reg" bits="31:24"/>
        <field name="reads_uniform" bits="91"/>
        <choice>
          <when test="@form == Form::rrr">
            <field name="b.reg" bits="39:32"/>
            <use group="Modifiers" name="b"/>
          </when>
          <when test="@form == Form::rir">
            <field name="imm" bits="63:32"/>
          </when>
          <when test="@form == Form::rcr">
            <use group="Constant"/>
            <use group="Modifiers" name="b"/>
          </when>
          <when test="@form == Form::rur">
            <field name="b.reg" bits="37:32"/>
            <use group="Modifiers" name="b"/>
          </when>
        </choice>
        <field name="ps[1].index" bits="70:68"/>
        <field name="ps[1].negate" bits="71"/>
        <field name="extended" bits="72"/>
        <field name="is_signed" bits="73"/>
        <field name="combine" bits="75:74" enum="Combine"/>
        <field name="compare" bits="78:76" enum="Compare"/>
        <field name="pd[0]" bits="83:81"/>
        <field name="pd[1]" bits="86:84"/>
        <use group="Condition"/>
      </when>
      <when test="has_source_forms(@layout())">
        <field name="form" bits="11:9" enum="Form"/>
        <field name="rd" bits="23:16"/>
        <field name="a.reg" bits="31:24"/>
        <field name="reads_uniform" bits="91"/>
        <choice>
          <when test="@form == Form::rrr">
            <field name="b.reg" bits="39:32"/>
            <use group="Modifiers" name="b"/>
            <field name="c.reg" bits="71:64"/>
          </when>
          <when test="@form == Form::rir">
            <field name="imm" bits="63:32"/>
            <field name="c.reg" bits="71:64"/>
          </when>
          <when test="@form == Form::rcr">
            <use group="Constant"/>
            <use group="Modifiers" name="b"/>
            <field name="c.reg" bits="71:64"/>
          </when>
          <when test="@form == Form::rur">
            <field name="b.reg" bits="37:32"/>
            <use group="Modifiers" name="b"/>
            <field name="c.reg" bits="71:64"/>
          </when>
          <when test="@form == Form::rri">
            <field name="imm" bits="63:32"/>
            <field name="b.reg" bits="71:64"/>
          </when>
          <when test="@form == Form::rrc">
            <use group="Constant"/>
            <use group="Modifiers" name="c"/>
            <field name="b.reg" bits="71:64"/>
          </when>
          <otherwise>
            <field name="c.reg" bits="37:32"/>
            <use group="Modifiers" name="c"/>
            <field name="b.reg" bits="71:64"/>
          </otherwise>
        </choice>
        <choice>
          <when test="@layout() == Layout::float_">
            <use group="FloatModifiers"/>
            <field name="fmz" bits="76"/>
            <field name="sat" bits="77"/>
            <field name="round" bits="79:78" enum="Round"/>
            <field name="ftz" bits="80"/>
            <choice>
              <when test="@op == Opcode::fmul">
                <field name="scale" bits="86:84" bias="-4"/>
              </when>
            </choice>
          </when>
          <when test="@layout() == Layout::move">
            <field name="mask" bits="75:72"/>
          </when>
          <when test="@layout() == Layout::add">
            <field name="a.neg" bits="72"/>
            <field name="extended" bits="74"/>
            <field name="narrow().neg" bits="75"/>
            <use group="Predicate" name="ps[1]" bits="79:77" negate="80"/>
            <field name="pd[0]" bits="83:81"/>
            <field name="pd[1]" bits="86:84"/>
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::logic">
            <field name="lut" bits="79:72"/>
            <field name="pd[0]" bits="83:81"/>
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::multiply">
            <field name="is_signed" bits="73"/>
            <field name="extended" bits="74"/>
            <field name="narrow().neg" bits="75"/>
            <field name="pd[0]" bits="83:81"/>
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::function">
            <field name="function" bits="77:74" enum="MathFunction"/>
          </when>
          <when test="@layout() == Layout::select">
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::float_select">
            <field name="a.neg" bits="72"/>
            <field name="a.abs" bits="73"/>
            <field name="ftz" bits="80"/>
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::float_compare">
            <field name="a.neg" bits="72"/>
            <field name="a.abs" bits="73"/>
            <field name="combine" bits="75:74" enum="Combine"/>
            <field name="compare" bits="79:76" enum="Compare"/>
            <field name="ftz" bits="80"/>
            <field name="pd[0]" bits="83:81"/>
            <field name="pd[1]" bits="86:84"/>
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::shift">
            <field name="shift_type" bits="74:73" enum="ShiftType"/>
            <field name="wrap" bits="75"/>
            <field name="right" bits="76"/>
            <field name="high" bits="80"/>
          </when>
          <when test="@layout() == Layout::lea">
            <field name="a.neg" bits="72"/>
            <field name="is_signed" bits="73"/>
            <field name="extended" bits="74"/>
            <field name="shift" bits="79:75"/>
            <field name="high" bits="80"/>
            <field name="pd[0]" bits="83:81"/>
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::to_float">
            <field name="is_signed" bits="74"/>
            <use group="Conversion"/>
          </when>
          <when test="@layout() == Layout::to_int">
            <field name="is_signed" bits="72"/>
            <field name="nan_to_zero" bits="77"/>
            <use group="Conversion"/>
          </when>
          <when test="@layout() == Layout::pack_halves">
            <field name="a.neg" bits="72"/>
            <field name="a.abs" bits="73"/>
            <field name="round" bits="80:79" enum="Round"/>
          </when>
          <when test="@layout() == Layout::half">
            <field name="a.neg" bits="72"/>
            <field name="a.abs" bits="73"/>
            <field name="a.select" bits="75:74"/>
            <field name="sat" bits="77"/>
            <field name="high" bits="78"/>
            <field name="ftz" bits="80"/>
            <field name="narrow().select" bits="82:81"/>
            <field name="narrow().abs" bits="83"/>
            <field name="narrow().neg" bits="84"/>
          </when>
          <when test="@layout() == Layout::extreme">
            <field name="is_signed" bits="73"/>
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::vector_extreme">
            <field name="is_signed" bits="72"/>
            <field name="in_halves" bits="73"/>
            <field name="pd[0]" bits="83:81"/>
            <field name="pd[1]" bits="86:84"/>
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::add_extreme">
            <field name="is_signed" bits="72"/>
            <field name="narrow().neg" bits="75"/>
            <use group="Condition"/>
          </when>
          <when test="@layout() == Layout::negatable">
            <field name="a.neg" bits="72"/>
          </when>
          <when test="@layout() == Layout::dot">
            <field name="is_signed" bits="73"/>
            <field name="b_is_signed" bits="74"/>
          </when>
          <when test="@layout() == Layout::bit_field">
            <field name="is_signed" bits="73"/>
            <field name="wrap" bits="75"/>
          </when>
          <when test="@layout() == Layout::find_bit">
            <field name="is_signed" bits="73"/>
            <field name="high" bits="74"/>
            <field name="pd[0]" bits="83:81"/>
          </when>
        </choice>
      </when>
      <when test="@layout() == Layout::interpolate">
        <pattern name="form" bits="11:9" value="1"/>
        <field name="rd" bits="23:16"/>
        <field name="b.reg" bits="39:32"/>
        <field name="offset" bits="71:64 z2"/>
        <field name="place" bits="77:76" enum="SamplePlace"/>
        <field name="interpolation" bits="79:78" enum="InterpolationMode"/>
        <field name="pd[0]" bits="83:81"/>
      </when>
      <when test="@layout() == Layout::load_attribute">
        <pattern name="form" bits="11:9" value="1"/>
        <field name="rd" bits="23:16"/>
        <pattern name="base" bits="39:24" value="0xffff"/>
        <field name="offset" bits="49:40"/>
        <field name="components" bits="75:74" bias="1"/>
      </when>
      <when test="@layout() == Layout::store_attribute">
        <pattern name="form" bits="11:9" value="1"/>
        <pattern name="base" bits="31:24" value="0xff"/>
        <field name="b.reg" bits="39:32"/>
        <field name="offset" bits="49:40"/>
        <pattern name="vertex" bits="71:64" value="0xff"/>
        <field name="components" bits="75:74" bias="1"/>
      </when>
      <when test="@layout() == Layout::texture">
        <use group="TextureHandle"/>
        <field name="b.reg" bits="39:32"/>
        <field name="dim" bits="63:61" enum="TextureDim"/>
        <field name="has_offset" bits="76"/>
        <field name="no_divergence" bits="77"/>
        <field name="pd[0]" bits="83:81"/>
        <field name="eviction" bits="86:84" enum="Eviction"/>
        <choice>
          <when test="@runs_as() == Opcode::tld4">
            <field name="has_reference" bits="78"/>
            <field name="component" bits="88:87"/>
          </when>
          <when test="@runs_as() == Opcode::tld">
            <field name="has_sample" bits="78"/>
            <field name="lod" bits="89:87" enum="LodMode"/>
          </when>
          <otherwise>
            <field name="has_reference" bits="78"/>
            <field name="lod" bits="89:87" enum="LodMode"/>
          </otherwise>
        </choice>
      </when>
      <when test="@layout() == Layout::texture_query">
        <use group="TextureHandle"/>
        <field name="query" bits="63:62" enum="TextureQuery"/>
      </when>
      <when test="@layout() == Layout::constant">
        <pattern name="form" bits="11:9" value="5"/>
        <field name="rd" bits="23:16"/>
        <field name="a.reg" bits="31:24"/>
        <use group="Constant"/>
        <field name="size" bits="75:73" enum="AccessSize"/>
        <choice>
          <when test="@op == Opcode::uldc_indexed"><pattern name="uniform" bits="91" value="1"/></when>
        </choice>
      </when>
      <when test="@layout() == Layout::uniform_constant">
        <pattern name="form" bits="11:9" value="5"/>
        <field name="rd" bits="21:16"/>
        <implied name="a.reg" value="kZeroRegister"/>
        <use group="Constant"/>
        <field name="size" bits="75:73" enum="AccessSize"/>
      </when>
      <when test="@layout() == Layout::branch">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="offset" bits="81:34 z2" signed="true" sm90="81:34 23:16 z2"/>
        <use group="Condition"/>
        <choice>
          <when test="@op == Opcode::bra">
            <field name="branch_mode" bits="33:32"/>
          </when>
          <when test="@op == Opcode::brx">
            <field name="a.reg" bits="31:24"/>
          </when>
          <when test="@op == Opcode::ret">
            <field name="a.reg" bits="31:24"/>
            <pattern name="nodec" bits="86" value="1"/>
          </when>
          <otherwise>
            <pattern name="noinc" bits="86" value="1"/>
          </otherwise>
        </choice>
      </when>
      <when test="@layout() == Layout::conditional">
        <pattern name="form" bits="11:9" value="4"/>
        <use group="Condition"/>
      </when>
      <when test="@layout() == Layout::set_barrier">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="barrier" bits="19:16"/>
        <field name="offset" bits="63:34 z2" signed="true"/>
        <use group="Condition"/>
      </when>
      <when test="@layout() == Layout::use_barrier">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="barrier" bits="19:16"/>
        <use group="Condition"/>
      </when>
      <when test="@layout() == Layout::load_global">
        <field name="rd" bits="23:16"/>
        <use group="Address"/>
        <use group="GlobalAccess"/>
        <field name="pd[0]" bits="83:81"/>
        <use group="UniformBase" ur="37:32" wide="90" descriptor="76"/>
      </when>
      <when test="@layout() == Layout::store_global">
        <use group="Address"/>
        <field name="b.reg" bits="39:32"/>
        <use group="GlobalAccess"/>
        <use group="UniformBase" ur="69:64" wide="90" descriptor="76"/>
      </when>
      <when test="@layout() == Layout::load_generic">
        <field name="rd" bits="23:16"/>
        <field name="a.reg" bits="31:24"/>
        <use group="GlobalAccess"/>
        <use group="UniformBase" ur="37:32" wide="90" descriptor="76"/>
        <choice>
          <when test="@reads_uniform"><field name="offset" bits="63:40" signed="true"/></when>
          <otherwise><field name="offset" bits="63:32" signed="true" shared="37:32"/></otherwise>
        </choice>
      </when>
      <when test="@layout() == Layout::store_generic">
        <field name="a.reg" bits="31:24"/>
        <use group="GlobalAccess"/>
        <use group="UniformBase" ur="69:64" wide="90" descriptor="76"/>
        <choice>
          <when test="@reads_uniform">
            <field name="b.reg" bits="39:32"/>
            <field name="offset" bits="63:40" signed="true"/>
          </when>
          <otherwise>
            <field name="offset" bits="63:32" signed="true"/>
            <field name="b.reg" bits="71:64" shared="69:64"/>
          </otherwise>
        </choice>
      </when>
      <when test="@layout() == Layout::load_local">
        <field name="form" bits="11:9" enum="Form"/>
        <field name="reads_uniform" bits="91"/>
        <field name="ur" bits="37:32"/>
        <field name="rd" bits="23:16"/>
        <use group="Address"/>
        <field name="size" bits="75:73" enum="AccessSize"/>
        <field name="eviction" bits="86:84" enum="Eviction"/>
      </when>
      <when test="@layout() == Layout::store_local">
        <field name="form" bits="11:9" enum="Form"/>
        <field name="reads_uniform" bits="91"/>
        <field name="ur" bits="69:64"/>
        <use group="Address"/>
        <field name="b.reg" bits="39:32"/>
        <field name="size" bits="75:73" enum="AccessSize"/>
        <field name="eviction" bits="86:84" enum="Eviction"/>
      </when>
      <when test="@layout() == Layout::load_shared">
        <field name="rd" bits="23:16"/>
        <use group="Address"/>
        <field name="size" bits="75:73" enum="AccessSize"/>
        <field name="is_uniform_load" bits="76"/>
        <field name="shift" bits="79:78"/>
        <field name="form" bits="11:9" enum="Form"/>
        <field name="reads_uniform" bits="91"/>
        <field name="ur" bits="37:32"/>
      </when>
      <when test="@layout() == Layout::store_shared">
        <use group="Address"/>
        <field name="b.reg" bits="39:32"/>
        <field name="size" bits="75:73" enum="AccessSize"/>
        <field name="shift" bits="79:78"/>
        <field name="form" bits="11:9" enum="Form"/>
        <field name="reads_uniform" bits="91"/>
        <field name="ur" bits="69:64"/>
      </when>
      <when test="@layout() == Layout::atomic">
        <field name="rd" bits="23:16"/>
        <use group="Address"/>
        <field name="b.reg" bits="39:32"/>
        <field name="is_64bit" bits="72"/>
        <use group="Ordering"/>
        <field name="pd[0]" bits="83:81"/>
        <choice>
          <when test="@op == Opcode::atomg_float || @op == Opcode::atom_float">
            <pattern name="type" bits="76:73" value="9"/>
            <implied name="atomic_type" value="AtomicType::f32"/>
          </when>
          <otherwise>
            <field name="atomic_type" bits="75:73" enum="AtomicType"/>
          </otherwise>
        </choice>
        <choice>
          <when test="@runs_as() == Opcode::atomg_cas">
            <pattern name="form" bits="11:9" value="1"/>
            <field name="c.reg" bits="71:64"/>
          </when>
          <otherwise>
            <field name="atomic" bits="90:87" enum="AtomicOp"/>
            <use group="UniformBase" ur="69:64" wide="70" descriptor="71"/>
            <choice>
              <when test="!@reads_uniform"><field name="c.reg" bits="71:64" shared="71:64"/></when>
            </choice>
          </otherwise>
        </choice>
      </when>
      <when test="@layout() == Layout::reduce">
        <use group="Address"/>
        <field name="b.reg" bits="39:32"/>
        <field name="is_64bit" bits="72"/>
        <field name="atomic_type" bits="75:73" enum="AtomicType"/>
        <use group="Ordering"/>
        <field name="atomic" bits="89:87" enum="AtomicOp"/>
        <use group="UniformBase" ur="69:64" wide="90" descriptor="71"/>
      </when>
      <when test="@layout() == Layout::shared_atomic">
        <field name="form" bits="11:9" enum="Form"/>
        <field name="rd" bits="23:16"/>
        <use group="Address"/>
        <field name="b.reg" bits="39:32"/>
        <field name="reads_uniform" bits="91"/>
        <choice>
          <when test="@reads_uniform"><field name="ur" bits="69:64"/></when>
          <otherwise><field name="c.reg" bits="71:64"/></otherwise>
        </choice>
        <field name="atomic_type" bits="74:73" enum="AtomicType"/>
        <field name="shift" bits="79:78"/>
        <field name="atomic" bits="90:87" enum="AtomicOp"/>
      </when>
      <when test="@layout() == Layout::surface">
        <field name="rd" bits="23:16"/>
        <field name="a.reg" bits="31:24"/>
        <field name="b.reg" bits="39:32"/>
        <field name="surface_clamp" bits="60:59"/>
        <field name="surface_dim" bits="63:61" enum="SurfaceDim"/>
        <field name="c.reg" bits="71:64"/>
        <use group="Ordering"/>
        <field name="pd[0]" bits="83:81"/>
        <choice>
          <when test="@op == Opcode::suld || @op == Opcode::sust">
            <pattern name="form" bits="11:9" value="4"/>
            <field name="mask" bits="75:72"/>
          </when>
          <otherwise>
            <pattern name="form" bits="11:9" value="1"/>
            <field name="atomic_type" bits="75:73" enum="AtomicType"/>
            <field name="atomic" bits="90:87" enum="AtomicOp"/>
          </otherwise>
        </choice>
      </when>
      <when test="@layout() == Layout::predicate_logic">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="second_lut" bits="23:16"/>
        <field name="lut" bits="76:72 66:64"/>
        <field name="reads_uniform" bits="67"/>
        <use group="Predicate" name="ps[2]" bits="70:68" negate="71"/>
        <use group="Predicate" name="ps[1]" bits="79:77" negate="80"/>
        <field name="pd[0]" bits="83:81"/>
        <field name="pd[1]" bits="86:84"/>
        <use group="Condition"/>
      </when>
      <when test="@layout() == Layout::quad_add">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="rd" bits="23:16"/>
        <field name="a.reg" bits="31:24"/>
        <field name="lut" bits="39:32"/>
        <field name="c.reg" bits="71:64"/>
        <field name="round" bits="79:78" enum="Round"/>
        <field name="ftz" bits="80"/>
      </when>
      <when test="@layout() == Layout::shuffle">
        <field name="rd" bits="23:16"/>
        <field name="a.reg" bits="31:24"/>
        <field name="shuffle" bits="59:58" enum="ShuffleMode"/>
        <field name="pd[0]" bits="83:81"/>
        <field name="form" bits="11:9" enum="Form"/>
        <choice>
          <when test="@has_immediate_lane()">
            <field name="shift" bits="57:53"/>
          </when>
          <otherwise>
            <field name="b.reg" bits="39:32"/>
          </otherwise>
        </choice>
        <choice>
          <when test="@has_immediate_bounds()">
            <field name="imm" bits="52:40"/>
          </when>
          <otherwise>
            <field name="c.reg" bits="71:64"/>
          </otherwise>
        </choice>
      </when>
      <when test="@layout() == Layout::special">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="rd" bits="23:16"/>
        <field name="special" bits="79:72" enum="Special"/>
        <choice>
          <when test="@op == Opcode::cs2r">
            <field name="is_64bit" bits="80"/>
          </when>
        </choice>
      </when>
      <when test="@layout() == Layout::vote">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="rd" bits="23:16"/>
        <field name="vote" bits="73:72" enum="VoteMode"/>
        <field name="pd[0]" bits="83:81"/>
        <use group="Condition"/>
      </when>
      <when test="@layout() == Layout::to_uniform">
        <field name="form" bits="11:9" enum="Form"/>
        <field name="rd" bits="21:16"/>
        <field name="a.reg" bits="31:24"/>
        <field name="pd[0]" bits="83:81"/>
      </when>
      <when test="@layout() == Layout::reduction">
        <pattern name="form" bits="11:9" value="1"/>
        <field name="rd" bits="21:16"/>
        <field name="a.reg" bits="31:24"/>
        <field name="is_signed" bits="73"/>
        <field name="reduction" bits="80:78" enum="Reduction"/>
      </when>
      <when test="@layout() == Layout::pixel">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="rd" bits="23:16"/>
        <field name="pixel" bits="80:78" enum="PixelValue"/>
        <field name="pd[0]" bits="83:81"/>
      </when>
      <when test="@layout() == Layout::cache">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="a.reg" bits="31:24"/>
        <field name="offset" bits="63:32" signed="true"/>
        <field name="is_64bit" bits="72"/>
        <field name="cache" bits="90:87" enum="CacheOp"/>
      </when>
      <when test="@layout() == Layout::fence">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="scope" bits="78:76" enum="FenceScope"/>
        <field name="all" bits="79"/>
      </when>
      <when test="@layout() == Layout::clear_barrier">
        <pattern name="form" bits="11:9" value="1"/>
        <field name="rd" bits="23:16"/>
        <field name="barrier" bits="27:24"/>
        <field name="clear" bits="84"/>
      </when>
      <when test="@layout() == Layout::warp_sync">
        <field name="form" bits="11:9" enum="Form"/>
        <use group="Condition"/>
        <choice>
          <when test="@form == Form::rir">
            <field name="imm" bits="63:32"/>
          </when>
          <otherwise>
            <field name="b.reg" bits="39:32"/>
          </otherwise>
        </choice>
      </when>
      <when test="@layout() == Layout::block_barrier">
        <field name="form" bits="11:9" enum="Form"/>
        <field name="b.reg" bits="39:32"/>
        <field name="barrier" bits="57:54"/>
        <field name="defer_blocking" bits="80"/>
        <use group="Condition"/>
      </when>
      <when test="@layout() == Layout::dependency">
        <pattern name="form" bits="11:9" value="4"/>
        <field name="imm" bits="43:38"/>
        <field name="barrier" bits="46:44"/>
        <pattern name="le" bits="47" value="1"/>
      </when>
      <when test="@layout() == Layout::error_barrier">
        <field name="form" bits="11:9" enum="Form"/>
      </when>
      <otherwise>
        <pattern name="form" bits="11:9" value="4"/>
      </otherwise>
    </choice>
  </format>
</isa>
