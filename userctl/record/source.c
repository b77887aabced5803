// SPDX-License-Identifier: GPL-2.0-only
/* Reads files of records, plain or compressed, within a limit on their size. */
#include <endian.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "userctl/base/memory.h"
#include "userctl/base/message.h"
#include "userctl/base/words.h"
#include "userctl/record/reader.h"
#include "userctl/record/source.h"

/* Records are read into memory.  The user may lift the limit. */
#define FILE_LIMIT "SPINMOD_MAX_FILE_MIB"
#define MOST_FILE_MIB (1 << 20)

/* zlib drops the piece in which it finds damage, so they are small. */
#define PIECE_BYTES 4096
/* How far into a file holds_records() looks. */
#define GLANCE_BYTES (1 << 20)

const struct packing packings[] = {
	{ ".gz", "\x1f\x8b", "zcat" },
	{ ".xz", "\xfd\x37zXZ", "xz -dc" },
	{ ".zst", "\x28\xb5\x2f\xfd", "zstd -dc" },
	{ ".bz2", "BZh", "bzip2 -dc" },
	{ ".zip", "PK\3\4", "unzip -p" },
};

struct source {
	struct reader reader;
	u64 bytes; /* of text */
	bool compressed;
	bool ours; /* it starts as a file does that spinctl wrote */
	bool whole_lines; /* it ends with a newline */
};

const struct packing *packing_by_name(const char *path)
{
	const char *suffix = strrchr(path, '.');
	size_t i;

	for (i = 0; suffix && i < ARRAY_SIZE(packings); i++)
		if (sm_same_name(suffix, packings[i].suffix))
			return &packings[i];
	return NULL;
}

static const struct packing *packing_by_start(const char *bytes, size_t len)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(packings); i++)
		if (len >= strlen(packings[i].magic) &&
		    !memcmp(bytes, packings[i].magic, strlen(packings[i].magic)))
			return &packings[i];
	return NULL;
}

/* Refuse the file @name if @bytes is more than the user allows. */
static int check_size(const char *name, u64 bytes)
{
	const char *asked = getenv(FILE_LIMIT);
	u64 mib = DEFAULT_FILE_MIB;

	if (asked && *asked && parse_count(FILE_LIMIT, asked, 1, MOST_FILE_MIB, &mib))
		return EXIT_BAD_INPUT;
	if (bytes <= mib << 20)
		return EXIT_OK;
	return bad_input("%s: too large; allowed: up to %llu MiB, unless %s is set higher", name,
			 mib, FILE_LIMIT);
}

static int refuse_packed(const char *name, const char *path, const struct packing *packing)
{
	struct sm_text word = { 0 };

	if (strcmp(path, "-") != 0)
		put_shell_word(&word, path, "");
	note("%s: compressed as %s; unpack it: %s%s | spinctl show -", name, packing->suffix,
	     packing->unpack, sm_text_str(&word));
	sm_text_free(&word);
	return EXIT_BAD_INPUT;
}

/* zlib passes over whatever follows a stream.  One ends with the length of its text. */
static bool ends_as_gzip(int fd, u64 text_bytes)
{
	struct stat status;
	u32 length;

	return fstat(fd, &status) ||
	       pread(fd, &length, sizeof(length), status.st_size - (off_t)sizeof(length)) < 0 ||
	       le32toh(length) <= text_bytes;
}

/* What is wrong with a file that has been read to its end, or NULL. */
static const char *stream_fault(const struct source *source, gzFile file, int fd)
{
	int error;

	gzerror(file, &error);
	if (error == Z_MEM_ERROR)
		out_of_memory();
	if (error == Z_ERRNO)
		return strerror(errno);
	if (error == Z_BUF_ERROR)
		return "truncated: its compressed data ends too soon";
	if (error != Z_OK)
		return "damaged: its compressed data cannot be read to the end";
	if (source->compressed && !ends_as_gzip(fd, source->bytes))
		return "something else follows its compressed data, and was not read";
	return NULL;
}

