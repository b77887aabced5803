# SPDX-License-Identifier: GPL-2.0-only
# Builds spinmod.ko, through Kbuild, and build/spinctl.  mk/ has the other targets.
#
#   KDIR=DIR     the kernel to build for, if not the running one
#   BUILD=DIR    where user-space objects go
#   GENERIC=1    use the portable fallback instead of this architecture's header
#   PG_HEADERS="NAME=PATH..."
#                make a lock of each of these copies of PostgreSQL's s_lock.h, until
#                the variable is given again or "make clean"
#   PLACEMENTS=N link each lock at N addresses, not 64 in spinctl and 32 in the module
#   WERROR=1     make spinctl's warnings errors

# Only some shells expand the ~ in NAME=~/DIR, and make would create a folder of that name.
home = $(if $(filter ~ ~/%,$(firstword $($(1)))),$(HOME)$(patsubst ~%,%,$($(1))),\
	$(error $(1)=$($(1)): make cannot find another user's home; give the whole path))
$(foreach name,KDIR BUILD PREFIX DESTDIR BINDIR MANDIR DOCDIR COMPLETIONDIR SRCDIR MODULESDIR \
	STATIC_HWLOC,$(if $(filter ~%,$(firstword $($(name)))),\
	$(eval override $(name) := $$(call home,$(name)))))

KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -g

LIBRARIES := hwloc jansson zlib
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes -Wvla \
	$(if $(WERROR),-Werror)
SM_CPPFLAGS = -I. -D_GNU_SOURCE $(if $(GENERIC),-DSM_GENERIC) $(LIBRARY_CFLAGS) $(CPPFLAGS)
# The loops are templates, and are only themselves when optimized.  The locks are copied as
# machine code, which -flto would put off until the link.
SM_CFLAGS = -std=gnu11 -pthread -fno-strict-aliasing $(WARNINGS) $(CFLAGS) -O2 -fno-lto
LIBRARY_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)
SM_LDLIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null) -lm $(LDLIBS)

quote = '$(subst ','\'',$(1))'
cc_option = $(shell $(CC) -Werror $(1) -S -o /dev/null -xc /dev/null 2>/dev/null && echo $(1))

# "make install" after "make PG_HEADERS=..." must install those locks.
KEPT_HEADERS := $(BUILD)/pg-headers
ifeq ($(origin PG_HEADERS)$(filter clean uninstall version,$(MAKECMDGOALS)),undefined)
PG_HEADERS := $(file <$(KEPT_HEADERS))
FORGET_HEADERS := $(if $(PG_HEADERS),.  An earlier make was given PG_HEADERS; PG_HEADERS= forgets it)
endif
export PG_HEADERS

NATIVE_PLACEMENTS := $(or $(PLACEMENTS),64)
TARGET_ARCH_NAME := $(firstword $(subst -, ,$(shell $(CC) $(CFLAGS) -dumpmachine)))
LOCK_UNITS := $(shell CC=$(call quote,$(CC) $(CPPFLAGS) $(CFLAGS)) \
	scripts/gen-locks native $(if $(GENERIC),generic,'$(TARGET_ARCH_NAME)') \
	$(BUILD)/locks '$(NATIVE_PLACEMENTS)' $(call quote,$(PG_HEADERS)))
ifneq ($(.SHELLSTATUS),0)
$(error The locks cannot be built, for the reason above$(FORGET_HEADERS))
endif
ifneq ($(filter command environment,$(origin PG_HEADERS)),)
# Under sudo, ~ is another folder.
$(shell echo $(call quote,$(subst =~/,=$(HOME)/,$(PG_HEADERS))) >$(KEPT_HEADERS).$$$$ && \
	mv -f $(KEPT_HEADERS).$$$$ $(KEPT_HEADERS))
endif

CORE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard core/*/*.c))
LOCK_OBJECTS := $(LOCK_UNITS:%=$(BUILD)/locks/%.o)
USER_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard userctl/*.c userctl/*/*.c)))
# Everything but main(), for the tests and the benchmarks to link.
SPINCTL_OBJECTS := $(CORE_OBJECTS) $(LOCK_OBJECTS) $(filter-out %/userctl/main.o,$(USER_OBJECTS))

