"""Audits a board. Its shapes tell what moves from what only changes colour."""

from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction

import numpy as np

from verletcli.auditing import findings
from verletcli.auditing.clips import ClipAuditor
from verletcli.auditing.findings import CheckResult
from verletcli.auditing.motion import (
    ActivityLog,
    Change,
    ChangeKind,
    visibly_changed,
    watching_time,
)
from verletcli.auditing.pictures import Frame, clearest
from verletcli.board.loader import blaming
from verletcli.board.simulation import Simulation
from verletcli.drawing.shapes import Shape, kind_of
from verletcli.drawing.view import DisplayList
from verletcli.images.pixels import bounds
from verletcli.maths.portable import Floats
from verletcli.options.audit import ENDLESS, FLASHES, REDUCED_MOTION, AuditScope
from verletcli.physics.scene import Scene
from verletcli.sources.board import BoardSource


def audit_board(source: BoardSource, scope: AuditScope, jobs: int | None) -> list[CheckResult]:
    duration = watching_time(scope.duration, source.script_end, source.duration)
    source.check_time(duration)
    results = []
    if {FLASHES, ENDLESS} & set(scope.only):
        auditor = _audited_frames(source, scope, duration, jobs)
        flashes = auditor.flashes(duration, is_cut_off=True)
        if FLASHES in scope.only and flashes.check.status != "fail":
            options = source.options.changed(reduced_motion=True)
            reduced = BoardSource(source.name, source.found.afresh(), options)
            other = _audited_frames(reduced, scope, duration, jobs).flashes(
                duration, is_cut_off=True
            )
            flashes = findings.worse(flashes, other, findings.WHEN_REDUCED)
        results += [flashes, auditor.endless(duration, is_cut_off=True)]
    if REDUCED_MOTION in scope.only:
        results.append(_reduced_motion(source, scope, duration))
    return results


def _reduced_motion(source: BoardSource, scope: AuditScope, duration: Fraction) -> CheckResult:
    reduced = _activity_in(source, scope, duration, is_reduced=True)
    usual = _activity_in(source, scope, duration, is_reduced=False)
    whole = findings.reduced_motion(reduced, usual, {})
    if whole.check.status == "pass":
        return whole
    others = _activity_in(source, scope, duration, is_reduced=True, runner=_EssentialsFrozen)
    return findings.allowing_essential(whole, findings.reduced_motion(others, usual, {}))


def _audited_frames(
    source: BoardSource, scope: AuditScope, duration: Fraction, jobs: int | None
) -> ClipAuditor:
    auditor, dt = ClipAuditor(scope, source.script_end), source.options.dt
    times = [step * dt for step in range(duration // dt + 1)]
    with closing(source.frames(times, jobs)) as frames:
        for time, pixels in zip(times, frames, strict=True):
            auditor.add(time, pixels)
    return auditor


def _activity_in(
    source: BoardSource,
    scope: AuditScope,
    duration: Fraction,
    is_reduced: bool,
    runner: type[Simulation] = Simulation,
) -> ActivityLog:
    """Logs what changes in a run with no script, since what is dragged does not move itself."""
    options, activities = source.options.changed(reduced_motion=is_reduced), ActivityLog()
    run = runner(source.found.afresh(), options, ())
    with blaming(source.found.file):
        draw = run.canvas().draw_list
        shot, points = run.display_list(), _points_in_pixels(run)
        before = Frame(draw(shot), Fraction(0))
        for step in range(1, duration // options.dt + 1):
            run.run_to(step)
            now = run.display_list()
            drawn = Frame(draw(now), step * options.dt)
            changed = visibly_changed(before.pixels, drawn.pixels, scope.ignored_boxes)
            if not (box := bounds(changed)):
                continue
            kind: ChangeKind = "redrawn"
            places = _points_in_pixels(run)
            if (repainted := _shot_painted_as(now, shot)) is not None:
                moved = visibly_changed(before.pixels, draw(repainted), scope.ignored_boxes)
                kind = "fades"
                if place := bounds(moved):
                    kind, box, changed = "moves", place, moved
            elif points.shape == places.shape and (abs(points - places) > 0.1).any():
                kind = "moves"
            best = clearest((drawn, before), changed) if scope.is_pictured and is_reduced else None
            activities.add(Change(drawn.time, kind, box, candidate=best))
            shot, points, before = now, places, drawn
            # Of the usual run, it only matters whether anything moves.
            if not is_reduced and activities.motions():
                break
    return activities


def _points_in_pixels(run: Simulation) -> Floats:
    """A copy of a run's points. Those of its bodies come first, and any of its own after them."""
    points, start = run.points().copy(), 0
    for body in run.board._bodies:
        end = start + len(body.positions())
        if isinstance(body, Scene):
            points[start:end] *= body._scale
        start = end
    return points


class _EssentialsFrozen(Simulation):
    """A run whose essential scenes are put back after each step, so that only other things move.

    This tells the motion that a board declares essential from any other that it has.
    """

    def run_to(self, step: int) -> None:
        while self.steps < step:
            before = [(scene, _state_of(scene)) for scene in self.board._added_scenes]
            memories = [(each, each._memory) for each in self.board._overlays]
            super().run_to(self.steps + 1)
            for scene, state in before:
                if scene.essential:
                    scene.restore(state)
            # A graph or a trail only shows that motion.
            for overlay, memory in memories:
                overlay._memory = memory


def _state_of(scene: Scene) -> list[Floats]:
    return [np.array(array) for array in scene.state()]


def _shot_painted_as(shot: DisplayList, earlier: DisplayList) -> DisplayList | None:
    """A shot in an earlier one's colours, so that any difference between them is motion."""
    shapes = _painted_as(shot.shapes, earlier.shapes)
    overlays = _painted_as(shot.overlays, earlier.overlays)
    return (
        None
        if shapes is None or overlays is None
        else DisplayList(shapes, shot.transform, overlays)
    )


def _painted_as(shapes: Sequence[Shape], earlier: Sequence[Shape]) -> list[Shape] | None:
    """The shapes in their earlier colours, or None if they are not the same things."""
    if list(map(type, shapes)) != list(map(type, earlier)):
        return None
    repainted = []
    for shape, before in zip(shapes, earlier, strict=True):
        kind, new, old = kind_of(shape), shape._asdict(), before._asdict()
        content = (*kind.text, *kind.files, *kind.content)
        if not all(np.array_equal(new[name], old[name]) for name in content):
            return None
        if any(np.shape(new[name]) != np.shape(old[name]) for name in kind.geometry):
            return None
        paint = {name: old[name] for name in (*kind.colours, *kind.light)}
        repainted.append(shape._replace(**paint))
    return repainted
