// SPDX-License-Identifier: GPL-2.0-only
/* Runs a program under a warden: a copy of spinctl that waits for either of them to end. */
#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "userctl/base/memory.h"
#include "userctl/base/words.h"
#include "userctl/pg/brood.h"

struct member {
	pid_t pid;
	pid_t parent;
	char state;
};

static bool read_member(const char *name, struct member *member)
{
	char path[NAME_MAX + 16], line[512];
	const char *rest;

	snprintf(path, sizeof(path), "/proc/%s/stat", name);
	if (!isdigit(*name) || !read_first_line(path, line, sizeof(line)))
		return false;
	/* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
	rest = strrchr(line, ')');
	if (!rest || strlen(rest) < 5)
		return false;
	*member = (struct member){ (pid_t)strtol(name, NULL, 10), (pid_t)strtol(rest + 4, NULL, 10),
				   rest[2] };
	return true;
}

/* The descendants of @root, parents first. */
static struct member *descendants(pid_t root, size_t *count)
{
	DIR *proc = opendir("/proc");
	struct member *all = NULL, member;
	const struct dirent *entry;
	size_t total = 0, next, i;

	while (proc && (entry = readdir(proc))) {
		if (!read_member(entry->d_name, &member))
			continue;
		all = room_for_one(all, total, sizeof(*all));
		all[total++] = member;
	}
	if (proc)
		closedir(proc);
	for (*count = 0, next = 0;; root = all[next++].pid) {
		for (i = *count; i < total; i++) {
			if (all[i].parent != root)
				continue;
			member = all[i];
			all[i] = all[*count];
			all[(*count)++] = member;
		}
		if (next == *count)
			return all;
	}
}

/* A postmaster that is killed leaves a segment that nobody uses. */
static void remove_segments(pid_t creator, time_t since)
{
	struct shmid_ds segment;
	struct shm_info info;
	int last = shmctl(0, SHM_INFO, (void *)&info), i;

	for (i = 0; i <= last; i++) {
		int id = shmctl(i, SHM_STAT, &segment);

		if (id >= 0 && segment.shm_cpid == creator && segment.shm_ctime >= since)
			shmctl(id, IPC_RMID, NULL);
	}
}

static void kill_all(time_t since)
{
	size_t count, i;
	pid_t pid;

	/* One may fork as it is killed.  The orphan comes to us, and the next turn finds it. */
	while ((pid = waitpid(-1, NULL, WNOHANG)) >= 0) {
		struct member *members;

		if (pid)
			continue;
		members = descendants(getpid(), &count);
		for (i = 0; i < count; i++)
			kill(members[i].pid, SIGKILL);
		for (i = 0; i < count; i++) {
			waitpid(members[i].pid, NULL, 0);
			remove_segments(members[i].pid, since);
		}
		free(members);
	}
}

/* PGDATA, PGPORT and the like are meant for the user's own servers. */
static void forget_postgres(void)
{
	char **from, **to = environ;

	for (from = environ; *from; from++)
		if (strncmp(*from, "PG", 2) != 0)
			*to++ = *from;
	*to = NULL;
}

/* Returns only on failure, with errno set. */
static void become(const struct brood_program *what)
{
	const struct rlimit no_core = { 0, 0 };
	const char *const *change;
	int copies[BROOD_FDS], i;
	sigset_t none;

	for (i = 0; i < BROOD_FDS; i++)
		copies[i] = fcntl(what->fds[i], F_DUPFD_CLOEXEC, BROOD_FDS);
	for (i = 0; i < BROOD_FDS; i++)
		if (dup2(copies[i], i) < 0)
			return;
	forget_postgres();
	for (change = what->program.env; *change; change++)
		putenv((char *)*change);
	setrlimit(RLIMIT_CORE, &no_core);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (what->uid && (setgroups(0, NULL) || setgid(what->gid) || setuid(what->uid)))
		return;
	if (!prctl(PR_SET_PDEATHSIG, SIGKILL) && !chdir(what->program.dir))
		execv(what->program.argv[0], (char *const *)what->program.argv);
}

/* Until the program ends, or has had its grace after SIGTERM.  Returns its status. */
static int await_program(pid_t first, int grace_ms)
{
	const struct timespec grace = { grace_ms / 1000, grace_ms % 1000 * SM_NS_PER_MS };
	bool ending = false;
	sigset_t awaited;
	int status;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGINT);
	sigaddset(&awaited, SIGTERM);
	while (waitpid(first, &status, WNOHANG) != first) {
		int number = sigtimedwait(&awaited, NULL, ending ? &grace : NULL);

		if (number < 0 && errno == EAGAIN)
			return 128 + SIGKILL;
		if (number == SIGINT)
			kill(first, SIGINT);
		ending |= number == SIGTERM;
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Under a name and in a session of its own, so that what kills spinctl spares it. */
static int ward(const struct brood_program *what, pid_t parent, int report)
{
	time_t since = time(NULL) - 1;
	pid_t first;
	int status;

	setsid();
	prctl(PR_SET_NAME, "pg-warden");
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) || prctl(PR_SET_PDEATHSIG, SIGTERM) ||
	    getppid() != parent)
		return BROOD_CANNOT_RUN;
	first = fork();
	if (!first) {
		become(what);
		dprintf(what->fds[2], "FATAL: cannot run %s: %s\n", what->program.argv[0],
			strerror(errno));
		_exit(BROOD_CANNOT_RUN);
	}
	if (first < 0)
		return BROOD_CANNOT_RUN;
	status = write(report, &first, sizeof(first)) < 0 ? BROOD_CANNOT_RUN :
							    await_program(first, what->grace_ms);
	kill_all(since);
	remove_segments(first, since);
	return status;
}

int brood_start(struct brood *brood, const struct brood_program *what)
{
	pid_t parent = getpid();
	int report[2], error;
	sigset_t all, old;

	signal(SIGCHLD, SIG_DFL);
	if (pipe2(report, O_CLOEXEC))
		return -errno;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	brood->warden = fork();
	if (!brood->warden)
		_exit(ward(what, parent, report[1]));
	error = errno;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	close(report[1]);
	brood->ended = report[0];
	if (brood->warden < 0) {
		brood->warden = 0;
		close(report[0]);
		return -error;
	}
	if (TEMP_FAILURE_RETRY(read(report[0], &brood->first, sizeof(brood->first))) > 0)
		return 0;
	brood_end(brood);
	return -EAGAIN;
}

void brood_interrupt(const struct brood *brood)
{
	kill(brood->warden, SIGINT);
}

size_t brood_signal(const struct brood *brood, int number)
{
	size_t count, i;
	struct member *members = descendants(brood->warden, &count);

	for (i = 0; i < count; i++)
		kill(members[i].pid, number);
	free(members);
	return count;
}

bool brood_busy(const struct brood *brood)
{
	size_t count, i;
	struct member *members = descendants(brood->warden, &count);
	bool busy = false;

	for (i = 0; i < count; i++)
		busy |= members[i].state == 'R' || members[i].state == 'D';
	free(members);
	return busy;
}

int brood_end(struct brood *brood)
{
	int status = 0;

	if (!brood->warden)
		return 0;
	kill(brood->warden, SIGTERM);
	TEMP_FAILURE_RETRY(waitpid(brood->warden, &status, 0));
	close(brood->ended);
	*brood = (struct brood){ 0 };
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
