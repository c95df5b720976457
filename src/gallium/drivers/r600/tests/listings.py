"""Reduces our listings, Mesa's two kinds and llc's to one form: {byte offset: tuple of facts}."""

import re
import struct

VECTOR_SWIZZLES = ["VEC_012", "VEC_021", "VEC_120", "VEC_102", "VEC_201", "VEC_210"]
SCALAR_SWIZZLES = ["SCL_210", "SCL_122", "SCL_212", "SCL_221"]
LLC_NAMES = {
    "LSHL": "LSHL_INT", "LSHR": "LSHR_INT", "ASHR": "ASHR_INT", "MULHI": "MULHI_UINT",
    "END_LOOP": "LOOP_END", "CONTINUE": "LOOP_CONTINUE", "PAD": "NOP", "MUL NON-IEEE": "MUL",
    "LDS_CMPST_RET": "LDS_CMP_XCHG_RET", "LDS_WRXCHG_RET": "LDS_XCHG_RET",
}


def operand(text):
    text = re.sub(r"\[(0x[0-9a-fA-F]{8})[^\]]*\](\.[xyzw])?", lambda m: m[1].lower(), text)
    return re.sub(r"(Param\d+|LDS_OQ_A_POP|SE_ID|HW_WAVE_ID)\.[xyzw]", r"\1", text.strip())


def swizzle_of(text):
    if named := re.search(r"VEC_\d+|SCL_\d+", text):
        return (VECTOR_SWIZZLES if named[0][0] == "V" else SCALAR_SWIZZLES).index(named[0])
    return int(found[1]) if (found := re.search(r"BS:(\d)", text)) else 0


def alu_facts(slot, text):
    name, _, rest = text.strip().partition(" ")
    rest = re.sub(r"\s(BS:|VEC_|SCL_|UPDATE_|LDS_OFFSET|PRED_SEL|MOVA_DST).*", "", rest)
    return (slot, name, *map(operand, rest.split(",")), swizzle_of(text))


def fetch_facts(text):
    name, destination, source = re.match(r"\s*(\w+) +([^ ,]+), +([^ ,]+)", text).groups()
    if name in ("VFETCH", "READ_SCRATCH"):
        source = source[:source.index(".") + 2]
    fields = re.findall(r"\b(SID:\d+|CT:\w+|O[XYZ]:-?\d+|FMT\(.*?\)|ARRAY_\w+:\d+)", text)
    resource = [] if name == "READ_SCRATCH" else re.findall(r"RID:\d+", text)
    return (name, destination, source, *resource, *sorted(fields))


def cf_facts(text, unit, inclusive):
    """`unit` is the bytes in an address; Mesa 25 gives the end of a constant range exclusively."""
    name = text.split()[0]
    facts = [name, "EOP" in text.split(), *re.findall(r"POP:\d", text)]
    if name.startswith("EXPORT"):
        facts += re.search(r"(PIXEL|POS|PARAM) +(\d+)\S* +R(\d+)[-\d]*\.(\S+)", text).groups()
    elif name.startswith("MEM_"):
        text = text.replace("INST: 1 ", "STORE_TYPED ")
        facts += re.findall(r"WRITE\w*|RAT\d+|STORE_\w+|R\d+\.[xyzw_]{4}", text)
    elif name not in ("CALL_FS", "WAIT_ACK", "NOP", "ALU_EXT", "CF_END"):
        count, address = re.match(r"\w+ *(\d*) *@(\w+)", text).groups()
        facts += [count, int(address, 0) * unit]
        # Mesa prints the upper half of a buffer's constants as negative.
        ranges = re.findall(r"KC([01])\[CB(\d+):(-?\d+)-(-?\d+)", text)
        facts += [(which, bank, int(first) % 4096, (int(last) + inclusive) % 4096)
                  for which, bank, first, last in ranges]
    return tuple(facts)


