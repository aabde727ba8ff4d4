"""Opens each kind of page in headless Chromium, and uses it. FAULTLINE names the binary."""

import json
import re
import shutil
import unittest
from contextlib import suppress

from command import CommandTest
from page_reader import HOSTILE, LOSSY
from selenium import webdriver
from selenium.common.exceptions import TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

COMPARISON = ["compare", "lossy.json", "--vary", "acks=1,all", "--vary", "linger.ms=100,5,20"]
PAGES = {
    "run": ["run", "lossy.json"],
    "real run": ["run", "small.json", "--real"],
    "run with operations": ["run", "replace-a-broker"],
    "run without records": ["run", "small.json", "--set", "producers=null"],
    "replay": ["replay", "lossy.json"],
    "runs": ["run", "lossy.json", "small.json", "--seeds", "1..2"],
    "hunt": ["hunt", "reference", "--set", "duration=20s", "--set", "acks=1", "--seeds", "1..5"],
    "comparison": COMPARISON,
}


def start_chromium():
    options = webdriver.ChromeOptions()
    # Its sandbox does not work for root, as which containers run.
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    # A request is logged all the same.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class BrowserTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        super().setUp()
        self.write("lossy.json", json.dumps(LOSSY))
        self.emulate(1280, "light")

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def emulate(self, width, scheme):
        size = {"width": width, "height": 1200, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open(self, *arguments, fragment=""):
        self.faultline(*arguments, "--html", "page.html", status=None)
        self.browser.get("about:blank")
        self.requests()
        self.address = (self.folder / "page.html").as_uri()
        self.browser.get(self.address + fragment)

    def requests(self):
        """Since the last call."""
        log = [
            json.loads(each["message"])["message"] for each in self.browser.get_log("performance")
        ]
        sent = [each["params"] for each in log if each["method"] == "Network.requestWillBeSent"]
        return [each["request"]["url"] for each in sent if each["request"]["url"] != "data:,"]

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        found = self.browser.find_elements(By.CSS_SELECTOR, selector)
        return [each.get_attribute("textContent") for each in found]

    def evaluate(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def assert_soon(self, condition):
        with suppress(TimeoutException):
            WebDriverWait(self.browser, 20, 0.05).until(lambda _: condition())
        self.assertTrue(condition())

    def of_charts(self, expression):
        return self.evaluate(f"Object.values(Chart.instances).map((chart) => {expression})")


class EveryPage(BrowserTest):
    def test_it_opens_without_errors_or_requests_and_fits_the_window(self):
        paper = "getComputedStyle(document.body).backgroundColor"
        overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        for kind, arguments in PAGES.items():
            with self.subTest(kind):
                self.emulate(1280, "light")
                self.open(*arguments)
                light = self.evaluate(paper)
                self.assertEqual(self.evaluate(overflow), 0)
                self.emulate(360, "dark")
                self.assertNotEqual(self.evaluate(paper), light)
                self.assert_soon(lambda: self.evaluate(overflow) == 0)
                self.assertEqual(self.requests(), [self.address])
                self.assertEqual(self.browser.get_log("browser"), [])
                self.assertEqual(self.texts("img"), [])

    def test_the_policy_stops_a_request(self):
        self.open("run", "small.json")
        self.evaluate("fetch('data:,hello').catch(() => null)")
        self.assertIn("Content Security Policy", self.browser.get_log("browser")[0]["message"])


class RunPage(BrowserTest):
    def view(self):
        """In seconds. The charts have to show what the toolbar says."""
        start, end = map(float, re.findall(r"[\d.]+", self.one("#range").text))
        ranges = self.of_charts("[chart.scales.x.min, chart.scales.x.max]")
        self.assertEqual(len(ranges), 3)
        for least, most in ranges:
            self.assertAlmostEqual(least, start, delta=0.001)
            self.assertAlmostEqual(most, end, delta=0.001)
        return start, end

    def test_dragging_over_a_fault_zooms_lanes_and_charts_to_it(self):
        self.open("run", "lossy.json")
        whole = self.view()
        fault = self.one(".mark.fault")
        half = fault.rect["width"] // 2
        drag = ActionChains(self.browser).move_to_element_with_offset(fault, -half, 0)
        drag.click_and_hold().move_by_offset(2 * half, 0).release().perform()

        start, end = self.view()
        self.assertAlmostEqual(start, 1, delta=0.05)
        self.assertAlmostEqual(end, 9, delta=0.05)
        fault = self.one(".mark.fault").rect
        edge = "chart.canvas.getBoundingClientRect().left + chart.scales.x.getPixelForValue(1)"
        for left in self.of_charts(edge):
            self.assertAlmostEqual(left, fault["x"], delta=4)
        self.assertAlmostEqual(fault["width"], self.one(".track").rect["width"], delta=8)

        ActionChains(self.browser).double_click(self.one(".mark.fault")).perform()
        self.assertEqual(self.view(), whole)

    def test_the_keyboard_zooms_and_reads_a_lane(self):
        self.open("run", "lossy.json", fragment="#from=1&to=5")
        plot = self.one("#plot")
        plot.send_keys("+")
        self.assertEqual(self.view(), (2, 4))
        plot.send_keys(Keys.SHIFT, Keys.RIGHT)
        self.assertEqual(self.view(), (2.5, 4.5))
        plot.send_keys(Keys.DOWN, Keys.DOWN)
        self.assertRegex(
            self.one(".tip").text, r"(?s)broker-1 at 3.500s.*leads 1.*network-partition"
        )
        self.assert_soon(lambda: self.browser.current_url.endswith("#from=2.5000&to=4.5000"))

    def test_a_time_in_the_story_zooms_to_it(self):
        self.open("run", "lossy.json")
        self.one(".story a").send_keys(Keys.ENTER)
        self.assert_soon(lambda: self.view()[1] < 3)
        self.assertEqual(self.one(".tip").text, "1.000s")

    def test_lanes_show_a_partitions_leader_and_isr_or_all_replicas(self):
        self.open("run", "lossy.json")
        self.assertIn(f"{HOSTILE}-1 {HOSTILE}", self.texts(".lane .name"))
        self.assertEqual(self.texts(".mark.short"), ["ISR 2,3"])
        # Lane by lane: broker-1 is the preferred leader, and takes over again.
        self.assertEqual(
            self.texts(".mark.leading"), [f"leader, epoch {each}" for each in (0, 2, 1)]
        )
        Select(self.one("#toolbar select")).select_by_visible_text("all partitions")
        self.assertIn("1 out of sync", self.texts(".mark.shares"))


class Tables(BrowserTest):
    def sort_by(self, title):
        self.browser.find_element(By.XPATH, f"//th/button[.='{title}']").send_keys(Keys.ENTER)

    def test_a_comparison_sorts_by_value_and_its_bars_follow(self):
        self.open(*COMPARISON)
        self.sort_by("linger.ms")
        self.assertEqual(self.texts("tbody th"), ["#2", "#5", "#3", "#6", "#1", "#4"])
        self.sort_by("lost")
        self.sort_by("lost")
        order = self.texts("tbody th")
        self.assertEqual(set(order[:3]), {"#1", "#2", "#3"})
        self.assertEqual(self.one("[aria-sort=descending]").text, "lost")
        bars = self.of_charts(
            "chart.data.datasets[0].data.map(({variant}) => `#${variant.number}`)"
        )
        self.assertEqual(bars[-1], order)

    def test_other_columns_can_be_shown(self):
        def headings():
            found = self.browser.find_elements(By.CSS_SELECTOR, "#variants th.number")
            return [each.text for each in found if each.is_displayed()]

        self.open(*COMPARISON)
        self.assertIn("lost", headings())
        Select(self.one("#variants select")).select_by_visible_text("Traffic")
        self.assertEqual(headings(), ["disk", "network", "cross-rack"])
        cells = self.browser.find_elements(By.CSS_SELECTOR, "tbody tr:first-child [data-order]")
        self.assertEqual([each.text[-1] for each in cells if each.is_displayed()], ["B"] * 3)

    def test_another_figure_can_be_charted(self):
        self.open(*COMPARISON)
        Select(self.one(".scatter select")).select_by_visible_text("Traffic: disk")
        self.assertIn(
            "Traffic: disk (less is better)", self.of_charts("chart.options.scales.x.title.text")
        )

    def test_probes_sort_by_hits(self):
        self.open(*PAGES["hunt"])
        self.sort_by("hits")
        self.sort_by("hits")
        hits = [int(text.replace(",", "")) for text in self.texts("#probes [data-order]")]
        self.assertGreater(hits[0], 0)
        self.assertEqual(hits, sorted(hits, reverse=True))


if __name__ == "__main__":
    unittest.main()
