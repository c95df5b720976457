<?xml version="1.0"?>
<!-- The EU's 64-bit forms. `bits` are the compact instruction's, `full` the expanded one's. -->
<compactions>
  <group name="CompactCommon">
    <pattern bits="29" value="1"/>
    <copy bits="6:0" full="6:0"/>
    <copy bits="15:8" full="15:8" gens="gfx12 xehp"/>
    <copy bits="17:8" full="17:8" gens="xehpc.."/>
    <copy bits="23:16" full="63:56" gens="gfx12 xehp"/>
    <copy bits="39:32" full="63:56" gens="xehpc.."/>
    <copy bits="47:40" full="79:72" gens="gfx12.."/>
  </group>

  <group name="CompactAlu">
    <use group="CompactCommon"/>
    <copy bits="7" full="30"/>

    <index bits="12:8" full="33:31 23:12 10:9 34 8" table="gfx9_control" gens="gfx9"/>
    <index bits="17:13" full="63:61 94:89 46:35" table="gfx9_types" gens="gfx9"/>
    <index bits="34:30" full="88:77" table="gfx9_src" gens="gfx9"/>
    <copy bits="27:24 23 47:40 55:48" full="27:24 28 60:53 76:69" gens="gfx9"/>

    <index bits="28:24" full="95:92 34:31 28:16" table="gfx12_control" gens="gfx12 xehp"/>
    <index bits="51:48" full="87:80 65:64 45:44" table="gfx12_src0" gens="gfx12"/>
    <index bits="51:48" full="87:80 65:64 45:44" table="xehp_src0" gens="xehp"/>

    <index bits="22:18" full="95:92 34 32:31 28:18" table="xehpc_control" gens="xehpc"/>
    <index bits="22:18" full="95:92 34 32:31 28:18" table="xe2_control" gens="xe2"/>
    <index bits="25:23" full="86:80 65:64 45:44" table="xehpc_src0" gens="xehpc"/>
    <index bits="25:23" full="86:80 65:64 45:44" table="xe2_src0" gens="xe2"/>
    <index bits="51:48" full="87 71:67 55:51 33" table="xehpc_subreg" gens="xehpc"/>
    <index bits="51:48" full="87 71:67 55:51 33" table="xe2_subreg" gens="xe2"/>
  </group>

  <compaction name="alu">
    <use group="CompactAlu"/>
    <index bits="22:18" full="100:96 68:64 52:48" table="gfx9_subreg" gens="gfx9"/>
    <index bits="39:35" full="120:109" table="gfx9_src" gens="gfx9"/>
    <copy bits="63:56" full="108:101" gens="gfx9"/>

    <copy bits="63:56" full="111:104" gens="gfx12.."/>
    <index bits="34:30" full="98 91:88 66 50:46 43:35" table="gfx12_types" gens="gfx12 xehp"/>
    <index bits="39:35" full="103:99 71:67 55:51" table="gfx12_subreg" gens="gfx12 xehp"/>
    <index bits="55:52" full="121:112 97:96" table="gfx12_src1" gens="gfx12"/>
    <index bits="55:52" full="121:112 97:96" table="xehp_src1" gens="xehp"/>

    <index bits="31:30 28:26" full="98 91:88 66 50:46 43:35" table="xehpc_types" gens="xehpc"/>
    <index bits="31:30 28:26" full="98 91:88 66 50:46 43:35" table="xe2_types" gens="xe2"/>
    <index bits="55:52" full="121:120 118:112 103:99 97:96" table="xehpc_src1" gens="xehpc"/>
    <index bits="55:52" full="121:120 118:112 103:99 97:96" table="xe2_src1" gens="xe2"/>
  </compaction>

  <!-- The immediate is narrowed to 12 bits (13 on Gfx9) first; see compaction.cpp. -->
  <compaction name="alu_imm">
    <use group="CompactAlu"/>
    <index bits="22:18" full="z5 68:64 52:48" table="gfx9_subreg" gens="gfx9"/>
    <copy bits="39:35 63:56" full="108:96" gens="gfx9"/>

    <copy bits="63:52" full="107:96" gens="gfx12.."/>
    <index bits="34:30" full="z1 91:88 66 50:46 43:35" table="gfx12_types" gens="gfx12 xehp"/>
    <index bits="39:35" full="z5 71:67 55:51" table="gfx12_subreg" gens="gfx12 xehp"/>
    <index bits="31:30 28:26" full="z1 91:88 66 50:46 43:35" table="xehpc_types" gens="xehpc"/>
    <index bits="31:30 28:26" full="z1 91:88 66 50:46 43:35" table="xe2_types" gens="xe2"/>
  </compaction>

  <compaction name="ternary">
    <use group="CompactCommon"/>

    <index bits="9:8" full="36:32 28:8" table="gfx9_ternary_control" gens="gfx9"/>
    <index bits="11:10" full="126:125 105:104 84:83 114:107 93:86 72:65 55:37"
           table="gfx9_ternary_source" gens="gfx9"/>
    <copy bits="18:12 28 31:30 32 33" full="62:56 64 31:30 85 106" gens="gfx9"/>
    <copy bits="36:34 39:37 42:40" full="75:73 96:94 117:115" gens="gfx9"/>
    <copy bits="49:43 56:50 63:57" full="82:76 103:97 124:118" gens="gfx9"/>

    <copy bits="7 55:48 63:56" full="30 127:120 111:104" gens="gfx12.."/>
    <index bits="28:24" full="95:92 90:88 82:80 50 48 42:36 34:31 28:16"
           table="gfx12_ternary_control" gens="gfx12"/>
    <index bits="28:24" full="95:92 90:88 82:80 50:48 42:36 34:31 28:16"
           table="xehp_ternary_control" gens="xehp"/>
    <index bits="21:18" full="95:92 90:88 82:80 50:48 42:36 34 32:31 28:18"
           table="xehpc_ternary_control" gens="xehpc"/>
    <index bits="21:18" full="95:92 90:88 82:80 50:48 42:36 34 32:31 28:18"
           table="xe2_ternary_control" gens="xe2"/>
    <index bits="34:30" full="114:112 98:96 91 87:83 66:64 47:43 35"
           table="gfx12_ternary_source" gens="gfx12"/>
    <index bits="34:30" full="114:112 98:96 91 87:83 66:64 47:43 35"
           table="xehp_ternary_source" gens="xehp"/>
    <index bits="25:22" full="114:112 98:96 91 87:83 66:64 47:43 35"
           table="xehpc_ternary_source" gens="xehpc"/>
    <index bits="25:22" full="114:112 98:96 91 87:83 66:64 47:43 35"
           table="xe2_ternary_source" gens="xe2"/>
    <index bits="39:35" full="119:115 103:99 71:67 55:51" table="gfx12_ternary_subreg"
           gens="gfx12 xehp"/>
    <index bits="31:30 28:26" full="119:115 103:99 71:67 55:51" table="xehpc_ternary_subreg"
           gens="xehpc"/>
    <index bits="31:30 28:26" full="119:115 103:99 71:67 55:51" table="xe2_ternary_subreg"
           gens="xe2"/>
  </compaction>

  <compaction name="dpas">
    <use group="CompactCommon"/>
    <copy bits="7 55:48 63:56" full="30 127:120 111:104" gens="xehpc"/>
    <index bits="21:18" full="95:92 90:88 82:80 50:48 42:36 34 32:31 28:18"
           table="xehpc_dpas_control" gens="xehpc"/>
    <index bits="25:22" full="114:112 98:96 91 87:83 66:64 47:43 35" table="xehpc_dpas_source"
           gens="xehpc"/>
    <index bits="31:30 28:26" full="119:115 103:99 71:67 55:51" table="xehpc_ternary_subreg"
           gens="xehpc"/>
  </compaction>
</compactions>
