// SPDX-License-Identifier: PostgreSQL OR GPL-2.0-only
/*
 * The compiler's instrumentation cannot see into inline assembly.  This filter
 * of preprocessed C makes each statement that touches memory call check_asm()
 * as its operand is evaluated.  The instructions and all line numbers stay.
 */
#include <ctype.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_OPERANDS 30 /* the compilers' own limit */

#if defined(__x86_64__) || defined(__i386__)
#define X86 true
#define MEMORY_CONSTRAINT "^[=+&]*[moV]+$"
#else
#define X86 false
#define MEMORY_CONSTRAINT "^[=+&]*([moVQZA]|Ump)+$"
#endif

struct operand {
	char constraint[16];
	const char *start, *end; /* of its expression, brackets included */
	bool output;
};

struct statement {
	char code[4096];
	struct operand operands[MAX_OPERANDS];
	int count;
};

static bool matches(const char *text, const char *pattern)
{
	regex_t regex;
	bool found;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		abort();
	found = !regexec(&regex, text, 0, NULL, 0);
	regfree(&regex);
	return found;
}

static bool in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* Past a name, a literal, a line marker or one other character. */
static const char *skip_token(const char *at)
{
	char first = *at++;

	if (first == '#')
		return at + strcspn(at, "\n");
	if (first == '"' || first == '\'') {
		while (*at && *at != first)
			at += at[0] == '\\' && at[1] ? 2 : 1;
		return at + !!*at;
	}
	while (in_name(first) && in_name(*at))
		at++;
	return at;
}

static const char *skip_brackets(const char *at)
{
	int depth = 0;

	do {
		depth += (*at == '(') - (*at == ')');
		at = skip_token(at);
	} while (depth && *at);
	return at;
}

/* An escape becomes a blank, which is all that \n and \t are here. */
static void append_literal(char *to, size_t size, const char *at)
{
	const char *end = skip_token(at) - 1;
	size_t len = strlen(to);

	for (at++; at < end && len + 1 < size; at += *at == '\\' ? 2 : 1)
		to[len++] = *at == '\\' ? ' ' : *at;
	to[len] = '\0';
}

/* @at follows the keyword. */
static void parse(const char *at, struct statement *statement)
{
	int section = 0;

	at += strcspn(at, "(");
	if (!*at++)
		return;
	while (*at && *at != ')' && section < 3 && statement->count < MAX_OPERANDS) {
		struct operand *operand = &statement->operands[statement->count];

		if (*at == '(') {
			operand->start = at;
			operand->end = at = skip_brackets(at);
			operand->output = section == 1;
			statement->count++;
			continue;
		}
		if (*at == '"' && !section)
			append_literal(statement->code, sizeof(statement->code), at);
		else if (*at == '"')
			append_literal(operand->constraint, sizeof(operand->constraint), at);
		section += *at == ':';
		at = skip_token(at);
	}
}

/* On x86, another CPU can come between a read and a write that have no lock prefix. */
static bool is_divisible(const char *code)
{
	return X86 && !matches(code, "(^|[ \t;])(lock|xchg)") &&
	       matches(code, "(^|[ \t;])(cmpxchg|xadd|add|sub|inc|dec|or|and|xor|bt[src]|"
			     "(mov|cmp|test).*[ \t;]mov)");
}

/* The operand through which it reaches memory: the memory itself, or else a pointer. */
static const struct operand *find_access(const struct statement *statement, bool *pointer)
{
	const struct operand *end = statement->operands + statement->count, *operand;

	*pointer = false;
	for (operand = statement->operands; operand < end; operand++)
		if (matches(operand->constraint, MEMORY_CONSTRAINT))
			return operand;
	*pointer = true;
	for (operand = statement->operands; operand < end; operand++) {
		char used[32];

		snprintf(used, sizeof(used), "[[(]%%[a-z]?(%d[]),]|\\[)",
			 (int)(operand - statement->operands));
		if (!operand->output && matches(operand->constraint, "^[rbDS]$") &&
		    matches(statement->code, used))
			return operand;
	}
	return NULL;
}

/* Write the text from @written on, if the statement at @at needs a mark.  Returns how far. */
static const char *mark(const char *written, const char *at)
{
	struct statement statement = {};
	const struct operand *operand;
	bool pointer;

	parse(at, &statement);
	operand = find_access(&statement, &pointer);
	if (!operand || !statement.code[0])
		return written;

	fwrite(written, 1, operand->start - written, stdout);
	printf("(%s({ extern void check_asm(unsigned long, unsigned long, int, int); "
	       "__auto_type check_at = %s",
	       pointer ? "" : "*", pointer ? "" : "&");
	fwrite(operand->start, 1, operand->end - operand->start, stdout);
	printf("; check_asm((unsigned long)check_at, sizeof(%scheck_at), %d, %d); check_at; }))",
	       pointer ? "" : "*", pointer || operand->output,
	       operand->output && is_divisible(statement.code));
	return operand->end;
}

static bool is_word(const char *at, const char *end, const char *word)
{
	return (size_t)(end - at) == strlen(word) && !memcmp(at, word, end - at);
}

int main(void)
{
	const char *written, *end;
	char *text = NULL;
	size_t size = 0;

	if (getdelim(&text, &size, '\0', stdin) < 0)
		return 1;
	written = text;
	for (const char *at = text; *at; at = end) {
		end = skip_token(at);
		if (at >= written && (is_word(at, end, "asm") || is_word(at, end, "__asm") ||
				      is_word(at, end, "__asm__")))
			written = mark(written, end);
	}
	fputs(written, stdout);
	free(text);
	return fflush(stdout) ? 1 : 0;
}
