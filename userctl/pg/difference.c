// SPDX-License-Identifier: GPL-2.0-only
/* Reads all the objects of two sides, and pairs what they define. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/pg/difference.h"
#include "userctl/pg/object.h"

#define BUILD "build/"
/* Where pg/code/lower puts the machine code of objects that have none. */
#define LOWERED "code/lowered/"

static const char *const server_folders[] = {
	BUILD "src/backend", BUILD "src/common", BUILD "src/port", BUILD "src/timezone", NULL,
};

static const char *const lock_files[] = {
	"src/backend/storage/lmgr/lwlock.c",
	"src/backend/storage/lmgr/s_lock.c",
	"src/backend/port/atomics.c",
};

/* Their code is inlined, so it may show in any function. */
static const char *const lock_headers[] = {
	"src/include/storage/s_lock.h",
	"src/include/storage/spin.h",
	"src/include/port/atomics",
};

struct names {
	char **all;
	size_t count;
};

struct build {
	const struct side *side;
	struct definitions definitions;
	struct names sources; /* that the definitions point to */
	struct names without_code;
};

static char *names_add(struct names *names, char *name)
{
	names->all = room_for_one(names->all, names->count, sizeof(*names->all));
	return names->all[names->count++] = name;
}

static void names_free(struct names *names)
{
	while (names->count)
		free(names->all[--names->count]);
	free(names->all);
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* These two folders are compiled for the client programs too, and for the server as NAME_srv.o. */
static bool is_shared(const char *object)
{
	return starts_with(object, BUILD "src/common/") || starts_with(object, BUILD "src/port/");
}

/* @object is its path in the side's folder, and it is read from below @under. */
static int read_object(struct build *build, const char *under, const char *object)
{
	const char *name = object + (starts_with(object, BUILD) ? strlen(BUILD) : 0);
	int stem = (int)(strlen(name) - strlen(is_shared(object) ? "_srv.o" : ".o"));
	char *path = xasprintf("%s/%s%s", build->side->dir, under, object);
	int ret = object_read(path, names_add(&build->sources, xasprintf("%.*s.c", stem, name)),
			      &build->definitions);

	if (ret == -ENOEXEC && !*under) {
		names_add(&build->without_code, xasprintf("%s", object));
		ret = 0;
	}
	ret = ret ? failed("cannot read %s: %s", path, strerror(-ret)) : EXIT_OK;
	free(path);
	return ret;
}

static int read_folder(struct build *build, const char *folder)
{
	char *path = xasprintf("%s/%s", build->side->dir, folder);
	DIR *dir = opendir(path);
	const struct dirent *entry;
	int ret = EXIT_OK;

	if (!dir && errno != ENOENT)
		ret = failed("cannot read %s: %s", path, strerror(errno));
	while (dir && !ret && (entry = readdir(dir))) {
		char *name = xasprintf("%s/%s", folder, entry->d_name);
		struct stat status;

		if (ends_with(name, is_shared(name) ? "_srv.o" : ".o"))
			ret = read_object(build, "", name);
		else if (!strchr(entry->d_name, '.') &&
			 !fstatat(dirfd(dir), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
			 S_ISDIR(status.st_mode))
			ret = read_folder(build, name);
		free(name);
	}
	if (dir)
		closedir(dir);
	free(path);
	return ret;
}

/* Compile those of the objects that -flto left unfinished which differ from @other's. */
static int read_unfinished(struct build *build, const struct side *other)
{
	const struct names *objects = &build->without_code;
	const char **argv = xcalloc(objects->count + 3, sizeof(*argv));
	struct sm_text lowered = { 0 };
	char *object, *rest = NULL;
	int ret;

	argv[0] = "spinmod/pg/code/lower";
	argv[1] = other->dir;
	memcpy(argv + 2, objects->all, objects->count * sizeof(*argv));
	ret = side_run(build->side,
		       &(struct side_step){ .argv = argv,
					    .doing = "compare",
					    .seconds = 5,
					    .fault = "cannot be turned into machine code",
					    .out = &lowered });
	for (object = lowered.data ? strtok_r(lowered.data, "\n", &rest) : NULL; object && !ret;
	     object = strtok_r(NULL, "\n", &rest))
		ret = read_object(build, LOWERED, object);
	sm_text_free(&lowered);
	free(argv);
	return ret;
}

static int by_name(const void *a, const void *b)
{
	const struct definition *x = a, *y = b;

	return strcmp(x->name, y->name) ?: x->is_data - y->is_data ?: strcmp(x->file, y->file);
}

/* Sort them, and add each clone to its function. */
static void fold_clones(struct definitions *definitions)
{
	size_t kept = 0, i;

	if (!definitions->count)
		return;
	qsort(definitions->all, definitions->count, sizeof(*definitions->all), by_name);
	for (i = 1; i < definitions->count; i++) {
		struct definition *last = &definitions->all[kept], *clone = &definitions->all[i];

		if (by_name(last, clone)) {
			definitions->all[++kept] = *clone;
			continue;
		}
		last->hash += clone->hash;
		last->uses =
			xreallocarray(last->uses, last->nr_uses + clone->nr_uses + 1, sizeof(u64));
		while (clone->nr_uses)
			last->uses[last->nr_uses++] = clone->uses[--clone->nr_uses];
		free(clone->uses);
		free(clone->name);
	}
	definitions->count = kept + 1;
}

static int read_build(struct build *build, const struct side *other, const char *const *folders,
		      const char *const *more)
{
	int ret = EXIT_OK;

	for (; *folders && !ret; folders++)
		ret = read_folder(build, *folders);
	for (; more && *more && !ret; more++)
		ret = read_folder(build, *more);
	if (!ret && build->without_code.count)
		ret = read_unfinished(build, other);
	fold_clones(&build->definitions);
	return ret;
}

static const struct definition *find(const struct definitions *in, const struct definition *like)
{
	return in->count ? bsearch(like, in->all, in->count, sizeof(*like), by_name) : NULL;
}

/* What @definition, one of @own, is among @others: in the same file, or else moved to another. */
static const struct definition *counterpart(const struct definition *definition,
					    const struct definitions *own,
					    const struct definitions *others)
{
	const struct definition *other = find(others, definition);
	size_t i;

	for (i = 0; i < others->count && !other; i++)
		if (others->all[i].is_data == definition->is_data &&
		    !strcmp(others->all[i].name, definition->name) && !find(own, &others->all[i]))
			other = &others->all[i];
	return other;
}

static void add_change(struct difference *difference, const struct definition *definition,
		       enum change_kind kind)
{
	difference->changes =
		room_for_one(difference->changes, difference->count, sizeof(*difference->changes));
	difference->changes[difference->count++] = (struct change){
		.name = xasprintf("%s", definition->name),
		.file = xasprintf("%s", definition->file),
		.kind = kind,
		.is_data = definition->is_data,
	};
	difference->functions += !definition->is_data;
}

static bool uses_any(const struct definition *function, const u64 *keys, size_t count)
{
	size_t i, j;

	for (i = 0; i < count; i++)
		for (j = 0; j < function->nr_uses; j++)
			if (function->uses[j] == keys[i])
				return true;
	return false;
}

/* Data comes first, so that the functions that use it are known to have changed. */
static void pair_up(const struct definitions *before, const struct definitions *after,
		    struct difference *difference)
{
	u64 *edited_data = xcalloc(after->count + 1, sizeof(*edited_data));
	size_t nr_edited = 0, i;
	int data;

	for (data = 1; data >= 0; data--)
		for (i = 0; i < after->count; i++) {
			const struct definition *now = &after->all[i], *was;

			if (now->is_data != data)
				continue;
			was = counterpart(now, after, before);
			if (was && was->hash == now->hash &&
			    (data || !uses_any(now, edited_data, nr_edited)))
				continue;
			add_change(difference, now, was ? CHANGE_EDITED : CHANGE_ADDED);
			if (data && was)
				edited_data[nr_edited++] = now->key;
		}
	for (i = 0; i < before->count; i++)
		if (!counterpart(&before->all[i], before, after))
			add_change(difference, &before->all[i], CHANGE_REMOVED);
	free(edited_data);
}

static int by_file(const void *a, const void *b)
{
	const struct change *x = a, *y = b;

	return x->is_data - y->is_data ?: strcmp(x->file, y->file) ?: strcmp(x->name, y->name);
}

static bool touches_locks(const struct side *side, const struct change *change)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(lock_files); i++)
		if (ends_with(change->file, lock_files[i]))
			return true;
	/* From release 19, a buffer's content lock is no LWLock. */
	if (ends_with(change->file, "src/backend/storage/buffer/bufmgr.c") &&
	    (strstr(change->name, "BufferLock") || strstr(change->name, "ockBuffer")))
		return true;
	for (i = 0; i < ARRAY_SIZE(lock_headers); i++)
		if (strstr(sm_text_str(&side->changed), lock_headers[i]))
			return true;
	return false;
}

