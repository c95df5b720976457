"""An instruction set's description, resolved for each generation and checked."""

from dataclasses import dataclass, field

from compiler.isaspec.document import Element
from compiler.isaspec.layout import Layout, parse_layout


@dataclass
class Attribute:
    name: str
    type: str
    default: str


@dataclass
class EnumValue:
    name: str
    display: str
    codes: dict[str, int]  # By generation.
    attributes: list[str]


@dataclass
class Enum:
    name: str
    type: str  # The C++ type of its values.
    declared: bool  # Whether the generated header defines that type.
    attributes: list[Attribute]
    values: list[EnumValue]


@dataclass
class Field:
    source: Element
    name: str
    layout: Layout
    enum: Enum | None
    signed: bool
    bias: int
    shared: int  # Bits that other fields may set too, to the same value.


@dataclass
class Pattern:
    source: Element
    name: str
    layout: Layout
    value: int
    shared: int = 0


@dataclass
class Implied:
    """A member that decoding sets without reading any bit."""

    name: str
    value: str


@dataclass
class Choice:
    branches: list[tuple[str, list["Node"]]]  # The test is empty for `otherwise`.


Node = Field | Pattern | Implied | Choice


@dataclass
class Format:
    name: str
    struct: str
    declared: bool
    strict: bool  # Whether decoding refuses set bits that belong to no field.
    bodies: dict[str, list[Node]]  # By generation.


@dataclass
class Copy:
    full: Layout
    compact: Layout


@dataclass
class Index(Copy):
    name: str
    entries: list[int]


@dataclass
class CompactLayout:
    patterns: list[Pattern] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    indices: list[Index] = field(default_factory=list)


def leaves(body: list[Node], condition: str = "") -> list[tuple[Field | Pattern, str]]:
    """Every field and pattern, with the condition under which it is there."""
    found: list[tuple[Field | Pattern, str]] = []
    for node in body:
        if isinstance(node, Choice):
            for test, branch in node.branches:
                found += leaves(branch, ", ".join(filter(None, [condition, test or "otherwise"])))
        elif not isinstance(node, Implied):
            found.append((node, condition))
    return found


def check_overlap(body: list[Node], generation: str) -> None:
    """Only the branches of one choice may use the same bits."""
    earlier: list[Field | Pattern] = []
    for node in body:
        if isinstance(node, Choice):
            for _, branch in node.branches:
                check_overlap(branch, generation)
        own = [leaf for leaf, _ in leaves([node])]
        for leaf in own:
            for other in earlier:
                common = leaf.layout.mask & other.layout.mask & ~(leaf.shared & other.shared)
                if common:
                    leaf.source.fail(f"'{leaf.name}' overlaps '{other.name}' at bit "
                                     f"{common.bit_length() - 1} in {generation}")
        earlier += own


