"""How a call answers: replies, refusals and errors. A reason finishes a sentence that starts with the argument."""

from .c import NULL, bint, cast, gr, i64, native, pointer, run_of, text, u32, void
from .state import Blob, Glide


@native
def note(glide: pointer[Glide], event: u32, argument: text, reason: text) -> void:
    glide.outcome.events |= event
    glide.outcome.argument = argument
    glide.outcome.reason = reason
    glide.outcome.fatal = False
    glide.outcome.needed = 0


@native
def ignore(glide: pointer[Glide], argument: text, reason: text) -> bint:
    """Refuse a call that has changed nothing yet. Always false."""
    note(glide, gr.EVENT_IGNORED, argument, reason)
    return False


@native
def reject(glide: pointer[Glide], reason: text) -> bint:
    """Refuse a record that no sound program could have made. Always false."""
    note(glide, gr.EVENT_BAD_RECORD, NULL, reason)
    return False


@native
def report(glide: pointer[Glide], argument: text, reason: text) -> void:
    note(glide, gr.EVENT_ERROR, argument, reason)


@native
def survives_fatal(glide: pointer[Glide], argument: text, reason: text) -> bint:
    """Report a fatal error, and say whether the call carries on. A strict driver ignores it instead."""
    if glide.strict:
        return ignore(glide, argument, reason)
    report(glide, argument, reason)
    glide.outcome.fatal = True
    return True


@native
def holds(glide: pointer[Glide], blob: Blob, needed: i64) -> bint:
    """Whether a blob is long enough. If not, the record is bad."""
    if blob.size >= needed:
        return True
    note(glide, gr.EVENT_BAD_RECORD, blob.name, NULL)
    glide.outcome.given = blob.size
    glide.outcome.needed = needed
    return False


@native
def begin_reply(glide: pointer[Glide], failure: u32) -> void:
    glide.outcome.events |= gr.EVENT_REPLY
    glide.reply.index = glide.index
    glide.reply.result = failure
    glide.reply.size = 0


@native
def output(glide: pointer[Glide], word: u32) -> void:
    cast(run_of[u32], glide.reply.out + glide.reply.size)[0] = word
    glide.reply.size += 4
