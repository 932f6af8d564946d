"""How a call answers: replies, refusals and errors. A reason finishes a sentence that starts with the argument."""

from .arguments import Blob
from .c import NULL, address, array_ptr, bint, cast, gr, i64, libc, native, pointer, text, u32, void
from .state import MAX_REFUSALS, REFUSAL_WORDS, Glide


@native
def set_status(glide: pointer[Glide], event: u32, argument: text, reason: text) -> void:
    glide.status.events |= event
    glide.status.argument = argument
    glide.status.reason = reason
    glide.status.cause = gr.CAUSE_PROGRAM
    glide.status.fatal = False
    glide.status.needed = 0


@native
def ignore(glide: pointer[Glide], argument: text, reason: text) -> bint:
    """Refuse a call that has changed nothing yet. The result is always false."""
    set_status(glide, gr.EVENT_IGNORED, argument, reason)
    return False


@native
def ignore_for(glide: pointer[Glide], cause: u32, argument: text, reason: text) -> bint:
    """This is `ignore`, where the cause is not a mistake of the program."""
    ignore(glide, argument, reason)
    glide.status.cause = cause
    return False


@native
def note_refusal(glide: pointer[Glide], words: array_ptr[u32], size: u32) -> void:
    """Counts the call that was just ignored. All the calls that find no screen are of one kind."""
    status = address(glide.status)
    for kind in range(glide.refusal_count):
        seen = address(glide.refusals[kind])
        if seen.cause == status.cause == gr.CAUSE_NO_SCREEN or (
            seen.opcode == glide.opcode and seen.reason == status.reason and seen.argument == status.argument
        ):
            seen.count += 1
            return
    if glide.refusal_count < MAX_REFUSALS:
        new = address(glide.refusals[glide.refusal_count])
        glide.refusal_count += 1
        new.opcode, new.argument, new.reason, new.cause = glide.opcode, status.argument, status.reason, status.cause
        new.count, new.index, new.size = 1, glide.index, min(size, cast(u32, 4 * REFUSAL_WORDS))
        libc.memcpy(new.words, words, new.size)


@native
def reject(glide: pointer[Glide], reason: text) -> bint:
    """Refuse a record that no correct program could have made. The result is always false."""
    set_status(glide, gr.EVENT_BAD_RECORD, NULL, reason)
    return False


@native
def report(glide: pointer[Glide], argument: text, reason: text) -> void:
    set_status(glide, gr.EVENT_ERROR, argument, reason)


@native
def report_fatal(glide: pointer[Glide], argument: text, reason: text) -> bint:
    """Report a fatal error, and say whether the call carries on. A strict driver ignores it instead."""
    if glide.strict:
        return ignore(glide, argument, reason)
    report(glide, argument, reason)
    glide.status.fatal = True
    return True


@native
def check_blob_size(glide: pointer[Glide], blob: Blob, needed: i64) -> bint:
    """Whether a blob is long enough. If not, the record is bad."""
    if blob.size >= needed:
        return True
    set_status(glide, gr.EVENT_BAD_RECORD, blob.name, NULL)
    glide.status.given = blob.size
    glide.status.needed = needed
    return False


@native
def begin_reply(glide: pointer[Glide], failure: u32) -> void:
    glide.status.events |= gr.EVENT_REPLY
    glide.reply.index = glide.index
    glide.reply.result = failure
    glide.reply.size = 0


@native
def output_word(glide: pointer[Glide], word: u32) -> void:
    cast(array_ptr[u32], glide.reply.out + glide.reply.size)[0] = word
    glide.reply.size += 4
