// SPDX-License-Identifier: GPL-2.0-only
/* Knows each architecture's atomics, fences, accesses and branches by their mnemonics. */
#include <regex.h>

#include "userctl/base/index.h"
#include "userctl/base/memory.h"
#include "userctl/pg/listing.h"

#define SEQUENTIAL (RELEASE | ACQUIRE | STORE_LOAD)

/* The first that matches a mnemonic counts.  A fence's operands are part of its mnemonic. */
struct rule {
	const char *pattern;
	enum instruction_kind kind;
	unsigned int order;
};

#define LSE "(swp|casp?|(ld|st)(add|clr|eor|set|[su]max|[su]min))"

static const struct rule arm64_rules[] = {
	{ LSE "al[bh]?", INSN_ATOMIC, SEQUENTIAL },
	{ LSE "a[bh]?", INSN_ATOMIC, ACQUIRE },
	{ LSE "l[bh]?", INSN_ATOMIC, RELEASE },
	{ LSE "[bh]?", INSN_ATOMIC, 0 },
	{ "ldax[rp][bh]?", INSN_LOAD_LINKED, ACQUIRE },
	{ "ldx[rp][bh]?", INSN_LOAD_LINKED, 0 },
	{ "stlx[rp][bh]?", INSN_STORE_CONDITIONAL, RELEASE },
	{ "stx[rp][bh]?", INSN_STORE_CONDITIONAL, 0 },
	{ "lda(r|pr|pur).*", INSN_LOAD, ACQUIRE },
	{ "stl(r|ur).*", INSN_STORE, RELEASE },
	{ "ld.*", INSN_LOAD, 0 },
	{ "st.*", INSN_STORE, 0 },
	{ "d[ms]b (ish|osh|sy)", INSN_FENCE, FULL_FENCE },
	{ "d[ms]b (ish|osh)?ld", INSN_FENCE, LOAD_LOAD | LOAD_STORE },
	{ "d[ms]b (ish|osh)?st", INSN_FENCE, STORE_STORE },
	{ "d[ms]b .*", INSN_FENCE, 0 }, /* it does not reach other CPUs */
	{ "b", INSN_JUMP, 0 },
	{ "b\\..*|[ct]bn?z", INSN_BRANCH, 0 },
	{ "ret.*|br", INSN_RETURN, 0 },
	{ .pattern = NULL },
};

static const struct rule ppc64le_rules[] = {
	{ "l[bhwdq]arx", INSN_LOAD_LINKED, 0 },
	{ "st[bhwdq]cx\\.", INSN_STORE_CONDITIONAL, 0 },
	{ "(hw|pte)?sync", INSN_FENCE, FULL_FENCE },
	{ "lwsync", INSN_FENCE, FULL_FENCE & ~STORE_LOAD },
	{ "eieio", INSN_FENCE, STORE_STORE },
	/* After a branch that depends on a load, which is how it is always used. */
	{ "isync", INSN_FENCE, ACQUIRE },
	{ "l[bhwdfqvx].*", INSN_LOAD, 0 },
	{ "st.*", INSN_STORE, 0 },
	{ "b", INSN_JUMP, 0 },
	{ "blr|bctr", INSN_RETURN, 0 },
	{ "b.+lr[+-]?", INSN_RETURN_IF, 0 },
	{ "b(eq|ne|lt|le|gt|ge|so|ns|dn?z|c)[+-]?", INSN_BRANCH, 0 },
	{ .pattern = NULL },
};

