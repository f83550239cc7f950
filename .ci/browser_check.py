"""Opens flowsim's reports in headless Chromium, and checks what they show."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

DESKTOP, PHONE = 1280, 390
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# Parts arrive at 10, 20, 30 and so on. The one server finishes them at 25, 40, 55 and so on.
CLOCKWORK = """
name = "<img src=x onerror=alert(1)>"
time_unit = "min"
run.until = 100
source.'=1+1' = { every = 10, to = "</script>" }
station.'</script>' = { time = 15, to = 'Prüfung "A"' }
sink.'Prüfung "A"' = {}
"""
# The slider's place, the clock, what the three boxes say, and the server's state.
MOMENTS = [
    (520, "52.0 min", ["5 in", "2 queued", "2 out"], "busy"),
    (50, "5.0 min", ["0 in", "0 queued", "0 out"], "idle"),
    (990, "99.0 min", ["9 in", "3 queued", "5 out"], "busy"),
]
STUDIES = [
    "run models/half-hour-schedule.toml",
    "run models/job-shop.toml -n 5",
    "run models/packing-line.toml -n 2",
    "run models/wafer-fab.toml -n 2",
    "sweep models/packing-line.toml -n 2 --vary belt_length=2,6,12 --vary carton_cards=1,3",
    "sweep models/job-shop.toml -n 5",
    "optimize models/erlang-c.toml --vary agents=11..16 --minimize agents --require desk.service_level>=0.8",
]
OVERLAPS = """() => [...document.querySelectorAll("svg.flow, .chart, .ticks")].flatMap((frame) => {
  const labels = [...frame.querySelectorAll("text, :scope.ticks > span")]
    .map((label) => [label.textContent.trim(), label.getBoundingClientRect()])
    .filter(([text, box]) => text && box.width);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  return labels.flatMap(([text, box], index) =>
    labels.slice(0, index).filter((other) => meet(box, other[1])).map((other) => [text, other[0]]));
})"""


def write_report(flowsim: str, arguments: str, report: Path, stdin: str = "") -> None:
    command = [flowsim, *arguments.split(), "--report", str(report)]
    done = subprocess.run(command, input=stdin, encoding="utf-8", capture_output=True, check=False)
    assert done.returncode == 0, done.stderr


@contextmanager
def opened(browser: Browser, report: Path, width: int) -> Iterator[Page]:
    """A page that must log nothing, ask nothing and load nothing but itself."""
    page = browser.new_page(viewport={"width": width, "height": 900})
    trouble: list[str] = []
    requests: list[str] = []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    yield page
    assert not trouble, trouble
    assert requests == [report.as_uri()], requests
    page.close()


def check_replay(page: Page) -> None:
    expect(page.locator("h1")).to_have_text("<img src=x onerror=alert(1)>")
    names = ["=1+1", "</script>", 'Prüfung "A"']
    expect(page.locator(".flow:visible .title")).to_have_text(names)
    for step, clock, boxes, state in MOMENTS:
        page.locator("#slider").fill(str(step))
        expect(page.locator("#clock")).to_have_text(clock)
        expect(page.locator(".flow:visible .live")).to_have_text(boxes)
        expect(page.locator(".flow:visible .unit")).to_have_class(f"unit {state}")

    page.locator("#slider").fill("103")
    expect(page.locator(".flow:visible .tokens circle")).to_have_count(1)
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#clock")).not_to_have_text("10.3 min")
    page.get_by_role("button", name="Pause").click()
    assert int(page.locator("#slider").input_value()) >= 103


def check_layout(page: Page, study: str) -> None:
    if page.locator("#slider").count():
        page.locator("#slider").fill("600")
    overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    assert overflow <= 0, f"{study}: the page is {overflow} px too wide"
    overlaps = page.evaluate(OVERLAPS)
    assert not overlaps, f"{study}: labels overlap: {overlaps}"


def main(flowsim: str) -> None:
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        report = Path(folder) / "report.html"
        write_report(flowsim, "run -", report, CLOCKWORK)
        for width in (DESKTOP, PHONE):
            with opened(browser, report, width) as page:
                check_replay(page)

        times = "\n".join(str((number % 37) ** 1.5 + 1) for number in range(200))
        for study, stdin in [*((study, "") for study in STUDIES), ("fit -", times)]:
            write_report(flowsim, study, report, stdin)
            for width in (DESKTOP, PHONE):
                with opened(browser, report, width) as page:
                    check_layout(page, study)
    print("the reports work in Chromium")


if __name__ == "__main__":
    main(sys.argv[1])
