# SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
# Links the engine and the operations into a side's server, in many orders.
#
# make reads this in the side's build/src/backend, after the tree's own Makefile, which so
# supplies the compiler, the flags, the objects and the libraries.
#
#   spinmod-operations  server/ops/ID.o, or the compiler's reason in server/ops/ID.why
#   spinmod-servers     install/bin/postgres-N and the library that they preload; prints their number
#
# The environment may name a driver in SPINMOD_DRIVER, and the number of orders in SPINMOD_ORDERS.
# SPINMOD_SEED gives each side orders of its own, as two real builds would have.

SM_SIDE := ../../..
SM_SOURCE := $(SM_SIDE)/spinmod
SM_OUT := $(SM_SIDE)/server
SM_INSTALL := $(SM_SIDE)/install

sm_tool = $(shell $(CC) -print-prog-name=$1)
sm_option = $(shell $(CC) -Werror $1 -S -o /dev/null -xc /dev/null 2>/dev/null && echo $1)
sm_listed = $(shell sed -n 's/^\tX.\([a-z_]*\), "[^"]*", $1,.*/\1/p' $(SM_SOURCE)/pg/ops/list.h)

# The engine's loops are templates, and are only themselves when optimized.  A loop that the
# optimizer had merged with the server would not be the same on two sides.
SM_FLAGS := $(CFLAGS) $(CPPFLAGS) -I$(SM_SOURCE) -D_GNU_SOURCE -fno-lto -Wno-error \
	-ffunction-sections -fdata-sections
SM_LOOP_FLAGS := -falign-loops=64 $(call sm_option,-falign-jumps=64)

.PHONY: spinmod-operations spinmod-servers

# The operations.

SM_CALLS := $(filter-out $(if $(value SPINMOD_DRIVER),,driver),$(call sm_listed,CALL))
SM_LOCKS := $(filter-out $(SM_CALLS) driver,$(call sm_listed,[A-Z]*))
SM_REASONS := $(patsubst %,$(SM_OUT)/ops/%.why,$(SM_LOCKS) $(SM_CALLS))

sm_file = $(if $(filter driver,$1),"$$SPINMOD_DRIVER",$(SM_SOURCE)/pg/ops/$1.c)
sm_sources = $(if $(filter $1,$(SM_LOCKS)),$(call sm_file,$1),-include \
	$(SM_SOURCE)/pg/ops/driver.h -include $(call sm_file,$1) $(SM_SOURCE)/pg/ops/call.c)

spinmod-operations: $(SM_REASONS)

# A driver's path is not one that make could take as a prerequisite.
.PHONY: $(SM_OUT)/ops/driver.why

# With one __LINE__ for all, as the server has, moved lines leave the machine code as it was.
$(SM_REASONS): $(SM_OUT)/ops/%.why:
	@mkdir -p $(@D)
	LC_ALL=C $(CC) $(SM_FLAGS) $(SM_LOOP_FLAGS) -D__LINE__=1 -DSM_PG_ID=$* \
		-Wno-declaration-after-statement -Werror=implicit-function-declaration \
		-c -o $(@:.why=.o) $(call sm_sources,$*) 2>$@ || rm -f $(@:.why=.o)

ifneq ($(filter spinmod-servers,$(MAKECMDGOALS)),)

# The engine and its host.

