"""Under `-m firefox` the shared browser is Firefox, and the page tools' tests run in it, but for those named here."""

import pytest

SHARED = [
    f"test_{name}.py" for name in ("actions", "capture", "changes", "evaluate", "logs", "outline", "sensitive", "tabs")
]
_NO_CONSOLE = "The console needs the debugger."
LEFT_OUT = {  # `tests/firefox` shows what happens instead
    "test_input_is_trusted_only_through_the_debugger": "All input is synthetic.",
    "test_a_popup_joins_its_opener_and_stays_behind": "A synthetic click may open no window.",
    "test_a_dialog_blocks_no_tool": "Only the debugger sees a dialog outside an action.",
    "test_cancelling_the_debugging_bar_stops_the_call": "There is no such bar.",
    "test_with_no_debugger_it_runs_as_a_user_script": "It uses Chromium's switch. Here every script is a user script.",
    "test_with_no_debugger_only_the_tab_in_front_is_captured": "Firefox captures any tab.",
    "test_a_time_out_undoes_nothing[for (;;);]": "Only the debugger stops a loop.",
    "test_masks_inside_a_permitted_frame[zoom: 1.5]": "A frame under CSS zoom is masked whole.",
    "test_a_crashed_tab_says_so_or_is_reloaded": "A crashed tab that is hidden keeps no page to reload.",
    "test_console_from_before_the_first_script": _NO_CONSOLE,
    "test_filters_before_taking_the_tail": _NO_CONSOLE,
    "test_a_users_tab_tells_what_it_logged_before": _NO_CONSOLE,
    "test_a_typed_password_is_withheld_after_its_page_has_gone": _NO_CONSOLE,
    "test_frames_and_workers_are_read_under_their_own_permission": _NO_CONSOLE,
}


def is_firefox_run(config):
    return config.option.markexpr == "firefox"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not is_firefox_run(config):
        return
    for item in items:
        shared = item.path.parent.name == "browser" and item.path.name in SHARED
        twin = "plain_agent" in item.name.partition("[")[2]  # in Firefox it is the same as `agent`
        if shared and not twin and not {item.name, item.originalname} & LEFT_OUT.keys():
            item.add_marker("firefox")
