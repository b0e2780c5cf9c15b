import pytest
from playwright.async_api import expect

from benchmarks.support.browser import PHONE, answered, ask, chromium
from bot.channels.web.words import page_words
from storage.accounts import linking
from storage.gradebooks.loading import load
from tests.support.campus import WEAK
from tests.support.gradebooks import SHEET

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>&amp;"


@pytest.fixture
async def page(site):
    """A phone's page, which must raise no error and fetch from nowhere but our servers."""
    async with chromium() as browser:
        page = await (await browser.new_context(**PHONE, locale="en-GB")).new_page()
        faults, fetched = [], []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        page.on("request", lambda request: fetched.append(request.url.removeprefix("blob:")))
        yield page
        assert not faults
        assert all(address.startswith("http://127.0.0.1:") for address in fetched)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).last


async def log_in(page, site, url, role):
    await page.goto(f"{url}/#{await site.code(role)}")
    await answered(page, button(page, "I agree").click())


async def test_a_link_logs_in_leaves_no_trace_and_lasts_until_logging_out(page, site, url):
    await log_in(page, site, url, "student")
    assert page.url == f"{url}/" and await page.evaluate("document.cookie") == ""
    await page.reload()
    await expect(button(page, "My average and rank")).to_be_visible()
    await button(page, "Log out").click()
    await page.get_by_role("dialog").get_by_role("button", name="Log out").click()
    await expect(page.get_by_role("alert")).to_have_text("You are logged out.")
    await expect(page.locator(".reply")).to_have_count(0)
    await page.reload()
    await expect(page.get_by_label("Your one-time code")).to_be_visible()


@pytest.mark.parametrize("told", [True, False])
async def test_the_next_person_at_a_browser_gets_nothing_of_the_last(page, site, url, told):
    if not told:  # as a frozen tab, which hears nothing from the others
        await page.add_init_script("BroadcastChannel = class { postMessage() {} }")
    await log_in(page, site, url, "teacher")
    await expect(page.locator("#who")).to_have_text("Signed in as Sample Teacher · Teacher")
    await ask(page, "/atrisk")
    await answered(page, page.get_by_label("Language").select_option("zh-Hant"))
    await page.locator("#text").fill("/me")
    second = await page.context.new_page()
    await log_in(second, site, url, "student")
    await expect(second.locator("#who")).to_have_text("Signed in as Sample Wren · Student")
    await expect(await ask(second, "/atrisk")).not_to_contain_text("Lark")
    if not told:
        await page.locator("#text").press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("changed in another tab")
    await expect(page.locator(".reply")).to_have_count(0)
    await expect(page.locator("#text")).to_have_value("")
    await expect(page.locator("#who")).to_contain_text("Sample Wren")


async def test_a_used_link_does_not_open_the_earlier_persons_chat(page, site, url):
    used = await site.code("student")
    await (await site.visit(url)).log_in(used)
    await log_in(page, site, url, "teacher")
    await page.goto("about:blank")
    await page.goto(f"{url}/#{used}")
    await expect(page.get_by_role("alert")).to_contain_text("used")
    await expect(page.locator("#chat")).to_be_hidden()
    await expect(page.locator("#who")).to_contain_text("Sample Teacher")
    await expect(await answered(page, page.locator("#resume").click())).to_contain_text("Welcome")


async def test_the_keyboard_alone_logs_in_and_uses_the_menu(page, site, url):
    await page.goto(url)
    await page.get_by_label("Your one-time code").focus()
    await page.keyboard.type("mistyped\n")
    await expect(page.get_by_role("alert")).to_contain_text("wrong")
    await page.keyboard.type(f"{await site.code('student')}\n")
    await expect(button(page, "I agree")).to_be_visible()
    await page.keyboard.press("Tab")
    await answered(page, page.keyboard.press("Enter"))
    await expect(page.locator(".reply").last).to_be_focused()
    await page.locator("#text").press_sequentially("/fore")
    await page.keyboard.press("ArrowDown")
    await answered(page, page.keyboard.press("Enter"))
    await expect(page.locator(".question").last).to_contain_text("/forecast")
    await expect(page.locator("#menu")).to_be_hidden()


async def test_markup_stays_text_and_fits_the_phone(page, site, url):
    await log_in(page, site, url, "student")
    await expect(await ask(page, "/course EL4")).to_contain_text("Ethics & <i>Law</i>")
    await ask(page, MARKUP + "x" * 200)
    await expect(page.locator(".question").last).to_contain_text(MARKUP)
    await expect(page.locator("#log :is(img, i)")).to_have_count(0)
    for part in ("html", "#scroller"):
        assert await page.locator(part).evaluate("node => node.scrollWidth") == 390


