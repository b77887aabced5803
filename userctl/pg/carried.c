// SPDX-License-Identifier: GPL-2.0-only
/* Holds the files that mk/pg.mk packs: a name and its contents in turn, each ending with NUL. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/pg/carried.h"

asm(".pushsection .rodata\n"
    "carried_start: .incbin \"" PG_CARRIED "\"\n"
    "carried_end:\n"
    ".popsection");

extern const char carried_start[] __attribute__((__visibility__("hidden")));
extern const char carried_end[] __attribute__((__visibility__("hidden")));

void make_parents(char *path, mode_t mode)
{
	char *slash;

	for (slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, mode);
		*slash = '/';
	}
}

static int write_file(char *path, const char *contents)
{
	int fd, error;

	make_parents(path, 0755);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		  strncmp(contents, "#!", 2) ? 0644 : 0755);
	error = fd < 0 || dprintf(fd, "%s", contents) < 0 ? errno : 0;
	if (fd >= 0 && close(fd))
		error = errno;
	if (error)
		return failed("cannot write %s: %s; TMPDIR chooses another folder", path,
			      strerror(error));
	return EXIT_OK;
}

int carried_unpack(const char *dir)
{
	const char *name = carried_start;
	int ret = EXIT_OK;

	while (name != carried_end && !ret) {
		const char *contents = name + strlen(name) + 1;
		char *path = xasprintf("%s/%s", dir, name);

		ret = write_file(path, contents);
		free(path);
		name = contents + strlen(contents) + 1;
	}
	return ret;
}
