"""The inner loops of a scene, as plain typed Python over flat arrays.

tables.py declares the arrays, and step.py runs the other kernels in order. docs/engine.md gives an
overview.

At install, scripts/compile_kernels.py joins these files and compiles them to C. Without a compiler
they run as they are, and give the same bits. For both to hold, code here must:

- use only numbers, the tables, `range`, `abs`, `min`, `max`, `int`, `float` and `sqrt`;
- never divide by zero, take the root of a negative number, or use `//` or `%`;
- annotate each local `bool`, which Cython would otherwise keep as a Python object;
- only index a packed column, as in `contacts.nx[row]`, and never keep it in a local;
- give every function and constant a name that no other kernel has.

Compiled, an index is not checked. Nothing may reach a table that Python has not checked.

The kernels' equations share this notation:

    h            the length of a substep
    x, θ         a node's position and angle as the substep starts; q is both
    x', θ', q'   their predicted values at its end: the columns `next_x`, `next_y`, `next_angle`
    v            velocity, which includes spin wherever a Jacobian multiplies it
    w, i         inverse mass and inverse inertia, which make up the diagonal matrix M⁻¹
    r            an arm, from a node's centre to where a constraint acts
    cross(r, n)  r.x n.y - r.y n.x, which the code calls a lever
    perp(n)      (-n.y, n.x)
    C, J         a constraint's error, and its Jacobian over (x_a, θ_a, x_b, θ_b)
    K            J M⁻¹ Jᵀ, the inverse of the constraint's effective mass
    λ, Δλ        its impulse so far in the substep, and what one pass adds to that

In a joint or a contact between solids λ is a true impulse, and the force is λ / h. In a
position-based constraint it is a mass times a distance, and the force is λ / h².
"""

# The functions that are called from outside, by the kernel that each is in.
EXPORTED = {
    "broad_phase": "step",
    "advance": "step",
    "substep_rate": "substeps",
    "update_sleep_timers": "islands",
    "begin_step": "integrate",
    "end_step": "integrate",
    "too_fast_body": "integrate",
    "attraction_energy": "integrate",
    "index_body_pairs": "events",
    "cast_ray": "raycast",
    "relax_links": "mesh_constraints",
    "tear_links": "mesh_constraints",
}