class Isa:
    def __init__(self, root: Element) -> None:
        known = {"include", "enum", "group", "format", "table", "compaction"}
        for child in root.children:
            if child.tag not in known:
                child.fail(f"unknown element <{child.tag}>")
        self.namespace = root["namespace"]
        self.generations = root["generations"].split()
        self.generation_type = root.get("generation_type")
        self.includes = root.find_all("include")
        self._groups = {group["name"]: group for group in root.find_all("group")}
        self._tables = {table["name"]: table for table in root.find_all("table")}
        self.enums = {e["name"]: self._enum(e) for e in root.find_all("enum")}
        self.formats = [self._format(element) for element in root.find_all("format")]
        self.compactions = {
            element["name"]: {g: self._compaction(element, g) for g in self._present(element)}
            for element in root.find_all("compaction")
        }

    def _present(self, element: Element) -> list[str]:
        """The generations that `gens` lists: names, and ranges such as `a..b`, `a..` or `..b`."""
        present = []
        for token in element.get("gens", "..").split():
            names = token.split("..")
            for name in names:
                if name and name not in self.generations:
                    element.fail(f"unknown generation '{name}'")
            first = self.generations.index(names[0] or self.generations[0])
            last = self.generations.index(names[-1] or self.generations[-1])
            present += self.generations[first:last + 1]
        return present

    def _variant(self, element: Element, base: str, generation: str) -> str:
        """The attribute named for the latest generation up to this one, or else `base`."""
        text = element.get(base)
        for name in self.generations[:self.generations.index(generation) + 1]:
            text = element.get(name, text)
        return text if text != "-" and generation in self._present(element) else ""

    def _enum(self, element: Element) -> Enum:
        attributes = [Attribute(child["name"], child["type"], child.get("default", "{}"))
                      for child in element.find_all("attribute")]
        allowed = {"name", "display", "code", "gens", *self.generations}
        allowed.update(attribute.name for attribute in attributes)
        values = []
        owners: dict[tuple[str, int], str] = {}
        for child in element.find_all("value"):
            for unknown in sorted(child.attributes.keys() - allowed):
                child.fail(f"unknown attribute '{unknown}'")
            variants = {g: self._variant(child, "code", g) for g in self.generations}
            codes = {g: child.number(text) for g, text in variants.items() if text}
            for key in codes.items():
                if key in owners and element.get("aliases") != "true":
                    child.fail(f"'{child['name']}' has the code of '{owners[key]}' in {key[0]}")
                owners[key] = child["name"]
            values.append(EnumValue(child["name"], child.get("display", child["name"].rstrip("_")),
                                    codes, [child.get(a.name, a.default) for a in attributes]))
        return Enum(element["name"], element.get("type", element["name"]), not element.get("type"),
                    attributes, values)

    def _format(self, element: Element) -> Format:
        size = element.number(element["bits"])
        bodies = {g: self._body(element, g, size, {}) for g in self._present(element)}
        for generation, body in bodies.items():
            check_overlap(body, generation)
        return Format(element["name"], element.get("struct", element["name"]),
                      not element.get("struct"), element.get("strict") != "false", bodies)

    def _body(self, parent: Element, generation: str, size: int,
              arguments: dict[str, str]) -> list[Node]:
        body: list[Node] = []
        for child in parent.children:
            element = substitute(child, arguments)
            if generation not in self._present(element):
                continue
            if element.tag == "use":
                if element["group"] not in self._groups:
                    element.fail(f"unknown group '{element['group']}'")
                body += self._body(self._groups[element["group"]], generation, size,
                                   element.attributes)
            elif element.tag == "choice":
                body.append(Choice([
                    ("" if branch.tag == "otherwise" else substitute(branch, arguments)["test"],
                     self._body(branch, generation, size, arguments))
                    for branch in element.children if generation in self._present(branch)]))
            elif element.tag == "implied":
                body.append(Implied(element["name"], element["value"]))
            elif element.tag not in ("field", "pattern"):
                element.fail(f"unknown element <{element.tag}>")
            elif bits := self._variant(element, "bits", generation):
                layout = parse_layout(element, bits, size)
                body.append(pattern(element, layout) if element.tag == "pattern"
                            else self._field(element, layout, generation, size))
        return body

    def _field(self, element: Element, layout: Layout, generation: str, size: int) -> Field:
        allowed = {"name", "bits", "gens", "enum", "signed", "bias", "shared", "get", "set"}
        for unknown in sorted(element.attributes.keys() - allowed - set(self.generations)):
            element.fail(f"unknown attribute '{unknown}'")
        enum = self.enums.get(element.get("enum"))
        if element.get("enum") and not enum:
            element.fail(f"unknown enum '{element['enum']}'")
        if enum and not any(generation in value.codes for value in enum.values):
            element.fail(f"'{enum.name}' has no values in {generation}")
        shared = element.get("shared")
        return Field(element, element["name"], layout, enum, element.get("signed") == "true",
                     element.number(element.get("bias", "0")),
                     parse_layout(element, shared, size).mask if shared else 0)

    def _compaction(self, parent: Element, generation: str) -> CompactLayout:
        result = CompactLayout()
        used_full = used_compact = 0
        for element in self._flatten(parent, generation):
            compact = parse_layout(element, element["bits"], 64)
            if compact.mask & used_compact:
                element.fail(f"compact bits are used twice in {generation}")
            used_compact |= compact.mask
            if element.tag == "pattern":
                result.patterns.append(pattern(element, compact))
                continue
            full = parse_layout(element, element["full"], 128)
            if full.mask & used_full:
                element.fail(f"full bits are used twice in {generation}")
            used_full |= full.mask
            if element.tag == "index":
                result.indices.append(self._index(element, full, compact))
            elif element.tag == "copy" and full.width == compact.width:
                result.copies.append(Copy(full, compact))
            else:
                element.fail("expected <index>, or <copy> between equal widths")
        return result

    def _flatten(self, parent: Element, generation: str) -> list[Element]:
        elements = []
        for child in parent.children:
            if generation in self._present(child):
                elements += (self._flatten(self._groups[child["group"]], generation)
                             if child.tag == "use" else [child])
        return elements

    def _index(self, element: Element, full: Layout, compact: Layout) -> Index:
        if element["table"] not in self._tables:
            element.fail(f"unknown table '{element['table']}'")
        table = self._tables[element["table"]]
        entries = [table.number(entry) for entry in table.text.split()]
        if len(entries) != 1 << compact.width or max(entries) >> full.width:
            element.fail(f"'{table['name']}' needs {1 << compact.width} entries "
                         f"of {full.width} bits")
        return Index(full, compact, table["name"], entries)


def substitute(element: Element, arguments: dict[str, str]) -> Element:
    """Replaces `{name}` in a group's attributes with what its `use` gave."""
    attributes = dict(element.attributes)
    for name, value in arguments.items():
        attributes = {key: text.replace(f"{{{name}}}", value) for key, text in attributes.items()}
    return Element(element.tag, attributes, element.where, element.children, element.text)


def pattern(element: Element, layout: Layout) -> Pattern:
    value = element.number(element["value"])
    if value & ~layout.value_mask:
        element.fail(f"{value:#x} does not fit its bits")
    return Pattern(element, element.get("name", "fixed bits"), layout, value)
