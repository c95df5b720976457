"""Faults in a description are reported with their line."""

import tempfile
import unittest
from pathlib import Path

from compiler.isaspec.document import SpecError, read_document
from compiler.isaspec.model import Isa


def load(body):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.xml")
        path.write_text(f'<isa namespace="n" generations="old new">\n{body}</isa>')
        return Isa(read_document(path))


def word(fields):
    return f'<format name="W" bits="32">{fields}</format>'


EITHER = ('<choice><when test="@t"><field name="a" bits="7:0"/></when>'
          '<otherwise><field name="b" bits="3:0"/></otherwise></choice>')


class ModelTest(unittest.TestCase):
    def test_faults(self):
        for body, message in [
            (word('<field name="a" bits="7:0"/><field name="b" bits="8" new="7"/>'),
             "'b' overlaps 'a' at bit 7 in new"),
            (word(EITHER + '<field name="c" bits="5"/>'), "'c' overlaps 'a'"),
            (word('<field name="a" bits="32"/>'), "not within 31:0"),
            (word('<field name="a" bits="3:0 2"/>'), "listed twice"),
            (word('<field name="a" bits="1" newer="2"/>'), "unknown attribute 'newer'"),
            (word('<field name="a" bits="1" gens="older"/>'), "unknown generation"),
            (word('<field name="a" bits="1" enum="E"/>'), "unknown enum"),
            (word('<pattern bits="1:0" value="4"/>'), "does not fit"),
            ('<enum name="E"><value name="a" code="1"/><value name="b" new="1"/></enum>',
             "'b' has the code of 'a' in new"),
            ('<table name="t">1</table><compaction name="c">'
             '<index bits="0" full="3:0" table="t"/></compaction>', "needs 2 entries"),
            ("<format>", "mismatched tag"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(SpecError, f"xml:2: .*{message}"):
                load(body)

    def test_branches_of_a_choice_share_bits(self):
        self.assertEqual(list(load(word(EITHER)).formats[0].bodies), ["old", "new"])


if __name__ == "__main__":
    unittest.main()
