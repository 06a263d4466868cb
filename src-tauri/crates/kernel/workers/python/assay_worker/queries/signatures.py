"""The signature and the documentation of the call around the cursor."""

from __future__ import annotations

import inspect
import re
import types
from typing import Any

from ..channel import Frame
from . import introspect, lookup
from .context import Context

MAX_DOC = 8000
_IN_C = (types.BuiltinFunctionType, types.MethodDescriptorType, types.ClassMethodDescriptorType)
_DOCUMENTED = (*_IN_C, types.FunctionType, types.GetSetDescriptorType, property)


def answer(request: Frame) -> Frame | None:
    for callee in Context(request["code"], request["cursor"]).callees()[:1]:
        value = lookup.trailing_value(callee)
        if callable(value):
            name = re.split(r"\W", callee[-200:])[-1]
            return {"label": label(name, value), "doc": docstring(value)[:MAX_DOC]}
    return None


def label(name: str, value: Any) -> str:
    if signature := read(value):
        return f"{name}{signature}"
    # Functions written in C often open their documentation with a signature.
    pattern = rf"(?:\w+\.)?({re.escape(name)}\(.*?\))(?:\s*->.*?)?$"
    written = re.match(pattern, docstring(value), re.DOTALL | re.MULTILINE)
    return " ".join(written[1].split()) if written else f"{name}(…)"


class _SafeRepr:
    """Wraps a default value, so that `Signature` does not call that value's own `repr`."""

    def __init__(self, value: object) -> None:
        self._text = introspect.preview(value, 40)

    def __repr__(self) -> str:
        return self._text


def read(value: Any) -> inspect.Signature | None:
    function, bound = _function(value)
    try:
        parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
    except (TypeError, ValueError):
        return None
    if bound and parameters and parameters[0].kind is not inspect.Parameter.VAR_POSITIONAL:
        del parameters[0]
    shown = [p if p.default is p.empty else p.replace(default=_SafeRepr(p.default)) for p in parameters]
    return inspect.Signature([p.replace(annotation=p.empty) for p in shown])


def _function(value: Any) -> tuple[Any, bool]:
    """Returns the plain function behind a callable, and whether its first argument is already bound."""
    bound = False
    for _ in range(20):
        if type(value) is types.MethodType:
            value = value.__func__
            bound = True
        elif introspect.has_type(value, type):
            makers = [lookup.attribute(value, name) for name in ("__init__", "__new__")]
            value = next((maker for maker in makers if type(maker) is types.FunctionType), None)
            bound = True
        elif (inner := lookup.attribute(value, "__wrapped__")) is not lookup.UNKNOWN:
            value = inner
        elif type(value) is types.FunctionType or type(value) in _IN_C:
            return value, bound
        elif type(call := lookup.attribute(value, "__call__")) is types.MethodType:
            value = call
        else:
            break
    return None, False


def docstring(value: Any) -> str:
    if type(value) is types.MethodType:
        value = value.__func__
    if type(value) in _DOCUMENTED or introspect.library_type(value, "numpy", "ufunc"):
        doc = value.__doc__
    elif type(value) is type:
        doc = value.__doc__ if type(lookup.static_attribute(value, "__doc__")) is str else None
    else:
        doc = lookup.static_attribute(value, "__doc__")
    return inspect.cleandoc(doc) if type(doc) is str else ""
