"""Look at a page in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--allow-file-access-from-files",
    *["--no-sandbox"] * (os.geteuid() == 0),
]

# The page allows no script, so it is measured from outside, in a frame of the wanted width.
FRAME = """<!DOCTYPE html><meta charset="utf-8"><pre id="out"></pre>
<script>
function measure(frame) {
  const page = frame.contentDocument, all = query => [...page.querySelectorAll(query)];
  const box = element => element.getBoundingClientRect().toJSON();
  const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1
    && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
  document.getElementById("out").textContent = JSON.stringify({
    title: page.title,
    text: page.body.innerText,
    tags: [...new Set(all("*").map(element => element.localName))],
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    loaded: frame.contentWindow.performance.getEntriesByType("resource").map(one => one.name),
    figures: all("figure").map(figure => {
      const svg = figure.querySelector("svg"), texts = [...svg.querySelectorAll("text")];
      return {
        box: box(figure),
        labels: texts.map(text => text.textContent),
        smallest: Math.min(...texts.map(text => box(text).height)),
        clipped: texts.filter(text => !inside(box(text), box(svg))).length,
        hidden: [...svg.querySelectorAll(".marked")]
          .filter(mark => !inside(box(mark), box(figure))).length,
        // The labels that lie within each red outline.
        marked: [...svg.querySelectorAll(".marked")].map(mark => texts
          .filter(text => inside(box(text), box(mark))).map(text => text.textContent)),
      };
    }),
  });
}
</script>
<iframe src="page.html" width="WIDTH" height="900" onload="measure(this)"></iframe>
"""


def chromium(page, *options):
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "Chromium is needed: put chromium on PATH, or name the program in CHROMIUM"
    profile = f"--user-data-dir={page.with_name('profile')}"
    command = [program, *FLAGS, profile, *options, page.as_uri()]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def measure(folder, width):
    """Return what the folder's page.html shows at this width."""
    (folder / "frame.html").write_text(FRAME.replace("WIDTH", str(width)))
    dom = chromium(folder / "frame.html", "--dump-dom")
    return json.loads(html.unescape(re.search(r'<pre id="out">(.*?)</pre>', dom, re.DOTALL)[1]))
