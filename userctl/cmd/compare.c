// SPDX-License-Identifier: GPL-2.0-only
/* spinctl compare: each variant against the first, in paired rounds. */
#include "userctl/compare/request.h"
#include "userctl/run/replay.h"

static int compare_variants(struct options *opts)
{
	struct variant variants[COMPARE_MAX_VARIANTS] = { 0 };
	struct compare_request request = { .plan.variants = variants };
	int ret = compare_take_flags(opts, &request), i;
	struct sm_config *given;
	struct sm_error err;

	if (ret)
		return ret;
	if (opts->nr_args < 2 || opts->nr_args > COMPARE_MAX_VARIANTS)
		return bad_input("compare needs 2 to %d variants, such as tas cas; %d given",
				 COMPARE_MAX_VARIANTS, opts->nr_args);
	given = xcalloc(opts->nr_args, sizeof(*given));
	for (i = 0; i < opts->nr_args && !ret; i++) {
		sm_config_init(&given[i]);
		if (variant_apply(&given[i], opts->args[i], &err))
			ret = bad_input("%s", err.text);
		variants[request.plan.nr_variants++] =
			(struct variant){ .label = opts->args[i], .given = &given[i] };
	}
	ret = ret ?: compare_perform(opts, &request, compare_present);
	free(given);
	return ret;
}

static int compare_main(struct options *opts)
{
	return replay_main(opts, compare_variants);
}

static int compare_show(const struct options *opts, const struct record *const *records,
			size_t count)
{
	return compare_show_with(opts, records, count, compare_present);
}

COMMAND(compare, .order = 12, .summary = "which is faster, and how surely",
	.arguments = "VARIANT VARIANT...",
	.description =
		"Lets the variants take turns in short rounds, and says whether each is faster than the first, slower or equivalent, and by how much. If a virtual machine's CPUs are moved meanwhile, each distance between them gets its own verdict. A variant is a lock's name or KEY=VALUE,...; flags apply to all of them.",
	.examples = EXAMPLES("spinctl compare tas cas --threads 1,2,4",
			     "spinctl compare pretest=none pretest=spin --impl tas",
			     "spinctl compare pg cas,width=4 --think-ns 0 --plot cas.svg",
			     "spinctl compare pg cas --fail-if slower -o gate.rec",
			     "spinctl compare --replay gate.rec --budget 60"),
	.flags = FLAGS(COMPARE_FLAGS, REPLAY_FLAG), .takes = TAKES_RUN | TAKES_PLOT,
	.hides = "duration_ms", .rewords = FLAGS(COMPARE_THINK_FLAG), .main = compare_main,
	.show = compare_show);
