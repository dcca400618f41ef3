from playwright.sync_api import expect


def test_a_decision_can_be_made_from_the_api_docs(bank, new_page):
    page = new_page(bank.url)
    page.goto("/docs")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".modal-ux input").fill(bank.key("originator"))
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.locator('[data-path="/decide"]').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"outcome"')
    assert bank.count("decisions") == 1