async def test_a_teacher_is_alerted_enlarges_a_chart_and_downloads_a_list(page, site, url):
    async with page.expect_response("**/api/seen") as seen:
        await log_in(page, site, url, "teacher")
    assert (await seen.value).ok
    await expect(page.locator(".reply", has_text="Notification")).to_contain_text("<b>Lark</b>")
    await ask(page, "/atrisk")
    await (await answered(page, button(page, "Chart").click())).get_by_role("img").click()
    enlarged = page.get_by_role("dialog").get_by_role("img")
    await expect(enlarged).to_have_js_property("naturalWidth", 1170)
    await page.keyboard.press("Escape")
    listing = await answered(page, button(page, "Class list (CSV)").click())
    async with page.expect_download() as download:
        await listing.get_by_role("link").click()
    saved = await (await download.value).path()
    assert saved.read_text(encoding="utf-8-sig").startswith("student_id,")


async def test_a_double_click_presses_one_button(page, site, url):
    await log_in(page, site, url, "teacher")
    await expect(page.locator(".reply", has_text="Notification")).to_be_visible()
    await answered(page, button(page, "Sample Wren · Statistics").click())
    first = button(page, "I contacted them")
    await first.hover()
    await page.mouse.down()
    await answered(page, page.mouse.up())
    await button(page, "Refer to advisor").dispatch_event("click", {"detail": 2})
    await ask(page, "/help")
    await expect(page.locator(".reply", has_text="Status:")).to_contain_text("Status: contacted")


async def test_a_revoked_login_clears_the_screen_by_itself(page, campus, site, url):
    await page.clock.install()
    await log_in(page, site, url, "student")
    await ask(page, "/me")
    await linking.revoke(campus.store, "student", WEAK)
    await page.clock.fast_forward(15_000)
    await expect(page.get_by_label("Your one-time code")).to_be_visible()
    await expect(page.locator(".reply")).to_have_count(0)


async def test_a_message_that_got_no_answer_can_be_sent_again(page, site, url):
    await log_in(page, site, url, "student")
    await page.context.set_offline(True)
    await page.locator("#text").press_sequentially("/forecast\n")
    await expect(button(page, "Try again")).to_be_visible()
    await page.context.set_offline(False)
    await expect(await answered(page, button(page, "Try again").click())).to_contain_text(
        "Statistics"
    )


async def test_the_demo_pages_in_place_keeps_personas_apart_and_changes_language(page, site):
    await page.goto(
        await site.serve("university.synthetic = true\nalerts.threshold = 0.001", demo=True)
    )
    await expect(page.get_by_text("Synthetic data")).to_be_visible()
    await answered(page, page.get_by_role("button", name="Advisor").click())
    await expect(page.locator(".reply", has_text="Notification")).to_contain_text("several courses")
    await ask(page, "/atrisk")
    await expect(await answered(page, button(page, "Next ›").click())).to_contain_text("Page 2")
    await expect(page.locator(".reply")).to_have_count(3)
    await answered(page, button(page, "Student").click())
    await expect(page.locator(".reply")).to_have_count(1)
    await page.get_by_label("Language").select_option("zh-Hant")
    await expect(page.locator("html")).to_have_attribute("lang", "zh-Hant")
    await expect(page.locator("#synthetic")).to_have_text(page_words("zh-Hant")["synthetic"])


async def test_a_teacher_picks_or_drops_a_gradebook_and_confirms_it(page, site, url, campus):
    await log_in(page, site, url, "student")
    await expect(page.locator("#attach")).to_be_hidden()
    await log_in(page, site, url, "teacher")
    async with page.expect_file_chooser() as choosing:
        await page.locator("#attach").click()
    large = {"name": MARKUP, "mimeType": "text/csv", "buffer": b"0" * 6 * 2**20}
    await (await choosing.value).set_files(large)
    await expect(page.locator("#log")).to_contain_text("over the limit of 5 MB")
    await expect(page.locator(".question").last).to_contain_text(MARKUP)
    dragged = await page.evaluate_handle(
        "text => { const d = new DataTransfer(); "
        "d.items.add(new File([text], '成绩.csv')); return d }",
        SHEET,
    )
    await page.dispatch_event("#scroller", "drop", {"dataTransfer": dragged})
    await expect(page.locator("#log")).to_contain_text("Students matched: 40.", timeout=60_000)
    await button(page, "Confirm").click()
    await expect(page.locator("#log")).to_contain_text("Saved the gradebook", timeout=60_000)
    assert len(await load(campus.store)) == 120
