"""Seeded pages of boxes that move in many ways, for checking that pictures repeat exactly."""

import random

CHANGES = [
    "translate: {x}px {y}px",
    "translate: {x}% 0; opacity: 0.5",
    "transform: translate({x}px, {y}px)",
    "transform: rotate({x}deg)",
    "transform: scale({factor}) translateX({y}px)",
    "transform: skewX({y}deg)",
    "transform: perspective(300px) rotateY({y}deg)",
    "scale: {factor}",
    "opacity: 0.{digit}",
    "filter: blur({digit}px)",
    "filter: hue-rotate({x}deg) drop-shadow(3px 3px {digit}px red)",
    "backdrop-filter: blur({digit}px)",
    "margin-left: {y}px",
    "border-radius: {digit}0px",
    "clip-path: inset({digit}px)",
    "font-size: 1{digit}0%",
]
STYLES = [
    "",
    "border: 1.5px solid #123",
    "border-radius: 9px; overflow: hidden",
    "box-shadow: 0 3px 9px #0008",
    "outline: 2px dashed red",
    "background: linear-gradient(red, blue)",
    "position: fixed",
    "transform: translateZ(0)",
    "will-change: transform",
    "will-change: opacity",
    "height: 14px; overflow: auto",
]
CONTENTS = [
    "Saved <b>it</b>",
    '<i style="display: block; width: 40px; height: 20px; border: 3px dotted"></i>',
    '<svg width="40" height="24"><rect width="30" height="20" fill="gold"/></svg>',
]
SCRIPTED_TRANSFORMS = [
    "translate(${t / 13}px, ${t / 37}px)",
    "scale(${1 + Math.sin(t / 200) / 2})",
    "rotate(${t / 17}deg)",
]


def generated_page(seed):
    """Twelve boxes at fractional places, which all move within the first 1.6 s."""
    chance = random.Random(seed)
    boxes = "".join(_box(chance, number) for number in range(12))
    return f'<!doctype html><body style="margin: 0; font: 20px sans-serif"><h1>Shop</h1>{boxes}'


def _box(chance, number):
    name = f"box{number}"
    left = number % 4 * 150 + chance.uniform(20, 50)
    top = number // 4 * 120 + chance.uniform(40, 60)
    style = f"""#{name} {{ position: absolute; inset: {top:.2f}px auto auto {left:.2f}px; margin: 0;
        border: 0; padding: {chance.uniform(4, 18):.1f}px; color: white;
        background: hsl({chance.randrange(360)} 60% 45%); {chance.choice(STYLES)} }}"""
    motion, script = _motion(chance, name)
    if chance.random() < 0.1:
        script += f"; {name}.popover = 'manual'; {name}.showPopover()"
    element = f'<div id="{name}">{chance.choice(CONTENTS)}</div>'
    return f"<style>{style} {motion}</style>{element}<script>{script}</script>"


def _motion(chance, name):
    """A style and a script."""
    length, delay = chance.randint(200, 1200), chance.randint(0, 400)
    changed = "; ".join(_change(chance) for _ in range(chance.randint(1, 2)))
    match chance.choice(["animation", "animation", "transition", "script"]):
        case "animation":
            how = chance.choice(["", "forwards", "both", "infinite alternate"])
            keyframes = f"@keyframes {name} {{ {chance.choice(['from', 'to'])} {{ {changed} }} }}"
            return f"{keyframes} #{name} {{ animation: {name} {length}ms {delay}ms {how} }}", ""
        case "transition":
            style = f"#{name} {{ transition: {length}ms }} #{name}.on {{ {changed} }}"
            return style, f"setTimeout(() => ({name}.className = 'on'), {delay})"
        case _:
            script = f"""requestAnimationFrame(function move(t) {{
                {name}.style.transform = `{chance.choice(SCRIPTED_TRANSFORMS)}`;
                if (t < {length}) requestAnimationFrame(move) }})"""
            return "", script


def _change(chance):
    return chance.choice(CHANGES).format(
        x=round(chance.uniform(-90, 90), 2),
        y=round(chance.uniform(-40, 40), 2),
        factor=round(chance.uniform(0.4, 2.2), 2),
        digit=chance.randint(1, 9),
    )


def pictures(source, visit, steps_a_frame, samples=range(12, 49, 12)):
    """The browser draws when it likes. This forces that race, with a real frame every few steps."""
    run, taken = visit(source.options, (), ()), []
    for sample in samples:
        for step in range(run.steps + 1, sample + 1, steps_a_frame) if steps_a_frame else ():
            run.run_to(step)
            run.tab.ask("realFrame")
        run.run_to(sample)
        taken.append(run.tab.png())
    return tuple(taken)