static const struct rule riscv64_rules[] = {
	{ "amo.*\\.aqrl", INSN_ATOMIC, SEQUENTIAL },
	{ "amo.*\\.aq", INSN_ATOMIC, ACQUIRE },
	{ "amo.*\\.rl", INSN_ATOMIC, RELEASE },
	{ "amo.*", INSN_ATOMIC, 0 },
	{ "lr\\..\\.aqrl", INSN_LOAD_LINKED, SEQUENTIAL },
	{ "lr\\..\\.aq", INSN_LOAD_LINKED, ACQUIRE },
	{ "lr\\..*", INSN_LOAD_LINKED, 0 },
	{ "sc\\..\\.aqrl", INSN_STORE_CONDITIONAL, RELEASE | ACQUIRE },
	{ "sc\\..\\.rl", INSN_STORE_CONDITIONAL, RELEASE },
	{ "sc\\..\\.aq", INSN_STORE_CONDITIONAL, ACQUIRE }, /* where gcc 12 puts it */
	{ "sc\\..*", INSN_STORE_CONDITIONAL, 0 },
	{ "fence|fence i?o?rw,i?o?rw", INSN_FENCE, FULL_FENCE },
	{ "fence\\.tso", INSN_FENCE, FULL_FENCE & ~STORE_LOAD },
	{ "fence i?o?rw,i?o?w", INSN_FENCE, LOAD_STORE | STORE_STORE },
	{ "fence i?o?rw,i?o?r", INSN_FENCE, LOAD_LOAD | STORE_LOAD },
	{ "fence i?o?r,i?o?rw", INSN_FENCE, LOAD_LOAD | LOAD_STORE },
	{ "fence i?o?w,i?o?rw", INSN_FENCE, STORE_LOAD | STORE_STORE },
	{ "fence i?o?r,i?o?r", INSN_FENCE, LOAD_LOAD },
	{ "fence i?o?r,i?o?w", INSN_FENCE, LOAD_STORE },
	{ "fence i?o?w,i?o?r", INSN_FENCE, STORE_LOAD },
	{ "fence i?o?w,i?o?w", INSN_FENCE, STORE_STORE },
	{ "f?l[bhwd]u?", INSN_LOAD, 0 },
	{ "f?s[bhwd]", INSN_STORE, 0 },
	{ "j", INSN_JUMP, 0 },
	{ "b(eq|ne|lt|le|gt|ge)[uz]?", INSN_BRANCH, 0 },
	{ "ret|jr", INSN_RETURN, 0 },
	{ .pattern = NULL },
};

static const struct dialect {
	const char *arch;
	const struct rule *rules;
	const char *stack; /* in an operand that no other CPU can see */
} dialects[] = {
	{ "arm64", arm64_rules, "[sp" },
	{ "ppc64le", ppc64le_rules, "(r1)" },
	{ "riscv64", riscv64_rules, "(sp)" },
};

static const char *const operations[] = { "add", "and", "clr", "eor", "xor", "or",
					  "set", "sw",	"cas", "max", "min" };

struct reader {
	struct listing *listing;
	const struct dialect *dialect;
	regex_t *patterns;
	struct index mnemonics;
	const struct rule **rule_of; /* each of them: patterns are slow */
	struct index statics; /* as "OBJECT NAME" */
	size_t nr_statics;
	struct routine *routine;
	const char *object, *file;
	unsigned int line;
};

unsigned int fence_releases(unsigned int order)
{
	return (order & LOAD_STORE ? AFTER_LOADS : 0) | (order & STORE_STORE ? AFTER_STORES : 0);
}

unsigned int fence_acquires(unsigned int order)
{
	return (order & LOAD_LOAD ? BEFORE_LOADS : 0) | (order & LOAD_STORE ? BEFORE_STORES : 0) |
	       (order & ACQUIRE);
}

static const char *keep(struct listing *listing, const char *text, size_t len)
{
	listing->strings = room_for_one(listing->strings, listing->nr_strings, sizeof(char *));
	return listing->strings[listing->nr_strings++] = xasprintf("%.*s", (int)len, text);
}

static const struct rule *rule_for(struct reader *reader, const char *mnemonic)
{
	size_t known = reader->mnemonics.count, i = 0;
	size_t number = index_number(&reader->mnemonics, "%s", mnemonic);

	if (number == known) {
		while (reader->dialect->rules[i].pattern &&
		       regexec(&reader->patterns[i], mnemonic, 0, NULL, 0))
			i++;
		reader->rule_of = room_for_one(reader->rule_of, known, sizeof(void *));
		reader->rule_of[number] = &reader->dialect->rules[i];
	}
	return reader->rule_of[number];
}

/* The address in "x0, 1c <f+0x1c>". */
static u64 branch_target(const char *operands)
{
	const char *at = strstr(operands, " <");

	while (at && at > operands && isxdigit((unsigned char)at[-1]))
		at--;
	return at ? strtoull(at, NULL, 16) : ~0ULL;
}

