/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/*
 * Picks this architecture's header, by the compiler's macros: User-Mode Linux
 * runs x86-64 code without CONFIG_X86.  SM_GENERIC forces the fallback.
 *
 * core/env.h includes this file, after the integer types.  Each header gives:
 *
 *   SM_ARCH_NAME              the architecture's name in records
 *   SM_ARCH_PG_WIDTH          bytes in PostgreSQL's slock_t
 *   SM_ARCH_PG_PRETEST        whether its TAS_SPIN has an unlocked test
 *   SM_ARCH_PG_DELAY          the name of its SPIN_DELAY
 *   SM_ARCH_BYTE_ATOMICS      whether width=1 exists, for #if
 *   SM_ARCH_DELAYS(X)         X(name, worst_ns, description) for each hint
 *   sm_delay_NAME(word)       the hint; the u32 at @word is not 0 while the caller must wait
 *   sm_delay_NAME_missing()   why this CPU lacks the hint, or NULL
 *   sm_ticks()                the counter, read as cheaply as possible
 *   sm_ticks_ordered()        the counter, fenced against the code around it
 *   sm_relax()                a hint for waits that are not being measured
 *   sm_arch_tas(lock, width)  PostgreSQL's TAS: true if the lock was taken already
 *   sm_arch_cas(lock, width)  the same by compare-and-swap
 *   sm_arch_unlock(lock, width)  PostgreSQL's S_UNLOCK
 *   sm_arch_full_barrier()    complete every earlier load and store
 *   sm_arch_await_loads()     start no later load until every earlier load and atomic has its value
 *   sm_arch_serialize()       start nothing later, not even a prefetch, until here
 *   sm_arch_flush(line)       start to put a line out of every cache
 *   sm_arch_flush_wait()      wait until that is done
 *   sm_arch_flush_missing()   why lines cannot be flushed here, or NULL
 *   sm_arch_cpu_model(buf), sm_arch_hypervisor(buf)
 *                             fill SM_ARCH_ID_BYTES, or return false if unknown
 *
 * Where a hint sleeps on an address:
 *
 *   sm_arch_watch(delay, word, seen)
 *                             if @delay is that hint, sleep while *@word is @seen, and be true
 *
 * Where scripts/gen-locks builds each lock for several kinds of CPU:
 *
 *   SM_ARCH_ATOMICS           what the compiler's atomics are in this build
 *   sm_arch_atomics_missing() why this CPU lacks them, or NULL
 *   sm_arch_fast_atomics      an attribute that gives one function the newer ones
 *   sm_arch_has_fast_atomics()  whether this CPU may run such a function
 *   sm_arch_best_atomics()    the name of the best that this CPU has
 */
#ifndef SPINMOD_ARCH_H
#define SPINMOD_ARCH_H

#define SM_ARCH_ID_BYTES 64

/* The hints of all the headers together, to tell another machine's from a misspelt one. */
#define SM_EVERY_DELAY "pause", "tpause", "isb", "yield", "wfe", "priority"

#if defined(SM_GENERIC)
#include "arch/generic.h"
#elif defined(__x86_64__)
#include "arch/x86_64.h"
#elif defined(__aarch64__)
#include "arch/arm64.h"
#elif defined(__powerpc64__)
#include "arch/ppc64.h"
#elif defined(__riscv)
#include "arch/riscv64.h"
#else
#include "arch/generic.h"
#endif

#ifndef sm_arch_watch
#define sm_arch_watch(delay, word, seen) false
#endif

#endif
