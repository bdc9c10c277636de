"""Records a page from several runs, since a browser may draw one of them differently by chance."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from verletcli.errors import VerletError, notice
from verletcli.golden.capture import Capture, Run
from verletcli.golden.pictures import Album, packed_mask, pixel_hash, without_unsteady
from verletcli.images.pixels import Mask, bounds, packed


def agreed_run(name: str, capture: Capture) -> Run:
    """A run with only the pixels that two runs agree on. If two differ, a third decides."""
    runs = [capture.run(), capture.run()]
    if runs[0].record.frames == runs[1].record.frames:
        return runs[0]
    runs.append(capture.run())
    if len(sizes := {run.record.size for run in runs}) > 1:
        raise VerletError(
            f"its size differs from run to run ({', '.join(sorted(sizes))}); use --crop in place "
            "of --selector"
        )
    album, frames = capture.album, runs[0].record.frames
    unsteady = np.zeros(album[frames[0][1]].shape[:2], dtype=np.bool_)
    disputed = unsteady.copy()
    ballots = list(zip(*([hashed for _, hashed in run.record.frames] for run in runs), strict=True))
    votes = {ballot: _vote(ballot, album, disputed, unsteady) for ballot in set(ballots)}
    # The journal and the figures come from the run that was outvoted least.
    wins = Counter(n for ballot in ballots for n in range(3) if ballot[n] == votes[ballot])
    run = runs[max(range(3), key=wins.__getitem__)]
    mask = packed_mask(unsteady) if unsteady.any() else ""
    for ballot, hashed in votes.items() if mask else ():
        pixels = without_unsteady(album[hashed], mask)
        votes[ballot] = pixel_hash(pixels)
        album.add(votes[ballot], pixels)
    if box := bounds(disputed):
        left_out = f"the {np.count_nonzero(unsteady):,} pixels on which no two agree are left out"
        notice(
            f"three runs of case '{name}' differ in the box {box.moved(*capture.origin)}, so "
            f"{left_out if mask else 'each pixel is as two of them drew it'}; --ignore what varies"
        )
    agreed = [(time, votes[ballot]) for (time, _), ballot in zip(frames, ballots, strict=True)]
    return run._replace(record=run.record._replace(frames=agreed, unsteady=mask))


def _vote(hashes: Sequence[str], album: Album, disputed: Mask, unsteady: Mask) -> str:
    """Adds the picture that the majority drew to the album, and returns its hash.

    If no two pictures are alike, it marks the pixels that differ in any as `disputed`, and those
    that differ in all three as `unsteady`.
    """
    hashed, count = Counter(hashes).most_common(1)[0]
    if count > 1:
        return hashed
    pixels = album[hashes[0]].copy()
    first, second, third = packed(pixels), packed(album[hashes[1]]), packed(album[hashes[2]])
    disputed |= (first != second) | (first != third)
    unsteady |= (first != second) & (first != third) & (second != third)
    np.copyto(first, second, where=second == third)
    album.add(hashed := pixel_hash(pixels), pixels)
    return hashed
