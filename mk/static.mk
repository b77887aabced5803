# SPDX-License-Identifier: GPL-2.0-only
# make static: a spinctl in one file, for a machine on which nothing can be installed.
#
#   ARCH=NAME          x86_64, arm64, ppc64le or riscv64, if not the compiler's
#   STATIC_HWLOC=FILE  a libhwloc.a that needs no other library, if not one built from Debian's source
#   STATIC_LDFLAGS     with that, more flags for the last link

.PHONY: static

ifeq ($(STATIC_HWLOC),)
static:
	scripts/static '$(or $(ARCH),$(TARGET_ARCH_NAME))' $(BUILD)/spinctl-static
else
# Always linked, since the file may be another architecture's.
static: SM_LDLIBS := $(STATIC_HWLOC) $(filter-out -lhwloc,$(SM_LDLIBS))
static: $(SPINCTL_OBJECTS) $(LOCK_COPIES) $(BUILD)/userctl/main.o
	$(CC) $(SM_CFLAGS) $(LDFLAGS) $(STATIC_LDFLAGS) -static -Wl,--strip-debug \
		-o $(BUILD)/spinctl-static $^ $(SM_LDLIBS)
endif
