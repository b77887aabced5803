// SPDX-License-Identifier: GPL-2.0-only
/* Has pg/code/examine compile two sides' lock code, and compares what it made. */
#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/pg/difference.h"
#include "userctl/pg/fences.h"

#define CHOICE "SPINMOD_ORDERING"
#define FIXED_ARGUMENTS 4

/* As pg/code/examine has them. */
static const struct arch {
	const char *name, *package;
	struct variant {
		const char *folder, *atomics;
	} variants[2];
} archs[ORDERING_ARCHS] = {
	{ "arm64", "gcc-aarch64-linux-gnu", { { "llsc", "LL/SC" }, { "lse", "LSE" } } },
	{ "ppc64le", "gcc-powerpc64le-linux-gnu", { { "plain", NULL } } },
	{ "riscv64", "gcc-riscv64-linux-gnu", { { "plain", NULL } } },
};

struct examination {
	const struct side *sides[2];
	char *made[2]; /* the folders of the two sides' objects and listings */
	char *trees[2];
	bool lock_source;
	struct ordering *ordering;
};

static int read_listing(const char *made, const struct arch *arch, const struct variant *variant,
			struct listing *listing)
{
	char *path = xasprintf("%s/%s/%s.txt", made, arch->name, variant->folder);
	FILE *in = fopen(path, "re");
	int ret = in ? EXIT_OK : failed("cannot read %s: %s", path, strerror(errno));

	if (in) {
		listing_read(listing, arch->name, in);
		fclose(in);
	}
	free(path);
	return ret;
}

static bool has_atomics(const struct listing *listing)
{
	size_t i, j;

	for (i = 0; i < listing->count; i++)
		for (j = 0; j < listing->routines[i].count; j++)
			if (listing->routines[i].code[j].kind == INSN_ATOMIC)
				return true;
	return false;
}

static int compare_variant(const struct examination *exam, const struct arch *arch,
			   const struct variant *variant)
{
	struct lock_code code[2] = { { .dir = exam->trees[0] }, { .dir = exam->trees[1] } };
	int ret = read_listing(exam->made[0], arch, variant, &code[0].listing);

	/* Silence would pass for "nothing is weaker". */
	if (!ret && !has_atomics(&code[0].listing))
		ret = failed("cannot find one atomic instruction in what objdump prints for %s",
			     arch->name);
	ret = ret ?: read_listing(exam->made[1], arch, variant, &code[1].listing);
	if (!ret)
		fences_compare(&code[0], &code[1], arch->name, variant->atomics, exam->ordering);
	listing_free(&code[0].listing);
	listing_free(&code[1].listing);
	return ret;
}

static void change_free(struct ordering_change *change)
{
	free(change->function);
	free(change->before);
	free(change->after);
	free(change->moved);
	free(change->fence);
}

/* What holds with both of arm64's kinds of atomics is said once. */
static void merge_variants(struct ordering *ordering, size_t from)
{
	size_t kept = from, i, j;

	for (i = from; i < ordering->count; i++) {
		struct ordering_change *change = &ordering->changes[i];

		for (j = from; j < kept; j++)
			if (!strcmp(ordering->changes[j].function, change->function) &&
			    ordering_alike(&ordering->changes[j], change))
				break;
		if (j == kept) {
			ordering->changes[kept++] = *change;
			continue;
		}
		ordering->changes[j].atomics = NULL;
		change_free(change);
	}
	ordering->count = kept;
}

/* One function speaks for all that changed alike, and it should be the best known. */
static void put_basics_first(struct ordering *ordering, size_t from)
{
	size_t i;

	for (i = from; i < ordering->count; i++) {
		struct ordering_change change = ordering->changes[i];

		if (!sm_listed(
			    "SpinLockAcquire,SpinLockRelease,pg_memory_barrier,pg_read_barrier,pg_write_barrier",
			    change.function))
			continue;
		memmove(&ordering->changes[from + 1], &ordering->changes[from],
			(i - from) * sizeof(change));
		ordering->changes[from++] = change;
	}
}

static int compare_arch(const struct examination *exam, const struct arch *arch,
			struct ordering_arch *result)
{
	struct side sides[2] = { *exam->sides[0], *exam->sides[1] };
	size_t from = exam->ordering->count, i;
	struct difference difference;
	int ret;

