"""Writes a command stream as a call log."""

import msgspec

from glide.api.stream import Bytes, StreamError
from glide.driver import BadRecord
from glide.traces.byte_writer import ByteWriter
from glide.traces.calllog import forms
from glide.traces.search import end_of_call
from glide.traces.trace import FormatWriter, Header, decode_call

_JSON = msgspec.json.Encoder()


class CallLogWriter(FormatWriter):
    def __init__(self, output: ByteWriter, header: Header, live: bool) -> None:
        self._output, self._api, self._live = output, header.api, live
        self._index = 0
        self._last_call = b""  # This is held back, since its result may come with the next records.
        line = {"format": forms.FORMAT, "version": forms.VERSION, **header.to_stored()}
        output.write(_JSON.encode(line | ({"end_mark": True} if live else {})) + b"\n")

    def write(self, records: Bytes) -> None:
        view, start = memoryview(self._last_call + records), 0
        self._last_call = b""
        while start < len(view):
            end = end_of_call(view, start)
            if end == len(view) and self._live:
                self._last_call = bytes(view[start:])
                return
            try:
                self._write_line(view[start:end])
            except StreamError as error:
                raise BadRecord(str(error), self._index, start) from error
            start = end

    def flush(self) -> None:
        if self._last_call:
            self._write_line(self._last_call)
            self._last_call = b""

    def finish(self) -> None:
        self.flush()
        if self._live:
            self._output.write(_JSON.encode({"call": forms.END_MARK, "args": []}) + b"\n")

    def _write_line(self, records: Bytes) -> None:
        call, args, reply = decode_call(self._api, records)
        line = {
            "call": call.name,
            "args": [forms.FORMS[param.kind].write(value) for param, value in zip(call.params, args, strict=True)],
        }
        if reply and reply.result is not None:
            line["result"] = forms.result_form(call).write(reply.result)
        if reply and reply.out is not None:
            line["out"] = forms.out_form(call).write(reply.out)
        text = _JSON.encode(line) + b"\n"
        if len(text) > forms.MAX_LINE_VALUES:
            forms.check_line_size(len(text), text.count(b","))
        self._output.write(text)
        self._index += 1
