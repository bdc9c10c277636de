"""The tables of flat arrays that hold a scene, and the constants that Python shares with them.

Each class declares one table. A field of `Doubles` or `Ints` is a column, and an `int` or a `float`
is a single number. physics/layout.py builds and fills them. Times are in seconds, and y runs down.

Lengths are in the scene's own unit, which is a pixel or a metre. The kernels' constants are in
pixels, so each is multiplied by a table's `pixel`, the length of a pixel in that unit. A tolerance
of contact or of rest is multiplied by a `grain` instead, which is less for a very small solid.
"""

from collections.abc import MutableSequence
from typing import Annotated

Doubles = MutableSequence[float]
Ints = MutableSequence[int]
# A table's packed columns are interleaved, so that a loop which needs many of them finds a row in
# one place, and the C compiler knows that writing one cannot change another.
PackedDoubles = Annotated[Doubles, "packed"]
PackedInts = Annotated[Ints, "packed"]

# Body 0 and node 0 are the ground: immovable, at the origin, and the owner of the walls.
GROUND = 0
# In place of a friction or a restitution that a body leaves to whatever it touches.
UNSET = -1.0
# Stands for infinity: no limit, no goal, or never.
HUGE = 1e300
NO_ROW = -1
NO_EDGE = -1

# The kinds of joint. Row 0 of `Joints` is kept for the mouse joint, and is UNUSED while nothing is
# held.
UNUSED = 0
ROD = 1
ROPE = 2
SPRING = 3
HINGE = 4
MOUSE = 5
WELD = 6
SLIDER = 7
WHEEL = 8
PULLEY = 9
GEAR = 10

# The kinds of row in `Rows`. Those from SPRING_ROW on are bounded, and the rest are direct. From
# ROPE_ROW to CONTACT_ROW, a row keeps its value from going below 0. An idle one can move nothing.
IDLE_ROW = 0
RIGID_ROW = 1
ELASTIC_ROW = 2
SUSPENSION_ROW = 3
SWAY_ROW = 4
SPRING_ROW = 5
HAND_ROW = 6
MOTOR_ROW = 7
ROPE_ROW = 8
LOWER_ROW = 9
UPPER_ROW = 10
CONTACT_ROW = 11
FRICTION_ROW = 12
# In place of a count of normal rows, for the second row of the pointer's pull.
ACROSS_A_PULL = -1

# The fewest substeps a second for a solid that is awake.
SOLIDS_RATE = 240.0
# The fewest substeps a second for a rigid joint, or for a mesh whose links use SHAKE.
SHAKE_RATE = 480.0
# The most substeps a second, and the top speed in pixels a second.
MAX_RATE = 15_360.0
MAX_SPEED = 500_000.0
# The most sweeps over the contacts that restitution makes in a substep.
MAX_RESTITUTION_SWEEPS = 64
# A mesh's or a fluid's contacts come and go, so it has left another body only when none of its
# points has touched that for this many seconds.
PARTICLE_CONTACT_GRACE = 0.05


class Nodes:
    """Everything that moves: the ground, each solid, each mesh's points, then each particle."""

    count: int
    # How many are spare, or were left by a body.
    vacancies: int
    pixel: float
    grain: Doubles
    body: Ints
    x: Doubles
    y: Doubles
    angle: Doubles
    cos: Doubles
    sin: Doubles
    # The angle that those two were worked out for, or HUGE.
    rotated_to: Doubles
    vx: Doubles
    vy: Doubles
    spin: Doubles
    # Its predicted position: where it will be at the end of this substep.
    next_x: Doubles
    next_y: Doubles
    next_angle: Doubles
    inv_mass: Doubles
    inv_inertia: Doubles
    # Its acceleration in free fall: gravity, and for a solid its thrust and its attraction.
    free_fall_x: Doubles
    free_fall_y: Doubles
    # The acceleration that the board gives a solid as its `push`.
    thrust_x: Doubles
    thrust_y: Doubles
    # Other accelerations from outside, which last for a step.
    push_x: Doubles
    push_y: Doubles
    push_spin: Doubles
    # The rest of its acceleration in the last substep, which came from whatever holds it.
    reaction_x: Doubles
    reaction_y: Doubles
    reaction_spin: Doubles
    # Whether that is known. It is not at first, nor after the board has moved the node.
    has_reaction: Ints
    # Its velocity in that substep if nothing had held it, and its acceleration by forces alone.
    free_vx: Doubles
    free_vy: Doubles
    free_spin: Doubles
    applied_acceleration: Doubles
    applied_angular_acceleration: Doubles
    # How far the floor has pushed a point up in this substep, and how far its friction has held it.
    floor_push: Doubles
    floor_grip: Doubles
    # The last impulse that kept a rope's point from the next but one.
    bend_impulse: Doubles
    # Where it was when its body began to be still.
    rest_x: Doubles
    rest_y: Doubles
    rest_angle: Doubles
    # A point's radius, or that of a solid's bounding circle.
    radius: Doubles
    # The impulse that a solid has had in this step from other solids, and from a liquid's lift.
    contact_x: Doubles
    contact_y: Doubles
    # The (ω h)² with which the liquid that presses on it would shake it.
    wetting: Doubles
    # How far a belt has run, for its picture.
    travelled: Doubles


