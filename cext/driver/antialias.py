"""Anti-aliased primitives (section 6): each has a fringe one pixel wide, across which alpha falls to 0.

Each call of `draw_fringe_triangle` is one row of the specification's tables, and keeps their letters and their order
of operations.
"""

from .c import NULL, ONE, bint, f32, fields, libm, native, pointer, port, sst, u32, void
from .deferred import apply_state
from .geometry import DRAWN, Point, Vertex
from .gradients import draw_corners, position
from .lines import offset_position
from .parameter_list import restart, start_register
from .shadow_registers import restore, send, send_float, shadow_of
from .state import Glide
from .triangles import draw_triangle


@native
def draw_fringe_triangle(
    glide: pointer[Glide], a: Point, b: Point, c: Point, step_x: f32, step_y: f32, sign: f32
) -> void:
    send_float(glide, sst.STEPS_X + 4 * port.SLOT_A, step_x)
    send_float(glide, sst.STEPS_Y + 4 * port.SLOT_A, step_y)
    draw_corners(glide, a, b, c, sign)


@native
def send_zero_alpha(glide: pointer[Glide]) -> void:
    send_float(glide, sst.STARTS + 4 * port.SLOT_A, 0)


@native
def restart_with_zero_alpha(glide: pointer[Glide], vertex: pointer[Vertex]) -> void:
    restart(glide, vertex)
    send_zero_alpha(glide)


@native
def send_steps(glide: pointer[Glide], steps: u32, p: pointer[Vertex], q: pointer[Vertex], m: f32) -> void:
    """Sends (p - q) * m as the step of each listed parameter, or 0 if `p` is null."""
    slots = glide.parameters.slots
    while slots:
        slot = fields.trailing_zeros(slots)
        source = glide.parameters.sources[slot]
        step: f32 = (p.values[source] - q.values[source]) * m if p != NULL else 0
        send_float(glide, start_register(slot) + steps - sst.STARTS, step)
        slots &= slots - 1


@native
def grAADrawPoint(glide: pointer[Glide], p: pointer[Vertex]) -> void:
    apply_state(glide)
    alpha = p.values[port.SLOT_A]
    send_steps(glide, sst.STEPS_X, NULL, NULL, 0)
    send_steps(glide, sst.STEPS_Y, NULL, NULL, 0)
    restart(glide, p)
    draw_fringe_triangle(glide, position(p), offset_position(p, -1, 1), offset_position(p, 1, 1), 0, -alpha, -1)
    send_zero_alpha(glide)
    draw_fringe_triangle(glide, offset_position(p, 1, -1), position(p), offset_position(p, 1, 1), -alpha, 0, -1)
    send_zero_alpha(glide)
    draw_fringe_triangle(glide, offset_position(p, -1, -1), position(p), offset_position(p, -1, 1), alpha, 0, 1)
    send_zero_alpha(glide)
    draw_fringe_triangle(glide, offset_position(p, -1, -1), offset_position(p, 1, -1), position(p), 0, alpha, 1)


@native
def draw_wide_aa_line(glide: pointer[Glide], p: pointer[Vertex], q: pointer[Vertex], u: f32, h: f32) -> void:
    alpha, beta = p.values[port.SLOT_A], q.values[port.SLOT_A]
    m = ONE / u
    send_steps(glide, sst.STEPS_X, p, q, m)
    send_steps(glide, sst.STEPS_Y, NULL, NULL, 0)
    restart_with_zero_alpha(glide, p)
    draw_fringe_triangle(
        glide, offset_position(p, 0, -1), offset_position(q, 0, -1), position(q), beta * h * m, beta, -u
    )
    restart_with_zero_alpha(glide, p)
    draw_fringe_triangle(
        glide, offset_position(p, 0, -1), position(p), position(q), (alpha - beta + alpha * h) * m, alpha, u
    )
    restart(glide, p)
    draw_fringe_triangle(
        glide, position(p), offset_position(p, 0, 1), offset_position(q, 0, 1), -alpha * h * m, -alpha, u
    )
    restart(glide, p)
    draw_fringe_triangle(
        glide, position(p), position(q), offset_position(q, 0, 1), (alpha - beta - beta * h) * m, -beta, -u
    )


@native
def draw_tall_aa_line(glide: pointer[Glide], p: pointer[Vertex], q: pointer[Vertex], u: f32, h: f32) -> void:
    alpha, beta = p.values[port.SLOT_A], q.values[port.SLOT_A]
    m = -ONE / h
    send_steps(glide, sst.STEPS_X, NULL, NULL, 0)
    send_steps(glide, sst.STEPS_Y, p, q, m)
    restart(glide, p)
    draw_fringe_triangle(
        glide, position(p), position(q), offset_position(q, -1, 0), beta, (alpha - beta * u - beta) * m, 1
    )
    restart(glide, p)
    draw_fringe_triangle(
        glide, position(p), offset_position(p, -1, 0), offset_position(q, -1, 0), alpha, -alpha * u * m, -1
    )
    restart_with_zero_alpha(glide, p)
    draw_fringe_triangle(
        glide, offset_position(p, 1, 0), position(p), position(q), -alpha, (alpha - beta + alpha * u) * m, -1
    )
    restart_with_zero_alpha(glide, p)
    draw_fringe_triangle(glide, offset_position(p, 1, 0), offset_position(q, 1, 0), position(q), -beta, beta * u * m, 1)


