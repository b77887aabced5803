# SPDX-License-Identifier: GPL-2.0-only
# make install, uninstall and deb.  docs/install.md says what goes where.
#
#   PREFIX=DIR    where the files will be used (default /usr/local)
#   DESTDIR=DIR   a staging root, put before every path

VERSION := $(shell sed -n 's/^.define SM_VERSION "\(.*\)"$$/\1/p' core/env.h)

PREFIX ?= /usr/local
BINDIR = $(PREFIX)/bin
MANDIR = $(PREFIX)/share/man
DOCDIR = $(PREFIX)/share/doc/spinctl
COMPLETIONDIR = $(PREFIX)/share/bash-completion/completions
SRCDIR = $(PREFIX)/src
# modprobe looks only in /lib/modules, but a private prefix must keep to itself.
MODULESDIR = $(if $(filter /usr /usr/local,$(PREFIX:/=)),,$(PREFIX))/lib/modules
DEPMOD ?= $(firstword $(wildcard /sbin/depmod) depmod)

KERNEL_RELEASE = $(shell sed -n 's/^.define UTS_RELEASE "\(.*\)"$$/\1/p' \
	'$(KDIR)/include/generated/utsrelease.h')
DKMS_DIR = $(DESTDIR)$(SRCDIR)/spinmod-$(VERSION)
# What Kbuild reads.
DKMS_FILES = Kbuild spinmod.c $(shell find arch core impls kmod -name '*.[ch]') \
	$(wildcard scripts/gen-*.awk)
DKMS_SCRIPTS = $(filter-out %.awk,$(wildcard scripts/gen-*))
DOC_FILES = $(wildcard README.md COPYING LICENSES/* docs/*.* docs/*/*.*)
# Whether modprobe will look at what is installed.
LIVE_MODULES = $(if $(DESTDIR),false,[ '$(MODULESDIR)' = /lib/modules ])

# $(call install_tree,MODE,FILES,DIR): the files keep their paths under DIR.
install_tree = for file in $(2); do install -D -m $(1) "$$file" '$(3)'/"$$file" || exit; done

.PHONY: install install-spinctl install-dkms install-module uninstall deb version

version:
	@echo $(VERSION)

$(BUILD)/spinctl.1: $(BUILD)/spinctl
	$< --man >$@.new && mv $@.new $@

$(BUILD)/spinctl.bash: $(BUILD)/spinctl
	$< --bash-completion >$@.new && mv $@.new $@

install: install-spinctl install-dkms
	@if [ -f '$(KDIR)/Makefile' ]; then $(MAKE) --no-print-directory install-module; else \
		echo 'spinmod.ko was not installed: there are no kernel headers in $(KDIR).'; fi

install-spinctl: $(BUILD)/spinctl $(BUILD)/spinctl.1 $(BUILD)/spinctl.bash
	install -D -m 755 $(BUILD)/spinctl '$(DESTDIR)$(BINDIR)/spinctl'
	install -D -m 644 $(BUILD)/spinctl.1 '$(DESTDIR)$(MANDIR)/man1/spinctl.1'
	install -D -m 644 $(BUILD)/spinctl.bash '$(DESTDIR)$(COMPLETIONDIR)/spinctl'
	@$(call install_tree,644,$(DOC_FILES),$(DESTDIR)$(DOCDIR))

# Kbuild finds its sources by wildcard, so one left from an earlier install would be built too.
install-dkms:
	@[ ! '$(DKMS_DIR)' -ef . ] || { echo '$(DKMS_DIR) is this checkout; set SRCDIR.' >&2; exit 2; }
	rm -rf '$(DKMS_DIR)'
	@$(call install_tree,644,dkms.conf $(DKMS_FILES),$(DKMS_DIR))
	@$(call install_tree,755,$(DKMS_SCRIPTS),$(DKMS_DIR))
	sed -i 's/^PACKAGE_VERSION=.*/PACKAGE_VERSION="$(VERSION)"/' '$(DKMS_DIR)/dkms.conf'

install-module: module
	install -D -m 644 spinmod.ko '$(DESTDIR)$(MODULESDIR)/$(KERNEL_RELEASE)/updates/spinmod.ko'
	if $(LIVE_MODULES); then $(DEPMOD) '$(KERNEL_RELEASE)'; fi

# The module goes from every kernel, since the one it was built for may no longer be running.
uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/spinctl' '$(DESTDIR)$(MANDIR)/man1/spinctl.1' \
		'$(DESTDIR)$(COMPLETIONDIR)/spinctl'
	@for file in $(DOC_FILES); do rm -f '$(DESTDIR)$(DOCDIR)'/"$$file" || exit; done
	[ ! -d '$(DESTDIR)$(DOCDIR)' ] || find '$(DESTDIR)$(DOCDIR)' -type d -empty -delete
	[ '$(DKMS_DIR)' -ef . ] || rm -rf '$(DKMS_DIR)'
	@for module in '$(DESTDIR)$(MODULESDIR)'/*/updates/spinmod.ko; do \
		[ -e "$$module" ] || continue; \
		rm "$$module" || exit; \
		if $(LIVE_MODULES); then $(DEPMOD) "$$(basename "$${module%/updates/*}")"; fi; done

# dpkg-buildpackage writes beside the tree that it builds, so it is given a copy.
DEB_TREE = $(BUILD)/deb/spinmod-$(VERSION)

deb:
	rm -rf $(BUILD)/deb $(BUILD)/*.deb $(BUILD)/*.changes $(BUILD)/*.buildinfo
	mkdir -p $(DEB_TREE)
	tar -c --exclude='*.o' --exclude='.*' $(filter-out build results $(BUILD) $(BUILD)/% \
		spinmod.ko spinmod.mod%,$(wildcard *)) | tar -x -C $(DEB_TREE)
	cd $(DEB_TREE) && env -u MAKEFLAGS -u MAKELEVEL -u BUILD dpkg-buildpackage --build=binary --no-sign
	mv $(BUILD)/deb/*.deb $(BUILD)/deb/*.changes $(BUILD)/deb/*.buildinfo $(BUILD)
	rm -rf $(BUILD)/deb
