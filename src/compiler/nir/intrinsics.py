"""NIR's intrinsics: operations with side effects, resources or lanes.

A source's size is its component count: SAME is the intrinsic's own count (its result's, or a
store's value's) and ANY is free. Offsets are 32-bit byte offsets, addresses are 64-bit, and a
buffer, texture or image is named by its slot (see variable.h).
"""

from dataclasses import dataclass

SAME = 0
ANY = -1

# Constant operands, with the C++ type that each is read as.
INDICES = {
    "base": "uint32_t",  # An I/O slot, or bytes added to the offset.
    "range": "uint32_t",  # Bytes from base that the access may reach.
    "component": "uint32_t",  # First 32-bit component in the slot.
    "write_mask": "uint32_t",
    "align_mul": "uint32_t",  # The address, modulo align_mul, is align_offset.
    "align_offset": "uint32_t",
    "access": "Access",
    "atomic_op": "AtomicOp",
    "interp_mode": "InterpMode",
    "value_type": "BaseType",  # Of an input, output or texel.
    "image_dim": "ImageDim",
    "image_array": "bool",
    "format": "uint32_t",  # SPIR-V's ImageFormat.
    "param_idx": "uint32_t",
    "execution_scope": "Scope",
    "memory_scope": "Scope",
    "memory_semantics": "MemorySemantics",
    "memory_modes": "VarMode",
    "reduction_op": "Op",
    "cluster_size": "uint32_t",  # 0 is the whole subgroup.
}

ELIMINATE = ("can_eliminate",)  # May go if its result is unused.
PURE = ("can_eliminate", "can_reorder")  # Depends on its sources alone.
CROSS_LANE = ("can_eliminate", "cross_lane")  # Depends on which lanes are active.

STAGES = "vfc"  # Vertex, fragment, compute: the order of Stage.


@dataclass(frozen=True)
class Intrinsic:
    name: str
    srcs: tuple[int, ...]
    dest: int | None  # None: no result. SAME: any component count.
    bit_size: int  # Of the result; 0 is any.
    indices: tuple[str, ...]
    flags: tuple[str, ...]
    stages: str


INTRINSICS: list[Intrinsic] = []


def intrinsic(name: str, srcs: tuple[int, ...] = (), dest: int | None = None, *, bits: int = 0,
              indices: str = "", flags: tuple[str, ...] = (), stages: str = STAGES) -> None:
    assert all(index in INDICES for index in indices.split()), name
    INTRINSICS.append(Intrinsic(name, srcs, dest, bits, tuple(indices.split()), flags, stages))


def system_value(name: str, components: int, stages: str, bits: int = 32) -> None:
    intrinsic(f"load_{name}", (), components, bits=bits, flags=PURE, stages=stages)


# Variables, before lowering.
intrinsic("load_param", (), SAME, indices="param_idx", flags=PURE)
intrinsic("load_deref", (1,), SAME, indices="access", flags=ELIMINATE)
intrinsic("store_deref", (1, SAME), indices="write_mask access")
intrinsic("copy_deref", (1, 1), indices="access")  # (destination, source)
intrinsic("deref_atomic", (1, 1), 1, indices="access atomic_op")
intrinsic("deref_atomic_swap", (1, 1, 1), 1, indices="access atomic_op")  # (deref, compare, new)
intrinsic("deref_buffer_array_length", (1,), 1, bits=32, indices="access", flags=PURE)
intrinsic("interp_deref_at_centroid", (1,), SAME, flags=PURE, stages="f")
intrinsic("interp_deref_at_sample", (1, 1), SAME, flags=PURE, stages="f")
intrinsic("interp_deref_at_offset", (1, 2), SAME, flags=PURE, stages="f")

# Inputs and outputs. The last source is a slot offset, which lowering makes the constant 0.
intrinsic("load_input", (1,), SAME, indices="base component value_type", flags=PURE, stages="vf")
intrinsic("load_interpolated_input", (2, 1), SAME, indices="base component", flags=PURE, stages="f")
intrinsic("store_output", (SAME, 1), indices="base write_mask component value_type", stages="vf")
for where, sources in (("pixel", ()), ("centroid", ()), ("sample", ()), ("at_sample", (1,)),
                       ("at_offset", (2,))):
    intrinsic(f"load_barycentric_{where}", sources, 2, bits=32, indices="interp_mode", flags=PURE,
              stages="f")

# Memory. Sources: a store's value, then (slot, offset), (offset) or (address), then an atomic's
# operands.
ALIGN = "align_mul align_offset"
intrinsic("load_ubo", (1, 1), SAME, indices=f"access {ALIGN}", flags=PURE)
intrinsic("load_push_constant", (1,), SAME, indices=f"base range {ALIGN}", flags=PURE)
intrinsic("load_constant", (1,), SAME, indices=f"base range {ALIGN}", flags=PURE)
intrinsic("get_ssbo_size", (1,), 1, bits=32, indices="access", flags=PURE)
for space, address, extra, where in (("ssbo", (1, 1), "access", STAGES),
                                     ("global", (1,), "access", STAGES),
                                     ("shared", (1,), "base access", "c"),
                                     ("scratch", (1,), "base", STAGES)):
    intrinsic(f"load_{space}", address, SAME, indices=f"{extra} {ALIGN}", flags=ELIMINATE,
              stages=where)
    intrinsic(f"store_{space}", (SAME, *address), indices=f"{extra} write_mask {ALIGN}",
              stages=where)
    if space != "scratch":
        intrinsic(f"{space}_atomic", (*address, 1), 1, indices=f"{extra} atomic_op", stages=where)
        intrinsic(f"{space}_atomic_swap", (*address, 1, 1), 1, indices=f"{extra} atomic_op",
                  stages=where)