class Bodies:
    """The ground and the solids, which are numbered as their nodes are; the meshes; the fluids."""

    count: int
    first_mesh: int
    first_fluid: int
    # A vacant row is spare, or was left by a body. It is fixed and asleep. This counts the solids'.
    vacancies: int
    is_vacant: Ints
    # The number that the scene gave it, which no other part has had.
    serial: Doubles
    # Each `first_` column has one more row, so that body b's run ends where b + 1's starts.
    first_node: Ints
    first_piece: Ints
    first_link: Ints
    # Its run in `SolverState.excluded`.
    first_excluded: Ints
    fixed: Ints
    group: Ints
    friction: Doubles
    restitution: Doubles
    mass: Doubles
    # Half of a solid's least width, the usual length of a mesh's links, or a fluid's spacing.
    size: Doubles
    # The farthest that it may move in this substep, and the margin of its proxies.
    travel: Doubles
    aabb_margin: Doubles
    # In a crowd: the speed of its outline, and the centre of its disc and its angle when swept.
    speed: Doubles
    sweep_x: Doubles
    sweep_y: Doubles
    sweep_angle: Doubles
    # The seconds for which it has been at rest.
    still_for: Doubles
    asleep: Ints
    # Whether the board has moved or changed it since the last step, and whether by so much that
    # these tables no longer describe it.
    is_disturbed: Ints
    is_outdated: Ints
    # Its mean velocity after the last step, what that step added to it, and for how long it has
    # been gaining steadily.
    last_vx: Doubles
    last_vy: Doubles
    last_speed: Doubles
    last_gain_x: Doubles
    last_gain_y: Doubles
    driven_for: Doubles
    island: Ints
    # The level after that of its last contact so far.
    free_level: Ints
    # The clock at the last substep in which it was awake, and that substep's length.
    moved_at: Doubles
    last_h: Doubles
    # A mesh's or a fluid's mean velocity as the step began.
    mean_vx: Doubles
    mean_vy: Doubles
    # For solids. One that is round is a single ball, whose spin moves none of its outline.
    is_round: Ints
    is_sensor: Ints
    # The speed at which its surface runs clockwise round it.
    belt: Doubles
    # As `mass`, but a fixed solid has one too.
    attracting_mass: Doubles
    # Its area over that of all its pieces, which may overlap.
    area_share: Doubles
    # For meshes. A point collides with its own mesh's links from this many points away, and with
    # none of them if that is 0.
    self_reach: Ints
    is_loop: Ints
    # The least distance from a point to the next but one.
    chord: Doubles
    passes: Ints
    uses_shake: Ints
    has_soft_links: Ints
    # Whether the joint solver has its links, and the next such mesh in its mechanism.
    is_chain: Ints
    next_in_mechanism: Ints
    # The most weight that it has had to be ready for, and whether that has ever made it a spring.
    chain_load: Doubles
    is_springy: Ints
    # The tension that stretches its links by their `give`.
    chain_strength: Doubles
    # For choosing the substeps: the strain that it may have, the mass that its most loaded link
    # carries, the acceleration of that mass, and the mass of its lightest point.
    give: Doubles
    own_load: Doubles
    pull: Doubles
    lightest: Doubles
    # A link tears at this many times its rest length, or never if that is 0.
    tear: Doubles
    torn: Ints
    pressure: Doubles
    full_area: Doubles
    # For fluids, whose `lightest` is the mass of the lightest particle of any of them.
    stiffness: Doubles
    # The square of its speed of sound, if it had the density of the lightest.
    squared_sound: Doubles
    tension: Doubles
    viscosity: Doubles


