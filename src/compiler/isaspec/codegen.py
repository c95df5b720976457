"""Straight-line C++ for one format, or one compact form, in one generation."""

import random

from compiler.isaspec.layout import Layout
from compiler.isaspec.model import Choice, CompactLayout, Field, Implied, Index, Node, Pattern

WORD = (1 << 64) - 1


def constant(value: int) -> str:
    return f"{value:#x}ULL"


def words(value: int) -> tuple[str, str]:
    return constant(value & WORD), constant(value >> 64)


def gather(layout: Layout, prefix: str = "w") -> str:
    return " | ".join(f"({prefix}{p.low // 64} >> {p.low % 64} & {constant(p.ones)}) << {p.shift}"
                      for p in layout.pieces)


def scatter(layout: Layout, prefix: str = "w") -> list[str]:
    return [f"{prefix}{p.low // 64} |= (x >> {p.shift} & {constant(p.ones)}) << {p.low % 64};"
            for p in layout.pieces]


def set_bits(prefix: str, value: int) -> list[str]:
    return [f"{prefix}{i} |= {word};" for i, word in enumerate(words(value)) if word != constant(0)]


def expression(text: str) -> str:
    return text.replace("@", "v.")


def branches(choice: Choice, bodies: list[list[str]]) -> list[str]:
    lines = []
    for i, ((test, _), body) in enumerate(zip(choice.branches, bodies)):
        lines.append(("else " if i else "") + (f"if ({expression(test)}) {{" if test else "{"))
        lines += ["  " + line for line in body] + ["}"]
    return lines


def encode_field(field: Field, generation: str) -> list[str]:
    value = f"static_cast<uint64_t>({expression(field.source.get('get', '@' + field.name))})"
    if field.enum:
        value = f"k{field.enum.name}Code_{generation}({value})"
    lines = [f"x = {value}" + (f" - {field.bias};" if field.bias else ";")]
    # Adding half the range maps the signed values that fit onto the unsigned ones.
    checked = f"(x + {constant(1 << field.layout.width - 1)})" if field.signed else "x"
    lines.append(f"if ({checked} & {constant(WORD & ~field.layout.value_mask)}) [[unlikely]] "
                 f'return "{field.name}";')
    return lines + scatter(field.layout)


def encode(body: list[Node], generation: str) -> list[str]:
    lines = []
    for node in body:
        if isinstance(node, Choice):
            lines += branches(node, [encode(branch, generation) for _, branch in node.branches])
        elif isinstance(node, Pattern):
            lines += set_bits("w", node.layout.place(node.value))
        elif isinstance(node, Field):
            lines += encode_field(node, generation)
    return lines


def decode_field(field: Field, generation: str) -> list[str]:
    lines = [f"x = {gather(field.layout)};"]
    if field.signed:
        lines.append(f"x = sign_extend(x, {field.layout.width});")
    if field.bias:
        lines.append(f"x += {field.bias};")
    if field.enum:
        lines += [f"x = k{field.enum.name}Value_{generation}(x);",
                  f'if (x == isaspec::kInvalid) return "{field.name}";']
    if setter := field.source.get("set"):
        return lines + [f'if (!({expression(setter)})) return "{field.name}";']
    member = f"std::remove_reference_t<decltype(v.{field.name})>"
    return lines + [f"v.{field.name} = static_cast<{member}>(x);"]


def decode(body: list[Node], generation: str) -> list[str]:
    lines = []
    used = 0
    for node in body:
        if isinstance(node, Choice):
            lines += branches(node, [decode(branch, generation) for _, branch in node.branches])
        elif isinstance(node, Implied):
            lines.append(f"v.{node.name} = {expression(node.value)};")
        elif isinstance(node, Pattern):
            lines.append(f'if (({gather(node.layout)}) != {node.value}) return "{node.name}";')
            used |= node.layout.mask
        else:
            lines += decode_field(node, generation)
            used |= node.layout.mask
    return lines + set_bits("used", used)


