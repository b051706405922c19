"""Headless Chromium and Firefox, and report.html as its reader handles it."""

import os
import shutil
from urllib.parse import quote

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
LAPTOP, TELEPHONE = {"width": 1366, "height": 650}, {"width": 390, "height": 800}
CHROMIUM_FLAGS = [
    *("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"),
    *("disable-component-update", "disable-sync", "disable-dev-shm-usage"),
]
# Runs before the page's own script.
WATCH = """() => {
  window.faults = [];
  for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
    addEventListener(type, event => faults.push(`${type}: ${event.message ?? event.reason}`));
  }
}"""


def started(name, downloads):
    program, driver = map(shutil.which, PROGRAMS[name])
    if name == "chromium":
        options = webdriver.ChromeOptions()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in CHROMIUM_FLAGS + ["no-sandbox"] * is_root:
            options.add_argument(f"--{flag}")
        saving = {"download.default_directory": str(downloads)}
        saving["profile.default_content_setting_values.automatic_downloads"] = 1
        options.add_experimental_option("prefs", saving)
        kind, service = webdriver.Chrome, webdriver.ChromeService(driver)
    else:
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        kind, service = webdriver.Firefox, webdriver.FirefoxService(driver)
    options.binary_location, options.enable_bidi = program, True
    browser = kind(options, service)
    browser.script.add_preload_script(WATCH)
    return browser


class Page:
    def __init__(self, browser, downloads):
        self.browser, self.downloads = browser, downloads
        self.run = browser.execute_script

    def resize(self, viewport):
        context = self.browser.current_window_handle
        self.browser.browsing_context.set_viewport(context=context, viewport=viewport)
        self.until(lambda: self.run("return innerWidth") == viewport["width"])

    def until(self, condition):
        return WebDriverWait(self.browser, 20, 0.02).until(lambda _: condition())

    def open(self, file, address=""):
        self.browser.get("about:blank")
        self.browser.get(f"{file.as_uri()}#{quote(address)}")
        return self.wait_for(address)

    def wait_for(self, address):
        shown = "document.querySelector('main').dataset.address === arguments[0]"
        script = f"return (faults.length || {shown}) && {{faults}}"
        assert self.until(lambda: self.run(script, address))["faults"] == []
        return self

    def go(self, address):
        self.run("location.hash = arguments[0]", quote(address))
        return self.wait_for(address)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def facts(self):
        return dict(zip(self.texts(".facts dt"), self.texts(".facts dd"), strict=True))

    def centred(self, element):
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector):
        self.centred(self.find(selector)).click()

    def press_button(self, text, within="main"):
        buttons = self.find(within).find_elements("xpath", f".//button[.='{text}']")
        self.centred(buttons[0]).click()

    def point(self, element, x=0, y=0):
        """From the element's centre."""
        moves = ActionChains(self.browser, duration=0)
        moves.move_to_element_with_offset(self.centred(element), x, y).perform()
        return moves

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def type(self, selector, text):
        """In place of what is there. Only the last key is pressed, which spares time."""
        field, typed = self.find(selector), 2 if text.endswith(Keys.ENTER) else 1
        self.run("arguments[0].value = arguments[1]", field, text[:-typed])
        field.send_keys(text[-typed:])

    def look_up(self, name):
        self.type("#lookup", name + Keys.ENTER)
        return self.wait_for(name)

    def saved(self, button, within="main"):
        """The bytes of the file that a button saves."""
        self.press_button(button, within)

        def finished():
            files = list(self.downloads.iterdir())
            is_whole = len(files) == 1 and files[0].suffix in (".tsv", ".svg", ".png")
            return is_whole and files[0].stat().st_size and files[0]

        file = self.until(finished)
        content = file.read_bytes()
        file.unlink()
        return content

    def table(self, file):
        return Table(self, f'[data-file$="{file}"]')


class Table:
    def __init__(self, page, selector):
        self.page, self.selector = page, selector

    @property
    def status(self):
        return self.page.text(f"{self.selector} [role=status]")

    @property
    def columns(self):
        """The text of the cells that are shown, by their column's name in the file."""
        script = """const table = document.querySelector(arguments[0] + " table");
            return [...table.tHead.rows[0].cells].map((heading, at) =>
              [heading.dataset.name,
               [...table.tBodies[0].rows].map(row => row.cells[at].textContent)])"""
        return dict(self.page.run(script, self.selector))

    def search(self, text):
        self.page.type(f"{self.selector} input[type=search]", text)
        return self

    def sort(self, name):
        self.page.click(f"{self.selector} th[data-name={name}] button")
        return self

    def whole(self):
        while self.page.find(f"{self.selector} > :last-child button").is_displayed():
            self.page.press_button("Show more rows", self.selector)
        return self

    def saved(self):
        return self.page.saved("Save table", self.selector)
