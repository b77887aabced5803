# SPDX-License-Identifier: GPL-2.0-only
# Programs that the tests run.

unit-tests: $(BUILD)/tests/fake-c2c

$(BUILD)/tests/fake-c2c: $(BUILD)/tests/tools/fake_c2c.o $(SPINCTL_OBJECTS)
	$(LINK)

unit-tests: $(BUILD)/tests/pg-code

$(BUILD)/tests/pg-code: $(BUILD)/tests/pg/code.o $(SPINCTL_OBJECTS)
	$(LINK)