static int compare(const struct side *first, const struct side *side, const char *const *folders,
		   const char *const *more, struct difference *difference)
{
	struct build builds[] = { { .side = first }, { .side = side } };
	size_t i;
	int ret;

	*difference = (struct difference){ 0 };
	ret = read_build(&builds[0], side, folders, more);
	ret = ret ?: read_build(&builds[1], first, folders, more);
	for (i = 0; i < ARRAY_SIZE(builds) && !ret; i++)
		if (!builds[i].sources.count)
			ret = failed("%s has no object files in %s/%s to compare",
				     builds[i].side->label, builds[i].side->dir, *folders);
	if (!ret)
		pair_up(&builds[0].definitions, &builds[1].definitions, difference);
	if (difference->count)
		qsort(difference->changes, difference->count, sizeof(struct change), by_file);
	for (i = 0; i < difference->count; i++)
		difference->lock_code |= touches_locks(side, &difference->changes[i]);
	for (i = 0; i < ARRAY_SIZE(builds); i++) {
		definitions_free(&builds[i].definitions);
		names_free(&builds[i].sources);
		names_free(&builds[i].without_code);
	}
	return ret;
}

int difference_find(const struct side *first, const struct side *side, const char *const *more,
		    struct difference *difference)
{
	return compare(first, side, server_folders, more, difference);
}

int difference_in(const struct side *first, const struct side *side, const char *const *folders,
		  struct difference *difference)
{
	return compare(first, side, folders, NULL, difference);
}

void difference_free(struct difference *difference)
{
	size_t i;

	for (i = 0; i < difference->count; i++) {
		free(difference->changes[i].name);
		free(difference->changes[i].file);
	}
	free(difference->changes);
}
