// SPDX-License-Identifier: GPL-2.0-only
/* Starts and stops a side's servers, talks to them, and loses patience with them. */
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#include "userctl/base/memory.h"
#include "userctl/base/signals.h"
#include "userctl/pg/cluster.h"
#include "userctl/pg/places.h"

/* Only waits that time out count against a server, so Ctrl-Z does not. */
#define LOOK_MS 250
/* It hangs if all its processes have slept for this long, or it has been silent for that. */
#define ASLEEP_MS 8000
#define SILENT_MS 120000
/* A process that has not said where it is by then has blocked the signal, or is gone. */
#define ANSWER_MS 20
#define ANSWER_TRIES 25
/* Killed in its first moments, initdb would leave POSIX shared memory. */
#define INITDB_GRACE_MS 1000
/* With less room than this, a server's failure is taken to be the disk's. */
#define LEAST_FREE_BYTES (1 << 20)
/* The server's own background workers and connections, beside ours. */
#define SPARE_WORKERS 9
#define SPARE_CONNECTIONS 10
#define USUAL_CONNECTIONS 100
/* By its number, since a static program cannot look users up. */
#define NOBODY 65534

static const char *const common_settings[] = {
	"listen_addresses=",
	"port=5432",
	/* The data folder, by a name that always fits in a socket's address. */
	"unix_socket_directories=.",
	"shared_preload_libraries=spinmod",
	"restart_after_crash=off",
	"log_min_messages=warning",
	"fsync=off",
	"autovacuum=off",
};

/* Small, since each restart faults the buffers in again, and wal-insert must fit on the disk. */
static const char *const operation_settings[] = {
	"shared_buffers=16MB",	"wal_buffers=4MB",     "min_wal_size=128MB",
	"max_wal_size=128MB",	"log_checkpoints=off", "checkpoint_completion_target=0",
	"checkpoint_warning=0",
};

static bool machine_fails(struct cluster_failure *failure, int error, const char *what)
{
	failure->error = error;
	sm_fail(&failure->reason, "cannot %s: %s", what, strerror(error));
	return false;
}

/* PostgreSQL refuses to run as root. */
static void choose_user(uid_t *uid, gid_t *gid)
{
	*uid = geteuid() ? 0 : NOBODY;
	*gid = NOBODY;
}

static bool make_folder(struct cluster *cluster, struct cluster_failure *failure)
{
	char *data = xasprintf("%s/server/data", cluster->dir);
	struct sockaddr_un address;
	uid_t uid;
	gid_t gid;

	choose_user(&uid, &gid);
	if (mkdir(data, 0700) || (uid && chown(data, uid, gid)) ||
	    (cluster->data_fd = open(data, O_PATH | O_CLOEXEC)) < 0) {
		free(data);
		return machine_fails(failure, errno, "make the server's data folder");
	}
	cluster->data = data;
	if (strlen(data) + sizeof("/.s.PGSQL.5432") <= sizeof(address.sun_path))
		cluster->socket_dir = xasprintf("%s", data);
	else
		cluster->socket_dir = xasprintf("/proc/%d/fd/%d", getpid(), cluster->data_fd);
	return true;
}

static int shared_file(const char *name)
{
	int fd = memfd_create(name, MFD_CLOEXEC);

	if (fd >= 0)
		fcntl(fd, F_SETFL, O_APPEND);
	return fd;
}

/* It lasts as long as spinctl, since the sides must meet the same physical lines. */
static int locks_file(void)
{
	static int fd = -1;

	if (fd < 0)
		fd = memfd_create("locks", MFD_CLOEXEC);
	return fd < 0 || ftruncate(fd, SM_PG_MAX_NODES * SM_PG_LOCKS_BYTES) ? -1 : fd;
}

static void close_files(struct cluster *cluster)
{
	close(cluster->channel);
	close(cluster->log);
	close(cluster->places);
}

static bool launch(struct cluster *cluster, const char *const *argv, int grace_ms,
		   struct cluster_failure *failure)
{
	const struct cluster_use *use = &cluster->use;
	char *env[] = { xasprintf("LC_ALL=C"),
			xasprintf(SM_PG_OPERATION_VARIABLE "=%s", use->op ? use->op->name : ""),
			xasprintf(SM_PG_BACKENDS_VARIABLE "=%u", use->backends), NULL };
	struct brood_program what = { .grace_ms = grace_ms };
	int pair[2] = { -1, -1 }, null = open("/dev/null", O_RDONLY | O_CLOEXEC), ret;
	size_t i;

