"""Which encoding some text is in."""

import codecs
import re
from contextlib import suppress

# Tables hold too little prose to choose among more than these. Any other encoding has to be named.
NAMES = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-32": "UTF-32",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp949": "Windows-949",
    "cp932": "Windows-932",
    "gb18030": "GB18030",
    "big5hkscs": "Big5",
}
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x19]")
_WESTERN = 1.1  # wins a near tie, as between España and Espańa


def guess_encoding(head: bytes) -> str | None:
    """From a file's start, which may end inside a character. None if it is not text."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or len(_CONTROL.findall(head, 0, 256)) > 8:
        sample = head[:4096]  # wide characters, or no text at all
    else:
        with suppress(UnicodeError):  # the usual case need not load the models
            codecs.utf_8_decode(head, "strict", len(head) < 4096)
            return "utf-8"
        # The models are of prose, which numbers and repeats drown: each cell that has letters to judge is shown once.
        sample = b" ".join(cell for cell in dict.fromkeys(re.split(rb'[\r\n\t,;"]', head)) if not cell.isascii())
    import chardet

    found = chardet.detect_all(sample, ignore_threshold=True, include_encodings=NAMES, compat_names=False)
    return max(found, key=lambda one: one["confidence"] * (_WESTERN if one["encoding"] == "cp1252" else 1))["encoding"]


def encoding_name(encoding: str) -> str:
    return NAMES.get(encoding, encoding)
