"""Short ways to set a card up and draw on it by its registers."""

from chip.port import Triangle

from hw import registers as reg


def set_fields(card, register, /, to=0, **fields):
    card.write(register.offset | to, register.encode(**fields))


def open_screen(card, triple_buffer=False):
    """640x480, drawing to the front buffer the colour that is iterated."""
    card.set_init_enable(1)
    set_fields(card, reg.FBI_INIT1, stride=10)
    set_fields(card, reg.FBI_INIT2, buffer_pages=150, triple_buffer=triple_buffer)
    set_fields(card, reg.FBI_INIT3, y_origin=479)
    set_fields(card, reg.BUFFER_LAYOUT, stride=10, buffer_pages=150, y_origin=479, triple_buffer=triple_buffer, aux=1)
    set_fields(card, reg.FBZ_MODE, write_color=1)
    return card


def draw(card, vertices=(0, 0, 16, 0, 0, 16), **planes):
    """A plane is a start value, or a start with its steps."""
    planes = {slot: plane if isinstance(plane, tuple) else (plane, 0, 0) for slot, plane in planes.items()}
    for address, word in Triangle(vertices, planes).float_writes():
        card.write(address, word)


def fill(card, color, right=640, high=480):
    set_fields(card, reg.CLIP_LEFT_RIGHT, right=right)
    set_fields(card, reg.CLIP_LOW_HIGH, high=high)
    card.write(reg.COLOR1.offset, color)
    set_fields(card, reg.FASTFILL_CMD)
