# SPDX-License-Identifier: GPL-2.0-only
# The unit tests and clang-tidy.  scripts/test runs them.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*/test_*.c))

.PHONY: unit-tests tidy
unit-tests: $(UNIT_TESTS)

$(UNIT_TESTS): %: %.o $(SPINCTL_OBJECTS)
	$(LINK) -lcmocka

# The kernel's own files need its headers and its compiler flags: W=1 and sparse check those.
TIDY_SOURCES := $(wildcard core/*/*.c userctl/*.c userctl/*/*.c tests/*/*.c tests/unit/*/*.c \
	bench/*.c bench/*/*.c pg/*/*.c) \
	$(LOCK_UNITS:%=$(BUILD)/locks/%.c)

# At its default, ten times this, the analyzer alone would take a third of CI's time.
TIDY_FLAGS := -std=gnu11 -O2 -Xclang -analyzer-config -Xclang max-nodes=20000
$(foreach folder,core userctl pg $(BUILD),$(BUILD)/tidy/$(folder)/%): TIDY_FLAGS += $(WARNINGS)

tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(TIDY_SOURCES))

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(wildcard arch/*.h core/*.h core/*/*.h userctl/*/*.h impls/*.[ch] pg/*/*.h)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(SM_CPPFLAGS) $(BENCH_CPPFLAGS) $(TIDY_FLAGS) >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }
	@touch $@
