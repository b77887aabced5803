// SPDX-License-Identifier: GPL-2.0-only
/* Makes the private folder of one spinctl pg, and sees to it that it goes away. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/pg/carried.h"
#include "userctl/pg/workspace.h"

#define PLAIN_IN_A_PATH "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-"
#define NOBODY_GID 65534

/* Returns a path to free, or NULL and errno. */
static char *temporary_folder(const char *given)
{
	char *real = realpath(given, NULL);

	if (!real || !real[strspn(real, PLAIN_IN_A_PATH)])
		return real;
	note("building under /tmp: make cannot take the path that TMPDIR gives");
	free(real);
	return realpath("/tmp", NULL);
}

static int make_folder(struct workspace *workspace, bool kept)
{
	const char *given = getenv("TMPDIR");
	char *parent = temporary_folder(given && *given ? given : (given = "/tmp"));
	char *dir = xasprintf("%s/spinctl-%s.XXXXXX", parent ?: given, kept ? "kept" : "pg");
	struct statvfs disk;
	int ret = EXIT_OK;

	if (parent && !statvfs(parent, &disk) && disk.f_flag & ST_NOEXEC)
		ret = failed(
			"%s is mounted noexec, so no server can be built there; TMPDIR chooses another folder",
			parent);
	else if (!parent || !mkdtemp(dir))
		ret = failed("cannot build in %s: %s; TMPDIR chooses another folder", given,
			     strerror(errno));
	free(parent);
	if (ret) {
		free(dir);
		return ret;
	}
	workspace->dir = dir;
	/* Other runs' keepers remove a workspace that is not locked. */
	workspace->lock_fd = open(dir, O_RDONLY | O_CLOEXEC);
	flock(workspace->lock_fd, LOCK_EX);
	return EXIT_OK;
}

/* If this fails, as it may in a container, so does starting the server, which then says why. */
static void let_nobody_in(const struct workspace *workspace)
{
	if (!fchown(workspace->lock_fd, -1, NOBODY_GID))
		fchmod(workspace->lock_fd, 0710);
}

static int start_keeper(struct workspace *workspace)
{
	char *script = xasprintf("%s/spinmod/pg/build/keeper", workspace->dir);
	const struct program program = { .argv = ARGV("bash", script, workspace->dir),
					 .dir = "/",
					 .detached = true };
	int error = child_start(&workspace->keeper, &program, NULL);

	free(script);
	return error ? failed("cannot run bash, which spinctl pg needs: %s", strerror(-error)) :
		       EXIT_OK;
}

/* Where the project's scripts keep their cache too. */
static char *cache_folder(void)
{
	static const char *const places[][2] = {
		{ "SPINMOD_CACHE", "pg" },
		{ "XDG_CACHE_HOME", "spinmod/pg" },
		{ "HOME", ".cache/spinmod/pg" },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(places); i++) {
		const char *top = getenv(places[i][0]);

		if (top && *top)
			return xasprintf("%s/%s/", top, places[i][1]);
	}
	return NULL;
}

static int link_cache(const struct workspace *workspace)
{
	char *dir = cache_folder(), *real;
	int ret = EXIT_OK;

	if (!dir)
		return failed("there is no HOME to keep the cache under; set SPINMOD_CACHE");
	make_parents(dir, 0700);
	real = mkdir(dir, 0700) && errno != EEXIST ? NULL : realpath(dir, NULL);
	if (!real || access(real, W_OK) || symlinkat(real, workspace->lock_fd, "cache"))
		ret = failed(
			"cannot keep the cache in %s: %s; SPINMOD_CACHE chooses another folder",
			dir, strerror(errno));
	free(real);
	free(dir);
	return ret;
}

static int fill(const struct workspace *workspace)
{
	char *carried = xasprintf("%s/spinmod", workspace->dir);
	int ret = carried_unpack(carried);

	free(carried);
	if (!ret &&
	    (mkdirat(workspace->lock_fd, "bin", 0700) || mkdirat(workspace->lock_fd, "tmp", 0700)))
		ret = failed("cannot build in %s: %s; TMPDIR chooses another folder",
			     workspace->dir, strerror(errno));
	return ret ?: link_cache(workspace);
}

int workspace_open(struct workspace *workspace)
{
	const char *keep = getenv("SPINMOD_KEEP");
	int ret;

	*workspace = (struct workspace){ .lock_fd = -1, .kept = keep && *keep };
	ret = make_folder(workspace, workspace->kept);
	if (!ret && !geteuid())
		let_nobody_in(workspace);
	ret = ret ?: fill(workspace);
	if (!ret && workspace->kept)
		note("keeping the builds in %s", workspace->dir);
	else if (!ret)
		ret = start_keeper(workspace);
	return ret;
}

void workspace_close(struct workspace *workspace)
{
	if (!workspace->dir)
		return;
	if (workspace->keeper.pid)
		child_wait(&workspace->keeper);
	else if (!workspace->kept)
		child_run(&(struct program){ .argv = ARGV("rm", "-rf", workspace->dir) }, NULL,
			  NULL, NULL);
	close(workspace->lock_fd);
	free(workspace->dir);
	workspace->dir = NULL;
}
