"""The scene of ../heap.py with pymunk and Skia, piped to ffmpeg as 4 s of 1080p at 60 fps."""

import math
import subprocess
import sys

import pymunk
import skia

WIDTH, HEIGHT, FPS, FRAMES, SUBSTEPS = 1920, 1080, 60, 240, 4
COLOURS = 0xFFF7B955, 0xFF3FD0B8, 0xFF5FB0F7, 0xFFA58BF5, 0xFFF7705F


def heap():
    space, solids = pymunk.Space(), []
    space.gravity = 0, 900
    for start, end in (
        ((-50, 0), (-50, 1130)),
        ((-50, 1130), (1970, 1130)),
        ((1970, 1130), (1970, 0)),
    ):
        wall = pymunk.Segment(space.static_body, start, end, 50)
        wall.friction, wall.elasticity = 0.7, 0.55
        space.add(wall)
    for n in range(240):
        body, half = pymunk.Body(), 18 + 3 * (n % 5)
        body.position, body.angle = (100 + 72 * (n % 24) + 7 * (n % 7), 40 + 72 * (n // 24)), n
        shape = (
            pymunk.Circle(body, half) if n % 2 else pymunk.Poly.create_box(body, (2 * half,) * 2)
        )
        shape.density, shape.friction, shape.elasticity = 1, 0.7, 0.55
        space.add(body, shape)
        solids.append((body, half, n % 2, skia.Paint(Color=COLOURS[n % 5], AntiAlias=True)))
    return space, solids


def frames():
    """Each is the same array of RGBA, drawn on again."""
    space, solids = heap()
    pixels = skia.Surface(WIDTH, HEIGHT).toarray()
    surface = skia.Surface(pixels, colorType=skia.kRGBA_8888_ColorType)
    canvas = surface.getCanvas()
    for _ in range(FRAMES):
        canvas.clear(0xFF10141F)
        for body, half, is_ball, paint in solids:
            if is_ball:
                canvas.drawCircle(*body.position, half, paint)
                continue
            canvas.save()
            canvas.translate(*body.position)
            canvas.rotate(math.degrees(body.angle))
            canvas.drawRect(skia.Rect(-half, -half, half, half), paint)
            canvas.restore()
        yield pixels
        for _ in range(SUBSTEPS):
            space.step(1 / FPS / SUBSTEPS)


def encode(pictures, out):
    raw = f"-f rawvideo -pix_fmt rgba -s {WIDTH}x{HEIGHT} -r {FPS} -i -"
    x264 = "-c:v libx264 -preset fast -crf 15 -pix_fmt yuv420p"
    command = [*f"ffmpeg -v error -y {raw} {x264}".split(), out]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as ffmpeg:
        for pixels in pictures:
            ffmpeg.stdin.write(pixels)


if __name__ == "__main__":
    encode(frames(), sys.argv[1])