class Islands:
    """Bodies that are joined or nearly touch. Each island uses the row of its first body."""

    count: int
    mass: Doubles
    still_for: Doubles
    has_contact: Ints
    # Whether a mesh or a liquid touches another of its bodies.
    has_soft_contact: Ints
    has_joint: Ints
    # Its row of `Mechanisms`, or NO_ROW.
    mechanism: Ints
    # Whether a motor or a belt drives it.
    is_powered: Ints
    solids: Ints
    # The masses of its heaviest and its lightest solid.
    heaviest: Doubles
    lightest: Doubles
    # The greatest length over thickness among its solids.
    thinnest: Doubles
    # Its active contacts, as linked lists in the order of their rows and in that of solving.
    first_contact: Ints
    first_queued: Ints
    contacts: Ints
    # How many polygons it has, half their heights added up, and the highest and the lowest.
    polygons: Ints
    total_size: Doubles
    top: Doubles
    bottom: Doubles


class ManifoldCache:
    """How far each solid has moved, which tells whether its contacts may keep their manifolds."""

    count: int
    # Whether any solid is a member: awake, and in an island large enough to use the cache.
    is_any: int
    # Whether a narrow phase has run since the pairs were found.
    has_manifolds: int
    is_member: Ints
    # Its place at the last narrow phase, and its move from the one before.
    x: PackedDoubles
    y: PackedDoubles
    angle: PackedDoubles
    dx: PackedDoubles
    dy: PackedDoubles
    turn: PackedDoubles
    # How far its outline has moved since the pairs were found, and whether that is next to nothing.
    displacement: PackedDoubles
    is_steady: PackedInts


class Stacks:
    """The line search by which a large island in level layers carries its weight."""

    count: int
    is_any: int
    is_member: Ints
    is_rescaled: Ints
    # The rest are an island's, in its first solid's row. These two are the first and second
    # derivatives of the solver's energy along its impulses.
    slope: PackedDoubles
    curvature: PackedDoubles
    # The sum of its normal impulses, and of those at level contacts.
    stress: PackedDoubles
    level_stress: PackedDoubles
    # The share by which its impulses are all raised.
    share: PackedDoubles


class Pieces:
    """The convex parts of solids. A ball is one piece, with a single vertex at its centre."""

    count: int
    # Whether it is spare, or its solid has left.
    is_vacant: Ints
    node: PackedInts
    first_vertex: PackedInts
    # A ball's. For a polygon it is 0.
    radius: PackedDoubles
    # A slice of an arc has that arc's two radii, and its centre in the solid's own frame.
    inner: Doubles
    outer: PackedDoubles
    centre_x: Doubles
    centre_y: Doubles
    # Its run in the contacts: those in which it is the first piece.
    first_contact: Ints
    old_first_contact: Ints
    # Whether another piece hides any of it, and whether one of another fixed solid is near.
    has_internal_edges: PackedInts
    has_fixed_neighbour: Ints
    # Room for a list of pieces.
    neighbours: Ints


class Vertices:
    """The pieces' corners, clockwise on screen, each with the outward normal of its next edge."""

    count: int
    pixel: float
    piece: Ints
    local_x: PackedDoubles
    local_y: PackedDoubles
    local_nx: PackedDoubles
    local_ny: PackedDoubles
    x: PackedDoubles
    y: PackedDoubles
    nx: PackedDoubles
    ny: PackedDoubles
    length: Doubles
    # Its cone of normals runs from that of the edge before, at 0, to that of its own, at 1. Only
    # this part of it is the whole surface's.
    cone_from: Doubles
    cone_to: Doubles
    # The part of its edge that no other piece buries, in pixels from the vertex.
    exposed_from: Doubles
    exposed_to: Doubles
    # The edges of other pieces that are flush with its own, and carry it on at either end.
    edge_before: Ints
    edge_after: Ints


class LinkTable:
    """The meshes' links, each of which keeps two nodes between a shortest and a longest length."""

    count: int
    a: Ints
    b: Ints
    intact: Ints
    rest: Doubles
    shortest: Doubles
    longest: Doubles
    # How much of a correction each end takes.
    share_a: Doubles
    share_b: Doubles
    # For a soft link: 1 / omega², which is 0 for a rigid one, and its stiffness as it was given.
    compliance: Doubles
    stiffness: Doubles
    # How much of its stretch a soft link has taken back in this substep.
    correction: Doubles