# Storage images. Sources: the image, four coordinates, the sample, then data; load and store end
# with a level of detail. A cube's third coordinate is 6 * layer + face.
IMAGE = "image_dim image_array format access"
for prefix in ("image_deref", "image"):
    intrinsic(f"{prefix}_load", (1, 4, 1, 1), SAME, indices=f"{IMAGE} value_type", flags=ELIMINATE)
    intrinsic(f"{prefix}_store", (1, 4, 1, SAME, 1), indices=f"{IMAGE} value_type")
    intrinsic(f"{prefix}_atomic", (1, 4, 1, 1), 1, indices=f"{IMAGE} atomic_op")
    intrinsic(f"{prefix}_atomic_swap", (1, 4, 1, 1, 1), 1, indices=f"{IMAGE} atomic_op")
    intrinsic(f"{prefix}_size", (1, 1), SAME, bits=32, indices=IMAGE, flags=PURE)  # (image, level)
    intrinsic(f"{prefix}_samples", (1,), 1, bits=32, indices=IMAGE, flags=PURE)

# vertex_id includes first_vertex, as VertexIndex does; instance_id starts at 0.
for value in ("vertex_id", "vertex_id_zero_base", "first_vertex", "instance_id", "base_instance",
              "draw_id"):
    system_value(value, 1, "v")
system_value("view_index", 1, "vf")
system_value("frag_coord", 4, "f")
system_value("front_face", 1, "f", bits=1)
system_value("helper_invocation", 1, "f", bits=1)
system_value("sample_id", 1, "f")
system_value("sample_pos", 2, "f")
system_value("sample_mask_in", 1, "f")
system_value("layer_id", 1, "f")
for value in ("local_invocation_id", "global_invocation_id", "workgroup_id", "num_workgroups",
              "workgroup_size"):
    system_value(value, 3, "c")
for value in ("local_invocation_index", "subgroup_id", "num_subgroups"):
    system_value(value, 1, "c")
system_value("subgroup_size", 1, STAGES)
system_value("subgroup_invocation", 1, STAGES)
for relation in ("eq", "ge", "gt", "le", "lt"):
    system_value(f"subgroup_{relation}_mask", SAME, STAGES)

# Fragment control. A demoted lane runs on as a helper; a terminated one stops.
for kill in ("terminate", "demote"):
    intrinsic(kill, stages="f")
    intrinsic(f"{kill}_if", (1,), stages="f")
intrinsic("is_helper_invocation", (), 1, bits=1, flags=ELIMINATE, stages="f")
for axis in "xy":
    for precision in ("", "_fine", "_coarse"):
        intrinsic(f"dd{axis}{precision}", (SAME,), SAME, flags=CROSS_LANE, stages="f")

intrinsic("barrier", indices="execution_scope memory_scope memory_semantics memory_modes")

# Subgroups. A ballot is one or four 32-bit words.
intrinsic("elect", (), 1, bits=1, flags=CROSS_LANE)
intrinsic("first_invocation", (), 1, bits=32, flags=CROSS_LANE)
intrinsic("ballot", (1,), SAME, bits=32, flags=CROSS_LANE)
intrinsic("inverse_ballot", (ANY,), 1, bits=1, flags=PURE)
intrinsic("ballot_bitfield_extract", (ANY, 1), 1, bits=1, flags=PURE)
for query in ("bit_count_reduce", "bit_count_inclusive", "bit_count_exclusive", "find_lsb",
              "find_msb"):
    intrinsic(f"ballot_{query}", (ANY,), 1, bits=32, flags=PURE)
for vote, size in (("any", 1), ("all", 1), ("ieq", ANY), ("feq", ANY)):
    intrinsic(f"vote_{vote}", (size,), 1, bits=1, flags=CROSS_LANE)
for read in ("read_invocation", "shuffle", "shuffle_xor", "shuffle_up", "shuffle_down",
             "quad_broadcast"):
    intrinsic(read, (SAME, 1), SAME, flags=CROSS_LANE)
for read in ("read_first_invocation", "quad_swap_horizontal", "quad_swap_vertical",
             "quad_swap_diagonal"):
    intrinsic(read, (SAME,), SAME, flags=CROSS_LANE)
intrinsic("reduce", (SAME,), SAME, indices="reduction_op cluster_size", flags=CROSS_LANE)
intrinsic("inclusive_scan", (SAME,), SAME, indices="reduction_op", flags=CROSS_LANE)
intrinsic("exclusive_scan", (SAME,), SAME, indices="reduction_op", flags=CROSS_LANE)

# Only in Mesa's dumps: Shader::opaque_operations[param_idx]. It has any number of sources, perhaps
# no result, and unknown effects. No back end takes it.
intrinsic("opaque", (), SAME, indices="param_idx")
