"""Expands a Mako template over what vk.xml says of our version and extensions.

registry_gen.py TEMPLATE VK_XML OUTPUT
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from mako.template import Template

from vulkan.extensions import API_VERSION, DEVICE_EXTENSIONS, INSTANCE_EXTENSIONS

VERSIONS = [f"VK_VERSION_1_{minor}" for minor in range(API_VERSION[1] + 1)]
EXTENSIONS = [*INSTANCE_EXTENSIONS, *DEVICE_EXTENSIONS]
LEVELS = {"VkInstance": "instance", "VkPhysicalDevice": "physical_device", "VkDevice": "device",
          "VkQueue": "device", "VkCommandBuffer": "device"}


@dataclass(frozen=True)
class Command:
    name: str  # Without "vk".
    result: str
    parameters: str
    arguments: str
    level: str


@dataclass(frozen=True)
class EntryPoint:
    name: str
    command: Command  # What it is an alias of, or itself.
    extension: str  # Empty in the core.


def is_for_vulkan(node: Element) -> bool:
    return "vulkan" in node.get("api", "vulkan").split(",")


def text_of(node: Element, path: str) -> str:
    text = node.findtext(path)
    assert text is not None, path
    return text


def read_commands(registry: Element) -> dict[str, Command]:
    commands = {}
    for node in filter(is_for_vulkan, registry.iterfind("commands/command[proto]")):
        parameters = list(filter(is_for_vulkan, node.iterfind("param")))
        name = text_of(node, "proto/name")
        commands[name] = Command(
            name.removeprefix("vk"), text_of(node, "proto/type"),
            ", ".join(" ".join("".join(p.itertext()).split()) for p in parameters),
            ", ".join(text_of(p, "name") for p in parameters),
            LEVELS.get(text_of(parameters[0], "type"), "global"))
    for node in registry.iterfind("commands/command[@alias]"):
        if node.attrib["alias"] in commands:
            commands[node.attrib["name"]] = commands[node.attrib["alias"]]
    return commands


def is_met(requirement: Element) -> bool:
    condition = ",".join(filter(None, map(requirement.get, ("feature", "extension", "depends"))))
    choices = condition.replace("(", "").replace(")", "").split(",")
    return not condition or any(
        all(name in VERSIONS + EXTENSIONS for name in choice.split("+")) for choice in choices)


def required(registry: Element, kind: str) -> Iterator[tuple[str, str]]:
    """Yields the name of each command or type that we need, and the extension that asks for it."""
    for provider in (*registry.iterfind("feature"), *registry.iterfind("extensions/extension")):
        name = provider.attrib["name"]
        if name in VERSIONS + EXTENSIONS:
            for requirement in filter(is_met, filter(is_for_vulkan, provider.iterfind("require"))):
                for node in requirement.iterfind(kind):
                    yield node.attrib["name"], name if name in EXTENSIONS else ""


def read_structures(registry: Element) -> dict[str, Element]:
    types = {node.attrib["name"]: node
             for node in registry.iterfind("types/type[@category='struct']")}
    names = [types[name].get("alias", name) for name, _ in required(registry, "type")
             if name in types]
    return {name: types[name] for name in names if types[name].find("member[@values]") is not None}


def spec_version(registry: Element, extension: str) -> str:
    enums = registry.iterfind(f"extensions/extension[@name='{extension}']/require/enum[@value]")
    return next(e.attrib["value"] for e in enums if e.attrib["name"].endswith("_SPEC_VERSION"))


def main() -> None:
    template, xml, output = sys.argv[1:]
    registry = parse(xml).getroot()
    commands = read_commands(registry)
    entry_points = [EntryPoint(name, commands[name], extension)
                    for name, extension in required(registry, "command")]
    structures = read_structures(registry)
    Path(output).write_text(Template(Path(template).read_text()).render(
        api_version=API_VERSION,
        entry_points=entry_points,
        commands=list(dict.fromkeys(entry.command for entry in entry_points)),
        structure_types={name: node.findall("member[@values]")[0].attrib["values"]
                         for name, node in structures.items()},
        feature_counts={name: len(node.findall("member[type='VkBool32']"))
                        for name, node in structures.items()
                        if "VkPhysicalDeviceFeatures2" in node.get("structextends", "")},
        instance_extensions=INSTANCE_EXTENSIONS,
        device_extensions=DEVICE_EXTENSIONS,
        spec_versions={name: spec_version(registry, name) for name in EXTENSIONS}))


if __name__ == "__main__":
    main()