def read_ours(text):
    facts = {}
    for indent, offset, rest in re.findall(r"^( ?)([0-9a-f]{4,}) (.*)", text, re.MULTILINE):
        rest = rest.partition("//")[0]
        if not indent:
            facts[int(offset, 16)] = cf_facts(rest.strip(), 1, True)
        elif alu := re.match(r"[ \d]*([xyzwt]): (.*)", rest):
            facts[int(offset, 16)] = alu_facts(*alu.groups())
        else:
            facts[int(offset, 16)] = fetch_facts(rest)
    return facts


def without_offsets(fact):
    """sb's listing leaves out texel offsets."""
    return tuple(part for part in fact if not re.match("O[XYZ]:", str(part)))


def read_mesa(text):
    facts = {}
    is_sb = text.startswith("=====")
    pattern = r"^( ?)(\d{4,}) +((?:[0-9A-Fa-f]{8} ){2,3})(.*)"
    for indent, dword, words, rest in re.findall(pattern, text, re.MULTILINE):
        if not indent:
            fact = cf_facts(rest.strip() or "ALU_EXT", 4, is_sb)
        elif len(words.split()) == 3:
            fact = fetch_facts(rest)
        else:
            fact = alu_facts(*re.match(r"[ \dMP]*([xyzwt]):[MP ]* (.*)", rest).groups())
        facts[4 * int(dword)] = fact
    return facts


def llc_operand(text, literals):
    if literal := re.search(r"literal\.([xyzw])", text):
        return text.replace(literal[0], f"{literals['xyzw'.index(literal[1])]:#010x}")
    text = re.sub(r"T\((\d+) \+ AR\.x\)(\.\w)\+", r"R[\1+AR]\2", text.strip())
    text = re.sub(r"\bT(\d+)", r"R\1", text).replace("OQAP", "LDS_OQ_A_POP")
    return re.sub(r"\.[XYZW]", lambda m: m[0].lower(), text).replace("0.0", "0")


def llc_alu_facts(text, literals):
    """Without the slot and, where nothing is written, the destination: llc shows neither."""
    name, rest = re.match(r"(\w+)[ *]*(.*)", text).groups()
    name, saturates = re.subn("_SAT$", "", name)
    rest = re.sub(r"BS:\S+|Pred_sel_\w+|ExecMask,|Pred,", "", rest)
    parts = [part for part in map(str.strip, rest.split(",")) if part]
    if name.startswith("LDS_"):
        parts = ["__", *parts[name.endswith("_RET"):]]
    elif not parts or "(MASKED)" in parts[0]:
        parts[:1] = ["__"]
    return (LLC_NAMES.get(name, name) + "_sat" * saturates,
            *(llc_operand(part, literals).strip() for part in parts), swizzle_of(text))


def llc_disagreement(ours, text, later_lines):
    """What our facts lack of an llc line, or None. `later_lines` hold its group's literals."""
    name = text.split()[0]
    if ours[0] in list("xyzwt"):
        words = []
        for line, code in later_lines:
            if re.match(r"-?\d+\(", line):
                words += struct.unpack("<2I", code)
            elif words:
                break
        expected = llc_alu_facts(text, words)
        mine = (ours[1], "__" if ours[2].startswith("__") else ours[2], *ours[3:])
    elif name.startswith("VTX_READ"):
        gpr, mask, source = re.match(r"\w+ T(\d+)\.(\w+), (T\d+\.\w)", text).groups()
        expected = ("VFETCH", f"R{gpr}.{mask.lower():_<4}", llc_operand(source, []),
                    "RID:" + text.split("#")[1])
        mine = ours[:4]
    elif name.startswith("MEM_RAT"):
        expected = (name, re.search(r"T(\d+)", text)[1])
        mine = (ours[0], re.match(r"R(\d+)", ours[-1])[1])
    else:
        count, address = re.match(r"\w+ *(\d*),? *@?(\d*)", text).groups()
        expected = (LLC_NAMES.get(name, name),)
        mine = ("CF_END" if ours[:2] == ("NOP", True) else ours[0],)
        if address:
            expected += (str(int(count) + 1) if count else "", 8 * int(address))
            mine += tuple(fact for fact in ours[2:] if not str(fact).startswith("POP"))[:2]
    return None if mine == expected else f"{mine} is not {expected}"