	what.program = (struct program){ argv, (const char *const *)env, cluster->data, true };
	choose_user(&what.uid, &what.gid);
	cluster->log = shared_file("log");
	cluster->places = shared_file("places");
	ret = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair);
	cluster->channel = pair[0];
	what.fds[STDIN_FILENO] = null;
	what.fds[STDOUT_FILENO] = what.fds[STDERR_FILENO] = cluster->log;
	what.fds[SM_PG_CHANNEL_FD] = pair[1];
	what.fds[SM_PG_PLACES_FD] = cluster->places;
	what.fds[SM_PG_LOCKS_FD] = locks_file();
	if (ret || null < 0 || cluster->log < 0 || cluster->places < 0 ||
	    what.fds[SM_PG_LOCKS_FD] < 0)
		ret = -errno;
	else
		ret = brood_start(&cluster->brood, &what);
	close(pair[1]);
	close(null);
	for (i = 0; env[i]; i++)
		free(env[i]);
	if (ret)
		close_files(cluster);
	return !ret || machine_fails(failure, -ret, "start a server");
}

void cluster_kill(struct cluster *cluster)
{
	if (!cluster->brood.warden)
		return;
	brood_end(&cluster->brood);
	close_files(cluster);
}

static void read_file(int fd, struct sm_text *text)
{
	char chunk[16384];
	ssize_t got;

	while ((got = pread(fd, chunk, sizeof(chunk), (off_t)text->len)) > 0 && !text->failed)
		sm_text_append(text, chunk, got);
}

/* The first line of the log that tells of trouble. */
static void quote_log(const struct cluster *cluster, struct sm_error *err)
{
	static const char *const marks[] = {
		"TRAP: ", "PANIC: ", "FATAL: ", "error: ", "terminated by signal", "could not fork"
	};
	struct sm_text log = { 0 };
	char *rest, *line;
	size_t i;

	read_file(cluster->log, &log);
	for (rest = log.data; (line = strsep(&rest, "\n"));) {
		for (i = 0; i < ARRAY_SIZE(marks) && !strstr(line, marks[i]); i++)
			;
		if (i == ARRAY_SIZE(marks))
			continue;
		/* Without the time and the process's id. */
		if (isdigit(*line) && strstr(line, "] "))
			line = strstr(line, "] ") + 2;
		sm_fail_more(err, ". The server's log says: %.200s", line);
		break;
	}
	sm_text_free(&log);
}

char *cluster_program(const struct cluster *cluster, u32 order)
{
	return xasprintf("%s/install/bin/postgres-%u", cluster->dir, order);
}

static size_t count_places(const struct cluster *cluster)
{
	struct stat file;

	return fstat(cluster->places, &file) ? 0 : file.st_size / sizeof(struct sm_pg_place);
}

void cluster_abandon(struct cluster *cluster, struct sm_error *err)
{
	struct sm_text places = { 0 };
	size_t asked, tries;
	char *program;

	if (!cluster->brood.warden)
		return;
	/* Before the question, which kills initdb and its shells. */
	quote_log(cluster, err);
	asked = brood_signal(&cluster->brood, SM_PG_PLACE_SIGNAL);
	for (tries = 0; tries < ANSWER_TRIES + asked / 8 && count_places(cluster) < asked; tries++)
		poll(NULL, 0, ANSWER_MS);
	read_file(cluster->places, &places);
	cluster_kill(cluster);
	program = cluster_program(cluster, cluster->use.order);
	if (places.len)
		places_say((const void *)places.data, places.len / sizeof(struct sm_pg_place),
			   program, err);
	sm_text_free(&places);
	free(program);
}

static bool fails(struct cluster *cluster, enum sm_status status, const char *reason,
		  struct cluster_failure *failure)
{
	struct statvfs disk;

