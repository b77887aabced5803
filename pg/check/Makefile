# SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
# Links a side's server again, with its lock code instrumented and the check around it.
# ./run calls this in the side's folder.
#
#   OUT      the folder for what is made
#   CHECKED  the tree's files to instrument, below src/backend and without .c
#   HAS      what the tree has, as -D options
#   ASSERT   -DUSE_ASSERT_CHECKING, or nothing

here := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
top_builddir := build
backend := $(top_builddir)/src/backend

.PHONY: objects
objects:

include $(top_builddir)/src/Makefile.global

flags := $(CFLAGS) $(CPPFLAGS) -I$(backend) -D_GNU_SOURCE $(HAS) -w -fno-lto
# A call in tail position would hide the line that made it. Backends share one thread, so
# what is thread-local must be a global, of which each has its own.
instrument := -g -fsanitize=thread -fsanitize-coverage=trace-pc -fno-optimize-sibling-calls \
	-U_FORTIFY_SOURCE -fno-builtin-memset -fno-builtin-memcpy -fno-builtin-memmove \
	-D__thread= -D_Thread_local=

wrapped := main proc_exit exit errfinish ExceptionalCondition shmat save_ps_display_args \
	get_share_path PGSemaphoreLock PGSemaphoreTryLock PGSemaphoreUnlock \
	PGSemaphoreReset pg_usleep usleep nanosleep sched_yield syscall pthread_mutex_lock \
	pthread_mutex_trylock pthread_mutex_unlock

ours := $(patsubst %,$(OUT)/%.o,main scenario rules buffer schedule memory hooks waits report)
checked := $(OUT)/checked/calls.o $(CHECKED:%=$(OUT)/checked/%.o)
lists := $(wildcard $(backend)/*/objfiles.txt $(top_builddir)/src/timezone/objfiles.txt)
server := $(addprefix $(top_builddir)/,$(shell cat $(lists))) \
	$(wildcard $(backend)/utils/probes.o) \
	$(top_builddir)/src/common/libpgcommon_srv.a $(top_builddir)/src/port/libpgport_srv.a

objects: $(checked) $(ours)

$(OUT)/mark-asm: $(here)/mark-asm.c
	mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -c -o $@.o $<
	$(CC) -o $@ $@.o

$(ours): $(OUT)/%.o: $(here)/%.c
	mkdir -p $(@D)
	$(CC) $(flags) -O2 -c -o $@ $<

define compile_checked
mkdir -p $(@D)
$(CC) $(flags) $(instrument) $(ASSERT) $(first) -E -o $@.plain $<
$(OUT)/mark-asm <$@.plain >$(@:.o=.i)
$(CC) $(CFLAGS) -w -fno-lto $(instrument) -c -o $@.tsan $(@:.o=.i)
objcopy $(foreach f,memset memcpy memmove,--redefine-sym $(f)=check_$(f)) $@.tsan $@
endef

$(OUT)/checked/calls.o: $(here)/calls.c $(OUT)/mark-asm
	$(compile_checked)

$(OUT)/checked/storage/lmgr/lwlock.o: first = -include $(backend)/storage/lmgr/lwlock.c
$(OUT)/checked/storage/lmgr/lwlock.o: $(here)/state.c $(OUT)/mark-asm
	$(compile_checked)

$(OUT)/checked/%.o: $(backend)/%.c $(OUT)/mark-asm
	$(compile_checked)

# At fixed addresses, so that a seed gives the same schedule each time.
$(OUT)/server: $(checked) $(ours)
	$(CC) $(CFLAGS) -no-pie -o $@ $^ $(filter-out $(CHECKED:%=$(backend)/%.o),$(server)) \
		$(wrapped:%=-Wl,--wrap=%) $(LDFLAGS) $(LDFLAGS_EX) \
		$(filter-out -lpgport -lpgcommon,$(LIBS)) $(LDAP_LIBS_BE) $(ICU_LIBS) \
		$(LIBURING_LIBS) $(if $(filter yes,$(with_systemd)),-lsystemd) -lpthread -lrt
