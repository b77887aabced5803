// SPDX-License-Identifier: GPL-2.0-only
/* Parameters with lists of values, and the points of their cross product. */
#include <jansson.h>

#include "userctl/analysis/facts.h"
#include "userctl/analysis/grid.h"

/* Every record of a sweep repeats its axes. */
#define MAX_SPEC_BYTES 2000

char *trim_blanks(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((u8)end[-1]))
		*--end = '\0';
	while (isspace((u8)*text))
		text++;
	return text;
}

static void add_value(struct axis *axis, char *value)
{
	u64 number;

	axis->values = room_for_one(axis->values, axis->count, sizeof(value));
	axis->values[axis->count++] = value;
	axis->numeric &= !sm_parse_decimal(value, 6, &number);
}

/* A time with a unit becomes the parameter's plain number, so that it has a place on the axis. */
static char *plain_value(const char *key, const char *value)
{
	const struct sm_param *param = sm_param_find(key);
	struct sm_text text = { 0 };
	struct sm_config *cfg;
	struct sm_error err;

	if (!param || !isdigit((u8)*value) || !isalpha((u8)value[strlen(value) - 1]))
		return xasprintf("%s", value);
	cfg = xcalloc(1, sizeof(*cfg));
	sm_config_init(cfg);
	if (sm_config_set(cfg, key, value, &err))
		sm_text_puts(&text, value);
	else
		param->format(param, cfg, &text);
	free(cfg);
	return finish_text(&text);
}

static bool parse_range(char *text, u64 *from, u64 *to)
{
	char *dash = strchr(text, '-');
	bool is_range;

	if (!dash)
		return false;
	*dash = '\0';
	is_range = !sm_parse_decimal(text, 0, from) && !sm_parse_decimal(dash + 1, 0, to);
	*dash = '-';
	return is_range;
}

static int add_values(struct axis *axis, char *list, size_t room, struct sm_error *err)
{
	/* For these two, "0-3" is one value, and "3" is no quantity. */
	bool counts = strcmp(axis->key, "cpus") != 0 && strcmp(axis->key, "label") != 0;
	char *item;

	axis->numeric = counts;
	while ((item = strsep(&list, ","))) {
		u64 from = 0, to = 0;
		bool is_range;

		item = trim_blanks(item);
		is_range = counts && parse_range(item, &from, &to);
		if (!*item)
			return sm_fail(err, "%s: a value is empty; expected V1,V2,...", axis->key);
		if (is_range && from > to)
			return sm_fail(err, "%s=%s: the range runs backwards; expected LOW-HIGH",
				       axis->key, sm_excerpt(item).s);
		if ((is_range ? to - from : 0) >= room - axis->count)
			return sm_fail(err, "%s=%s: too many combinations; allowed: %d", axis->key,
				       sm_excerpt(item).s, GRID_MAX_POINTS);
		if (!is_range)
			add_value(axis,
				  counts ? plain_value(axis->key, item) : xasprintf("%s", item));
		for (to -= from - 1; is_range && to; to--)
			add_value(axis, xasprintf("%llu", from++));
	}
	return 0;
}

int grid_add(struct grid *grid, const char *spec, struct sm_error *err)
{
	size_t others = grid->nr_axes ? grid->nr_points : 1;
	char *copy, *list, *key;
	const struct sm_param *param;
	struct axis *axis;
	int ret;

	if (!strchr(spec, '='))
		return sm_fail(err, "vary=%s: expected KEY=V1,V2,..., such as impl=tas,cas",
			       sm_excerpt(spec).s);
	if (strlen(spec) > MAX_SPEC_BYTES || grid->nr_axes == GRID_MAX_AXES)
		return sm_fail(err, "vary=%s: too much; allowed: %d axes of %d bytes",
			       sm_excerpt(spec).s, GRID_MAX_AXES, MAX_SPEC_BYTES);
	list = copy = xasprintf("%s", spec);
	key = trim_blanks(strsep(&list, "="));
	/* A later release's records may vary a key that this one lacks. */
	param = sm_param_find(key);
	if (grid_find(grid, key) >= 0) {
		ret = sm_fail(err, "%s: varied twice; give all its values at once",
			      sm_excerpt(key).s);
		goto out;
	}
	axis = &grid->axes[grid->nr_axes++];
	axis->key = xasprintf("%s", param ? param->key : sm_excerpt(key).s);
	ret = add_values(axis, list, GRID_MAX_POINTS / others, err);
	grid->nr_points = others * axis->count;
out:
	free(copy);
	return ret;
}

void grid_free(struct grid *grid)
{
	struct axis *axis;

	for (axis = grid->axes; axis < grid->axes + grid->nr_axes; axis++) {
		while (axis->count)
			free(axis->values[--axis->count]);
		free(axis->values);
		free(axis->key);
	}
	memset(grid, 0, sizeof(*grid));
}

