"""The page in Firefox and WebKit, where Selenium and their drivers are installed."""

import os
import shutil

import pytest

webdriver = pytest.importorskip("selenium.webdriver")


@pytest.fixture(params=["geckodriver", "WebKitWebDriver"])
def driver(request):
    if not (program := shutil.which(request.param)):
        pytest.skip(f"{request.param} is not on PATH")
    if request.param == "geckodriver":
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        driver = webdriver.Firefox(options, webdriver.FirefoxService(program))
    elif os.environ.get("DISPLAY"):
        driver = webdriver.WebKitGTK(service=webdriver.WebKitGTKService(program))
    else:
        pytest.skip("WebKit needs a display, such as that of xvfb-run")
    driver.implicitly_wait(20)
    driver.set_window_size(1500, 1400)
    yield driver
    driver.quit()


def test_every_view_fits_and_a_run_plays(driver, season, screens, layout_faults, tmp_path):
    for width, height in screens:
        # A window cannot be made as small as a phone, but a frame can.
        frame = f'<iframe src="{season[0].as_uri()}" width={width} height={height}></iframe>'
        (outer := tmp_path / f"{width}.html").write_text(frame)
        driver.get(outer.as_uri())
        driver.switch_to.frame(0)
        driver.find_element("css selector", "section.current")
        for name in ("Teams", "Players", "Types", "Data", "Summary"):
            driver.find_element("link text", name).click()
            assert not driver.execute_script(f"return ({layout_faults})()"), (width, name)
        driver.execute_script("document.querySelector('.summary li a').click()")
        driver.find_element("xpath", "//button[text()='Pause']")
        clock = driver.find_element("id", "clock").text
        driver.find_element("xpath", f"//*[@id='clock'][text()!='{clock}']")
        assert len(driver.find_elements("css selector", "#stage .agent")) == 23
        assert not driver.execute_script(f"return ({layout_faults})()"), width
