// SPDX-License-Identifier: GPL-2.0-only
/* The clock of budgets, held against the host's while the process is stopped. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "core/host.h"
#include "userctl/base/clock.h"

/* How far the clock has fallen behind the host's. */
static double lag_s(void)
{
	double own = now_seconds();

	return (double)sm_host_ns() / SM_NS_PER_S - own;
}

static void stopped_time_does_not_pass(void **state)
{
	pid_t child = fork();
	int status;

	if (!child) {
		double began = now_seconds();

		usleep(200000);
		if (times_stopped() || now_seconds() - began < 0.19)
			_exit(1);
		raise(SIGSTOP);
		_exit(lag_s() > 0.35 && times_stopped() == 1 ? 0 : 2);
	}
	assert_int_equal(waitpid(child, &status, WUNTRACED), child);
	assert_true(WIFSTOPPED(status));
	usleep(500000);
	kill(child, SIGCONT);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(stopped_time_does_not_pass) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
