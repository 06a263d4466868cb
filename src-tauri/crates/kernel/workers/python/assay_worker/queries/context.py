"""Works out whether the cursor, in unfinished code, is inside a string, a comment or brackets."""

from __future__ import annotations

import re

_PIECE = re.compile(
    r"""(?P<comment>\#.*)
    | (?P<quote>\"\"\"|''') (?:\\[\s\S]?|[\s\S])*? (?:(?P<closed>(?P=quote))|\Z)
    | (?P<short>["']) (?:\\[\s\S]?|.)*? (?:(?P<ended>(?P=short))|$)
    | [()\[\]{}]""",
    re.VERBOSE | re.MULTILINE,
)
_LOOKBACK = 20_000


class Context:
    def __init__(self, code: str, cursor: int) -> None:
        self.cursor = max(0, min(cursor, len(code)))
        start = max(0, self.cursor - _LOOKBACK)
        self.before = code[start : self.cursor]
        self.line = self.before.rpartition("\n")[2]
        self.in_comment = False
        # These are offsets into `before`: of the open string's quote and text, and of each open bracket.
        self.string: tuple[int, int] | None = None
        self.brackets: list[int] = []
        for piece in _PIECE.finditer(self.before):
            last = piece.end() == len(self.before)
            if piece["comment"]:
                self.in_comment = last
            elif quote := piece["quote"] or piece["short"]:
                if last and not (piece["closed"] or piece["ended"]):
                    self.string = piece.start(), piece.start() + len(quote)
            elif piece[0] in "([{":
                self.brackets.append(piece.start())
            elif self.brackets:
                self.brackets.pop()

    def callees(self) -> list[str]:
        """Returns the text before each open call's bracket, innermost call first."""
        texts = [self.before[:at] for at in reversed(self.brackets) if self.before[at] == "("]
        return [text for text in texts if re.fullmatch(r"[\w\])]", text[-1:])]
