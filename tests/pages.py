"""A page in real Chromium, which must log no error and ask nothing of any other host."""

from contextlib import contextmanager

import pytest

from benchmarks.browser import CHROMIUM, chromium

PATIENCE = 120_000  # ms


class Tab:
    def __init__(self, page):
        self.page = page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def enter(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def choose(self, label, option):
        self.field(label).select_option(label=option)

    def go(self, step):
        self.page.click(f'nav a[href="#{step}"]')

    def sees(self, text, timeout=PATIENCE):
        self.page.get_by_text(text).first.wait_for(timeout=timeout)

    def until(self, condition):
        for _ in range(PATIENCE // 400):
            if condition():
                return
            self.page.wait_for_timeout(100)
        raise AssertionError("the page never got there")

    def drag(self, selector, start, end):
        """Between two shares of an element's width."""
        (element := self.page.locator(selector).first).scroll_into_view_if_needed()
        box = element.bounding_box()
        self.page.mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + end * box["width"], box["y"] + box["height"] / 2, steps=4)
        self.page.mouse.up()

    def ranges(self):
        spans = self.page.locator(".plot[data-range]").evaluate_all("plots => plots.map(plot => plot.dataset.range)")
        return [tuple(map(float, each.split())) for each in spans]

    def choose_robot(self, file):
        self.press("Choose a robot")
        self.enter("Folder to open", str(file.parent))
        self.field(file.name).check()
        self.press("Use this robot")

    def pick_logs(self, *logs):
        self.go("data")
        self.press("Add logs")
        self.enter("Folder to open", str(logs[0].parent))
        for log in logs:
            self.field(log.name).check()
        self.press(f"Add {len(logs)} log{'s' * (len(logs) > 1)}")

    def check_and_solve(self):
        self.go("check")
        self.page.get_by_role("button", name="check").click()
        self.sees("The check passed")
        self.go("solve")
        self.press("Solve")
        self.sees("The run is finished", 10 * PATIENCE)

    def download(self, title, target):
        self.press("Get the asset")
        self.press(f"Make {title}")
        with self.page.expect_download() as made:
            self.press(f"Download {title}")
        made.value.save_as(target)
        return target


@contextmanager
def opened(address, width=1280, webgl=True):
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    errors, requests = [], []
    with chromium(webgl=webgl) as browser:
        page = browser.new_page(viewport={"width": width, "height": 860})
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda made: requests.append(made.url))
        page.goto(address)
        yield Tab(page)
    assert errors == []
    assert [url for url in requests if not url.startswith((address.partition("?")[0], "data:"))] == []
