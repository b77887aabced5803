/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The guest's end of scripts/soak.  It drives the module by system calls alone,
 * as any client could, and exits with a message at the first thing out of place.
 */
#ifndef SPINMOD_SOAK_H
#define SPINMOD_SOAK_H

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/env.h"

#define DEBUGFS "/sys/kernel/debug/spinmod/"
#define AN_HOUR "duration_ms=3600000"
/* What still has not happened by then is hanging, however busy the host is. */
#define HANG_MS 30000
/* Runs that are timed keep off it. */
#define WITNESS_CPU 2
#define KILL_MS 1000
#define MAX_LOCKS 128

#define require(condition, ...)               \
	do {                                  \
		if (!(condition))             \
			errx(1, __VA_ARGS__); \
	} while (0)

struct options {
	u64 seed;
	u64 ops;
	u64 seconds;
};

/* A run's record, its refusal, or a file's contents. */
struct reply {
	int error;
	char text[1 << 18];
};

struct locks {
	u32 count;
	char name[MAX_LOCKS][64];
};

/* system.c */
u64 now_ms(void);
int online_cpus(void);
int put_file(const char *path, const char *text);
void must_put_file(const char *path, const char *text);
pid_t must_fork(void);
/* The child's wait status.  It must end within HANG_MS. */
int reap(pid_t pid, const char *what);
void reap_success(pid_t pid, const char *what);
/* Wait until the module has @count threads. */
void await_threads(int count);
void pin(pid_t pid, int cpu);
void set_online(int cpu, bool online);

/* stalls.c: how long something took, and what two witnesses saw of the host meanwhile. */
struct timing {
	u64 took_ms;
	u64 late_ms;
	u64 stolen_ms;
};

struct timing start_timing(void);
void stop_timing(struct timing *timing, u64 took_ms);
/* The time of an attempt that kept within @limit_ms.  Only a stall of the host earns another. */
u64 within(u64 limit_ms, struct timing (*attempt)(const void *arg), const void *arg,
	   const char *config, const char *what);

/* module.c: functions that return int return 0 or an errno. */
int load(const char *params);
int unload(void);
void must_load(const char *params);
void must_unload(void);
void read_back(int fd, struct reply *reply);
void read_file(const char *name, struct reply *reply);
sm_printf(2, 3) void run(struct reply *reply, const char *format, ...);
/* Whether @reply, which must be one whole record, has that status. */
bool ended(const struct reply *reply, const char *status);
/* ok; or no-overlap, which is as healthy where virtual CPUs share real ones. */
bool finished(const struct reply *reply);
bool refused(const struct reply *reply);
/* Whether the record has the word, such as "seed=3". */
sm_printf(2, 3) bool has_word(const struct reply *reply, const char *format, ...);
/* The number after the first " @key=" of the record. */
u64 number_of(const struct reply *reply, const char *key);
void must_run(const char *config);
void list_locks(struct locks *locks);
/* A process in the middle of a write of @config, which it expects a signal to end. */
pid_t start_victim(const char *config);
/* Returns how many milliseconds it took to die. */
u64 kill_victim(pid_t pid, int signal);

/* The cases.  Each finds the module unloaded, and leaves it so. */
void soak_random(const struct options *opts);
void soak_faults(const struct options *opts);
void soak_kill(const struct options *opts);
void soak_crowded(const struct options *opts);
void soak_memory(const struct options *opts);
void soak_hog(const struct options *opts);
void soak_noirq(const struct options *opts);
void soak_clients(const struct options *opts);
void soak_loads(const struct options *opts);
void soak_locks(const struct options *opts);
void soak_every_cpu(const struct options *opts);

#endif
