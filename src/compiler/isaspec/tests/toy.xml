<?xml version="1.0"?>
<!-- A made-up instruction set that uses each feature once. -->
<isa namespace="caprock::toy" generations="first second">
  <enum name="Op">
    <attribute name="sources" type="uint8_t" default="2"/>
    <value name="add" code="1"/>
    <value name="not_" code="2" second="5" sources="1"/>
    <value name="rotate" code="3" gens="second"/>
  </enum>

  <group name="Source">
    <field name="{name}" bits="{bits}"/>
  </group>

  <format name="Alu" bits="128">
    <field name="op" bits="2:0" enum="Op"/>
    <pattern name="class" bits="3" value="1"/>
    <field name="count" bits="5:4" bias="1"/>
    <field name="is_imm" bits="6" second="7"/>
    <use group="Source" name="src0" bits="15:8"/>
    <choice>
      <when test="@is_imm"><field name="imm" bits="71:56" signed="true"/></when>
      <otherwise><field name="address" bits="127:124 59:56 z2"/></otherwise>
    </choice>
  </format>

  <table name="controls">0x19 0x2a</table>
  <compaction name="alu">
    <pattern bits="63" value="1"/>
    <index bits="0" full="7:0" table="controls"/>
    <copy bits="8:1" full="15:8"/>
  </compaction>
</isa>
