"""Works out what resvg does not: unscaled strokes, `pathLength`, and the boxes of transforms."""

import math
import re
from copy import copy
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from fontTools.misc.transform import Identity, Transform  # type: ignore[import-untyped]

from verletcli.images.svg_content import needs_geometry, references_of
from verletcli.images.svg_tree import (
    NUMBER,
    SHAPES,
    SVG,
    UndrawableError,
    by_id,
    in_pixels,
    name_of,
    numbers_in,
    target_of,
)

_Size = tuple[float, float]

_DASHES = ("stroke-dasharray", "stroke-dashoffset")
_STROKE = ("stroke", "stroke-width", "paint-order", *_DASHES)
_GROUPS = ("svg", "g", "a", "use")
# These apply to a shape's fill and stroke together.
_OF_THE_WHOLE = ("id", "transform", "opacity", "clip-path", "mask", "filter", "style")
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


def resolve_geometry(root: Element, size: _Size) -> None:
    """Rewrites the tree, so that at its own `size` it looks as it does in a browser."""
    named, seen = by_id(root), set()

    def visit(element: Element, matrix: Any, page: _Size, stroke: dict[str, str]) -> None:
        name = name_of(element)
        if element.get("display") == "none" or element in seen:
            return
        seen.add(element)
        stroke = stroke | {key: value for key, value in element.items() if key in _STROKE}
        _flatten_transform(element, page)
        if element is root:
            matrix, page = _inside(element, matrix, size)
        else:
            matrix = matrix.transform(_matrix(element.get("transform", "")))
        if name == "svg" and element is not root:
            matrix, page = _inside(element, matrix, _viewport(element, page))
        for child in element if name in _GROUPS else ():
            if name_of(child) in (*_GROUPS, *SHAPES, "text", "image"):
                visit(child, matrix, page, stroke)
        if name == "use" and (target := target_of(element, named)) is not None:
            if name_of(target) == "symbol":
                stroke = stroke | {key: value for key, value in target.items() if key in _STROKE}
                matrix, page = _inside(target, matrix, _viewport(element, page))
            for child in target if name_of(target) == "symbol" else [target]:
                visit(child, matrix, page, stroke)
        for definition in references_of(element, named):
            for child in definition:
                visit(child, matrix, page, {})
        if name in SHAPES and stroke.get("stroke-dasharray", "none") != "none":
            stroke = stroke | _dashes_along(element, page, stroke)
        is_fixed = element.attrib.pop("vector-effect", "") == "non-scaling-stroke"
        if is_fixed and name not in _GROUPS and stroke.get("stroke", "none") != "none":
            _unscale_stroke(element, matrix, page, stroke)

    visit(root, Identity, size, {})


def _viewport(element: Element, page: _Size) -> _Size:
    width, height = (
        in_pixels(element.get(side, ""), whole) or whole
        for side, whole in zip(("width", "height"), page, strict=True)
    )
    return width, height


def _inside(element: Element, matrix: Any, size: _Size) -> tuple[Any, _Size]:
    """The scale and the page within a viewport. Its offset is of no matter to a stroke."""
    box = numbers_in(element.get("viewBox", ""))
    if len(box) != 4 or min(box[2:]) <= 0:
        return matrix, size
    across, down, fit = size[0] / box[2], size[1] / box[3], element.get("preserveAspectRatio", "")
    if "none" not in fit:
        across = down = (max if "slice" in fit else min)(across, down)
    return matrix.scale(across, down), (box[2], box[3])


def _matrix(transform: str) -> Any:
    matrix = Identity
    for function, arguments in re.findall(r"(\w+)\s*\(([^)]*)\)", transform):
        match function, numbers_in(arguments):
            case "matrix", [_, _, _, _, _, _] as numbers:
                matrix = matrix.transform(numbers)
            case "translate", [_] | [_, _] as numbers:
                matrix = matrix.translate(*numbers)
            case "scale", [_] | [_, _] as numbers:
                matrix = matrix.scale(*numbers)
            case "rotate", [angle, *centre] if math.isfinite(angle):
                x, y = [*centre, 0, 0][:2]
                matrix = matrix.translate(x, y).rotate(math.radians(angle)).translate(-x, -y)
            case "skewX" | "skewY", [angle] if math.isfinite(angle):
                matrix = matrix.skew(**{function[-1].lower(): math.radians(angle)})
            case _:
                return Identity
    return matrix