class Joints:
    """The joints, each between the nodes a and b. A kind uses only the columns that it needs."""

    count: int
    # The last kind met that has no kernel. Compiled code cannot raise, so the stepper does.
    unsolved_kind: int
    # Whether one has broken in this step.
    has_broken: int
    serial: Doubles
    kind: Ints
    a: Ints
    b: Ints
    next_in_mechanism: Ints
    # Whether its assembly has a loop, and whether its two bodies collide with each other.
    is_in_loop: Ints
    collides: Ints
    # Each end's place on its node, in the node's own frame and then in the world's.
    local_ax: Doubles
    local_ay: Doubles
    local_bx: Doubles
    local_by: Doubles
    arm_ax: Doubles
    arm_ay: Doubles
    arm_bx: Doubles
    arm_by: Doubles
    # Where end a is, the vector from there to end b, and a's angle less b's.
    end_x: Doubles
    end_y: Doubles
    span_x: Doubles
    span_y: Doubles
    angle: Doubles
    # How far each end has turned since the substep began.
    turn_a: Doubles
    turn_b: Doubles
    # Its length, that in the last step and how much that had changed, and how fast it is winding.
    length: Doubles
    last_length: Doubles
    last_change: Doubles
    reel: Doubles
    stiffness: Doubles
    damping: Doubles
    # The least and the most of a hinge's angle, which is a's less b's, or of a slider's travel.
    lower: Doubles
    upper: Doubles
    motor: Doubles
    # The most torque or force of a motor, or the most force of the mouse joint.
    strength: Doubles
    # The angle or the travel that a motor seeks, or HUGE.
    goal: Doubles
    # How fast it seeks that if its motor has no speed.
    usual_speed: Doubles
    # The work that its motor has done beyond its steady power, over its island's mass.
    spent: Doubles
    # Whether it holds a's angle less b's, and at what.
    locks: Ints
    locked_angle: Doubles
    # A slider's axis, in b's own frame and then in the world's.
    local_axis_x: Doubles
    local_axis_y: Doubles
    axis_x: Doubles
    axis_y: Doubles
    # The places that a pulley's rope runs over, and how near each end may come to its own.
    over_ax: Doubles
    over_ay: Doubles
    over_bx: Doubles
    over_by: Doubles
    clearance_a: Doubles
    clearance_b: Doubles
    ratio: Doubles
    # The force at which it lets go, its load over the last moment, and whether it has let go.
    breaks: Doubles
    load: Doubles
    broken: Doubles
    # The mean force on a over this step.
    force_x: Doubles
    force_y: Doubles
    # The last impulses of its motor, rope or damper, and of its two limits.
    main_impulse: Doubles
    lower_impulse: Doubles
    upper_impulse: Doubles


class Loads:
    """What each joint bears, and then each link. A row's number is that of an owner in `Rows`."""

    count: int
    # The impulse on end a in the last solve, and from the springs and bounces before it.
    impulse_x: PackedDoubles
    impulse_y: PackedDoubles
    earlier_x: PackedDoubles
    earlier_y: PackedDoubles
    last_force: Doubles
    # The force that its sway is reckoned for: in this substep, in the last, and in closing it.
    tension: Doubles
    last_tension: Doubles
    strain: Doubles
    # The ω² of its quickest sway under a unit force.
    sway: Doubles
    # The stretch that a link is to end the substep with, and its weight.
    stretch: Doubles
    weight: Doubles


class Mechanisms:
    """The awake islands that have a joint or a chain."""

    count: int
    were_any: int
    rows_needed: float
    entries_needed: float
    island: Ints
    # Whether another solver moves any of its members, and whether its joints make a closed loop.
    is_open: Ints
    has_loop: Ints
    # The speeds of its members' fastest parts: the greatest, and the mean by mass.
    top_speed: Doubles
    mean_speed: Doubles
    # Its run in `Pivots.members`, and the heads of its linked lists.
    first_member: Ints
    first_joint: Ints
    first_chain: Ints
    first_contact: Ints
    first_particle_contact: Ints
    # The most rows and entries that it can need.
    rows: Doubles
    entries: Doubles
    # Its rows are its joints' and links', their sways, its solids' contacts, and then the others.
    first_row: Ints
    joints_end: Ints
    sway_end: Ints
    contacts_end: Ints
    rows_end: Ints
    # Its run in `Rows.bounded` starts at its first row too.
    bounded_end: Ints
    first_entry: Ints
    entries_end: Ints


