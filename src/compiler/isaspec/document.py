"""Reads XML into elements that remember where they came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat


class SpecError(Exception):
    """A fault in a description, as `file:line: error: ...`."""


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    where: str
    children: list["Element"] = field(default_factory=list)
    text: str = ""

    def fail(self, message: str) -> NoReturn:
        raise SpecError(f"{self.where}: error: {message}")

    def get(self, name: str, default: str = "") -> str:
        return self.attributes.get(name, default)

    def __getitem__(self, name: str) -> str:
        if name not in self.attributes:
            self.fail(f"<{self.tag}> needs the attribute '{name}'")
        return self.attributes[name]

    def number(self, text: str) -> int:
        try:
            return int(text, 0)
        except ValueError:
            self.fail(f"'{text}' is not a number")

    def find_all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]


def read_document(path: Path) -> Element:
    """The root element, with the children of each file that it imports in place."""
    parser = expat.ParserCreate()
    stack = [Element("", {}, str(path))]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, f"{path}:{parser.CurrentLineNumber}")
        if tag == "import":
            stack[-1].children += read_document(path.parent / element["file"]).children
        else:
            stack[-1].children.append(element)
        stack.append(element)

    def characters(text: str) -> None:
        stack[-1].text += text

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = characters
    try:
        parser.Parse(path.read_bytes(), True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise SpecError(f"{path}:{error.lineno}: error: {reason}") from error
    return stack[0].children[0]