	sides[0].dir = exam->made[0];
	sides[1].dir = exam->made[1];
	ret = difference_in(&sides[0], &sides[1], ARGV(arch->name), &difference);
	result->status = difference.count ? ARCH_CHANGED : ARCH_SAME;
	exam->ordering->lock_code |= difference.lock_code;
	difference_free(&difference);
	for (i = 0; i < ARRAY_SIZE(arch->variants) && result->status == ARCH_CHANGED && !ret; i++)
		if (arch->variants[i].folder)
			ret = compare_variant(exam, arch, &arch->variants[i]);
	merge_variants(exam->ordering, from);
	put_basics_first(exam->ordering, from);
	return ret;
}

/* One line of pg/code/examine's. */
static int read_outcome(struct examination *exam, char *line)
{
	const char *subject = strsep(&line, " "), *word = strsep(&line, " ") ?: "";
	struct ordering *ordering = exam->ordering;
	size_t i;

	exam->lock_source |= !strcmp(subject, "lock-source");
	if (!strcmp(subject, "left-out"))
		ordering->files_left_out = strtoul(word, NULL, 10);
	for (i = 0; i < ORDERING_ARCHS; i++) {
		struct ordering_arch *result = &ordering->archs[i];

		if (strcmp(subject, archs[i].name) != 0)
			continue;
		if (!strcmp(word, "compiled"))
			return compare_arch(exam, &archs[i], result);
		result->status = !strcmp(word, "no-compiler") ? ARCH_NO_COMPILER :
				 !strcmp(word, "broken")      ? ARCH_BROKEN :
								ARCH_NOT_EXAMINED;
		if (line) {
			make_printable(line);
			result->error = xasprintf("%s", line);
		}
	}
	return EXIT_OK;
}

static int choose_archs(const char **names)
{
	const char *choice = getenv(CHOICE), *at;
	size_t count = 0, given = 1, i;

	for (i = 0; i < ORDERING_ARCHS; i++)
		if (!choice || !*choice || sm_listed(choice, archs[i].name))
			names[count++] = archs[i].name;
	for (at = choice; at && (at = strchr(at, ',')); at++)
		given++;
	if (count < given)
		return bad_input(CHOICE
				 "=%s: allowed: arm64, ppc64le and riscv64, joined by commas",
				 sm_excerpt(choice).s);
	return EXIT_OK;
}

int ordering_find(const struct side *first, const struct side *side, bool native_differs,
		  struct ordering *ordering)
{
	const char *argv[FIXED_ARGUMENTS + ORDERING_ARCHS + 1] = {
		"spinmod/pg/code/examine", first->dir, first->configure ?: "",
		native_differs ? "always" : "auto"
	};
	struct examination exam = {
		.sides = { first, side },
		.made = { xasprintf("%s/code/before", side->dir),
			  xasprintf("%s/code/after", side->dir) },
		.trees = { xasprintf("%s/build", first->dir), xasprintf("%s/build", side->dir) },
		.ordering = ordering,
	};
	struct sm_text out = { 0 };
	int ret = choose_archs(argv + FIXED_ARGUMENTS);
	char *rest;
	size_t i;

	*ordering = (struct ordering){ .label = side->label };
	ret = ret   ?:
		      side_run(side, &(struct side_step){
					     .argv = argv,
					     .doing = "ordering",
					     .seconds = 10,
					     .fault = "cannot be compiled for other architectures",
					     .out = &out });
	for (i = 0; i < ORDERING_ARCHS; i++)
		ordering->archs[i] = (struct ordering_arch){
			.name = archs[i].name,
			.package = archs[i].package,
			.status = out.len ? ARCH_NOT_ASKED : ARCH_NOT_NEEDED,
		};
	for (rest = out.data; rest && !ret;)
		ret = read_outcome(&exam, strsep(&rest, "\n"));
	for (i = 0; i < ORDERING_ARCHS; i++)
		ordering->lock_code |= exam.lock_source && ordering->archs[i].status < ARCH_SAME;
	for (i = 0; i < 2; i++) {
		free(exam.made[i]);
		free(exam.trees[i]);
	}
	sm_text_free(&out);
	return ret;
}

void ordering_free(struct ordering *ordering)
{
	size_t i;

	for (i = 0; i < ordering->count; i++)
		change_free(&ordering->changes[i]);
	for (i = 0; i < ORDERING_ARCHS; i++)
		free(ordering->archs[i].error);
	free(ordering->changes);
}
