"""The inner loops of a scene, as plain typed Python over flat arrays.

At install, scripts/compile_kernels.py joins these files and compiles them to C. Without a compiler
they run as they are, and give the same bits. For both to hold, code here must:

- use only numbers, the tables, `range`, `abs`, `min`, `max`, `int`, `float` and `sqrt`;
- never divide by zero, take the root of a negative number, or use `//` or `%`;
- annotate each local `bool`, which Cython would otherwise keep as a Python object;
- only index a packed column, as in `contacts.nx[row]`, and never keep it in a local;
- give every function and constant a name that no other kernel has.

Compiled, an index is not checked. Nothing may reach a table that `physics/tables/` has not checked.
"""

# The functions that are called from outside, by the kernel that each is in.
EXPORTED = {
    "broad_phase": "step",
    "advance": "step",
    "substep_rate": "substeps",
    "update_sleep_timers": "islands",
    "begin_step": "integrate",
    "end_step": "integrate",
    "attraction_energy": "integrate",
    "cast_ray": "raycast",
    "relax_links": "mesh_constraints",
    "tear_links": "mesh_constraints",
}