SM_OPERATIONS := $(sort $(wildcard $(SM_OUT)/ops/*.o))
SM_ENGINE := $(patsubst $(SM_SOURCE)/%.c,$(SM_OUT)/%.o,$(filter-out %/module.c \
	$(SM_SOURCE)/core/workload/access%,$(sort $(wildcard $(addprefix $(SM_SOURCE)/, \
	core/*/*.c pg/server/*.c userctl/machine/process.c)))))
SM_LTO := $(filter -flto%,$(lastword $(filter -flto% -fno-lto,$(CC) $(CFLAGS))))

# The linker sees only calls from one object to another, and only if a spinlock still makes them.
SM_SEES_SPINS := $(if $(SM_LTO),,$(shell $(call sm_tool,nm) -u $(SM_OUT)/ops/spin.o 2>/dev/null | \
	grep -qw s_lock && $(call sm_tool,nm) postgres | grep -qw 'T perform_spin_delay' && echo 1))
SM_WRAPPED := nanosleep select sem_wait $(if $(SM_SEES_SPINS),s_lock perform_spin_delay)

$(SM_OUT)/pg/server/start.o: SM_FLAGS += \
	'-DSM_PG_LINKED(X)=$(patsubst $(SM_OUT)/ops/%.o,X(%),$(SM_OPERATIONS))'
$(SM_OUT)/pg/server/%.o: SM_FLAGS += $(if $(SM_SEES_SPINS),-DSM_PG_SEES_SPINS)
$(SM_OUT)/core/engine/pair.o: SM_FLAGS += $(SM_LOOP_FLAGS)

$(SM_ENGINE): $(SM_OUT)/%.o: $(SM_SOURCE)/%.c
	@mkdir -p $(@D)
	$(CC) $(SM_FLAGS) -O2 -w -DSM_IN_PROCESSES -c -o $@ $<

$(SM_OUT)/spinmod.so: $(SM_SOURCE)/pg/server/module.c
	$(CC) $(SM_FLAGS) -w -fPIC -c -o $(@:.so=.o) $<
	$(CC) $(CFLAGS) -shared -o $@ $(@:.so=.o)

# The orders.

SM_TREE := $(call expand_subsys,$(OBJS))
SM_ARCHIVES := $(filter %.a,$(SM_TREE))
SM_OBJECTS := $(filter-out %.a,$(SM_TREE))

# Optimize the whole server once, and not for each order.
ifneq ($(SM_LTO),)
SM_CLANG := $(shell $(CC) -dM -E -xc /dev/null | grep -w __clang__)
$(SM_OUT)/whole.o:
	$(CC) $(CFLAGS) -w -r -nostdlib $(if $(SM_CLANG),,-flinker-output=nolto-rel) -o $@ \
		$(filter-out %.a,$(SM_TREE)) -Wl,--whole-archive $(filter %.a,$(SM_TREE))
SM_OBJECTS := $(SM_OUT)/whole.o
SM_ARCHIVES :=
endif

# lld shuffles functions and variables.  For another linker we shuffle files, and make fewer.
sm_shuffle = -fuse-ld=lld $(foreach kind,text data bss,'-Wl,--shuffle-sections=.$(kind)*=$1')
SM_LLD := $(shell echo 'int main(void) { return 0; }' | $(CC) $(CFLAGS) -fno-lto \
	$(call sm_shuffle,1) -o $(SM_OUT)/probe -xc - 2>/dev/null && echo 1)
SM_COUNT := $(or $(SPINMOD_ORDERS),$(if $(SM_LLD),32,16))
SM_SERVERS := $(addprefix $(SM_INSTALL)/bin/postgres-,$(shell seq 0 $$(($(SM_COUNT) - 1))))
sm_seed = $$(($(SPINMOD_SEED) * 1000 + $1 + 1))

$(SM_OUT)/pg/server/start.o: $(SM_OUT)/ops
$(SM_OUT)/objects: $(SM_ENGINE) $(SM_OPERATIONS) $(filter $(SM_OUT)/%,$(SM_OBJECTS))
	printf '%s\n' $(SM_OBJECTS) $(SM_ENGINE) $(SM_OPERATIONS) >$@

$(SM_SERVERS): $(SM_INSTALL)/bin/postgres-%: $(SM_OUT)/objects
	awk -v seed=$(call sm_seed,$*) 'BEGIN { srand(seed) } { print int(rand() * 1e9), $$0 }' $< | \
		sort -n | cut -d ' ' -f 2 >$<-$*
	$(CC) $(CFLAGS) -fno-lto @$<-$* $(SM_ARCHIVES) $(LDFLAGS) $(LDFLAGS_EX) $(export_dynamic) \
		$(LIBS) -pthread $(SM_WRAPPED:%=-Wl,--wrap=%) -Wl,--strip-debug,--build-id=none \
		$(if $(SM_LLD),-Xlinker -O0 $(subst SEED,'$(call sm_seed,$*)',$(call sm_shuffle,SEED))) -o $@
	rm $<-$*
	echo "@progress $$(ls $(SM_INSTALL)/bin | grep -c '^postgres-[0-9]*$$') $(SM_COUNT)"

# initdb runs one of ours too, which can say where it hangs.  Its last setting wins, and files in
# the data folder go with that folder, where POSIX shared memory would stay.
spinmod-servers: $(SM_SERVERS) $(SM_OUT)/spinmod.so
	ln -f $< $(SM_INSTALL)/bin/postgres
	cp $(SM_OUT)/spinmod.so "$$(dirname "$$(find $(SM_INSTALL)/lib -name plpgsql.so)")"
	find $(SM_INSTALL)/share -name postgresql.conf.sample \
		-exec sed -i '$$a dynamic_shared_memory_type = mmap' {} +
	echo $(SM_COUNT)

endif
