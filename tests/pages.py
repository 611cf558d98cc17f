"""A page in real Chromium, which must log no error and ask nothing of any other host."""

import re
from contextlib import contextmanager

import pytest

from benchmarks.browser import CHROMIUM, IS_SETTLED, chromium
from sysid_pipeline import Workspace

PATIENCE = 120_000  # ms


class Tab:
    def __init__(self, page):
        self.page = page

    def another(self, address):
        """A second tab of the same browser."""
        page = self.page.context.new_page()
        page.goto(address)
        return Tab(page)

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

    def count(self, text):
        return self.page.get_by_text(text).count()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=isinstance(name, str)).first

    def settles(self):
        """Until the page has the state as it is now, and waits for nothing more from the server."""
        self.until(lambda: self.page.evaluate(IS_SETTLED))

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
        self.sees("The run is finished", 3 * PATIENCE)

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
        context = browser.new_context(viewport={"width": width, "height": 860})
        context.set_default_timeout(PATIENCE)
        context.on("console", lambda message: message.type == "error" and errors.append(message.text))
        context.on("weberror", lambda raised: errors.append(raised.error))
        context.on("request", lambda made: requests.append(made.url))
        page = context.new_page()
        page.goto(address)
        yield Tab(page)
    assert errors == []
    assert [url for url in requests if not url.startswith((address.partition("?")[0], "data:"))] == []


def config_of(root):
    return Workspace(root).compose()


def follow_the_buttons(tab):
    """From a chosen log to an accepted result, by whatever the page offers."""
    offered, dialog = (
        tab.page.get_by_role("button", name=re.compile("^(Set|Remove) \\w+(\\.|,| to |$)|these answers$")),
        tab.page.locator("dialog"),
    )
    tab.until(lambda: offered.count() or not dialog.count())
    if dialog.count():
        offered.first.click()
        tab.until(lambda: not dialog.count())
    tab.go("check")
    tab.page.get_by_role("button", name="check").click()
    tab.sees(re.compile("The check passed|to correct"))
    if offered.count() and tab.page.get_by_text("to correct").count():
        offered.first.click()
        tab.sees("The check is stale")
    tab.check_and_solve()
    tab.go("results")
