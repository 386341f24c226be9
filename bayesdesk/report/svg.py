"""Shapes as SVG, with text that stays text."""

import base64
from html import escape

from bayesdesk.figures.painter import raster_image
from bayesdesk.figures.shapes import (
    Box,
    Clipped,
    Dots,
    Drawing,
    Polygon,
    Polyline,
    Raster,
    Rectangle,
    Shape,
    Text,
)
from bayesdesk.language.printable import one_line
from bayesdesk.report.devices import encoded
from bayesdesk.report.look import CSS_FAMILIES, WHITE


def as_svg(drawing: Drawing, description: str, name: str = "figure") -> str:
    """The drawing as an SVG element. `name` keeps its ids apart from others in one page."""
    width, height = f"{drawing.width:.2f}", f"{drawing.height:.2f}"
    body = "\n".join(_element(shape, f"{name}-{i}") for i, shape in enumerate(drawing.shapes))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" role="img" '
        f'font-family="{CSS_FAMILIES}" stroke-linejoin="round">\n'
        f"<title>{escape(one_line(description))}</title>\n"
        f'<rect width="{width}" height="{height}" fill="{WHITE}"/>\n{body}\n</svg>'
    )


def _element(shape: Shape, name: str) -> str:
    match shape:
        case Polyline():
            dashes = " ".join(f"{dash * shape.width:.2f}" for dash in shape.dashes) or "none"
            return (
                f'<polyline points="{_points(shape)}" fill="none" stroke="{shape.colour}" '
                f'stroke-width="{shape.width:.2f}" stroke-dasharray="{dashes}"/>'
            )
        case Polygon():
            return f'<polygon points="{_points(shape)}" {_fill(shape.colour, shape.opacity)}/>'
        case Rectangle():
            fill = _fill(shape.colour, shape.opacity)
            return f'<rect {_place(shape.box)} rx="{shape.radius:.2f}" {fill}/>'
        case Dots() if shape.tick_width:
            tops = zip(shape.x, shape.y, strict=True)
            path = "".join(
                f"M{x:.2f} {y - shape.radius:.2f}v{2 * shape.radius:.2f}" for x, y in tops
            )
            return (
                f'<path d="{path}" stroke="{shape.colour}" stroke-width="{shape.tick_width:.2f}"/>'
            )
        case Dots():
            ring = f' stroke="{shape.colour}" stroke-width="{shape.ring_width:.2f}"'
            paint = f'fill="{shape.centre or shape.colour}"' + ring * bool(shape.centre)
            paint += f' opacity="{shape.opacity:g}"' * (shape.opacity < 1)
            return "\n".join(
                f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{shape.radius:.2f}" {paint}/>'
                for x, y in zip(shape.x, shape.y, strict=True)
            )
        case Text():
            turn = f' transform="rotate(-90 {shape.x:.2f} {shape.y:.2f})"' * shape.upwards
            bold = ' font-weight="bold"' * shape.bold
            return (
                f'<text x="{shape.x:.2f}" y="{shape.y:.2f}" font-size="{shape.size:.2f}" '
                f'fill="{shape.colour}" text-anchor="{shape.anchor}"{bold}{turn}>'
                f"{escape(one_line(shape.text))}</text>"
            )
        case Raster():
            data = base64.b64encode(encoded(raster_image(shape, enlarged=True), "png")).decode()
            return (
                f'<image {_place(shape.box)} preserveAspectRatio="none" '
                f'xlink:href="data:image/png;base64,{data}"/>'
            )
        case Clipped():
            inside = "\n".join(_element(s, f"{name}-{i}") for i, s in enumerate(shape.shapes))
            return (
                f'<defs><clipPath id="{name}"><rect {_place(shape.box)}/></clipPath></defs>\n'
                f'<g clip-path="url(#{name})">\n{inside}\n</g>'
            )


def _fill(colour: str, opacity: float) -> str:
    return f'fill="{colour}" fill-opacity="{opacity:g}"'


def _points(shape: Polyline | Polygon) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in zip(shape.x, shape.y, strict=True))


def _place(box: Box) -> str:
    return f'x="{box.left:.2f}" y="{box.top:.2f}" width="{box.width:.2f}" height="{box.height:.2f}"'
