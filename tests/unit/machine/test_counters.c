// SPDX-License-Identifier: GPL-2.0-only
/* Opening a performance counter natively. */
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/host.h"
#include "userctl/machine/sysfs.h"

#include <cmocka.h>

/* x86's msr is such a PMU, even in a guest, and its first event is the time-stamp counter. */
static void a_pmu_that_can_exclude_nothing_counts(void **state)
{
	struct sysfs_line type = sysfs_read("/sys/bus/event_source/devices/msr/type");
	struct sm_counter counter = { .type = strtoul(type.s, NULL, 10) };
	struct sm_host_counter *handle;
	u64 before, after;
	int ret;

	if (!*type.s) {
		print_message("this machine has no PMU named msr\n");
		skip();
	}
	ret = sm_host_counter_open(&counter, &handle);
	if (ret == -EACCES && geteuid())
		return;
	assert_int_equal(ret, 0);
	assert_int_equal(sm_host_counter_read(handle, &before), 0);
	assert_int_equal(sm_host_counter_read(handle, &after), 0);
	assert_true(after > before);
	sm_host_counter_close(handle);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pmu_that_can_exclude_nothing_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
