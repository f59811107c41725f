"""Weka's ARFF: a table whose columns are declared above it."""

import re
from dataclasses import replace

from ..detect import roles
from ..fields import Layout
from ..files import File
from ..options import Options
from ..projection import Request
from ..streams import Head, Syntax
from .text import TextSource

_DATA = re.compile(rb"(?im)^[ \t]*@data[ \t]*\r?\n")
_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(\{|\w+)""")
_FIRST_QUOTE = re.compile(rb"""(?m)^(?!%)(?:[^\n'"]*,)? *(['"])""")


class Arff(TextSource):
    def __init__(self, file: File, options: Options, head: Head) -> None:
        super().__init__(file, options, head)
        while not (data := _DATA.search(head.data)):
            if not head.search_on():
                raise ValueError("this ARFF file has no @data line below its attributes.")
        attributes = _ATTRIBUTE.findall(head.data[: data.start()].decode(errors="replace"))
        self._names = ["".join(spellings) for *spellings, _ in attributes]
        self._types = [kind.lower() for *_, kind in attributes]
        first_quote = _FIRST_QUOTE.search(head.data, data.end())
        self.syntax = Syntax(
            "arff",
            quote=options.quotechar or (first_quote[1].decode() if first_quote else "'"),
            escape=options.escapechar or "\\",
            width=(len(attributes), len(attributes)),
            preamble=data.end(),
        )

    def layout(self) -> Layout:
        rows = [record.values for record in self.head.sample(self.syntax, 50) if not record.fault]
        return Layout(self._names, lambda index: [row[index] for row in rows])

    def settle(self, request: Request) -> Layout:
        """The text is the one string attribute, and the label the last nominal one."""
        options = self.options
        strings = [index for index, kind in enumerate(self._types) if kind == "string"]
        nominal = [index for index, kind in enumerate(self._types) if kind == "{"]
        if len(strings) == 1 and not options.text:
            options = replace(options, text=tuple(strings))
        if nominal and options.label is None:
            options = replace(options, label=nominal[-1])
        layout = self.layout().with_constants(self.file.partitions)
        return roles.choose(layout, options, request)
