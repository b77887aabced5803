# SPDX-License-Identifier: GPL-2.0-only
# What spinctl pg needs: pg/ and the engine go inside spinctl, to be compiled with a PostgreSQL tree.

PG_FOLDERS := $(shell find pg -type d)
PG_CARRIED := $(sort $(shell find pg -type f ! -name '.*' ! -name '*~' ! -name '\#*') \
	$(wildcard arch/*.h core/*.h core/*/*.[ch] userctl/machine/process.[ch]))

# A folder changes when a file leaves it.
$(BUILD)/pg-carried: $(PG_CARRIED) $(PG_FOLDERS) mk/pg.mk
	@mkdir -p $(@D)
	for file in $(PG_CARRIED); do printf '%s\0' $$file; cat $$file; printf '\0'; done >$@

SM_CPPFLAGS += -DPG_CARRIED='"$(BUILD)/pg-carried"' -DPG_MACHINE='"$(TARGET_ARCH_NAME)"'
$(BUILD)/userctl/pg/carried.o: $(BUILD)/pg-carried

unit-tests: $(BUILD)/tests/pg-sides

$(BUILD)/tests/pg-sides: $(BUILD)/tests/pg/sides.o $(SPINCTL_OBJECTS)
	$(LINK)
