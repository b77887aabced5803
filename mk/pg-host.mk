# SPDX-License-Identifier: GPL-2.0-only
# For the code that runs in a PostgreSQL server: the program that its tests use, and its lint.

unit-tests: $(BUILD)/tests/pg-host

$(BUILD)/tests/pg-host: $(BUILD)/tests/pg/host.o $(SPINCTL_OBJECTS)
	$(LINK)

# clang-tidy reads these as pg/server/Makefile compiles them, but with the installed headers.
pg_tidied = $(patsubst %.c,$(BUILD)/tidy/%.ok,$1)
PG_DRIVERS := $(shell grep -l '^void spinmod_operation' pg/ops/*.c tests/pg/*.c bench/pg/*.c)

$(BUILD)/tidy/pg/server/%: TIDY_FLAGS += -DSM_PG_SEES_SPINS '-DSM_PG_LINKED(X)=X(spin)'
$(BUILD)/tidy/pg/ops/%: TIDY_FLAGS += -DSM_PG_ID=driver
$(call pg_tidied,$(PG_DRIVERS)): TIDY_FLAGS += -DSM_PG_ID=driver -include pg/ops/driver.h
$(call pg_tidied,pg/ops/call.c): TIDY_FLAGS += -include pg/ops/driver.h -Wno-undefined-inline -Wno-undefined-internal