def _flatten_transform(element: Element, page: _Size) -> None:
    """Folds an element's origin, reference box and percentages into its transform."""
    if "transform" not in element.attrib or not needs_geometry(element):
        return
    left, top, size = 0.0, 0.0, page
    if element.attrib.pop("transform-box", "view-box") != "view-box":
        from fontTools.pens.boundsPen import BoundsPen  # type: ignore[import-untyped]

        _trace(element, pen := BoundsPen(None), Identity, page, "transform-box")
        left, top, right, bottom = pen.bounds or (0, 0, 0, 0)
        size = right - left, bottom - top

    def point(words: list[str]) -> _Size:
        return in_pixels(words[0], size[0]) or 0, in_pixels(words[1], size[1]) or 0

    words = [*element.attrib.pop("transform-origin", "0 0").split(), "center"][:2]
    if words[0] in ("top", "bottom") or words[-1] in ("left", "right"):
        words.reverse()
    x, y = point([_SIDES.get(word, word) for word in words])
    moves = re.sub(
        r"translate\(([^)]*%[^)]*)\)",
        lambda move: f"translate{point([*move[1].split(), '0'])}",
        element.attrib["transform"],
    )
    x, y = left + x, top + y
    element.set("transform", f"translate({x} {y}) {moves} translate({-x} {-y})")


def _trace(element: Element, pen: Any, matrix: Any, page: _Size, reason: str) -> None:
    """Draws the outline of a shape, or of a group's shapes, with one of fontTools' pens."""
    from fontTools.pens.transformPen import TransformPen  # type: ignore[import-untyped]
    from fontTools.svgLib.path import parse_path  # type: ignore[import-untyped]
    from fontTools.svgLib.path.shapes import PathBuilder  # type: ignore[import-untyped]

    name = name_of(element)
    if name in ("g", "a"):
        for child in (each for each in element if each.get("display") != "none"):
            _flatten_transform(child, page)
            _trace(child, pen, matrix.transform(_matrix(child.get("transform", ""))), page, reason)
    elif name in SHAPES:
        shape, builder = Element(name), PathBuilder()
        shape.attrib = dict.fromkeys(("x", "y", "cx", "cy", "x1", "y1", "x2", "y2"), "0")
        for key, value in element.items():
            length = in_pixels(value, page["y" in key or key == "height"])
            if key != "transform":
                shape.set(key, value if length is None else repr(length))
        try:
            builder.add_path_from_element(shape)
            parse_path(" ".join(builder.paths), TransformPen(pen, matrix))
        except (ValueError, TypeError, IndexError, ArithmeticError):
            raise UndrawableError(f"{reason} on a <{name}> that is not well formed") from None
    elif name in ("text", "image", "use", "svg"):
        raise UndrawableError(f"{reason} on a <{name}>")


def _dashes_along(element: Element, page: _Size, stroke: dict[str, str]) -> dict[str, str]:
    """Sets and returns a shape's dashes, if they are measured by its `pathLength`."""
    from fontTools.pens.perimeterPen import PerimeterPen  # type: ignore[import-untyped]

    if (stated := in_pixels(element.attrib.pop("pathLength", "")) or 0) <= 0:
        return {}
    _trace(element, pen := PerimeterPen(None), Identity, page, "pathLength")
    dashes = _scaled(stroke, _DASHES, pen.value / stated)
    element.attrib |= dashes
    return dashes


def _scaled(stroke: dict[str, str], names: tuple[str, ...], factor: float) -> dict[str, str]:
    stroke = {"stroke-width": "1"} | stroke
    return {
        name: re.sub(NUMBER, lambda number: repr(float(number[0]) * factor), stroke[name])
        for name in names
        if name in stroke
    }


def _unscale_stroke(element: Element, matrix: Any, page: _Size, stroke: dict[str, str]) -> None:
    xx, xy, yx, yy = matrix[:4]
    area = abs(xx * yy - xy * yx)
    if not 0 < area < math.inf:
        return
    # The squares of a matrix add up to twice its determinant only if it scales evenly.
    if xx * xx + xy * xy + yx * yx + yy * yy <= 2.0001 * area:
        element.attrib |= _scaled(stroke, ("stroke-width", *_DASHES), 1 / math.sqrt(area))
        return
    from fontTools.pens.svgPathPen import SVGPathPen  # type: ignore[import-untyped]

    if stroke["stroke"].startswith("url"):
        raise UndrawableError("a stretched non-scaling-stroke with a gradient or a pattern")
    # The stroke becomes a path of its own, in the pixels of the page.
    linear = Transform(xx, xy, yx, yy, 0, 0)
    _trace(element, pen := SVGPathPen(None), linear, page, "a stretched non-scaling-stroke")
    fill = copy(element)
    fill.attrib = {key: value for key, value in element.items() if key not in _OF_THE_WHOLE}
    fill.set("stroke", "none")
    element.tag, element[:] = SVG + "g", [fill]
    outline = SubElement(element, SVG + "path", d=pen.getCommands(), fill="none")
    outline.set("transform", f"matrix{tuple(linear.inverse())}")
    outline.attrib |= {f"marker-{place}": "none" for place in ("start", "mid", "end")}
    if stroke.get("paint-order", "").startswith("stroke"):
        element[:] = outline, fill