static void read_instruction(struct reader *reader, u64 address, const char *text)
{
	int len = (int)strcspn(text, " \t");
	const char *operands = text + len + strspn(text + len, " \t");
	bool whole = *operands && (!strncmp(text, "dmb", 3) || !strncmp(text, "dsb", 3) ||
				   !strncmp(text, "fence", 5));
	char *mnemonic = xasprintf("%.*s%s%s", len, text, whole ? " " : "", whole ? operands : "");
	const struct rule *rule = rule_for(reader, mnemonic);
	struct routine *routine = reader->routine;
	struct instruction insn = {
		.kind = rule->kind,
		.order = rule->order,
		.text = mnemonic,
		.file = reader->file,
		.line = reader->line,
		.address = address,
		.target = branch_target(operands),
	};
	size_t i;

	if ((insn.kind == INSN_LOAD || insn.kind == INSN_STORE) && !insn.order &&
	    strstr(operands, reader->dialect->stack))
		insn.kind = INSN_OTHER;
	for (i = 0; i < ARRAY_SIZE(operations) && insn.kind == INSN_ATOMIC && !insn.operation; i++)
		if (strstr(mnemonic, operations[i]))
			insn.operation = operations[i];
	routine->code = room_for_one(routine->code, routine->count, sizeof(insn));
	routine->code[routine->count++] = insn;
}

/* It belongs to the instruction before it. */
static void read_relocation(struct instruction *insn, const char *type)
{
	const char *symbol = strchrnul(type, '\t'), *name = symbol + !!*symbol;

	/* The compiler is free to move the load of an address or a constant past a fence. */
	if (insn->kind == INSN_LOAD && (strstr(type, "GOT") || !strncmp(name, ".toc", 4) ||
					!strncmp(name, ".rodata", 7) || !strncmp(name, ".LC", 3)))
		insn->kind = INSN_OTHER;
	if (!strstr(type, "_CALL") && !strstr(type, "_REL24"))
		return;
	if (!strncmp(name, ".text.", 6))
		name = strrchr(name, '.') + 1;
	free(insn->text);
	insn->text = xasprintf("%.*s", (int)strcspn(name, ".+"), name);
	insn->kind = INSN_CALL;
	/* The library's, for a width that has no instruction. */
	if (!strncmp(name, "__sync_", 7) || !strncmp(name, "__atomic_", 9)) {
		insn->kind = INSN_ATOMIC;
		insn->order = SEQUENTIAL;
	}
}

static void absorb(struct instruction *atomic, struct instruction *part, unsigned int order)
{
	char *text = part < atomic ? xasprintf("%s; %s", part->text, atomic->text) :
				     xasprintf("%s; %s", atomic->text, part->text);

	free(atomic->text);
	atomic->text = text;
	atomic->order |= order;
	if (part->kind == INSN_FENCE)
		atomic->fenced |= part->order & FULL_FENCE;
	part->kind = INSN_OTHER;
	part->order = 0;
}

struct instruction *routine_neighbour(const struct routine *routine, size_t at, int step)
{
	while ((at += step) < routine->count) {
		enum instruction_kind kind = routine->code[at].kind;

		if (kind != INSN_OTHER && kind != INSN_BRANCH && kind != INSN_JUMP)
			return &routine->code[at];
	}
	return NULL;
}

/* One that came from the same builtin or asm statement. */
static bool is_own_fence(const struct instruction *atomic, const struct instruction *fence)
{
	return fence && fence->kind == INSN_FENCE && fence->file && atomic->file &&
	       fence->line == atomic->line && !strcmp(fence->file, atomic->file);
}

static void join_atomic(struct routine *routine, size_t at)
{
	struct instruction *insn = &routine->code[at], *next = routine_neighbour(routine, at, 1);
	struct instruction *last = routine_neighbour(routine, at, -1);

	if (insn->kind == INSN_STORE_CONDITIONAL)
		insn->kind = INSN_STORE;
	if (insn->kind == INSN_LOAD_LINKED) {
		bool paired = next && next->kind == INSN_STORE_CONDITIONAL;

		insn->kind = paired ? INSN_ATOMIC : INSN_LOAD;
		if (paired)
			absorb(insn, next, next->order);
		next = routine_neighbour(routine, at, 1);
	}
	if (insn->kind != INSN_ATOMIC)
		return;
	if (is_own_fence(insn, last))
		absorb(insn, last, fence_releases(last->order) | (last->order & STORE_LOAD));
	if (!(insn->order & ACQUIRE) && is_own_fence(insn, next))
		absorb(insn, next, fence_acquires(next->order) | (next->order & STORE_LOAD));
	/* gcc ends a mere acquire with a full fence on arm64, which nobody was promised. */
	if (!(insn->order & RELEASE))
		insn->order &= ~STORE_LOAD;
	/* Its load and its store are one event, so nothing can pass it in either direction. */
	if (insn->operation && (insn->order & (RELEASE | ACQUIRE)) == (RELEASE | ACQUIRE))
		insn->order |= STORE_LOAD;
}