@native
def grAADrawLine(glide: pointer[Glide], p: pointer[Vertex], q: pointer[Vertex]) -> void:
    apply_state(glide)
    if q.y < p.y:
        p, q = q, p
    u, h = p.x - q.x, q.y - p.y
    if u == 0 and h == 0:
        return
    if libm.fabsf(u) >= h:
        draw_wide_aa_line(glide, p, q, u, h)
    else:
        draw_tall_aa_line(glide, p, q, u, h)


@native
def draw_fringe_plus_y(glide: pointer[Glide], p: pointer[Vertex], q: pointer[Vertex], u: f32, v: f32) -> void:
    alpha, beta = p.values[port.SLOT_A], q.values[port.SLOT_A]
    m = ONE / u
    restart(glide, p)
    draw_fringe_triangle(
        glide, position(p), offset_position(p, 0, 1), offset_position(q, 0, 1), alpha * v * m, -alpha, u
    )
    restart(glide, p)
    draw_fringe_triangle(
        glide, position(p), position(q), offset_position(q, 0, 1), (alpha - beta + beta * v) * m, -beta, -u
    )


@native
def draw_fringe_minus_y(glide: pointer[Glide], p: pointer[Vertex], q: pointer[Vertex], u: f32, v: f32) -> void:
    alpha, beta = p.values[port.SLOT_A], q.values[port.SLOT_A]
    m = ONE / u
    restart_with_zero_alpha(glide, p)
    if v < -1:
        draw_fringe_triangle(
            glide, offset_position(p, 0, -1), position(p), offset_position(q, 0, -1), -alpha * v * m, alpha, u
        )
        restart(glide, p)
        draw_fringe_triangle(
            glide, position(p), offset_position(q, 0, -1), position(q), (alpha - beta - beta * v) * m, beta, -u
        )
    elif v < 0:
        draw_fringe_triangle(
            glide, offset_position(p, 0, -1), offset_position(q, 0, -1), position(p), -alpha * v * m, alpha, -u
        )
        restart_with_zero_alpha(glide, q)
        draw_fringe_triangle(
            glide, offset_position(q, 0, -1), position(p), position(q), (alpha - beta * v - beta) * m, beta, u
        )
    else:
        draw_fringe_triangle(glide, offset_position(p, 0, -1), offset_position(q, 0, -1), position(q), 0, beta, -u)
        restart_with_zero_alpha(glide, p)
        draw_fringe_triangle(glide, offset_position(p, 0, -1), position(p), position(q), (alpha - beta) * m, alpha, u)


@native
def draw_fringe_minus_x(glide: pointer[Glide], p: pointer[Vertex], q: pointer[Vertex], u: f32, v: f32) -> void:
    alpha, beta = p.values[port.SLOT_A], q.values[port.SLOT_A]
    m = ONE / v
    restart_with_zero_alpha(glide, p)
    draw_fringe_triangle(
        glide, offset_position(p, -1, 0), position(p), offset_position(q, -1, 0), alpha, -alpha * u * m, -v
    )
    restart(glide, p)
    draw_fringe_triangle(
        glide, position(p), position(q), offset_position(q, -1, 0), beta, (alpha - beta * u - beta) * m, -v
    )


@native
def draw_fringe_plus_x(glide: pointer[Glide], p: pointer[Vertex], q: pointer[Vertex], u: f32, v: f32) -> void:
    alpha, beta = p.values[port.SLOT_A], q.values[port.SLOT_A]
    m = ONE / v
    restart_with_zero_alpha(glide, p)
    draw_fringe_triangle(
        glide, offset_position(p, 1, 0), position(p), offset_position(q, 1, 0), -alpha, alpha * u * m, v
    )
    restart(glide, p)
    draw_fringe_triangle(
        glide, position(p), position(q), offset_position(q, 1, 0), -beta, (beta * u + alpha - beta) * m, v
    )


@native
def draw_edge_fringe(glide: pointer[Glide], p: pointer[Vertex], q: pointer[Vertex], o: pointer[Vertex]) -> void:
    """Draws the fringe along pq, on the side away from the third corner."""
    if p.y >= q.y:
        p, q = q, p
    u, v = p.x - q.x, p.y - q.y
    w = (p.x - o.x) * (q.y - o.y) - (p.y - o.y) * (q.x - o.x)
    in_y: bint
    higher: bint
    if u == 0:
        in_y, higher = False, not o.x > p.x
    elif v == 0:
        in_y, higher = True, not o.y > p.y
    elif u > 0:
        in_y, higher = u >= -v, w > 0
    elif u <= v:
        in_y, higher = True, w < 0
    else:
        in_y, higher = False, not w < 0

    if in_y and higher:
        draw_fringe_plus_y(glide, p, q, u, v)
    elif in_y:
        draw_fringe_minus_y(glide, p, q, u, v)
    elif higher:
        draw_fringe_plus_x(glide, p, q, u, v)
    else:
        draw_fringe_minus_x(glide, p, q, u, v)


@native
def grAADrawTriangle(
    glide: pointer[Glide], a: pointer[Vertex], b: pointer[Vertex], c: pointer[Vertex], ab: bint, bc: bint, ca: bint
) -> void:
    if draw_triangle(glide, a, b, c) != DRAWN:
        return
    send(glide, sst.FBZ_MODE, shadow_of(glide, sst.FBZ_MODE) & ~sst.FBZ_MODE_WRITE_AUX)
    if ab:
        draw_edge_fringe(glide, a, b, c)
    if bc:
        draw_edge_fringe(glide, b, c, a)
    if ca:
        draw_edge_fringe(glide, c, a, b)
    restore(glide, sst.FBZ_MODE)
