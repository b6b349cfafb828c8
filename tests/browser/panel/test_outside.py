"""The toolbar badge, notifications and the context menu."""

from playwright.sync_api import expect

from rig.model import Hold, call
from rig.panel import button, composer, finished, send
from rig.site import until


def badge(desk):
    return desk.worker.evaluate("chrome.action.getBadgeText({})")


def notifications(desk):
    return desk.worker.evaluate("chrome.notifications.getAll().then(Object.keys)")


def clear_notifications(desk):
    desk.worker.evaluate("ids => Promise.all(ids.map(id => chrome.notifications.clear(id)))", notifications(desk))


def test_with_the_panel_closed_the_badge_and_notifications_tell(desk, panel, model):
    clear_notifications(desk)
    before, after = Hold(), Hold()
    model.script([before, call("ask_user", question="Go on?", options=["Yes"])], [after, "All done."])
    send(panel, "Work alone")
    desk.close_panel(panel)
    until(lambda: badge(desk) == "•••")
    before.release()
    until(lambda: badge(desk) == "1")
    (asking,) = until(lambda: notifications(desk))
    assert asking.startswith("asks ")

    panel = desk.open_panel()
    button(panel, "Yes").click()
    until(lambda: badge(desk) == "•••" and not notifications(desk))
    button(panel, "New chat").click()
    expect(panel.locator(".welcome")).to_be_visible()
    after.release()
    until(lambda: badge(desk) == "")
    (ended,) = until(lambda: notifications(desk))
    # No driver can click the system's notification, so its event is raised by hand.
    desk.worker.evaluate("id => chrome.notifications.onClicked.dispatch(id)", ended)
    finished(panel, "All done.")


def test_a_run_in_sight_raises_no_notification(desk, panel, model):
    clear_notifications(desk)
    model.script("Seen.", [hold := Hold(), "Unseen."])
    send(panel, "In sight")
    finished(panel, "Seen.")
    button(panel, "New chat").click()
    expect(panel.locator(".welcome")).to_be_visible()
    send(panel, "Out of sight")
    button(panel, "Settings").click()
    hold.release()
    # The later run's notification shows that the earlier one's would have come by now.
    until(lambda: notifications(desk))
    (only,) = notifications(desk)
    desk.worker.evaluate("id => chrome.notifications.onClicked.dispatch(id)", only)
    finished(panel, "Unseen.")


def test_the_context_menu_asks_about_the_selection(desk, panel, site):
    page = desk.visit(site.page("<title>Card</title><p>Pay with 4111 1111 1111 1111 today"))
    page.evaluate("getSelection().selectAllChildren(document.body)")
    desk.close_panel(panel)
    desk.worker.evaluate(
        """async selectionText => {
            await chrome.contextMenus.update("ask", {});  // fails if there is no such item
            const [tab] = await chrome.tabs.query({active: true});
            chrome.contextMenus.onClicked.dispatch({menuItemId: "ask", selectionText, pageUrl: tab.url}, tab);
        }""",
        page.evaluate("String(getSelection())"),
    )
    panel = desk.open_panel()  # only a real click may open it
    expect(panel.locator(".chip").last).to_have_text("Pay with ••• today")
    expect(composer(panel)).to_be_focused()
    assert desk.worker.evaluate("chrome.sidePanel.getPanelBehavior()") == {"openPanelOnActionClick": True}
