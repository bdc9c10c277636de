"""The physics engine, whose method docs/engine.md explains. Large scenes get the treatment below.

**Crowds.** In a small scene, the top speed sets the substeps, and the margin and the speculative
distance of everything. A crowd cannot afford that. It is a scene of 256 loose solids or more, with
no mesh, no fluid and no `substep_rate`. See `kernels/sweeps.py`.

- Each proxy is swept along its solid's path to the end of the step, so the broad phase runs again
  only after a hit. A loose solid may stray from its proxy by half the smallest size, so two can
  overlap for a moment before they are paired. A fixed solid's margin covers that.
- Only pairs and jointed solids ask for substeps. A ball against the flat of a still wall asks for
  none, since that bounce is exact at any rate. With no joints, their number falls as soon as it
  can, and the warm start is scaled to match.
- A bullet crosses four times its size in a step. Up to 16 get a proxy with room for any bounce.
  With more, the fastest sets the substeps wherever it is. All solids share one substep, so a bullet
  near a peg, a corner or a loose solid shortens it for the whole crowd.
- Two balls have a solver of their own, with levers and masses that are set once for each broad
  phase. Their normal is that of where they will meet, so they may move a radius in a substep.
- The extra passes for heavy solids on light ones have a budget for each second.

**Large piles.** In an island of 200 solids or more, a pair keeps its manifold until the outline of
either solid has moved 0.1 pixels. Pairs that are apart, pairs with an arc, and two balls of a crowd
are tested in every substep. Every broad phase drops the kept manifolds, so none outlasts a step,
and under `substep_rate` none is kept.

Such an island is a stack if it bears its load on level faces, has no joint, and touches no mesh or
liquid. A pass hands a load down by only about one layer, so a deep stack would bounce like a soft
spring. In place of its first pass, one line search therefore scales all its warm-started impulses
together. A very deep stack still gives a little: the top of a pyramid of 5,050 boxes, 2,000 pixels
tall, sinks by about 12. A heap takes more passes while it holds a solid of over eight times the
mass of its lightest.

**Speed.** None of these changes a bit of the result.

- Contacts are solved level by level. Those of one level share no solid that can move, so none waits
  for the one before it.
- Columns declared as `PackedDoubles` or `PackedInts` are interleaved, so a row is in one place.
- A compiled column is a bare pointer, and a function with no loop is always inlined.
- A contact that closes too slowly to bounce is given no time of impact. After its first sweep,
  restitution looks only at the blocks of rows in which something has bounced.
- The search for pairs and the solver for two balls use arithmetic in place of branches, since a
  processor cannot predict which balls touch.

Reference: Crowds and large piles
"""
