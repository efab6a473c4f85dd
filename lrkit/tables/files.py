"""Load the bytes of a path or binary file, and decode them."""

import codecs
import io
import os
import re
from pathlib import Path
from typing import IO

import chardet
import pandas as pd

from lrkit._internal.i18n import _
from lrkit.tables import limits

type File = str | os.PathLike[str] | IO[bytes]
type Source = File | pd.DataFrame

# chardet's wrong guesses on files with a few distinct non-Latin words score below these values.
MIN_CONFIDENCE = 0.07
MIN_CHINESE_CONFIDENCE = 0.02
# In Windows-1252, 0x80 and 0xA0 are the euro sign and the no-break space, which often form a pair.
NON_LATIN_WORD = re.compile(rb"(?<![A-Za-z])[\x81-\x9f\xa1-\xff][\x80-\xff]")


def read_bytes(source: File) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with open(os.path.expanduser(source), "rb") as file:
                return read_bytes(file)
        except OSError as error:
            raise ValueError(
                _(
                    "Cannot open {path} ({reason}). Give the path of a file on this computer. "
                    "The working directory is {directory}."
                ).format(path=source, reason=error.strerror, directory=Path.cwd())
            ) from None
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        raise ValueError(
            _('Expected a path, a DataFrame or a file opened with mode "rb", not {type}.').format(
                type=type(source).__name__
            )
        )
    byte_count = limits.MAX_BYTES
    if source.seekable():
        byte_count = source.seek(0, os.SEEK_END)
        limits.check_byte_count(byte_count)
        source.seek(0)  # An upload is read again for each choice of target.
    data = source.read(byte_count + 1)
    limits.check_byte_count(len(data))
    return data


def decode_text(data: bytes, encoding: str | None, default_encoding: str | None) -> tuple[str, str]:
    """Return the text, with LF line endings, and the encoding that was used.

    Without `encoding`, it is detected. Detection is reliable only for Unicode, so a legacy
    `default_encoding` takes precedence over a detected legacy encoding.
    """
    if not encoding:
        guess = chardet.detect(data, max_bytes=len(data) + 1)
        if not (encoding := guess["encoding"]):
            raise make_format_error()
        if default_encoding and all(map(_is_legacy_encoding, (encoding, default_encoding))):
            encoding = default_encoding
        else:
            _check_confidence(data, encoding, guess["confidence"])
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError, LookupError:
        raise ValueError(
            _(
                "The file cannot be decoded with encoding={encoding!r}. Pass its encoding, such "
                'as encoding="cp1252" or encoding="gbk", or save it as “CSV UTF-8”.'
            ).format(encoding=encoding)
        ) from None
    # pandas would truncate a cell at a NUL.
    return text.removeprefix("\ufeff").replace("\0", "\ufffd"), encoding


def _check_confidence(data: bytes, encoding: str, confidence: float) -> None:
    """Refuse a weak guess: garbled words sort differently, which can swap the classes."""
    is_chinese = codecs.lookup(encoding).name.startswith("gb")
    minimum = MIN_CHINESE_CONFIDENCE if is_chinese else MIN_CONFIDENCE
    if confidence < minimum and NON_LATIN_WORD.search(data):
        raise ValueError(
            _(
                "The file is not Unicode, and has too few distinct words to identify its encoding. "
                'Pass the encoding, such as encoding="gbk" for Chinese, or save the file as '
                "“CSV UTF-8”."
            )
        )


def _is_legacy_encoding(encoding: str) -> bool:
    return not codecs.lookup(encoding).name.startswith(("ascii", "utf"))


def make_format_error() -> ValueError:
    return ValueError(
        _(
            "This is not a CSV, TSV, xlsx, xls or ods file, or it is damaged or has a password. "
            "Open it in a spreadsheet program and save it as “CSV UTF-8” or as xlsx."
        )
    )
