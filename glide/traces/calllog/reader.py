"""Reads a call log as a command stream."""

import codecs
import difflib
import io
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Annotated, Any

import msgspec

from glide.api import stream, table
from glide.api.constants import VERSIONS
from glide.api.schema import Call, Kind
from glide.api.stream import Reply, StreamError
from glide.errors import TraceError
from glide.text import counted
from glide.traces.byte_reader import ByteReader
from glide.traces.calllog import forms
from glide.traces.trace import NEVER_CLOSED, Batch, CallTrace, StoredHeader

_BATCH_BYTES = 128 << 10
_ABSENT = msgspec.Raw(b"null")

# Decoding that is not strict accepts 1.0 for 1.
_decoder = partial(msgspec.json.Decoder, strict=False)
_FAULTS = (msgspec.DecodeError, StreamError, RecursionError, UnicodeDecodeError)


class _Header(StoredHeader, kw_only=True):
    format: str = ""
    version: int | None = None
    end_mark: bool = False


class _Line(msgspec.Struct, gc=False):
    """A line of the log. The types of the other parts follow from `call`, so they are parsed later."""

    call: Annotated[str, msgspec.Meta(max_length=100)]
    args: msgspec.Raw = msgspec.Raw(b"[]")
    result: msgspec.Raw = _ABSENT
    out: msgspec.Raw = _ABSENT


class CallLog(CallTrace):
    format = "call log"

    def __init__(self, file: "io.BufferedReader[ByteReader]", name: str) -> None:
        super().__init__(file, name)
        if file.peek().startswith(codecs.BOM_UTF8):
            file.read(len(codecs.BOM_UTF8))
        # The wrapper only finds line ends of every kind. Latin-1 keeps the bytes, which the parser reads as UTF-8.
        self._text = io.TextIOWrapper(file, encoding="latin-1")
        self._lines = self._read_lines()
        number, text = next(self._lines, (1, b"{}"))
        self._header_line = number
        try:
            self._read_header(text)
        except _FAULTS as fault:
            raise self._error(number, text, fault) from fault

    def batches(self) -> Iterator[Batch]:
        parse, api = _decoder(_Line).decode, self.api
        records, lines, index = bytearray(), [], 0
        number, lacks_end_mark = self._header_line, self._has_end_mark
        try:
            for number, text in self._lines:
                try:
                    line = parse(text)
                    if line.call == forms.END_MARK:
                        lacks_end_mark = False
                        continue
                    encoded = _args_encoder(api, line.call)(line.args)
                    if line.result is not _ABSENT or line.out is not _ABSENT:
                        encoded += _encode_reply(api, line)
                except _FAULTS as fault:
                    raise self._error(number, text, fault) from fault
                records += encoded
                lines.append(number)
                if len(records) >= _BATCH_BYTES:
                    yield Batch(records, index, lines)
                    records, lines, index = bytearray(), [], index + len(lines)
            if lacks_end_mark:
                advice = 'If you cut it on purpose, remove "end_mark" from its header'
                raise TraceError(f"{self.name}:{number + 1}: {NEVER_CLOSED}. {advice}")
        except TraceError:
            yield Batch(records, index, lines)
            raise
        yield Batch(records, index, lines)

    def _read_lines(self) -> Iterator[tuple[int, bytes]]:
        """Each line that is not blank, with its number."""
        number = last_filled = 0
        while text := self._text.readline(forms.MAX_LINE_BYTES + 1).encode("latin-1"):
            number += 1
            if len(text) > forms.MAX_LINE_VALUES:
                try:
                    forms.check_line_size(len(text), text.count(b","))
                except StreamError as fault:
                    raise TraceError(f"{self.name}:{number}: {fault}") from fault
            if not text.isspace():
                last_filled = number
                yield number, text
            elif number - last_filled > forms.MAX_BLANK_LINES:
                raise TraceError(f"{self.name}:{number}: the limit is {forms.MAX_BLANK_LINES} blank lines in a row")
        if failure := self._file.raw.failure:
            raise TraceError(f"{self.name}:{number + 1}: {failure}")

    def _read_header(self, text: bytes) -> None:
        header = _decoder(_Header).decode(text)
        if header.format != forms.FORMAT:
            example = f'{{"format":"{forms.FORMAT}","version":{forms.VERSION},"api":2}}'
            raise StreamError(f"a call log must open with a header such as {example}")
        if header.version not in range(1, forms.VERSION + 1):
            raise StreamError(
                f'the header\'s "version" must be 1 or {forms.VERSION}, but it is {header.version or "missing"}'
            )
        _refuse_misspelt_keys(text)
        self._has_end_mark = header.end_mark
        try:
            self.api, self.title, self.card = header.to_header()
        except ValueError as fault:
            raise StreamError(str(fault)) from fault

    def _error(self, number: int, text: bytes, fault: Exception) -> TraceError:
        if isinstance(fault, RecursionError):
            cause = "the line's values are nested too deeply"
        elif isinstance(fault, UnicodeDecodeError):
            cause = "the line is not UTF-8. Save the file in that encoding"
        elif isinstance(fault, StreamError):
            cause = str(fault)
        elif not text.endswith(b"\n") and (self._file.raw.failure or "truncated" in str(fault)):
            cause = self._file.raw.failure or "the trace is cut short: the file ends in the middle of this line"
        elif isinstance(fault, msgspec.ValidationError):
            cause = f"each line must be an object such as {_EXAMPLE}: {_reworded(fault)}"
        else:
            detail = str(fault).removeprefix("JSON is malformed: ").replace("Input data was truncated", "it ends early")
            cause = f"the line is not JSON: {detail}"
            if b"NaN" in text or b"Infinity" in text:
                cause += '. JSON has no NaN or Infinity: write "nan", "inf" or "-inf", with the quotes'
        return TraceError(f"{self.name}:{number}: {cause}")


