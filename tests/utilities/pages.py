"""Small pages, and a site, for the tests that need a browser."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from pathlib import Path
from time import sleep

STYLE = """<!doctype html><meta charset="utf-8"><style>
body { margin: 0; overflow: hidden } svg { position: absolute; top: 0; left: 0 }
div { position: absolute; width: 20px; height: 20px; background: black }
@keyframes slide { to { translate: 300px 0 } }
</style><body>"""
# Each moves a 20 px square, `box`, right at 100 px a second.
MOVERS = {
    "css": "box.style.animation = 'slide 3s linear'",
    "transition": "box.offsetTop; box.style.transition = 'translate 3s linear'; at(300)",
    "web animations": "box.animate({translate: '300px 0'}, 3000)",
    "start time": """box.animate({translate: '300px 0'}, 3000).startTime =
        document.timeline.currentTime""",
    "frames": "requestAnimationFrame(function f(t) { at(t / 10); requestAnimationFrame(f) })",
    "interval": "let x = 0; setInterval(() => at(++x), 10)",
    "timeout": """(async () => {
        for (let x = 5; ; x += 5) { await new Promise(r => setTimeout(r, 50)); at(x) } })()""",
    "date": "const t0 = Date.now(); setInterval(() => at((new Date() - t0) / 10), 20)",
    "performance": "setInterval(() => at(performance.now() / 10), 20)",
    "event stamps": "setInterval(() => at(new Event('x').timeStamp / 10), 20)",
    "smil": """box.style.background = 'none'; box.innerHTML = '<svg width="640" height="20">' +
        '<rect width="20" height="20"><animate attributeName="x" to="300" dur="3s"/>'""",
    "shadow": """box.style.background = 'none';
        const inner = document.createElement('div');
        box.attachShadow({mode: 'closed'}).append(inner);
        inner.style = 'height: 20px; background: black';
        inner.animate({translate: '300px 0'}, 3000)""",
}  # fmt: skip


def write_page(*scripts, name="page.html", extra=""):
    """A row for each script, 30 px apart."""
    rows = (
        f'<div id="r{row}" style="top: {30 * row}px"></div><script>{{ const box = r{row},'
        f" at = (x) => box.style.translate = Math.round(x) + 'px 0'; {script} }}</script>"
        for row, script in enumerate(scripts)
    )
    Path(name).write_text(STYLE + "".join(rows) + extra, "utf-8")
    return name


def places(pixels, rows):
    return [int((pixels[30 * row + 10, :, 0] < 128).argmax()) for row in range(rows)]


def html(body, name="page.html"):
    Path(name).write_text(
        f"<!doctype html><style>body {{ margin: 0 }}</style><body>{body}", "utf-8"
    )
    return name


@contextmanager
def website():
    """A site on loopback, and the paths that it has been asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if "slow" in self.path:
                sleep(0.3)
            name = self.path.partition("?")[0].lstrip("/")
            file = Path(name if Path(name).is_file() else "page.html")
            self.send_response(404 if "gone" in self.path else 200)
            self.send_header("Content-Type", guess_type(file)[0])
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(file.read_bytes())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", asked
        server.shutdown()