class Pivots:
    """Each node's place in the joint solver's factor, and its block on the diagonal."""

    count: int
    # Every node in the order of elimination, and then only the members, by their mechanisms.
    order: Ints
    members: Ints
    is_member: Ints
    is_jointed: Ints
    # Its place in that order, and its parent and its depth in the elimination tree.
    rank: PackedInts
    parent: PackedInts
    depth: Ints
    first_block: PackedInts
    last_block: PackedInts
    mass: PackedDoubles
    inertia: PackedDoubles
    xx: PackedDoubles
    yx: PackedDoubles
    yy: PackedDoubles
    tx: PackedDoubles
    ty: PackedDoubles
    tt: PackedDoubles


class Blocks:
    """The factor's blocks below the diagonal. Each has nine values, row by row."""

    count: int
    # The node of its rows. That of its columns is the one whose run it is in.
    later: Ints
    values: Doubles


class Freedoms:
    """The joint solver's vectors, each with three rows for every node."""

    count: int
    # The velocities before the forces, what those added, and the velocities if no joint acted.
    start: Doubles
    kick: Doubles
    free: Doubles
    # The nodes' own velocities when the solver last saw them, and those that it is working with.
    seen: Doubles
    velocity: Doubles
    # SHAKE's correction to those, and a solve's change to them.
    curving: Doubles
    change: Doubles
    # The sum of y λ over the bounded rows, and that over a search direction.
    response: Doubles
    probe: Doubles
    # All 0, except while a row is reduced.
    scratch: Doubles


class Rows:
    """The mechanisms' constraints, one row for each. Its speed is J v + drive."""

    count: int
    capacity: int
    pixel: float
    # The bounded rows that take part, and those of them that are inside their bounds.
    bounded: Ints
    free: Ints
    kind: PackedInts
    # Its row of `Loads` or of its table of contacts. For a rope's bend at node n, it is -1 - n.
    owner: PackedInts
    # Its nodes and its Jacobian. The ground stands for any that cannot move.
    a: PackedInts
    b: PackedInts
    c: PackedInts
    ax: PackedDoubles
    ay: PackedDoubles
    at: PackedDoubles
    bx: PackedDoubles
    by: PackedDoubles
    bt: PackedDoubles
    cx: PackedDoubles
    cy: PackedDoubles
    drive: PackedDoubles
    # The force on its joint's end a for a unit impulse.
    force_x: PackedDoubles
    force_y: PackedDoubles
    # Its C, the pixels in a unit of that, and how fast C leaves its tangent.
    value: PackedDoubles
    size: PackedDoubles
    curvature: PackedDoubles
    # Its K if there were no joints.
    free_inv_mass: PackedDoubles
    target: PackedDoubles
    impulse: PackedDoubles
    # For a direct row. Any other has a weight of 0.
    weight: PackedDoubles
    recovery: Doubles
    # For a bounded row: its run in `Entries`, and its K through the joints.
    first_entry: PackedInts
    last_entry: PackedInts
    inv_mass: PackedDoubles
    softness: PackedDoubles
    offset: PackedDoubles
    lower: PackedDoubles
    upper: PackedDoubles
    # For friction: how many normal rows its contact has, and its coefficient.
    normals: PackedInts
    friction: PackedDoubles
    # For the conjugate gradients.
    residual: Doubles
    search: Doubles
    slope: Doubles
    # In a bounce: the speed at which it lands, or 0, and the impulse that stops it.
    landing: Doubles
    compression: Doubles
    # A motor's speed as the substep starts, which it keeps through a bounce.
    running: Doubles


class Entries:
    """The reduced rows, as their parts at the nodes where they are not 0."""

    count: int
    capacity: int
    node: PackedInts
    x: PackedDoubles
    y: PackedDoubles
    t: PackedDoubles


