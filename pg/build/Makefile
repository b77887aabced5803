# SPDX-License-Identifier: GPL-2.0-only
# Has a side's own makefiles build as much of build/ as a server needs.  ./build runs this in the
# side's folder.  Nothing there changes once it is made, so an empty file marks each goal as met.

SRC := build/src

# With one __LINE__ for all, a patch that only moves lines leaves the machine code as it was.
# The server uses it only in messages.  Nothing but -w quiets gcc about that.
export SPINMOD_CFLAGS := -D__LINE__=1 -w

INSTALL := install DESTDIR=$(CURDIR)/staged 'rpathdir=$$$$ORIGIN/../lib'
# initdb loads the first two, and the last two are the clients.
PARTS := backend/snowball pl/plpgsql bin/initdb bin/pgbench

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
	$(MAKE) -C $(SRC)/interfaces/libpq $(INSTALL:install=install-lib)
	$(MAKE) -C $(SRC)/interfaces/libpq
	$(MAKE) -C $(SRC)/fe_utils

$(PARTS): client-libraries
	$(MAKE) -C $(SRC)/$@ $(INSTALL)

# From release 17, include/catalog installs the catalog's data.
build/made-installed: build/made-server | $(PARTS)
	$(MAKE) -C $(SRC)/backend $(INSTALL)
	$(MAKE) -C $(SRC)/timezone $(INSTALL)
	$(if $(wildcard $(SRC)/include/catalog/postgres.bki),$(MAKE) -C $(SRC)/include/catalog $(INSTALL))
	rm -rf staged/pgsql/include staged/pgsql/lib/*.a staged/pgsql/lib/pkgconfig
	mv staged/pgsql install
	touch $@
