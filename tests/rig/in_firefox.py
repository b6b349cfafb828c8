"""Under `-m firefox` the shared browser is Firefox, and the page tools' tests run in it, but for those named here."""

import pytest

SHARED = [f"test_{name}.py" for name in ("actions", "capture", "changes", "evaluate", "logs", "outline", "sensitive", "tabs")]
LEFT_OUT = {
    "test_input_is_trusted_only_through_the_debugger": "no debugger",
    "test_a_dialog_blocks_no_tool": "",
    "test_cancelling_the_debugging_bar_stops_the_call": "",
    "test_a_crashed_tab_says_so_or_is_reloaded": "",
    "test_with_no_debugger_it_runs_as_a_user_script": "",
    "test_with_no_debugger_only_the_tab_in_front_is_captured": "",
    "test_a_time_out_undoes_nothing[for (;;);]": "",
    "test_console_from_before_the_first_script": "",
    "test_filters_before_taking_the_tail": "",
    "test_a_users_tab_tells_what_it_logged_before": "",
    "test_a_typed_password_is_withheld_after_its_page_has_gone": "",
    "test_frames_and_workers_are_read_under_their_own_permission": "",
    "test_the_browsers_own_page_is_refused_with_a_remedy": "",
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
