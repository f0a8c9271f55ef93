import os
import shutil

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core has a process of its own already


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A Chromium tab that fails the test on any console error or network request."""
    faults = []
    tab = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
    local = ("file:", "data:", "blob:", "about:")
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []


@pytest.fixture(scope="module")
def firefox():
    """Playwright drives only its own builds of Firefox, so this one is driven through WebDriver."""
    webdriver = pytest.importorskip("selenium.webdriver")
    driver = shutil.which("geckodriver") or pytest.skip("geckodriver is not on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or pytest.skip("no firefox-esr on PATH")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as window:
        window.set_window_size(1280, 900)
        yield window