static void finish_routine(struct routine *routine)
{
	size_t i, to;

	for (i = 0; i < routine->count; i++) {
		struct instruction *insn = &routine->code[i];

		join_atomic(routine, i);
		if (insn->kind != INSN_BRANCH && insn->kind != INSN_JUMP)
			continue;
		for (to = 0; to < routine->count && routine->code[to].address != insn->target;)
			to++;
		insn->target = to;
	}
}

static void start_routine(struct reader *reader, const char *name)
{
	struct listing *listing = reader->listing;

	listing->routines = room_for_one(listing->routines, listing->count, sizeof(struct routine));
	reader->routine = &listing->routines[listing->count++];
	*reader->routine = (struct routine){
		.name = xasprintf("%.*s", (int)strcspn(name, ".>"), name),
		.object = reader->object,
	};
	reader->routine->is_static = index_number(&reader->statics, "%s %s", reader->object,
						  reader->routine->name) < reader->nr_statics;
	reader->file = NULL;
}

static void read_line(struct reader *reader, const char *line)
{
	const char *colon = strchr(line, ':');
	struct routine *routine = reader->routine;
	char *end;
	u64 address = strtoull(line, &end, 16);

	if (end > line && !strncmp(end, " l     F ", 9)) {
		index_number(&reader->statics, "%s %s", reader->object, strrchr(line, ' ') + 1);
		reader->nr_statics = reader->statics.count;
	}
	if (!colon)
		return;
	if (strstr(colon, " file format ")) {
		reader->object = keep(reader->listing, line, colon - line);
	} else if (end > line && !strncmp(end, " <", 2)) {
		/* RISC-V's assembler keeps local labels. */
		if (end[2] != '.' && end[2] != '$' && !strchr(end, '^'))
			start_routine(reader, end + 2);
	} else if (!routine) {
		return;
	} else if (isspace((unsigned char)*line) && end == colon && colon[1] == '\t') {
		read_instruction(reader, address, colon + 2);
	} else if (end == colon && !strncmp(colon, ": R_", 4) && routine->count) {
		read_relocation(&routine->code[routine->count - 1], colon + 2);
	} else if (isdigit((unsigned char)colon[1])) {
		reader->file = keep(reader->listing, line, colon - line);
		reader->line = strtoul(colon + 1, NULL, 10);
	}
}

void listing_read(struct listing *listing, const char *arch, FILE *in)
{
	struct reader reader = { .listing = listing, .dialect = dialects, .object = "" };
	size_t size = 0, rules = 0, i;
	char *line = NULL;

	while (reader.dialect < dialects + ARRAY_SIZE(dialects) - 1 &&
	       strcmp(reader.dialect->arch, arch) != 0)
		reader.dialect++;
	while (reader.dialect->rules[rules].pattern)
		rules++;
	reader.patterns = xcalloc(rules + 1, sizeof(*reader.patterns));
	for (i = 0; i < rules; i++) {
		char *whole = xasprintf("^(%s)$", reader.dialect->rules[i].pattern);

		if (regcomp(&reader.patterns[i], whole, REG_EXTENDED | REG_NOSUB))
			out_of_memory();
		free(whole);
	}
	while (getline(&line, &size, in) > 0) {
		line[strcspn(line, "\n")] = '\0';
		read_line(&reader, line);
	}
	for (i = 0; i < listing->count; i++)
		finish_routine(&listing->routines[i]);
	while (rules)
		regfree(&reader.patterns[--rules]);
	index_free(&reader.mnemonics);
	index_free(&reader.statics);
	free(reader.patterns);
	free(reader.rule_of);
	free(line);
}

void listing_free(struct listing *listing)
{
	size_t i, j;

	for (i = 0; i < listing->count; i++) {
		for (j = 0; j < listing->routines[i].count; j++)
			free(listing->routines[i].code[j].text);
		free(listing->routines[i].code);
		free(listing->routines[i].name);
	}
	while (listing->nr_strings)
		free(listing->strings[--listing->nr_strings]);
	free(listing->strings);
	free(listing->routines);
}

const struct routine *listing_find(const struct listing *listing, const char *object,
				   const char *name)
{
	const struct routine *found = NULL;
	size_t i;

	for (i = 0; i < listing->count; i++)
		if (!strcmp(listing->routines[i].name, name) &&
		    (!found || !strcmp(listing->routines[i].object, object)))
			found = &listing->routines[i];
	return found;
}