class Contacts:
    """Pairs of pieces that are near each other, each with a manifold of up to two points.

    The normal runs from a to b. A lever is an arm crossed with the normal or with the tangent.
    """

    count: int
    capacity: int
    # The rows that have points in this substep.
    active: Ints
    active_count: int
    is_active: Ints
    # Whether its manifold could serve for the next substep too.
    is_cacheable: Ints
    # Whether the joint solver has it, and the next such contact in its mechanism.
    is_coupled: Ints
    next_in_mechanism: Ints
    # Every row in the order of solving, and then only the active ones that are not coupled.
    schedule: Ints
    queue: Ints
    queue_count: int
    # Contacts of one level share no solid that can move. Each level has a run in the schedule.
    level: Ints
    level_start: Ints
    piece_a: Ints
    piece_b: Ints
    most_restitution: float
    a: PackedInts
    b: PackedInts
    points: PackedInts
    # Whether it is between two balls of a crowd, and so takes the short ways for those.
    is_round: PackedInts
    # The lesser of its two solids'.
    grain: PackedDoubles
    friction: PackedDoubles
    restitution: Doubles
    # The speed along the tangent at which belts would have b slide over a.
    belt: PackedDoubles
    nx: PackedDoubles
    ny: PackedDoubles
    gap1: PackedDoubles
    gap2: PackedDoubles
    lever1_a: PackedDoubles
    lever1_b: PackedDoubles
    lever2_a: PackedDoubles
    lever2_b: PackedDoubles
    tangent_lever_a: PackedDoubles
    tangent_lever_b: PackedDoubles
    # Each point's gap divided by the substep: the speed at which it may still close.
    speculative1: PackedDoubles
    speculative2: PackedDoubles
    # K = J M⁻¹ Jᵀ: the change of speed at one point from a unit impulse at another. With a single
    # point, the determinant is k11.
    k11: PackedDoubles
    k12: PackedDoubles
    k22: PackedDoubles
    inv_determinant: PackedDoubles
    tangent_mass: PackedDoubles
    impulse1: PackedDoubles
    impulse2: PackedDoubles
    tangent_impulse: PackedDoubles
    # When in the substep it is due to bounce, or HUGE.
    impact_time: Doubles
    # For each block of rows, the last sweep of restitution that had work in it.
    block_sweep: Ints
    # The last contact before it that has the same solid b, or NO_ROW.
    previous_of_b: Ints
    # The clock at the last substep in which it touched, and in which it bounced.
    touched_at: Doubles
    bounced_at: Doubles
    # In an island with heavy solids: the next contact in each list, what the last pass did to the
    # impulses, and the conjugate gradient's search direction.
    next_in_island: Ints
    next_queued: Ints
    change1: Doubles
    change2: Doubles
    tangent_change: Doubles
    search1: Doubles
    search2: Doubles
    tangent_search: Doubles


class Restitution:
    """What this substep's bounces did to each solid."""

    count: int
    # The most by which free fall can make a point land faster than it is closing.
    most_gain: float
    # The last contact in which it is b, or NO_ROW.
    last_as_b: Ints
    # The last sweep in which it bounced.
    sweep: Ints
    # The time of its next impact, and the sweep in which that was found.
    earliest: Doubles
    earliest_sweep: Ints
    # An impulse that comes part-way through a substep moves it less than one at the start.
    shift_x: Doubles
    shift_y: Doubles
    shift_angle: Doubles
    spin_before: Doubles
    energy_lost: Doubles
    # Its velocity after them, before any other contact acts.
    vx: Doubles
    vy: Doubles
    spin: Doubles
    # Its latest row of the `ContactEvents`.
    last_event: Ints


class ContactEvents:
    """The contacts between bodies that began in this step, which are `scene.hits`."""

    count: int
    capacity: int
    # The room that one more substep may need.
    reserve: int
    a: Ints
    b: Ints
    # Whether a board is told of b first, as the one that is free to move.
    is_swapped: Ints
    x: Doubles
    y: Doubles
    nx: Doubles
    ny: Doubles
    speed: Doubles
    impulse: Doubles
    # The clock at its substep, and its time into that.
    clock: Doubles
    delay: Doubles


class BodyPairs:
    """What sensors, meshes and fluids touch, as a hash table with chaining. Row 0 is no pair."""

    count: int
    # A power of two, and the room that one more substep may need.
    capacity: int
    reserve: int
    # The sensor, or else the later of the two bodies, and the other body.
    owner: Ints
    other: Ints
    first_in_bucket: Ints
    next_in_bucket: Ints
    # The clock at the last substep in which they touched.
    touched_at: Doubles
    # The mean force on the other body, over the last step in which they touched.
    force_x: Doubles
    force_y: Doubles
    # Its row of the `ContactEvents` if it began in that step, or else NO_ROW.
    event: Ints


