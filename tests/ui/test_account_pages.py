from playwright.sync_api import expect

from tests.support.pages import PASSWORD, log_in
from tests.support.web import reply


def test_behind_a_tls_proxy_a_login_survives_other_sites_and_other_tabs(web, visit):
    tab = visit("/account", tls=True)
    assert {cookie["secure"] for cookie in tab.context.cookies()} == {True}
    web.pages = {"/": reply(200, f'<link rel="icon" href="data:,"><a href="{tab.url}">Go</a>')}
    tab.goto(f"{web.url}/")
    tab.get_by_role("link", name="Go").click()
    tab.get_by_role("button", name="Log out").click()

    expect(tab.get_by_role("heading", name="Log in")).to_be_visible()
    second = tab.context.new_page()
    second.goto("/history")
    for each in (tab, second):
        log_in(each, "owner")
    expect(second.get_by_role("heading", name="Your searches")).to_be_visible()


def test_without_scripts_the_owner_adds_resets_and_removes_a_user(visit):
    tab = visit("/account", tls=True, scripts=False)
    for _ in range(2):  # as after a double click
        form = tab.get_by_role("form", name="New user")
        form.get_by_label("Name").fill("bob")
        form.get_by_label("Password").fill(PASSWORD)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        expect(tab.get_by_text("The user is added")).to_be_visible()
    expect(tab.locator(".rows .what")).to_have_text(["owner", "bob"])

    tab.get_by_label("Their new password").fill("another one")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("The password is set")).to_be_visible()
    assert [bool(tab.site.accounts.verify("bob", each)) for each in (PASSWORD, "another one")] == [False, True]

    tab.get_by_label("Remove bob").click()
    expect(tab.get_by_role("heading", name="Remove bob and their log?")).to_be_visible()
    assert tab.site.accounts.named("bob")
    tab.get_by_role("button", name="Remove").click()
    expect(tab.locator(".rows .what")).to_have_text(["owner"])


def test_a_double_click_registers_once_and_a_taken_name_is_still_refused(visit):
    tab = visit()
    for password, outcome in ((PASSWORD, ".top .me"), ("another one", "[role=alert]:has-text('is taken')")):
        tab.goto("/register")
        tab.get_by_label("Name").fill("ada")
        tab.get_by_label("Password").fill(password)
        tab.get_by_role("button", name="Create the account").dblclick()
        expect(tab.locator(outcome)).to_be_visible()
    assert [user.name for user in tab.site.accounts.users()] == ["ada"]
