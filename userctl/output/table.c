// SPDX-License-Identifier: GPL-2.0-only
/* Tables, printed for mail, as Markdown or as CSV. */
#include <math.h>

#include "userctl/output/table.h"

#define GAP 2
#define MAX_CELL_COLUMNS 34

static void add(struct table *table, char *cell)
{
	if (!(table->count & (table->count - 1)))
		table->cells = xreallocarray(table->cells, 2 * table->count + 1, sizeof(char *));
	table->cells[table->count++] = cell;
}

static sm_printf(1, 0) char *printable(const char *fmt, va_list args)
{
	char *text;

	if (vasprintf(&text, fmt, args) < 0)
		out_of_memory();
	make_printable(text);
	return text;
}

void table_cell(struct table *table, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add(table, printable(fmt, args));
	va_end(args);
}

void table_end_row(struct table *table)
{
	if (!table->columns)
		table->columns = table->count;
	while (table->columns && table->count % table->columns)
		add(table, xasprintf("%s", ""));
}

void heading_cells(struct table *table, const char *const *names)
{
	for (; *names; names++)
		table_cell(table, "%s", *names);
}

void csv_measure(struct table *table, double value)
{
	if (isfinite(value))
		table_cell(table, "%.10g", value);
	else
		table_cell(table, "%s", "");
}

void csv_field(const char *text, FILE *out)
{
	const char *start = text + strspn(text, " ");
	bool formula = *start && strchr("=+-@\t\r", *start);
	char *end;

	/* A signed number is only a number. */
	if (formula && isdigit((u8)start[1])) {
		(void)strtod(start, &end);
		formula = *end;
	}
	if (!formula && !strpbrk(text, ",;\"\r\n")) {
		fputs(text, out);
		return;
	}
	fputs(formula ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	fputc('"', out);
}

static void print_csv(const struct table *table, FILE *out)
{
	size_t i;

	for (i = 0; i < table->count; i++) {
		csv_field(table->cells[i], out);
		fputc((i + 1) % table->columns ? ',' : '\n', out);
	}
}

/* Whether every cell below the heading starts like a number, or is blank. */
static bool is_numeric(const struct table *table, size_t column)
{
	size_t i;

	for (i = table->columns + column; i < table->count; i += table->columns)
		if (!strchr("0123456789+-<>?", table->cells[i][0]))
			return false;
	return true;
}

static void put_markdown(const char *text, FILE *out)
{
	const char *at;

	for (at = text; *at; at++) {
		bool inside_word = at > text && isalnum((u8)at[-1]) && isalnum((u8)at[1]);

		if (*at == '<')
			fputs("&lt;", out);
		else if (*at == '&')
			fputs("&amp;", out);
		else if (strchr("\\`*[]|~#$", *at) || (*at == '_' && !inside_word))
			fprintf(out, "\\%c", *at);
		else
			fputc(*at, out);
	}
}

static void print_markdown(const struct table *table, FILE *out)
{
	size_t i, column;

	for (i = 0; i < table->count; i++) {
		fputs("| ", out);
		put_markdown(table->cells[i], out);
		fputs((i + 1) % table->columns ? " " : " |\n", out);
		if (i + 1 != table->columns)
			continue;
		for (column = 0; column < table->columns; column++)
			fputs(is_numeric(table, column) ? "|--:" : "|---", out);
		fputs("|\n", out);
	}
}

/* One '?' for each character that is not ASCII. */
static void make_ascii(char *text)
{
	const char *in;

	for (in = text; *in; in++)
		if (((u8)*in & 0xc0) != 0x80)
			*text++ = (char)((u8)*in < 0x80 ? *in : '?');
	*text = '\0';
}

struct column {
	size_t width;
	bool right;
	bool shown; /* in the block being printed */
};

static void measure(struct table *table, struct column *columns, size_t keys)
{
	/* The keys, and any one column beside them, always fit. */
	size_t key_limit = keys ? (SM_COLUMNS - MAX_CELL_COLUMNS) / keys - GAP : 0, key_total = 0,
	       i;

	for (i = 0; i < table->count; i++) {
		struct column *column = &columns[i % table->columns];

		make_ascii(table->cells[i]);
		column->width = sm_max(column->width, strlen(table->cells[i]));
	}
	for (i = 0; i < keys; i++)
		key_total += columns[i].width + GAP;
	for (i = 0; i < table->columns; i++) {
		columns[i].right = is_numeric(table, i);
		if (i < keys && key_total > SM_COLUMNS - 16 && columns[i].width > key_limit) {
			key_total -= columns[i].width - key_limit;
			columns[i].width = key_limit;
		} else if (i >= keys) {
			columns[i].width = sm_min(columns[i].width, SM_COLUMNS - key_total);
		}
	}
}

/* @cells is NULL for the rule under the heading. */
static void print_row(const struct table *table, const struct column *columns, char *const *cells,
		      FILE *out)
{
	char line[SM_COLUMNS + GAP + 1];
	size_t len = 0, i;

	memset(line, ' ', sizeof(line));
	for (i = 0; i < table->columns; i++) {
		size_t width = columns[i].width, used = cells ? strlen(cells[i]) : width;

		if (!columns[i].shown)
			continue;
		if (!cells) {
			memset(line + len, '-', width);
		} else if (used <= width) {
			memcpy(line + len + (columns[i].right ? width - used : 0), cells[i], used);
		} else {
			memcpy(line + len, cells[i], width);
			line[len + width - 1] = '~';
		}
		len += width + GAP;
	}
	while (len && line[len - 1] == ' ')
		len--;
	fprintf(out, "%.*s\n", (int)len, line);
}

static void print_plain(struct table *table, size_t keys, FILE *out)
{
	struct column *columns = xcalloc(table->columns, sizeof(*columns));
	size_t next = keys, i;

	measure(table, columns, keys);
	do {
		size_t used = 0;

		for (i = 0; i < table->columns; i++) {
			columns[i].shown =
				i < keys || (i == next && used + columns[i].width <= SM_COLUMNS);
			if (columns[i].shown)
				used += columns[i].width + GAP;
			next += columns[i].shown && i >= keys;
		}
		for (i = 0; i < table->count; i += table->columns) {
			print_row(table, columns, &table->cells[i], out);
			if (!i)
				print_row(table, columns, NULL, out);
		}
		if (next < table->columns)
			fputc('\n', out);
	} while (next < table->columns);
	free(columns);
}

void table_print(struct table *table, enum format format, size_t keys, FILE *out)
{
	table_end_row(table);
	if (table->columns && format == FORMAT_CSV)
		print_csv(table, out);
	else if (table->columns && format == FORMAT_MARKDOWN)
		print_markdown(table, out);
	else if (table->columns)
		print_plain(table, sm_min(keys, sm_min(table->columns, 8)), out);
	table_free(table);
}

void table_free(struct table *table)
{
	while (table->count)
		free(table->cells[--table->count]);
	free(table->cells);
	memset(table, 0, sizeof(*table));
}

void paragraph(enum format format, FILE *out, const char *fmt, ...)
{
	struct sm_text filled = { 0 };
	va_list args;
	char *text;

	va_start(args, fmt);
	text = printable(fmt, args);
	va_end(args);
	if (format == FORMAT_MARKDOWN) {
		fputc('\n', out);
		put_markdown(text, out);
		fputs("\n\n", out);
	} else if (format == FORMAT_TABLE) {
		make_ascii(text);
		sm_text_wrap(&filled, "", "", text);
		print_text(&filled, out);
	}
	free(text);
}

void print_gap(enum format format, FILE *out)
{
	if (format == FORMAT_TABLE)
		fputc('\n', out);
}