COMPILE = $(CC) $(SM_CPPFLAGS) $(SM_CFLAGS) -MMD -MP -c -o $@ $<
LINK = $(CC) $(SM_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(SM_LDLIBS)

.PHONY: all module kernel-cc spinctl clean libraries
.DELETE_ON_ERROR:

HAVE_LIBRARIES := $(shell $(PKG_CONFIG) --exists $(LIBRARIES) 2>/dev/null && echo yes)
HAVE_HEADERS := $(wildcard $(KDIR)/Makefile)
INSTALL_THEM := Run "scripts/run --install" to install them, or to learn their names here.
NO_LIBRARIES := spinctl cannot be built without pkg-config and the development files of hwloc, \
	jansson and zlib.  $(INSTALL_THEM)

# Either is of use without the other, so make builds whichever it can.
all: $(if $(HAVE_LIBRARIES),spinctl)
ifeq ($(HAVE_HEADERS),)
	@echo 'spinmod.ko was not built: there are no kernel headers in $(KDIR).'
	@echo '$(INSTALL_THEM)'
	@echo 'If they are in another folder, run "make KDIR=FOLDER".'
	@$(if $(HAVE_LIBRARIES),echo '$(BUILD)/spinctl works without the module: it then measures in user space.',\
		echo '$(NO_LIBRARIES)' >&2; exit 1)
else
	@$(MAKE) --no-print-directory module
	@$(if $(HAVE_LIBRARIES),:,echo 'Only the module, spinmod.ko, was built.  It works without spinctl.'; \
		echo '$(NO_LIBRARIES)')
endif

# A kernel's flags may suit no compiler but its own: gcc-12 or clang-17, say.
kernel_config = $(shell sed -n 's/^CONFIG_$(1)="*\([^" ]*\).*/\1/p' '$(KDIR)/.config' 2>/dev/null)
installed = $(firstword $(foreach name,$(1),$(if $(shell command -v '$(name)'),$(name))))
KERNEL_CC_KIND = $(if $(call kernel_config,CC_IS_CLANG),clang,gcc)
KERNEL_CC = $(KERNEL_CC_KIND)$(shell sed -n \
	's/^CONFIG_\(GCC\|CLANG\)_VERSION=\([0-9][0-9]*\)[0-9]\{4\}$$/-\2/p' '$(KDIR)/.config' 2>/dev/null)
# Amazon Linux's is gcc10-gcc, which only the version's text tells.  Red Hat's are off the path.
KERNEL_CC_FOUND = $(call installed,$(KERNEL_CC) \
	$(filter gcc%-gcc,$(call kernel_config,CC_VERSION_TEXT)) \
	$(patsubst gcc-%,/opt/rh/gcc-toolset-%/root/usr/bin/gcc,$(KERNEL_CC)) $(KERNEL_CC_KIND))
KERNEL_TOOLS = $(if $(call kernel_config,LD_IS_LLD),LLVM=$(or $(KERNEL_CC_FOUND:clang%=%),1)) \
	$(addprefix CC=,$(KERNEL_CC_FOUND))
USER_CHOSE_TOOLS = $(filter command,$(origin CC))$(LLVM)$(CROSS_COMPILE)

# $(call kbuild_path,PATH,WHAT): stop if the kernel's makefiles would take it for two paths.
kbuild_path = $(if $(word 2,$(1))$(findstring :,$(1)),$(error The kernel cannot build a module \
	if a path has a $(if $(word 2,$(1)),blank,colon) in it, as "$(1)" has.  Move $(2)))

module:
	$(call kbuild_path,$(CURDIR),this checkout)$(call kbuild_path,$(KDIR),the kernel's headers)
	@$(MAKE) -C '$(KDIR)' M='$(CURDIR)' $(if $(USER_CHOSE_TOOLS),,$(KERNEL_TOOLS)) modules || { \
		command -v '$(KERNEL_CC)' >/dev/null || echo 'This kernel was built with' \
			'$(KERNEL_CC), which is not installed.  Install it, or use spinctl without the module.' >&2; \
		exit 1; }

kernel-cc:
	@echo '$(KERNEL_CC)'

spinctl: $(BUILD)/spinctl

$(BUILD)/spinctl: $(SPINCTL_OBJECTS) $(BUILD)/userctl/main.o
	$(LINK)

libraries:
	@$(if $(HAVE_LIBRARIES),:,echo '$(NO_LIBRARIES)' >&2; exit 1)

# gen-locks keeps the architecture in a file, so that GENERIC=1 rebuilds everything.
$(BUILD)/%.o: %.c $(BUILD)/locks/arch Makefile | libraries
	@mkdir -p $(@D)
	$(COMPILE)

clean:
	rm -rf $(BUILD) Module.symvers modules.order spinmod.ko spinmod.mod* spinmod.o .module-common.o
	rm -f core/*/*.o kmod/*.o .*.cmd core/*/.*.cmd kmod/.*.cmd

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD) -name '*.d' ! -name '.*' 2>/dev/null)