def field_table(found: list[tuple[Field | Pattern, str]]) -> list[str]:
    pieces: list[str] = []
    rows = []
    for leaf, condition in found:
        span = f"{{kPieces + {len(pieces)}, {len(leaf.layout.pieces)}}}"
        when = " ".join(condition.replace("@", "").split())
        rows.append(f'  {{"{leaf.name}", {span}, "{when}"}},')
        pieces += [f"{{{p.low}, {p.width}, {p.shift}}}" for p in leaf.layout.pieces]
    return [f"static constexpr isaspec::Piece kPieces[] = {{{', '.join(pieces)}}};",
            "static constexpr isaspec::FieldInfo kFields[] = {", *rows, "};", "fields = kFields;"]


def perfect_hash(keys: dict[int, int]) -> tuple[int, int, int, list[int]]:
    """Two multipliers and a shift that send the keys to distinct slots, and the slots' values."""
    generator = random.Random(1)
    bits = len(keys).bit_length() + 2
    while True:
        low, high = generator.getrandbits(64) | 1, generator.getrandbits(64) | 1
        slots = {(key * low + (key >> 64) * high & WORD) >> 64 - bits: value
                 for key, value in keys.items()}
        if len(slots) == len(keys):
            return low, high, 64 - bits, [slots.get(slot, 0) for slot in range(1 << bits)]


def entry_table(index: Index) -> str:
    entries = ", ".join("{%s, %s}" % words(index.full.place(entry)) for entry in index.entries)
    return f"static constexpr uint64_t kEntries[][2] = {{{entries}}};"


def compact_index(index: Index) -> list[str]:
    keys: dict[int, int] = {}
    # An entry that sets bits which this form ignores is a last resort.
    for number, entry in sorted(enumerate(index.entries),
                                key=lambda item: bool(item[1] & ~index.full.value_mask)):
        keys.setdefault(index.full.place(entry), number)
    low, high, shift, slots = perfect_hash(keys)
    mask0, mask1 = words(index.full.mask)
    return ["{", *("  " + line for line in [
        entry_table(index),
        f"static constexpr uint8_t kSlots[] = {{{','.join(map(str, slots))}}};",
        f"const uint64_t k0 = w0 & {mask0}, k1 = w1 & {mask1};",
        f"x = kSlots[(k0 * {constant(low)} + k1 * {constant(high)}) >> {shift}];",
        f'if (kEntries[x][0] != k0 || kEntries[x][1] != k1) return "{index.name}";',
        *scatter(index.compact, "c")]), "}"]


def compact(layout: CompactLayout) -> list[str]:
    mapped = sum(part.full.mask for part in [*layout.copies, *layout.indices])
    mask0, mask1 = words(mapped)
    lines = [f'if ((w0 & ~{mask0}) | (w1 & ~{mask1})) return "bits outside the compact form";']
    for index in layout.indices:
        lines += compact_index(index)
    for copy in layout.copies:
        lines += [f"x = {gather(copy.full)};", *scatter(copy.compact, "c")]
    for pattern in layout.patterns:
        lines += set_bits("c", pattern.layout.place(pattern.value))
    return lines


def expand(layout: CompactLayout) -> list[str]:
    mapped = sum(part.compact.mask for part in [*layout.copies, *layout.indices])
    fixed = sum(pattern.layout.place(pattern.value) for pattern in layout.patterns)
    lines = [f'if ((c0 & ~{constant(mapped)}) != {constant(fixed)}) return "reserved bits";']
    for index in layout.indices:
        lines += ["{", "  " + entry_table(index), f"  x = {gather(index.compact, 'c')};",
                  "  w0 |= kEntries[x][0];", "  w1 |= kEntries[x][1];", "}"]
    for copy in layout.copies:
        lines += [f"x = {gather(copy.compact, 'c')};", *scatter(copy.full)]
    return lines