class SensorPairs:
    """What the broad phase found near a sensor's piece: a solid's node, a point, or a link."""

    count: int
    capacity: int
    piece: Ints
    node: Ints
    # The link that starts at that node, or NO_ROW.
    link: Ints


class ParticleContacts:
    """Contacts that involve a mesh or a fluid: a point near a piece or a link.

    The point is node a, or a vertex of it. The other side is the place a share `along` of the way
    from node b to node c. The normal runs from there to the point.
    """

    count: int
    capacity: int
    active: Ints
    active_count: int
    is_active: Ints
    a: Ints
    # The vertex, or -1 if the point is the node itself.
    vertex: Ints
    # The piece or the link that it is near.
    proxy: Ints
    b: Ints
    c: Ints
    along: Doubles
    nx: Doubles
    ny: Doubles
    # How far apart the two sides are, and how far they may close in this substep.
    distance: Doubles
    gap: Doubles
    lever_a: Doubles
    lever_b: Doubles
    tangent_lever_a: Doubles
    tangent_lever_b: Doubles
    normal_mass: Doubles
    tangent_mass: Doubles
    friction: Doubles
    # How far belts would carry the point along the tangent in this substep.
    belt: Doubles
    impulse: Doubles
    tangent_impulse: Doubles
    # Whether the joint solver has it. If so: the next such contact in its mechanism, a number that
    # it keeps from one broad phase to the next, and its true impulses in the last substep.
    is_coupled: Ints
    next_in_mechanism: Ints
    key: Doubles
    last_impulse: Doubles
    last_tangent: Doubles


class Proxies:
    """The broad phase's fat AABBs: one for each piece, and then one for each link."""

    count: int
    left: PackedDoubles
    top: PackedDoubles
    right: PackedDoubles
    bottom: PackedDoubles
    # The last piece or point whose search met it, so that no pair is added twice.
    seen_by: PackedInts
    # Room for a list of proxies.
    found: Ints


class Grid:
    """A spatial hash: square cells that wrap around, so that a few cover any distance."""

    count: int
    capacity: int
    # The cells along each side, which is a power of two.
    side: int
    pixel: float
    cells_a_unit: float
    # Each cell's run in the entries, which are proxies or particles' nodes.
    first_entry: Ints
    entries: Ints


class Particles:
    """The fluid's particles in the order of their cells, which keeps neighbours near in memory."""

    count: int
    capacity: int
    cell: Ints
    x: Doubles
    y: Doubles
    vx: Doubles
    vy: Doubles
    viscosity: Doubles
    pressure: Doubles
    near_pressure: Doubles
    density: Doubles
    # Whether a boundary may hide any of its neighbours.
    may_hide: Ints
    inv_mass: Doubles
    move_x: Doubles
    move_y: Doubles


class Neighbours:
    """The pairs of `Particles` that are within the smoothing radius of each other."""

    count: int
    capacity: int
    a: Ints
    b: Ints
    distance: Doubles
    # The pairs of which a boundary hides either from the other.
    shaded: Ints
    shaded_count: int


class FluidBoundaries:
    """Two rows for each particle: its nearest surface, and the other side of a corner."""

    count: int
    body: Ints
    # The share of the kernel that it hides, which is 0 where there is no boundary.
    share: Doubles
    # How fast that falls along the normal and across it, and how fast the normal turns, per H.
    slope: Doubles
    side_slope: Doubles
    curvature: Doubles
    # Where it lies, as for a particle contact.
    b: Ints
    c: Ints
    along: Doubles
    lever: Doubles
    # As much of the particle's P / S as it bears, and the force and the moment on it.
    borne: Doubles
    push_x: Doubles
    push_y: Doubles
    moment: Doubles
    # In smoothing radii, along the normal that runs from the surface to the particle.
    distance: Doubles
    nx: Doubles
    ny: Doubles
    # The liquid's pressure there, as a force on each pixel.
    pressure: Doubles


class Immersions:
    """The liquid round each solid and mesh, in the row of its body."""

    count: int
    # The weights of the particles that have it as a boundary, and three sums so weighted.
    weight: Doubles
    density: Doubles
    pressure: Doubles
    depth: Doubles
    # The least depth of any of them that does not lie on top of it.
    highest: Doubles
    # The liquid's force on it in this substep, and for a mesh the recent mean of that. From here
    # on, y runs the way that gravity does.
    push_x: Doubles
    push_y: Doubles
    load_x: Doubles
    load_y: Doubles
    # The lift that it was last given besides, and that from the gaps of bodies that lie on it.
    lift_x: Doubles
    lift_y: Doubles
    # The moments of the pushes and of the lift, and the most that the body's gaps can give.
    push_moment: Doubles
    lift_moment: Doubles
    most_moment: Doubles
    recoil_x: Doubles
    recoil_y: Doubles