_EXAMPLE = '{"call":"grBufferSwap","args":[1]}'


def _refuse_misspelt_keys(header: bytes) -> None:
    """A header may have keys of its own, but one such as "mip-rule" was meant to change the frames."""
    for key in msgspec.json.decode(header, type=dict[str, msgspec.Raw]):
        for known in "card", "mip_rule", "card_settings":
            if key != known and re.fullmatch(known.replace("_", "[-_ ]?"), key, re.IGNORECASE):
                raise StreamError(f'the header has the key "{key}", which must be spelt "{known}"')


def _find_call(api: int, name: str) -> Call:
    calls = table.calls(api)
    if name not in calls:
        other = next(version for version in VERSIONS if version != api)
        if name in table.calls(other):
            raise StreamError(f'unknown call {name}: it belongs to Glide {other}, but the header says "api":{api}')
        guesses = difflib.get_close_matches(name, calls, n=1, cutoff=0.8)
        raise StreamError(f"unknown call {name!r}" + "".join(f". Is it {guess}?" for guess in guesses))
    if calls[name].host_only:
        raise StreamError(f"{name} only concerns the host, so a call log cannot hold it")
    return calls[name]


@cache
def _args_encoder(api: int, name: str) -> Callable[[msgspec.Raw], bytes]:
    """The function from a line's `args` to its record."""
    call = _find_call(api, name)
    param_forms = [forms.FORMS[param.kind] for param in call.params]
    parse = _decoder(tuple[*(form.json_type for form in param_forms)]).decode  # type: ignore[misc]
    pack = _packer(call, param_forms)

    def encode(args: msgspec.Raw) -> bytes:
        try:
            return pack(parse(args))
        except msgspec.ValidationError as fault:
            raise StreamError(_explain_args(call, args)) from fault

    return encode


def _packer(call: Call, param_forms: list[forms.Form]) -> Callable[[tuple[Any, ...]], bytes]:
    if call.params and all(param.kind is Kind.VERTEX for param in call.params):
        # These calls are nearly all the lines of a long log. Their record is the vertices end to end.
        header = stream.HEADER.pack(call.opcode, 4 * call.fixed_words)
        return lambda vertices: header + b"".join(map(forms.read_vertex, vertices))
    readers = [form.read for form in param_forms]
    return lambda args: stream.encode(call, [read(value) for read, value in zip(readers, args, strict=True)])


def _explain_args(call: Call, raw: msgspec.Raw) -> str:
    try:
        args = msgspec.json.decode(raw, type=list[msgspec.Raw])
    except msgspec.ValidationError:
        return f'{call.name}: "args" must be a list'
    if len(args) != len(call.params):
        names = ", ".join(param.name for param in call.params)
        wanted = counted(len(call.params), "argument") + (f" ({names})" if names else "")
        return f"{call.name} takes {wanted}, but the line has {len(args)}"
    for position, (param, value) in enumerate(zip(call.params, args, strict=True), 1):
        try:
            _decoder(forms.FORMS[param.kind].json_type).decode(value)
        except msgspec.ValidationError as fault:
            return f"{call.name}: argument {position} ({param.name}) is {_excerpt(value)}: {_reworded(fault)}"
    return f"{call.name}: the arguments do not fit"


def _encode_reply(api: int, line: _Line) -> bytes:
    call = _find_call(api, line.call)
    result = _read_reply_part(call, "result", line.result, forms.result_form(call))
    out = _read_reply_part(call, "out", line.out, forms.out_form(call))
    return b"" if result is None and out is None else stream.encode_expect(Reply(result, out))


def _read_reply_part(call: Call, key: str, raw: msgspec.Raw, form: forms.Form) -> Any:
    try:
        return form.read(msgspec.json.decode(raw, type=form.json_type, strict=False))
    except msgspec.ValidationError as fault:
        cause = "the call gives none" if form.json_type is None else _reworded(fault)
        raise StreamError(f'{call.name}: "{key}" is {_excerpt(raw)}: {cause}') from fault


def _excerpt(raw: msgspec.Raw) -> str:
    return bytes(memoryview(raw)[:40]).decode(errors="replace") + "..." * (len(raw) > 40)


def _reworded(fault: msgspec.ValidationError) -> str:
    """msgspec's message, in JSON's terms and not Python's."""
    text = str(fault)[:200].replace(" - at `$.", ", in `").replace(" - at `$", ", in `")
    text = re.sub(r"Invalid enum value .*?(?=, in `|$)", "expected a number", text)
    for python, json in {"bool | int": "integer", "float | str": "number", "bytes": "base64", "str": "string"}.items():
        text = re.sub(rf"(?<=`){re.escape(python)}\b", json, text)
    return text[0].lower() + text[1:]