/* A piece at a time, so that the text around the records takes no memory.  Closes @fd. */
static int read_file(struct source *source, const char *path, int fd)
{
	struct reader *reader = &source->reader;
	gzFile file = gzdopen(fd, "r");
	const struct packing *packing;
	const char *fault = NULL;
	char piece[PIECE_BYTES];
	struct stat status;
	int ret, got;

	if (!file)
		out_of_memory();
	ret = fstat(fd, &status) ? EXIT_OK : check_size(reader->name, status.st_size);
	while (!ret && (got = gzread(file, piece, sizeof(piece))) > 0) {
		if (!source->bytes) {
			packing = packing_by_start(piece, got);
			if (packing) {
				ret = refuse_packed(reader->name, path, packing);
				break;
			}
			source->compressed = !gzdirect(file);
			source->ours = !memcmp(piece, SM_RECORD_MAGIC,
					       sm_min(got, strlen(SM_RECORD_MAGIC)));
		}
		source->bytes += got;
		source->whole_lines = piece[got - 1] == '\n';
		ret = check_size(reader->name, source->bytes);
		if (!ret)
			lines_feed(&reader->lines, piece, got);
	}
	if (!ret)
		fault = stream_fault(source, file, fd);
	reader->damaged |= !!fault;
	reader_finish(reader);
	if (fault && !reader->quiet)
		note("%s: %s", reader->name, fault);
	gzclose(file);
	return ret;
}

int records_load(struct records *records, const char *path)
{
	bool piped = !strcmp(path, "-");
	const char *name = piped ? "standard input" : path;
	int fd = piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	struct source source = { 0 };
	size_t before = records->count;

	if (fd < 0)
		return bad_input("%s: %s", name, strerror(errno));
	reader_init(&source.reader, records, name);
	if (read_file(&source, path, fd) || source.reader.damaged)
		return EXIT_BAD_INPUT;
	if (records->count == before)
		return bad_input("%s: no record here; one starts with '" SM_RECORD_MAGIC " %d'",
				 name, SM_RECORD_VERSION);
	return EXIT_OK;
}

int records_load_all(struct records *records, char *const *paths, int count)
{
	int ret = EXIT_OK, i;

	for (i = 0; i < count; i++)
		if (records_load(records, paths[i]))
			ret = EXIT_BAD_INPUT;
	return ret;
}

/* A descriptor, or -1.  Reading a pipe would take from it what is somebody else's. */
static int open_plain(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	errno = EINVAL;
	return S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

int records_resume(struct records *records, const char *path)
{
	struct source source = { 0 };
	size_t before = records->count;
	int fd;

	if (!path || !strcmp(path, "-"))
		return bad_input("--resume: needs -o FILE, where the records were being saved");
	fd = open_plain(path);
	if (fd < 0 && errno == ENOENT)
		return EXIT_OK;
	if (fd < 0)
		return bad_input("--resume: %s: %s", path,
				 errno == EINVAL ? "not a plain file" : strerror(errno));
	reader_init(&source.reader, records, path);
	if (read_file(&source, path, fd))
		return EXIT_BAD_INPUT;
	if (records->count == before && source.bytes && !source.ours)
		return bad_input("--resume: %s holds no records", path);
	if (source.reader.damaged)
		note("%s has only part of a record; that run will be made again", path);
	return EXIT_OK;
}

bool records_salvage(struct records *records, const char *path)
{
	struct source source = { 0 };
	int fd = open_plain(path);

	reader_init(&source.reader, records, path);
	source.reader.quiet = true;
	return fd >= 0 && !read_file(&source, path, fd) && !source.reader.damaged && source.ours &&
	       source.whole_lines && source.compressed == !!packing_by_name(path);
}

static void notice_header(struct line_splitter *lines, char *line)
{
	struct reader *reader = (struct reader *)lines;
	const char *header = line ? strstr(line, SM_RECORD_MAGIC " ") : NULL;

	if (header && !sm_parse_decimal(header + strlen(SM_RECORD_MAGIC " "), 0, &(u64){ 0 }))
		reader->state = READER_INSIDE;
}

bool holds_records(const char *path)
{
	struct reader reader = { .lines.take = notice_header };
	int fd = open_plain(path);
	bool packed;
	ssize_t got;
	char *bytes;

	if (fd < 0)
		return false;
	bytes = xcalloc(1, GLANCE_BYTES);
	got = read(fd, bytes, GLANCE_BYTES);
	packed = got > 0 && packing_by_start(bytes, got);
	if (got > 0)
		lines_feed(&reader.lines, bytes, got);
	free(bytes);
	close(fd);
	return packed || reader.state == READER_INSIDE;
}
