"""The classes of `IPython.display`, for environments without IPython."""

from __future__ import annotations

import base64
import io
import json
import mimetypes
import os
import sys
import wave
from array import array
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

from .. import display

_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}


class DisplayObject:
    """Content of one MIME type, given directly, as a file or as a URL."""

    mime = "text/plain"
    binary = False

    def __init__(self, data: Any = None, url: str | None = None, filename: Any = None, **options: Any) -> None:
        if isinstance(data, os.PathLike) or (isinstance(data, str) and len(data) < 4096 and os.path.isfile(data)):
            data, filename = None, data
        elif isinstance(data, str) and data.startswith(("http://", "https://")) and self.binary:
            data, url = None, data
        if filename is not None:
            data = Path(filename).read_bytes() if self.binary else Path(filename).read_text("utf-8")
        self.data = data
        self.url = url
        self.filename = filename
        self.options = options

    def __repr__(self) -> str:
        return f"<IPython.core.display.{type(self).__name__} object>"

    def _repr_mimebundle_(self, **filters: object) -> Any:
        if self.data is None and self.url:
            return {"text/html": _link(self.url)}
        return self._bundle(), self.options.get("metadata")

    def _bundle(self) -> dict[str, Any]:
        return {self.mime: self.data}


class HTML(DisplayObject):
    mime = "text/html"


class Markdown(DisplayObject):
    mime = "text/markdown"


class Latex(DisplayObject):
    mime = "text/latex"


class SVG(DisplayObject):
    mime = "image/svg+xml"


class Javascript(DisplayObject):
    mime = "application/javascript"


class Pretty(DisplayObject):
    mime = "text/plain"


class Math(DisplayObject):
    def _bundle(self) -> dict[str, Any]:
        return {"text/latex": f"$\\displaystyle {self.data.strip('$')}$"}


class Code(DisplayObject):
    def _bundle(self) -> dict[str, Any]:
        return {"text/plain": self.data}


class JSON(DisplayObject):
    def _bundle(self) -> dict[str, Any]:
        return {"application/json": json.loads(self.data) if isinstance(self.data, str) else self.data}


class Image(DisplayObject):
    binary = True

    def _repr_mimebundle_(self, **filters: object) -> Any:
        size = {side: self.options[side] for side in ("width", "height") if self.options.get(side)}
        if self.data is None:
            return {"text/html": f'<img src="{escape(self.url or "")}">'}
        if isinstance(self.data, str):
            raise FileNotFoundError(f"No such file: {self.data[:200]!r}")
        mime = next((mime for start, mime in _SIGNATURES.items() if self.data.startswith(start)), "image/png")
        return {mime: self.data}, {mime: size}


class Video(DisplayObject):
    binary = True
    mime = "video/mp4"

    def _bundle(self) -> dict[str, Any]:
        mime = mimetypes.guess_type(self.filename or "")[0] or self.mime
        tag = self.mime.partition("/")[0]
        source = base64.b64encode(self.data).decode()
        return {"text/html": f'<{tag} controls src="data:{mime};base64,{source}"></{tag}>'}


class Audio(Video):
    mime = "audio/wav"

    def __init__(self, data: Any = None, filename: Any = None, url: str | None = None, **options: Any) -> None:
        super().__init__(data, url, filename, **options)
        if self.data is not None and not isinstance(self.data, bytes):
            if not options.get("rate"):
                raise ValueError("Audio from samples needs their rate, as in Audio(samples, rate=44100).")
            self.data = _wav(self.data, options["rate"])


def _wav(samples: Any, rate: int) -> bytes:
    channels = list(samples) if hasattr(samples[0], "__len__") else [samples]
    mixed = [float(sample) for moment in zip(*channels) for sample in moment]
    peak = max(map(abs, mixed)) or 1
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((len(channels), 2, int(rate), 0, "NONE", "not compressed"))
        sound.writeframes(array("h", (int(sample / peak * 32767) for sample in mixed)).tobytes())
    return file.getvalue()


class IFrame(HTML):
    """Outputs have no network, so a page is shown as a link."""

    def __init__(self, src: object, *size: object, **options: object) -> None:
        super().__init__(_link(str(src)))


class FileLink(IFrame):
    pass


def _link(target: str) -> str:
    return f'<a href="{escape(target)}">{escape(target)}</a>'


def _display_as(mime: str) -> Callable[..., None]:
    def show(*objects: object, raw: bool = False, **options: Any) -> None:
        for value in objects:
            display.display({mime: value} if raw else value, raw=raw, include=["text/plain", mime], **options)

    return show


def exports() -> dict[str, Any]:
    members = vars(sys.modules[__name__]).items()
    classes = {name: kind for name, kind in members if isinstance(kind, type) and issubclass(kind, DisplayObject)}
    mimes = {kind.__name__.lower(): kind.mime for kind in (HTML, Markdown, Latex, SVG, Javascript, Pretty)}
    mimes |= {"png": "image/png", "jpeg": "image/jpeg", "json": "application/json", "pdf": "application/pdf"}
    return {**classes, **{f"display_{name}": _display_as(mime) for name, mime in mimes.items()}}
