"""What the HTML pages share. Each is one file, and needs nothing from outside it."""

from base64 import b64encode
from html import escape

_STYLE = """
:root { color-scheme: dark; --paper: #10141f; --card: #1a2030; --line: #323b52; --ink: #f4ecdc;
  --quiet: #a3abc2; --accent: #f7b955; --bad: #f7705f }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1120px; padding: 32px 20px 64px; background: var(--paper);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums }
h1 { font-size: 26px; margin: 0 0 20px }
h2 { font-size: 19px; margin: 0 0 4px; overflow-wrap: anywhere }
a { color: var(--accent) }
section { background: var(--card); border-radius: 12px; padding: 20px; margin: 20px 0 }
figure { margin: 0 }
img { display: block; max-width: 100%; border-radius: 6px }
.quiet, figcaption { color: var(--quiet); font-size: 13px }
.bad { color: var(--bad) }
"""


def page(title: str, body: str, style: str = "", script: str = "") -> str:
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title>'
        f"<style>{_STYLE}{style}</style>"
        f"\n<h1>{escape(title)}</h1>\n{body}\n" + (f"<script>{script}</script>\n" if script else "")
    )


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"