class SeepageGaps:
    """Where a body in liquid lies against a solid. It has a row for each way along each axis."""

    count: int
    wall: Ints
    # The most force that liquid in the gap could give it.
    most: Doubles


class DepthBins:
    """The particles in each upright strip of liquid, from which its depth is estimated.

    The strips are a smoothing radius wide, and wrap around. Their count is a power of two.
    """

    count: int
    particles: Doubles


class SolverState:
    """All of a scene's tables, and the numbers that belong to the scene as a whole."""

    nodes: Nodes
    bodies: Bodies
    islands: Islands
    manifold_cache: ManifoldCache
    stacks: Stacks
    pieces: Pieces
    vertices: Vertices
    links: LinkTable
    joints: Joints
    loads: Loads
    mechanisms: Mechanisms
    pivots: Pivots
    blocks: Blocks
    freedoms: Freedoms
    # The mechanisms' rows as the substep starts, and as they will be at its end.
    rows: Rows
    later_rows: Rows
    entries: Entries
    contacts: Contacts
    old_contacts: Contacts
    restitution: Restitution
    particle_contacts: ParticleContacts
    old_particle_contacts: ParticleContacts
    events: ContactEvents
    body_pairs: BodyPairs
    sensor_pairs: SensorPairs
    proxies: Proxies
    grid: Grid
    particles: Particles
    particle_grid: Grid
    neighbours: Neighbours
    boundaries: FluidBoundaries
    immersions: Immersions
    gaps: SeepageGaps
    depth_bins: DepthBins
    # For each body in turn, those that it is joined to and so passes through.
    excluded: Ints

    pixel: float
    # The length of a step, of a substep, and of a substep in the last step.
    dt: float
    h: float
    last_h: float
    # Seconds, from 1 up, so that 0 means never. Then the clock as this step began.
    clock: float
    step_began: float
    # How much of this substep's impulses is missing from the forces on a node with no reaction.
    uncounted: float
    # Gravity's magnitude, its components, and its direction.
    gravity: float
    gravity_x: float
    gravity_y: float
    down_x: float
    down_y: float
    attraction: float
    # The squared angular speed of the quickest orbit that any two solids have been in.
    quickest_orbit: float
    # The same for the quickest sway of any joint of late.
    quickest_sway: float
    # The share of a velocity that damping leaves after a substep, and after a step.
    damping_factor: float
    step_damping_factor: float
    # With a fixed rate of substeps, nothing that a body does may depend on what is far from it.
    isolate_islands: int
    # The body, or else the joint, that asked for the most substeps. With neither, it was speed.
    hardest_body: int
    hardest_joint: int
    are_internal_edges_marked: int
    # Whether the broad phase has placed the pieces since anything last moved.
    are_pieces_placed: int
    # Whether the board has disturbed any body, and whether the broad phase must run again.
    has_disturbed: int
    needs_pairs: int
    has_heavy_islands: int
    # The factor on the spin that bounces add.
    impact_spin: float
    # Under reduced motion, nothing keeps its speed and only the pointer moves things.
    follows_pointer: int
    contact_passes: int
    pointer_vx: float
    pointer_vy: float
    has_walls: int
    left: float
    top: float
    right: float
    bottom: float
    # Whether every fluid is springy, their smoothing radius, and gravity times their mean depth.
    is_springy: int
    smoothing: float
    fluid_head: float
    # The least size of anything that moves and collides.
    smallest: float
    # Whether it has many loose solids and nothing else. If so: the greatest size among them, and
    # the substeps a second that those need whose sweeps were cut short.
    is_crowd: int
    largest: float
    sweep_rate: float
    # The seconds that this step still has to run, which is 0 between steps.
    time_left: float
    # Proxies are this much larger than what they hold, so that their pairs last several substeps.
    aabb_margin: float
    # The farthest that anything moves in this substep, and may have since the pairs were found.
    travel: float
    drift: float
    # Whatever is farther than this along gravity has fallen out of the scene.
    abyss: float
    # The top speed at the last broad phase, plus what gravity adds in a step.
    fastest: float
