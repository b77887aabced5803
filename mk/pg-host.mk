# SPDX-License-Identifier: GPL-2.0-only
# The program with which tests/cli/pg-server.bats runs the engine in a server.

unit-tests: $(BUILD)/tests/pg-host

$(BUILD)/tests/pg-host: $(BUILD)/tests/pg/host.o $(SPINCTL_OBJECTS)
	$(LINK)
