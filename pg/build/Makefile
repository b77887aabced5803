# SPDX-License-Identifier: GPL-2.0-only
# Has a side's own makefiles build as much of build/ as a server needs.  ./build runs this in the
# side's folder.  Nothing there changes once it is made, so an empty file marks each goal as met.

SRC := build/src

# With one __LINE__ for all, a patch that only moves lines leaves the machine code as it was.
# The server uses it only in messages.  Nothing but -w quiets gcc about that.
export SPINMOD_CFLAGS := -D__LINE__=1 -w
export SPINMOD_BISON := $(SPINMOD)/pg/build/bison

STAGED := DESTDIR=$(CURDIR)/staged 'rpathdir=$$$$ORIGIN/../lib'
# $(call install,FOLDER): not all of the tree's rules wait for the folders that they install into.
install = $(MAKE) -C $(SRC)/$1 $(STAGED) installdirs && $(MAKE) -C $(SRC)/$1 $(STAGED) install
# initdb loads the first two, and the last two are the clients.
PARTS := backend/snowball pl/plpgsql/src bin/initdb bin/pgbench

.PHONY: headers server installed libraries client-libraries $(PARTS)
headers server installed: %: build/made-%

build/made-headers:
	$(MAKE) -C $(SRC)/backend generated-headers
	touch $@

# The server's makefile would make these too, but not safely beside other jobs.
libraries: build/made-headers
	$(MAKE) -C $(SRC)/port
	$(MAKE) -C $(SRC)/common

build/made-server: | libraries
	$(MAKE) -C $(SRC)/backend
	touch $@

client-libraries: libraries
	+$(call install,interfaces/libpq)
	$(MAKE) -C $(SRC)/fe_utils

$(PARTS): client-libraries
	+$(call install,$@)

# From release 17, include/catalog installs the catalog's data.
build/made-installed: build/made-server | $(PARTS)
	+$(call install,backend)
	+$(call install,timezone)
	+$(if $(wildcard $(SRC)/include/catalog/postgres.bki),$(call install,include/catalog))
	cd staged/pgsql && rm -rf include lib/*.a lib/pkgconfig
	mv staged/pgsql install
	touch $@
