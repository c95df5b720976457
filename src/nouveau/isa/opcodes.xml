<?xml version="1.0"?>
<!-- Each opcode: its low nine bits, its unit, which fields it has, and how it prints. -->
<isa>
  <enum name="Opcode">
    <attribute name="unit" type="Unit" default="Unit::alu"/>
    <attribute name="layout" type="Layout" default="Layout::bare"/>
    <attribute name="number" type="Number" default="Number::hex"/>
    <attribute name="runs_as" type="std::optional&lt;Opcode&gt;" default="std::nullopt"/>
    <attribute name="suffixes" type="Suffixes" default="{}"/>
    <attribute name="slots" type="Slots" default="{}"/>

    <!-- Floating point -->
    <value name="fadd" code="0x021" unit="Unit::fma" layout="Layout::float_" number="Number::f32"
           suffixes="{Suffix::flush, Suffix::round, Suffix::sat}"
           slots="{Slot::d, Slot::a, Slot::b_or_c}"/>
    <value name="fmul" code="0x020" unit="Unit::fma" layout="Layout::float_" number="Number::f32"
           suffixes="{Suffix::flush, Suffix::scale, Suffix::round, Suffix::sat}"
           slots="{Slot::d, Slot::a, Slot::b}"/>
    <value name="ffma" code="0x023" unit="Unit::fma" layout="Layout::float_" number="Number::f32"
           suffixes="{Suffix::flush, Suffix::round, Suffix::sat}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c}"/>
    <value name="fmnmx" code="0x009" unit="Unit::alu" layout="Layout::float_select"
           number="Number::f32"
           suffixes="{Suffix::flush}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::ps0}"/>
    <value name="fsel" code="0x008" unit="Unit::alu" layout="Layout::float_select"
           number="Number::f32"
           suffixes="{Suffix::flush}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::ps0}"/>
    <value name="fset" display="fset.bf" code="0x00a" unit="Unit::alu"
           layout="Layout::float_compare" number="Number::f32"
           suffixes="{Suffix::compare, Suffix::flush, Suffix::combine}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::ps0}"/>
    <value name="fsetp" code="0x00b" unit="Unit::alu" layout="Layout::float_compare"
           number="Number::f32"
           suffixes="{Suffix::compare, Suffix::flush, Suffix::combine}"
           slots="{Slot::pd0, Slot::pd1, Slot::a, Slot::b, Slot::ps0}"/>
    <value name="fchk" code="0x102" unit="Unit::xu" layout="Layout::float_compare"
           number="Number::f32"
           slots="{Slot::pd0, Slot::a, Slot::b}"/>
    <value name="fswzadd" code="0x022" unit="Unit::fma" layout="Layout::quad_add"
           suffixes="{Suffix::flush, Suffix::round}"
           slots="{Slot::d, Slot::a, Slot::c, Slot::quad_operations}"/>
    <value name="mufu" code="0x108" unit="Unit::xu" layout="Layout::function" number="Number::f32"
           suffixes="{Suffix::mode}"
           slots="{Slot::d, Slot::b}"/>
    <value name="dadd" code="0x029" unit="Unit::fp64" layout="Layout::float_" number="Number::f64"
           suffixes="{Suffix::round}"
           slots="{Slot::d, Slot::a, Slot::c}"/>
    <value name="dmul" code="0x028" unit="Unit::fp64" layout="Layout::float_" number="Number::f64"
           suffixes="{Suffix::round}"
           slots="{Slot::d, Slot::a, Slot::b}"/>
    <value name="dfma" code="0x02b" unit="Unit::fp64" layout="Layout::float_" number="Number::f64"
           suffixes="{Suffix::round}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c}"/>
    <value name="dsetp" code="0x02a" unit="Unit::fp64" layout="Layout::float_compare"
           number="Number::f64"
           suffixes="{Suffix::compare, Suffix::combine}"
           slots="{Slot::pd0, Slot::pd1, Slot::a, Slot::b_or_c, Slot::ps0}"/>
    <value name="hadd2" code="0x030" unit="Unit::half" layout="Layout::half"
           number="Number::f16x2"
           suffixes="{Suffix::f32_result, Suffix::flush, Suffix::sat}"
           slots="{Slot::d, Slot::a, Slot::b_or_c}"/>
    <value name="hmul2" code="0x032" unit="Unit::half" layout="Layout::half"
           number="Number::f16x2"
           suffixes="{Suffix::f32_result, Suffix::flush, Suffix::sat}"
           slots="{Slot::d, Slot::a, Slot::b}"/>
    <value name="hfma2" code="0x031" unit="Unit::half" layout="Layout::half"
           number="Number::f16x2"
           suffixes="{Suffix::flush, Suffix::sat}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c}"/>
    <value name="hfma2_mma" display="hfma2.mma" code="0x035" unit="Unit::half"
           layout="Layout::half" number="Number::f16x2" gens="sm86.."
           suffixes="{Suffix::flush, Suffix::sat}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c}"/>

    <!-- Conversions. The `_64` opcodes have a 64-bit source or result. -->
    <value name="f2f" code="0x104" unit="Unit::xu" layout="Layout::to_float" number="Number::f32"
           suffixes="{Suffix::flush, Suffix::float_types, Suffix::round}"
           slots="{Slot::d, Slot::b}"/>
    <value name="f2f_64" display="f2f" code="0x110" unit="Unit::fp64" layout="Layout::to_float"
           number="Number::f32" runs_as="Opcode::f2f"
           suffixes="{Suffix::flush, Suffix::float_types, Suffix::round}"
           slots="{Slot::d, Slot::b}"/>
    <value name="f2i" code="0x105" unit="Unit::xu" layout="Layout::to_int" number="Number::f32"
           suffixes="{Suffix::flush, Suffix::float_to_int_types, Suffix::round_to_integer,
             Suffix::ntz}"
           slots="{Slot::d, Slot::b}"/>
    <value name="f2i_64" display="f2i" code="0x111" unit="Unit::fp64" layout="Layout::to_int"
           number="Number::f32" runs_as="Opcode::f2i"
           suffixes="{Suffix::flush, Suffix::float_to_int_types, Suffix::round_to_integer,
             Suffix::ntz}"
           slots="{Slot::d, Slot::b}"/>
    <value name="i2f" code="0x106" unit="Unit::xu" layout="Layout::to_float"
           number="Number::signed_hex"
           suffixes="{Suffix::int_to_float_types, Suffix::round}"
           slots="{Slot::d, Slot::b}"/>
    <value name="i2f_64" display="i2f" code="0x112" unit="Unit::fp64" layout="Layout::to_float"
           number="Number::signed_hex" runs_as="Opcode::i2f"
           suffixes="{Suffix::int_to_float_types, Suffix::round}"
           slots="{Slot::d, Slot::b}"/>
    <value name="i2fp" display="i2fp.f32" code="0x045" unit="Unit::alu" layout="Layout::to_float"
           number="Number::signed_hex" runs_as="Opcode::i2f" gens="sm86.."
           suffixes="{Suffix::explicit_int_type, Suffix::round}"
           slots="{Slot::d, Slot::b}"/>
    <value name="frnd" code="0x107" unit="Unit::xu" layout="Layout::to_float" number="Number::f32"
           suffixes="{Suffix::flush, Suffix::rounded_type, Suffix::round_to_integer}"
           slots="{Slot::d, Slot::b}"/>
    <value name="frnd_64" display="frnd" code="0x113" unit="Unit::fp64" layout="Layout::to_float"
           number="Number::f32" runs_as="Opcode::frnd"
           suffixes="{Suffix::flush, Suffix::rounded_type, Suffix::round_to_integer}"
           slots="{Slot::d, Slot::b}"/>
    <value name="f2fp" code="0x03e" unit="Unit::alu" layout="Layout::pack_halves"
           number="Number::f32" gens="sm86.."
           suffixes="{Suffix::float_types, Suffix::round}"
           slots="{Slot::d, Slot::a, Slot::b}"/>

    <!-- Integers and bits -->
    <value name="iadd3" code="0x010" unit="Unit::alu" layout="Layout::add"
           number="Number::signed_hex"
           suffixes="{Suffix::x}"
           slots="{Slot::d, Slot::pd0_if, Slot::pd1_if, Slot::a, Slot::b, Slot::c, Slot::carry0,
             Slot::carry1}"/>
    <value name="viadd" code="0x036" unit="Unit::fma" layout="Layout::negatable" gens="sm90"
           slots="{Slot::d, Slot::a, Slot::b}"/>
    <value name="imad" code="0x024" unit="Unit::fma" layout="Layout::multiply"
           number="Number::signed_hex"
           suffixes="{Suffix::multiply_alias, Suffix::unsigned_, Suffix::x}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c, Slot::carry0}"/>
    <value name="imad_wide" display="imad.wide" code="0x025" unit="Unit::wide"
           layout="Layout::multiply" number="Number::signed_hex"
           suffixes="{Suffix::unsigned_, Suffix::x}"
           slots="{Slot::d, Slot::pd0_if, Slot::a, Slot::b, Slot::c, Slot::carry0}"/>
    <value name="imad_hi" display="imad.hi" code="0x027" unit="Unit::wide"
           layout="Layout::multiply" number="Number::signed_hex"
           suffixes="{Suffix::unsigned_, Suffix::x}"
           slots="{Slot::d, Slot::pd0_if, Slot::a, Slot::b, Slot::c, Slot::carry0}"/>
    <value name="idp" display="idp.4a" code="0x026" unit="Unit::fma" layout="Layout::dot"
           suffixes="{Suffix::dot_types}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c}"/>
    <value name="iabs" code="0x013" unit="Unit::alu" layout="Layout::plain"
           number="Number::signed_hex"
           slots="{Slot::d, Slot::b}"/>
    <value name="imnmx" code="0x017" unit="Unit::alu" layout="Layout::extreme"
           number="Number::signed_hex"
           suffixes="{Suffix::unsigned_}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::ps0}"/>
    <value name="vimnmx" code="0x048" unit="Unit::alu" layout="Layout::vector_extreme"
           number="Number::signed_hex" runs_as="Opcode::imnmx" gens="sm90"
           suffixes="{Suffix::extreme_type}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::ps0}"/>
    <value name="viaddmnmx" code="0x046" unit="Unit::alu" layout="Layout::add_extreme" gens="sm90"
           runs_as="Opcode::imnmx"
           suffixes="{Suffix::unsigned_}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c, Slot::ps0}"/>
    <value name="vabsdiff" code="0x014" unit="Unit::alu" layout="Layout::find_bit"
           number="Number::signed_hex"
           suffixes="{Suffix::unsigned_}"
           slots="{Slot::d, Slot::pd0_if, Slot::a, Slot::b, Slot::c}"/>
    <value name="isetp" code="0x00c" unit="Unit::alu" layout="Layout::compare"
           number="Number::signed_hex"
           suffixes="{Suffix::compare, Suffix::unsigned_, Suffix::combine, Suffix::ex}"
           slots="{Slot::pd0, Slot::pd1, Slot::a, Slot::b, Slot::ps0, Slot::carry1}"/>
    <value name="lea" code="0x011" unit="Unit::alu" layout="Layout::lea"
           suffixes="{Suffix::hi, Suffix::x, Suffix::sx32}"
           slots="{Slot::d, Slot::pd0_if, Slot::a, Slot::b, Slot::c_if, Slot::shift,
             Slot::carry0}"/>
    <value name="lop3" display="lop3.lut" code="0x012" unit="Unit::alu" layout="Layout::logic"
           slots="{Slot::pd0_if, Slot::d, Slot::a, Slot::b, Slot::c, Slot::lut, Slot::ps0}"/>
    <value name="shf" code="0x019" unit="Unit::alu" layout="Layout::shift"
           suffixes="{Suffix::shift_direction, Suffix::w, Suffix::shift_type, Suffix::hi}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c}"/>
    <value name="prmt" code="0x016" unit="Unit::alu" layout="Layout::permute"
           suffixes="{Suffix::mode}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c}"/>
    <value name="bmsk" code="0x01b" unit="Unit::alu" layout="Layout::bit_field"
           suffixes="{Suffix::w}"
           slots="{Slot::d, Slot::a, Slot::b}"/>
    <value name="sgxt" code="0x01a" unit="Unit::alu" layout="Layout::bit_field"
           suffixes="{Suffix::w, Suffix::unsigned_}"
           slots="{Slot::d, Slot::a, Slot::b}"/>
    <value name="flo" code="0x100" unit="Unit::xu" layout="Layout::find_bit"
           suffixes="{Suffix::unsigned_, Suffix::sh}"
           slots="{Slot::d, Slot::pd0_if, Slot::b}"/>
    <value name="brev" code="0x101" unit="Unit::xu" layout="Layout::plain"
           slots="{Slot::d, Slot::b}"/>
    <value name="popc" code="0x109" unit="Unit::xu" layout="Layout::plain"
           slots="{Slot::d, Slot::b}"/>
    <value name="mov" code="0x002" unit="Unit::alu" layout="Layout::move"
           slots="{Slot::d, Slot::b}"/>
    <value name="sel" code="0x007" unit="Unit::alu" layout="Layout::select"
           slots="{Slot::d, Slot::a, Slot::b, Slot::ps0}"/>
    <value name="p2r" code="0x003" unit="Unit::alu" layout="Layout::plain"
           slots="{Slot::d, Slot::all_predicates_in, Slot::a, Slot::b}"/>
    <value name="r2p" code="0x004" unit="Unit::alu" layout="Layout::plain"
           slots="{Slot::all_predicates_out, Slot::a, Slot::b}"/>
    <value name="plop3" display="plop3.lut" code="0x01c" unit="Unit::alu"
           layout="Layout::predicate_logic"
           slots="{Slot::pd0, Slot::pd1, Slot::ps0, Slot::ps1, Slot::ps2, Slot::lut,
             Slot::second_lut}"/>

    <!-- The uniform datapath: one value for the warp -->
    <value name="umov" code="0x082" unit="Unit::uniform" layout="Layout::plain"
           runs_as="Opcode::mov"
           slots="{Slot::d, Slot::b}"/>
    <value name="usel" code="0x087" unit="Unit::uniform" layout="Layout::select"
           runs_as="Opcode::sel"
           slots="{Slot::d, Slot::a, Slot::b, Slot::ps0}"/>
    <value name="uisetp" code="0x08c" unit="Unit::uniform" layout="Layout::compare"
           number="Number::signed_hex" runs_as="Opcode::isetp"
           suffixes="{Suffix::compare, Suffix::unsigned_, Suffix::combine, Suffix::ex}"
           slots="{Slot::pd0, Slot::pd1, Slot::a, Slot::b, Slot::ps0, Slot::carry1}"/>
    <value name="uiadd3" code="0x090" unit="Unit::uniform" layout="Layout::add"
           number="Number::signed_hex" runs_as="Opcode::iadd3"
           suffixes="{Suffix::x}"
           slots="{Slot::d, Slot::pd0_if, Slot::pd1_if, Slot::a, Slot::b, Slot::c, Slot::carry0,
             Slot::carry1}"/>
    <value name="ulea" code="0x091" unit="Unit::uniform" layout="Layout::lea"
           runs_as="Opcode::lea"
           suffixes="{Suffix::hi, Suffix::x, Suffix::sx32}"
           slots="{Slot::d, Slot::pd0_if, Slot::a, Slot::b, Slot::c_if, Slot::shift,
             Slot::carry0}"/>
    <value name="ulop3" display="ulop3.lut" code="0x092" unit="Unit::uniform"
           layout="Layout::logic" runs_as="Opcode::lop3"
           slots="{Slot::pd0_if, Slot::d, Slot::a, Slot::b, Slot::c, Slot::lut, Slot::ps0}"/>
    <value name="uprmt" code="0x096" unit="Unit::uniform" layout="Layout::permute"
           runs_as="Opcode::prmt"
           suffixes="{Suffix::mode}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c}"/>
    <value name="ushf" code="0x099" unit="Unit::uniform" layout="Layout::shift"
           runs_as="Opcode::shf"
           suffixes="{Suffix::shift_direction, Suffix::w, Suffix::shift_type, Suffix::hi}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c}"/>
    <value name="uplop3" display="uplop3.lut" code="0x09c" unit="Unit::uniform"
           layout="Layout::predicate_logic" runs_as="Opcode::plop3"
           slots="{Slot::pd0, Slot::pd1, Slot::ps0, Slot::ps1, Slot::ps2, Slot::lut,
             Slot::second_lut}"/>
    <value name="uimad" code="0x0a4" unit="Unit::uniform" layout="Layout::multiply"
           number="Number::signed_hex" runs_as="Opcode::imad"
           suffixes="{Suffix::unsigned_, Suffix::x}"
           slots="{Slot::d, Slot::a, Slot::b, Slot::c, Slot::carry0}"/>
    <value name="uimad_wide" display="uimad.wide" code="0x0a5" unit="Unit::uniform"
           layout="Layout::multiply" number="Number::signed_hex" runs_as="Opcode::imad_wide"
           suffixes="{Suffix::unsigned_, Suffix::x}"
           slots="{Slot::d, Slot::pd0_if, Slot::a, Slot::b, Slot::c, Slot::carry0}"/>
    <value name="uflo" code="0x0bd" unit="Unit::uniform" layout="Layout::find_bit"
           runs_as="Opcode::flo"
           suffixes="{Suffix::unsigned_, Suffix::sh}"
           slots="{Slot::d, Slot::pd0_if, Slot::b}"/>
    <value name="upopc" code="0x0bf" unit="Unit::uniform" layout="Layout::plain"
           runs_as="Opcode::popc"
           slots="{Slot::d, Slot::b}"/>
    <value name="uldc" code="0x0b9" unit="Unit::uniform" layout="Layout::uniform_constant"
           runs_as="Opcode::ldc"
           suffixes="{Suffix::size}"
           slots="{Slot::d, Slot::indexed_constant}"/>
    <value name="uldc_indexed" display="uldc" code="0x0bb" unit="Unit::uniform"
           layout="Layout::constant" runs_as="Opcode::ldc"
           suffixes="{Suffix::size}"
           slots="{Slot::d, Slot::indexed_constant}"/>
    <value name="up2ur" code="0x083" unit="Unit::uniform" layout="Layout::plain"
           runs_as="Opcode::p2r"
           slots="{Slot::d, Slot::all_predicates_in, Slot::a, Slot::b}"/>
    <value name="redux" code="0x1c4" unit="Unit::other" layout="Layout::reduction" gens="sm86.."
           suffixes="{Suffix::mode}"
           slots="{Slot::d, Slot::a}"/>
    <value name="voteu" code="0x086" unit="Unit::uniform" layout="Layout::vote"
           runs_as="Opcode::vote"
           suffixes="{Suffix::mode}"
           slots="{Slot::d_if, Slot::pd0, Slot::ps0}"/>
    <value name="s2ur" code="0x1c3" unit="Unit::other" layout="Layout::special"
           runs_as="Opcode::s2r"
           slots="{Slot::d, Slot::special}"/>
    <value name="r2ur" code="0x1c2" unit="Unit::other" layout="Layout::to_uniform" sm90="0x0ca"
           slots="{Slot::pd0_if, Slot::d, Slot::a}"/>

    <!-- Lanes and special registers -->
    <value name="s2r" code="0x119" unit="Unit::other" layout="Layout::special"
           slots="{Slot::d, Slot::special}"/>
    <value name="cs2r" code="0x005" unit="Unit::alu" layout="Layout::special"
           runs_as="Opcode::s2r"
           suffixes="{Suffix::size}"
           slots="{Slot::d, Slot::special}"/>
    <value name="vote" code="0x006" unit="Unit::alu" layout="Layout::vote"
           suffixes="{Suffix::mode}"
           slots="{Slot::d_if, Slot::pd0, Slot::ps0}"/>
    <value name="shfl" code="0x189" unit="Unit::shared" layout="Layout::shuffle"
           suffixes="{Suffix::mode}"
           slots="{Slot::pd0, Slot::d, Slot::a, Slot::shuffle_lane, Slot::shuffle_bounds}"/>
    <value name="pixld" code="0x125" unit="Unit::other" layout="Layout::pixel"
           suffixes="{Suffix::mode}"
           slots="{Slot::d}"/>

    <!-- Memory -->
    <value name="ldc" code="0x182" unit="Unit::other" layout="Layout::constant"
           suffixes="{Suffix::size}"
           slots="{Slot::d, Slot::indexed_constant}"/>
    <value name="ldg" code="0x181" unit="Unit::memory" layout="Layout::load_global"
           suffixes="{Suffix::e, Suffix::eviction, Suffix::size, Suffix::order}"
           slots="{Slot::d, Slot::address}"/>
    <value name="stg" code="0x186" unit="Unit::memory" layout="Layout::store_global"
           suffixes="{Suffix::e, Suffix::eviction, Suffix::size, Suffix::order}"
           slots="{Slot::address, Slot::b}"/>
    <value name="ld" code="0x180" unit="Unit::memory" layout="Layout::load_generic"
           suffixes="{Suffix::e, Suffix::eviction, Suffix::size, Suffix::order}"
           slots="{Slot::d, Slot::address}"/>
    <value name="st" code="0x185" unit="Unit::memory" layout="Layout::store_generic"
           suffixes="{Suffix::e, Suffix::eviction, Suffix::size, Suffix::order}"
           slots="{Slot::address, Slot::b}"/>
    <value name="ldl" code="0x183" unit="Unit::memory" layout="Layout::load_local"
           suffixes="{Suffix::eviction, Suffix::size}"
           slots="{Slot::d, Slot::address}"/>
    <value name="stl" code="0x187" unit="Unit::memory" layout="Layout::store_local"
           suffixes="{Suffix::eviction, Suffix::size}"
           slots="{Slot::address, Slot::b}"/>
    <value name="lds" code="0x184" unit="Unit::shared" layout="Layout::load_shared"
           suffixes="{Suffix::u, Suffix::size}"
           slots="{Slot::d, Slot::address}"/>
    <value name="sts" code="0x188" unit="Unit::shared" layout="Layout::store_shared"
           suffixes="{Suffix::size}"
           slots="{Slot::address, Slot::b}"/>
    <value name="atom" code="0x18a" unit="Unit::memory" layout="Layout::atomic"
           runs_as="Opcode::atomg"
           suffixes="{Suffix::e, Suffix::atomic, Suffix::eviction, Suffix::atomic_type,
             Suffix::order}"
           slots="{Slot::pd0, Slot::d, Slot::address, Slot::b}"/>
    <value name="atom_cas" display="atom" code="0x18b" unit="Unit::memory" layout="Layout::atomic"
           runs_as="Opcode::atomg_cas"
           suffixes="{Suffix::e, Suffix::atomic, Suffix::eviction, Suffix::atomic_type,
             Suffix::order}"
           slots="{Slot::pd0, Slot::d, Slot::address, Slot::b, Slot::c}"/>
    <value name="atomg" code="0x1a8" unit="Unit::memory" layout="Layout::atomic"
           suffixes="{Suffix::e, Suffix::atomic, Suffix::eviction, Suffix::atomic_type,
             Suffix::order}"
           slots="{Slot::pd0, Slot::d, Slot::address, Slot::b}"/>
    <value name="atomg_cas" display="atomg" code="0x1a9" unit="Unit::memory"
           layout="Layout::atomic"
           suffixes="{Suffix::e, Suffix::atomic, Suffix::eviction, Suffix::atomic_type,
             Suffix::order}"
           slots="{Slot::pd0, Slot::d, Slot::address, Slot::b, Slot::c}"/>
    <value name="atomg_float" display="atomg" code="0x1a3" unit="Unit::memory"
           layout="Layout::atomic" runs_as="Opcode::atomg" gens="sm90"
           suffixes="{Suffix::e, Suffix::atomic, Suffix::eviction, Suffix::atomic_type,
             Suffix::order}"
           slots="{Slot::pd0, Slot::d, Slot::address, Slot::b}"/>
    <value name="atom_float" display="atom" code="0x1a2" unit="Unit::memory"
           layout="Layout::atomic" runs_as="Opcode::atomg" gens="sm90"
           suffixes="{Suffix::e, Suffix::atomic, Suffix::eviction, Suffix::atomic_type,
             Suffix::order}"
           slots="{Slot::pd0, Slot::d, Slot::address, Slot::b}"/>
    <value name="red" code="0x18e" unit="Unit::memory" layout="Layout::reduce"
           suffixes="{Suffix::e, Suffix::atomic, Suffix::eviction, Suffix::atomic_type,
             Suffix::order}"
           slots="{Slot::address, Slot::b}"/>
    <value name="atoms" code="0x18c" unit="Unit::shared" layout="Layout::shared_atomic"
           suffixes="{Suffix::atomic, Suffix::atomic_type}"
           slots="{Slot::d, Slot::address, Slot::b_if}"/>
    <value name="atoms_cas" display="atoms" code="0x18d" unit="Unit::shared"
           layout="Layout::shared_atomic"
           suffixes="{Suffix::atomic, Suffix::atomic_type}"
           slots="{Slot::d, Slot::address, Slot::b, Slot::c}"/>
    <value name="cctl" code="0x18f" unit="Unit::memory" layout="Layout::cache"
           suffixes="{Suffix::e, Suffix::mode}"
           slots="{Slot::address}"/>
    <value name="membar" code="0x192" unit="Unit::other" layout="Layout::fence"
           suffixes="{Suffix::fence}"/>
    <value name="errbar" code="0x1ab" unit="Unit::flow" layout="Layout::error_barrier"/>

    <!-- Attributes -->
    <value name="ald" code="0x121" unit="Unit::other" layout="Layout::load_attribute"
           suffixes="{Suffix::attribute_size}"
           slots="{Slot::d, Slot::attribute}"/>
    <value name="ast" code="0x122" unit="Unit::other" layout="Layout::store_attribute"
           suffixes="{Suffix::attribute_size}"
           slots="{Slot::attribute, Slot::b}"/>
    <value name="ipa" code="0x126" unit="Unit::other" layout="Layout::interpolate"
           suffixes="{Suffix::interpolation}"
           slots="{Slot::d, Slot::attribute, Slot::b_if}"/>

    <!-- Textures, by a handle in a constant bank or, with `_b`, in a register -->
    <value name="tex" code="0x160" unit="Unit::texture" layout="Layout::texture"
           suffixes="{Suffix::bindless, Suffix::lod, Suffix::eviction, Suffix::texture_flags}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_handle,
             Slot::texture_dim, Slot::texture_mask}"/>
    <value name="tex_b" display="tex" code="0x161" unit="Unit::texture" layout="Layout::texture"
           runs_as="Opcode::tex"
           suffixes="{Suffix::bindless, Suffix::lod, Suffix::eviction, Suffix::texture_flags}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_dim, Slot::texture_mask}"/>
    <value name="tld4" code="0x163" unit="Unit::texture" layout="Layout::texture"
           suffixes="{Suffix::gather_component, Suffix::bindless, Suffix::eviction,
             Suffix::texture_flags}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_handle,
             Slot::texture_dim, Slot::texture_mask}"/>
    <value name="tld4_b" display="tld4" code="0x164" unit="Unit::texture" layout="Layout::texture"
           runs_as="Opcode::tld4"
           suffixes="{Suffix::gather_component, Suffix::bindless, Suffix::eviction,
             Suffix::texture_flags}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_dim, Slot::texture_mask}"/>
    <value name="tld" code="0x166" unit="Unit::texture" layout="Layout::texture"
           suffixes="{Suffix::bindless, Suffix::lod, Suffix::eviction, Suffix::texture_flags}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_handle,
             Slot::texture_dim, Slot::texture_mask}"/>
    <value name="tld_b" display="tld" code="0x167" unit="Unit::texture" layout="Layout::texture"
           runs_as="Opcode::tld"
           suffixes="{Suffix::bindless, Suffix::lod, Suffix::eviction, Suffix::texture_flags}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_dim, Slot::texture_mask}"/>
    <value name="tmml" code="0x169" unit="Unit::texture" layout="Layout::texture"
           suffixes="{Suffix::bindless, Suffix::lod}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_handle,
             Slot::texture_dim, Slot::texture_mask}"/>
    <value name="tmml_b" display="tmml" code="0x16a" unit="Unit::texture" layout="Layout::texture"
           runs_as="Opcode::tmml"
           suffixes="{Suffix::bindless, Suffix::lod}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_dim, Slot::texture_mask}"/>
    <value name="txd" code="0x16c" unit="Unit::texture" layout="Layout::texture"
           suffixes="{Suffix::bindless, Suffix::eviction, Suffix::texture_flags}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_handle,
             Slot::texture_dim, Slot::texture_mask}"/>
    <value name="txd_b" display="txd" code="0x16d" unit="Unit::texture" layout="Layout::texture"
           runs_as="Opcode::txd"
           suffixes="{Suffix::bindless, Suffix::eviction, Suffix::texture_flags}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::b_if, Slot::texture_dim, Slot::texture_mask}"/>
    <value name="txq" code="0x16f" unit="Unit::texture" layout="Layout::texture_query"
           suffixes="{Suffix::bindless}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::texture_query, Slot::texture_handle,
             Slot::texture_mask}"/>
    <value name="txq_b" display="txq" code="0x170" unit="Unit::texture"
           layout="Layout::texture_query" runs_as="Opcode::txq"
           suffixes="{Suffix::bindless}"
           slots="{Slot::d2, Slot::d, Slot::a, Slot::texture_query, Slot::texture_mask}"/>
    <value name="suld" display="suld.p" code="0x198" unit="Unit::texture" layout="Layout::surface"
           suffixes="{Suffix::surface_dim, Suffix::eviction, Suffix::order, Suffix::surface_mask,
             Suffix::surface_clamp}"
           slots="{Slot::d, Slot::coordinates, Slot::c}"/>
    <value name="sust" display="sust.p" code="0x19c" unit="Unit::texture" layout="Layout::surface"
           suffixes="{Suffix::surface_dim, Suffix::eviction, Suffix::order, Suffix::surface_mask,
             Suffix::surface_clamp}"
           slots="{Slot::coordinates, Slot::b, Slot::c}"/>
    <value name="suatom" display="suatom.d" code="0x194" unit="Unit::texture"
           layout="Layout::surface"
           suffixes="{Suffix::surface_dim, Suffix::atomic, Suffix::eviction, Suffix::atomic_type,
             Suffix::order, Suffix::surface_clamp}"
           slots="{Slot::d, Slot::coordinates, Slot::b, Slot::c}"/>
    <value name="suatom_cas" display="suatom.d" code="0x196" unit="Unit::texture"
           layout="Layout::surface"
           suffixes="{Suffix::surface_dim, Suffix::atomic, Suffix::eviction, Suffix::atomic_type,
             Suffix::order, Suffix::surface_clamp}"
           slots="{Slot::d, Slot::coordinates, Slot::b, Slot::c}"/>

    <!-- Control flow -->
    <value name="bra" code="0x147" unit="Unit::flow" layout="Layout::branch"
           suffixes="{Suffix::mode}"
           slots="{Slot::ps0_if, Slot::target}"/>
    <value name="call" display="call.rel.noinc" code="0x144" unit="Unit::flow"
           layout="Layout::branch"
           slots="{Slot::ps0_if, Slot::target}"/>
    <value name="ret" display="ret.rel.nodec" code="0x150" unit="Unit::flow"
           layout="Layout::branch"
           slots="{Slot::ps0_if, Slot::a, Slot::target}"/>
    <value name="brx" code="0x149" unit="Unit::flow" layout="Layout::branch" runs_as="Opcode::ret"
           slots="{Slot::ps0_if, Slot::a, Slot::displacement}"/>
    <value name="bssy" code="0x145" unit="Unit::flow" layout="Layout::set_barrier"
           slots="{Slot::ps0_if, Slot::barrier, Slot::target}"/>
    <value name="bsync" code="0x141" unit="Unit::flow" layout="Layout::use_barrier"
           slots="{Slot::ps0_if, Slot::barrier}"/>
    <value name="break_" code="0x142" unit="Unit::flow" layout="Layout::use_barrier"
           slots="{Slot::ps0_if, Slot::barrier}"/>
    <value name="bmov" display="bmov.32" code="0x155" unit="Unit::other"
           layout="Layout::clear_barrier"
           suffixes="{Suffix::clear}"
           slots="{Slot::d, Slot::barrier}"/>
    <value name="warpsync" code="0x148" unit="Unit::flow" layout="Layout::warp_sync"
           suffixes="{Suffix::all_lanes}"
           slots="{Slot::ps0_if, Slot::b_if}"/>
    <value name="bar" display="bar.sync" code="0x11d" unit="Unit::flow"
           layout="Layout::block_barrier"
           suffixes="{Suffix::defer_blocking}"
           slots="{Slot::barrier_id}"/>
    <value name="depbar" display="depbar.le" code="0x11a" unit="Unit::flow"
           layout="Layout::dependency"
           slots="{Slot::scoreboard}"/>
    <value name="exit" code="0x14d" unit="Unit::flow" layout="Layout::conditional"
           slots="{Slot::ps0_if}"/>
    <value name="kill" code="0x15b" unit="Unit::flow" layout="Layout::conditional"
           slots="{Slot::ps0_if}"/>
    <value name="yield" code="0x146" unit="Unit::flow" layout="Layout::conditional"
           slots="{Slot::ps0_if}"/>
    <value name="nop" code="0x118" unit="Unit::flow" layout="Layout::bare"/>
  </enum>
</isa>
