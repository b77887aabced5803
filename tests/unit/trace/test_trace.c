// SPDX-License-Identifier: GPL-2.0-only
/* Reading trace-cmd's report, and the arithmetic of what overlapped a wait. */
#include <setjmp.h>
#include <unistd.h>

#include "userctl/base/memory.h"
#include "userctl/trace/trace.h"

#include <cmocka.h>

#define CLIENT 50
/* A line at so many nanoseconds (four digits) past the seventh second. */
#define AT(task, cpu, ns, text) "buf: " task " [00" #cpu "]     7.00000" #ns ": " text "\n"
#define T0(ns, text) AT("spinmod/0-100", 0, ns, text)
#define T1(ns, text) AT("spinmod/1-101", 1, ns, text)
#define START(task, ns) AT(task, 0, ns, "spinmod_run_start: impl=pg threads=2")
#define SWITCH(prev, prev_pid, state, next, next_pid)                                             \
	"sched_switch: prev_comm=" prev " prev_pid=" #prev_pid " prev_prio=120 prev_state=" state \
	" ==> next_comm=" next " next_pid=" #next_pid " next_prio=120"

static void analyse(struct slowest *slowest, size_t limit, const char *const *lines)
{
	void (*const passes[])(void *, char *) = { slowest_find, slowest_explain };
	const char *const *line;
	size_t i;

	slowest_init(slowest, limit, CLIENT);
	for (i = 0; i < ARRAY_SIZE(passes); i++) {
		for (line = lines; *line; line++) {
			char *copy = xasprintf("%s", *line);

			passes[i](slowest, copy);
			free(copy);
		}
	}
}

static void assert_causes(const struct slow_wait *wait, const char *expected)
{
	struct sm_error got = { "" };
	size_t i;

	for (i = 0; i < wait->nr_causes; i++)
		sm_fail_more(&got, "%s%s@%u=%llu", i ? ", " : "", wait->causes[i].name.s,
			     wait->causes[i].thread, wait->causes[i].ns);
	assert_string_equal(got.text, expected);
}

static void lines_of_old_and_new_releases_parse(void **state)
{
	char old[] = " a-1 [2] 3.4: x:-77    [257]    12.000000034: softirq_exit:   vec=1\n";
	char new[] = "buf:   <idle>-0     [003] d.h1. 12.000000034: ipi_entry: (IRQ work)\n";
	char other[] = "CPU:1 [12 EVENTS DROPPED]\n";
	struct event event;

	assert_true(event_parse(old, &event));
	assert_int_equal(event.pid, 77);
	assert_int_equal(event.cpu, 257);
	assert_int_equal(event.ns, 12000000034ULL);
	assert_string_equal(event.name, "softirq_exit");
	assert_int_equal(event_number(&event, "vec"), 1);
	assert_int_equal(event_number(&event, "ec"), SM_UNKNOWN);
	assert_true(event_parse(new, &event));
	assert_string_equal(event_text(&event, "(", ")").s, "IRQ work");
	assert_false(event_parse(other, &event));
}

/* The wait is from 2000 to 5000, though its event comes at 9000. */
static void only_the_overlap_counts_and_only_once(void **state)
{
	static const char *const lines[] = {
		START("spinctl-50", 1000),
		T0(1900, "local_timer_entry: vector=236"),
		T0(2100, "local_timer_exit: vector=236"),
		T1(2200, "softirq_entry: vec=1 [action=TIMER]"),
		T1(2300, "irq_handler_entry: irq=24 name=eth0 rx"),
		T1(3300, "irq_handler_exit: irq=24 ret=handled"),
		T1(3700, "softirq_exit: vec=1 [action=TIMER]"),
		AT("other-7", 2, 3800, "local_timer_entry: vector=236"),
		AT("other-7", 2, 3900, "local_timer_exit: vector=236"),
		T0(4000, "nmi_handler: perf_event_nmi_handler() delta_ns: 60 handled: 1"),
		T0(4950, "local_timer_entry: vector=236"),
		T0(5400, "local_timer_exit: vector=236"),
		T0(8000, "local_timer_entry: vector=236"),
		T0(8900, "local_timer_exit: vector=236"),
		T0(9000, "spinmod_slow_acquire: thread=0 lock=3 wait_ns=3000 ago_ns=4000"),
		T1(9001, "spinmod_slice: thread=1 kind=observed"),
		NULL,
	};
	struct slowest slowest;

	analyse(&slowest, 10, lines);
	assert_int_equal(slowest.count, 1);
	assert_int_equal(slowest.waits[0].end_ns, 7000005000ULL);
	assert_int_equal(slowest.waits[0].lock, 3);
	assert_causes(&slowest.waits[0],
		      "irq eth0 rx@1=1000, softirq TIMER@1=500, irq local_timer@0=150, nmi@0=60");
	slowest_free(&slowest);
}

