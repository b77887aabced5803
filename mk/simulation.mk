# SPDX-License-Identifier: GPL-2.0-only
# The test that runs whole comparisons on a simulated machine brings its own clock and its own runs.

$(BUILD)/tests/unit/compare/test_choose: SM_LDLIBS += -Wl,--wrap=now_seconds,--wrap=session_run