	failure->status = status;
	sm_fail(&failure->reason, "%s", reason);
	if (interrupted()) {
		failure->status = SM_STATUS_ABORTED;
		sm_fail(&failure->reason, "interrupted by a signal");
		cluster_kill(cluster);
	} else if (!statvfs(cluster->dir, &disk) &&
		   disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES) {
		machine_fails(failure, ENOSPC, "keep the server's data in $TMPDIR");
		cluster_kill(cluster);
	}
	cluster_abandon(cluster, &failure->reason);
	return false;
}

/* False if the server hangs, or the user has had enough. */
static bool await_input(const struct cluster *cluster, int fd)
{
	struct pollfd input = { .fd = fd, .events = POLLIN };
	int silent_ms = 0, asleep_ms = 0, ready;

	while (!interrupted() && asleep_ms < ASLEEP_MS && silent_ms < SILENT_MS) {
		ready = poll(&input, 1, LOOK_MS);
		if (ready > 0)
			return true;
		if (ready < 0)
			continue;
		silent_ms += LOOK_MS;
		asleep_ms = brood_busy(&cluster->brood) ? 0 : asleep_ms + LOOK_MS;
	}
	return false;
}

static bool receive(struct cluster *cluster, void *data, size_t bytes, const char *when,
		    struct cluster_failure *failure)
{
	struct sm_error what;

	while (bytes) {
		bool hangs = !await_input(cluster, cluster->channel);
		ssize_t got = hangs ? 0 : read(cluster->channel, data, bytes);

		if (got <= 0) {
			sm_fail(&what, "the server %s %s", hangs ? "hung" : "ended", when);
			return fails(cluster, hangs ? SM_STATUS_STUCK : SM_STATUS_ABORTED,
				     what.text, failure);
		}
		data = (char *)data + got;
		bytes -= got;
	}
	return true;
}

static bool await_reply(struct cluster *cluster, struct sm_pg_reply *reply, struct sm_text *text,
			const char *when, struct cluster_failure *failure)
{
	char chunk[16384];
	size_t part;

	do {
		if (!receive(cluster, reply, sizeof(*reply), when, failure))
			return false;
	} while (reply->kind == SM_PG_ALIVE);
	sm_text_truncate(text, 0);
	while (text->len < reply->bytes) {
		part = sm_min(reply->bytes - text->len, sizeof(chunk));
		if (!receive(cluster, chunk, part, when, failure))
			return false;
		sm_text_append(text, chunk, part);
		if (text->failed)
			out_of_memory();
	}
	return reply->kind != SM_PG_FAILED ||
	       fails(cluster, reply->code, sm_text_str(text), failure);
}

bool cluster_ask(struct cluster *cluster, const struct sm_text *request, struct sm_pg_reply *reply,
		 struct sm_text *text, struct cluster_failure *failure)
{
	size_t sent = 0;
	ssize_t part = 0;

	/* If the server has gone, the wait for its reply says why. */
	while (request && sent < request->len && (part >= 0 || errno == EINTR)) {
		part = send(cluster->channel, request->data + sent, request->len - sent,
			    MSG_NOSIGNAL);
		sent += part > 0 ? part : 0;
	}
	return await_reply(cluster, reply, text, "in a round", failure);
}

/* Run one of the side's programs to its end.  @failed: the reason, if its status is not 0. */
static bool run_program(struct cluster *cluster, const char *const *argv, const char *failed,
			struct cluster_failure *failure)
{
	int status;

	if (!launch(cluster, argv, INITDB_GRACE_MS, failure))
		return false;
	if (!await_input(cluster, cluster->brood.ended))
		return fails(cluster, SM_STATUS_STUCK, "the server hung in initdb", failure);
	status = brood_end(&cluster->brood);
	if (status == BROOD_CANNOT_RUN) {
		failure->error = EACCES;
		sm_fail(&failure->reason, "cannot start a server%s",
			geteuid() ? "" : " as the user nobody, who must be able to enter $TMPDIR");
	} else if (status) {
		fails(cluster, SM_STATUS_ABORTED, failed, failure);
	}
	if (status)
		quote_log(cluster, &failure->reason);
	close_files(cluster);
	return !status;
}

struct arguments {
	char **items; /* ends with NULL */
	size_t count;
};