/* What the table for people opens with, on one line. */
static struct sm_error opening(const struct slowest *slowest)
{
	struct record record = { 0 };
	struct sm_error text = { "" };
	int saved = dup(STDOUT_FILENO);
	FILE *file = tmpfile();
	char *newline;

	assert_true(file && saved >= 0);
	record_set(&record, SM_CONFIG, "trace_ns", "1000");
	fflush(stdout);
	dup2(fileno(file), STDOUT_FILENO);
	slowest_print(slowest, &record, "trace.dat", FORMAT_TABLE);
	fflush(stdout);
	dup2(saved, STDOUT_FILENO);
	close(saved);
	assert_true(pread(fileno(file), text.text, 3 * (size_t)SM_COLUMNS, 0) > 0);
	fclose(file);
	record_free(&record);
	while ((newline = strchr(text.text, '\n')))
		*newline = ' ';
	return text;
}

static void preemption_is_told_from_sleep(void **state)
{
	static const char *const lines[] = {
		START("spinctl-50", 1000),
		T1(1500, SWITCH("spinmod/1", 101, "R+", "my task", 7)),
		AT("my task-7", 1, 2500, "local_timer_entry: vector=236"),
		AT("my task-7", 1, 2600, "local_timer_exit: vector=236"),
		T0(3000, SWITCH("spinmod/0", 100, "D", "swapper/0", 0)),
		AT("my task-7", 1, 4000, SWITCH("my task", 7, "S", "spinmod/1", 101)),
		AT("<idle>-0", 0, 4500, SWITCH("swapper/0", 0, "R", "spinmod/0", 100)),
		T0(5000, "spinmod_slow_acquire: thread=0 lock=0 wait_ns=3000 ago_ns=0"),
		T1(5001, "spinmod_slice: thread=1 kind=observed"),
		NULL,
	};
	struct slowest slowest;

	analyse(&slowest, 10, lines);
	assert_causes(&slowest.waits[0], "preempted by my task@1=2000, asleep@0=1500");
	assert_non_null(strstr(opening(&slowest).text, "3.00 us"));
	assert_non_null(strstr(opening(&slowest).text, "my task\", took 2.00 us from another"));
	slowest_free(&slowest);
}

static void the_slowest_of_our_own_run_are_kept(void **state)
{
	static const char *const lines[] = {
		START("spinctl-49", 1000),
		T0(1100, "spinmod_slow_acquire: thread=0 lock=0 wait_ns=900 ago_ns=0"),
		START("spinctl-50", 2000),
		T0(2100, "spinmod_slow_acquire: thread=0 lock=0 wait_ns=20 ago_ns=0"),
		T0(2200, "spinmod_slow_acquire: thread=0 lock=0 wait_ns=10 ago_ns=0"),
		"CPU:0 [3 EVENTS DROPPED]\n",
		T1(2300, "spinmod_slow_acquire: thread=1 lock=0 wait_ns=30 ago_ns=0"),
		T0(2400, "spinmod_slow_acquire: thread=0 lock=0 wait_ns=15 ago_ns=0"),
		T0(2500, "spinmod_slow_acquire: thread=99999999 lock=0 wait_ns=99 ago_ns=0"),
		START("spinctl-51", 3000),
		T0(3100, "spinmod_slow_acquire: thread=0 lock=0 wait_ns=800 ago_ns=0"),
		NULL,
	};
	struct slowest slowest;

	analyse(&slowest, 2, lines);
	assert_true(slowest.dropped);
	assert_int_equal(slowest.nr_slow, 4);
	assert_int_equal(slowest.count, 2);
	assert_int_equal(slowest.waits[0].wait_ns, 30);
	assert_int_equal(slowest.waits[0].cpu, 1);
	assert_int_equal(slowest.waits[1].wait_ns, 20);
	slowest_free(&slowest);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_of_old_and_new_releases_parse),
		cmocka_unit_test(only_the_overlap_counts_and_only_once),
		cmocka_unit_test(preemption_is_told_from_sleep),
		cmocka_unit_test(the_slowest_of_our_own_run_are_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