int grid_find(const struct grid *grid, const char *key)
{
	size_t i;

	for (i = 0; i < grid->nr_axes; i++)
		if (sm_same_name(grid->axes[i].key, key))
			return (int)i;
	return -1;
}

size_t grid_stride(const struct grid *grid, size_t axis)
{
	size_t stride = 1;

	while (++axis < grid->nr_axes)
		stride *= grid->axes[axis].count;
	return stride;
}

const char *grid_value(const struct grid *grid, size_t index, size_t axis)
{
	return grid->axes[axis].values[index / grid_stride(grid, axis) % grid->axes[axis].count];
}

char *grid_label(const struct grid *grid, size_t index, int except)
{
	struct sm_text text = { 0 };
	size_t i;

	for (i = 0; i < grid->nr_axes; i++)
		if ((int)i != except && (grid->axes[i].count > 1 || grid->nr_points == 1))
			sm_text_printf(&text, "%s%s=%s", text.len ? " " : "", grid->axes[i].key,
				       grid_value(grid, index, i));
	return finish_text(&text);
}

/* A value that is itself a list has '+' for its commas. */
static int set_value(struct sm_config *cfg, const char *key, const char *value,
		     struct sm_error *err)
{
	char *copy = xasprintf("%s", value), *plus = copy;
	int ret;

	while (!strcmp(key, "counters") && (plus = strchr(plus, '+')))
		*plus = ',';
	ret = sm_config_set(cfg, key, copy, err);
	free(copy);
	return ret;
}

int grid_apply(const struct grid *grid, size_t index, struct sm_config *cfg, struct sm_error *err)
{
	size_t i;

	for (i = 0; i < grid->nr_axes; i++)
		if (set_value(cfg, grid->axes[i].key, grid_value(grid, index, i), err))
			return -EINVAL;
	return 0;
}

static bool is_delay_somewhere(const char *name)
{
	static const char *const names[] = { SM_EVERY_DELAY };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		if (sm_same_name(name, names[i]))
			return true;
	return false;
}

/* Nobody writes the number 50 as 050, so "1,050" is more likely one number than two. */
static bool is_thousands(const struct axis *axis, size_t index)
{
	const char *value = axis->values[index];

	return index && *value == '0' && strspn(value, "0123456789") == 3 &&
	       isdigit((u8)*axis->values[index - 1]) && strcmp(axis->key, "label") != 0;
}

static int check_axis(const struct axis *axis, struct sm_config *cfg, struct sm_error *err)
{
	const struct sm_param *param = sm_param_find(axis->key);
	json_t *seen = json_object(); /* as a set */
	struct sm_text plain = { 0 };
	int ret = 0;
	size_t i;

	for (i = 0; i < axis->count && !ret; i++)
		if (is_thousands(axis, i))
			ret = sm_fail(
				err,
				"%s=%s,%s: ambiguous, as a comma parts two values; write a number without one, such as %s%s",
				axis->key, sm_excerpt(axis->values[i - 1]).s,
				sm_excerpt(axis->values[i]).s, sm_excerpt(axis->values[i - 1]).s,
				sm_excerpt(axis->values[i]).s);
	for (i = 0; i < axis->count && !ret; i++) {
		ret = set_value(cfg, axis->key, axis->values[i], err);
		/* One command line should serve every architecture, and each has its own hints. */
		if (ret && param == &sm_params[SM_PARAM_DELAY] &&
		    is_delay_somewhere(axis->values[i])) {
			ret = 0;
			continue;
		}
		if (ret || !param)
			break;
		sm_text_truncate(&plain, 0);
		param->format(param, cfg, &plain);
		if (json_object_get(seen, sm_text_str(&plain)))
			ret = sm_fail(err, "%s=%s: given twice; --repeats sets how often it runs",
				      axis->key, sm_excerpt(axis->values[i]).s);
		if (json_object_set_new_nocheck(seen, sm_text_str(&plain), json_true()))
			out_of_memory();
	}
	sm_text_free(&plain);
	json_decref(seen);
	return ret;
}

int grid_check(const struct grid *grid, struct sm_error *err)
{
	struct sm_config *cfg = xcalloc(1, sizeof(*cfg));
	int ret = 0;
	size_t i;

	sm_config_init(cfg);
	for (i = 0; i < grid->nr_axes && !ret; i++)
		ret = check_axis(&grid->axes[i], cfg, err);
	free(cfg);
	return ret;
}

const char *grid_spec(const struct record *record, size_t axis)
{
	return plan_member(record, PLAN_VARY, sm_decimal(axis + 1, 0).s);
}