/* Takes @item over. */
static void add_argument(struct arguments *args, char *item)
{
	args->items = xreallocarray(args->items, args->count + 2, sizeof(item));
	args->items[args->count++] = item;
	args->items[args->count] = NULL;
}

static void add_settings(struct arguments *args, const char *const *settings, size_t count)
{
	while (count--)
		add_argument(args, xasprintf("--%s", *settings++));
}

static void free_arguments(struct arguments *args)
{
	while (args->count)
		free(args->items[--args->count]);
	free(args->items);
}

/* The user's settings come last, and so win.  With @only_check, the server reads them and ends. */
static struct arguments server_arguments(const struct cluster *cluster, bool only_check)
{
	const struct cluster_use *use = &cluster->use;
	struct arguments args = { 0 };

	add_argument(&args, cluster_program(cluster, use->order));
	if (only_check)
		add_argument(&args, xasprintf("-Cport"));
	add_argument(&args, xasprintf("-D%s", cluster->data));
	add_settings(&args, common_settings, ARRAY_SIZE(common_settings));
	if (use->op)
		add_settings(&args, operation_settings, ARRAY_SIZE(operation_settings));
	add_argument(&args, xasprintf("--max_worker_processes=%u",
				      SPARE_WORKERS + (use->op ? use->backends : 0)));
	add_argument(&args, xasprintf("--max_connections=%llu",
				      sm_max(USUAL_CONNECTIONS,
					     use->op ? 0 : use->backends + SPARE_CONNECTIONS)));
	add_settings(&args, (const char *const *)cluster->settings.items, cluster->settings.count);
	return args;
}

/* A setting that the server refuses is the user's mistake, and no verdict on the side. */
static bool check_settings(struct cluster *cluster, struct cluster_failure *failure)
{
	struct arguments args = server_arguments(cluster, true);
	bool well = run_program(cluster, (const char *const *)args.items, "--setting: refused",
				failure);

	if (!well && !failure->error && !interrupted())
		failure->error = EINVAL;
	free_arguments(&args);
	return well;
}

static bool initialize(struct cluster *cluster, struct cluster_failure *failure)
{
	char *initdb = xasprintf("%s/install/bin/initdb", cluster->dir);
	u32 order = cluster->use.order;
	bool well = cluster->data || make_folder(cluster, failure);

	/* initdb runs the first order. */
	cluster->use.order = 0;
	if (well && !cluster->initialized)
		well = run_program(cluster,
				   ARGV(initdb, "--no-sync", "--no-locale", "--encoding=UTF8",
					"--auth=trust", "-U", CLUSTER_USER, "-D", cluster->data),
				   "the server failed in initdb", failure);
	if (well && !cluster->initialized) {
		cluster->initialized = true;
		well = !cluster->settings.count || check_settings(cluster, failure);
	}
	cluster->use.order = order;
	free(initdb);
	return well;
}

static bool start(struct cluster *cluster, struct cluster_failure *failure)
{
	struct arguments args = server_arguments(cluster, false);
	struct sm_text text = { 0 };
	struct sm_pg_reply reply;
	bool well = launch(cluster, (const char *const *)args.items, 0, failure) &&
		    await_reply(cluster, &reply, &text, "as it started", failure);

	sm_text_free(&text);
	free_arguments(&args);
	return well;
}

bool cluster_ensure(struct cluster *cluster, const struct cluster_use *use, bool *fresh,
		    struct cluster_failure *failure)
{
	*fresh = !cluster->brood.warden || cluster->use.order != use->order ||
		 cluster->use.op != use->op || cluster->use.backends != use->backends;
	if (!*fresh)
		return true;
	cluster_stop(cluster);
	cluster->use = *use;
	return initialize(cluster, failure) && start(cluster, failure);
}

void cluster_stop(struct cluster *cluster)
{
	if (!cluster->brood.warden)
		return;
	brood_interrupt(&cluster->brood);
	await_input(cluster, cluster->brood.ended);
	cluster_kill(cluster);
}

void cluster_free(struct cluster *cluster)
{
	cluster_kill(cluster);
	if (cluster->data)
		close(cluster->data_fd);
	free(cluster->data);
	free(cluster->socket_dir);
	settings_free(&cluster->settings);
}
