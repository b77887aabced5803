/* SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only */
/* What the engine asks of its host: kmod/, userctl/machine/ or pg/server/. */
#ifndef SPINMOD_HOST_H
#define SPINMOD_HOST_H

#include "core/env.h"

struct sm_facts;

/* What may interrupt a slice, in the order of the parameter's words. */
enum sm_context {
	SM_CONTEXT_NOPREEMPT,
	SM_CONTEXT_NOIRQ,
	SM_CONTEXT_PREEMPT,
};

/* An event, as perf_event_open() names it. */
struct sm_counter {
	char name[24];
	u32 type;
	u64 config;
};

/* Zeroed memory, or NULL. */
void *sm_host_alloc(size_t bytes);
void sm_host_free(void *memory);

/* Fresh, zeroed, resident pages, on @node if that can be done. */
void *sm_host_alloc_pages(size_t bytes, int node);
void sm_host_free_pages(void *pages, size_t bytes);

/* The node that @address really is on, or -1 if the host will not say. */
int sm_host_node_of(void *address);
int sm_host_cpu_node(int cpu);
bool sm_host_has_node(int node);

/* The CPU that the caller is running on. */
int sm_host_cpu(void);

/* Bracket a slice.  Between the two the caller may sleep only in SM_CONTEXT_PREEMPT. */
void sm_host_enter(enum sm_context context);
void sm_host_leave(enum sm_context context);

/* Let a kernel that does not preempt by itself schedule, if it wants to. */
void sm_host_cond_resched(void);
void sm_host_yield(void);
void sm_host_sleep(u64 ns);

/* Sleep while *@word is @seen, for about @timeout_ns at most.  May return early. */
void sm_host_wait(u32 *word, u32 seen, u64 timeout_ns);
/* Wake everybody who waits on @word, which the caller has changed. */
void sm_host_wake(u32 *word);

/* Running totals for the calling thread. */
struct sm_usage {
	u64 cpu_ns;
	u64 user_ns;
	u64 system_ns;
	u64 preemptions;
	u64 switches; /* preemptions and sleeps */
};

void sm_host_usage(struct sm_usage *usage);

/* Interrupts that this CPU has taken, or SM_UNKNOWN.  Safe inside a slice. */
u64 sm_host_irqs(void);

/* A performance counter for the calling thread.  All three may sleep; errors are -errno. */
struct sm_host_counter;
int sm_host_counter_open(const struct sm_counter *counter, struct sm_host_counter **handle);
int sm_host_counter_read(struct sm_host_counter *handle, u64 *value);
void sm_host_counter_close(struct sm_host_counter *handle);

/* Tracing, always between slices.  A slow wait ended @ago_ns before the call. */
void sm_host_trace_slice(u32 thread, const char *kind, u64 ns, u64 ops, u64 irqs, u64 lost_ns);
void sm_host_trace_slow(u32 thread, u32 lock, u64 wait_ns, u64 ago_ns);

/* Add what only the host knows to the record's machine lines; @cpu is the run's first. */
void sm_host_describe(struct sm_facts *machine, int cpu);

#endif
