// SPDX-License-Identifier: GPL-2.0-only
/* A table with a column for each machine. */
#include "userctl/base/memory.h"
#include "userctl/report/table.h"

struct html_row *html_table_row(struct html_table *table, const char *name, const char *x_text,
				double x)
{
	size_t count = table->keys.count, at = index_number(&table->keys, "%s\n%s", name, x_text);
	double rank = (double)index_number(&table->names, "%s", name);

	if (at == count) {
		table->rows = room_for_one(table->rows, count, sizeof(*table->rows));
		table->rows[at] = (struct html_row){
			.x_text = xasprintf("%s", x_text),
			.order = { table->by_x ? x : rank, table->by_x ? rank : x, (double)at },
			.cells = xcalloc(table->frame->columns, sizeof(struct sm_text)),
		};
		html(&table->rows[at].head, "%s", name);
	}
	return &table->rows[at];
}

struct sm_text *html_table_entry(struct html_row *row, const struct machine *machine,
				 const char *tag)
{
	struct sm_text *cell = &row->cells[machine->column];

	html(cell, cell->len ? "</div><div>" : "<div>");
	if (*tag)
		html(cell, "<i>%s</i> ", tag);
	return cell;
}

void write_letter(struct sm_text *out, const struct machine *machine, const char *tag)
{
	html(out, "<span class=\"letter\">%s</span>", machine->letter.s);
	if (*tag)
		html(out, " <i>%s</i>", tag);
}

void write_machine(struct sm_text *out, const struct machine *machine, const char *tag)
{
	write_letter(out, machine, "");
	html(out, " %s", sm_fact(&machine->records[0]->res, SM_MACHINE, "arch"));
	if (machine->emulated)
		html(out, " <span class=\"pill emulated\">emulated</span>");
	if (*tag)
		html(out, " <i>%s</i>", tag);
}

void write_left_out(struct sm_text *out, struct frame *frame, size_t count, const char *what)
{
	if (count)
		html(out, "<p class=\"note\">Left out to keep the page small: %zu more %s.</p>\n",
		     count, what);
	frame->shortened |= count;
}

void describe_machine(struct sm_text *out, const struct machine *machine)
{
	const struct record *first = machine->records[0];
	const char *backend = sm_fact(&first->res, SM_MACHINE, "backend");
	const char *cpus = sm_fact(&first->res, SM_MACHINE, "cpus");
	size_t i;

	for (i = 0; i < machine->count && *backend; i++)
		if (!sm_fact_is(&machine->records[i]->res, SM_MACHINE, "backend", backend))
			backend = "";
	write_machine(out, machine, "");
	html(out, "<small>%s</small><small>%s %sCPU%s%s%s</small>",
	     sm_fact(&first->res, SM_MACHINE, "cpu"), cpus, record_virtual(first) ? "virtual " : "",
	     strcmp(cpus, "1") != 0 ? "s" : "", *backend ? ", " : "", backend);
}

int order_compare(const double a[3], const double b[3])
{
	size_t i;

	for (i = 0; i < 3; i++)
		if (a[i] != b[i])
			return a[i] < b[i] ? -1 : 1;
	return 0;
}

static int in_order(const void *left, const void *right)
{
	return order_compare(((const struct html_row *)left)->order,
			     ((const struct html_row *)right)->order);
}

/* Frees @row.  Only the columns that are @used are written, the last of them the remarks'. */
static void write_row(const struct html_table *table, struct html_row *row, const bool *used,
		      struct sm_text *out)
{
	bool first = table->x_heading && row > table->rows && row->order[0] != row[-1].order[0];
	size_t i;

	html(out, first ? "<tr class=\"first\"><th scope=\"row\">" : "<tr><th scope=\"row\">");
	html_move(out, &row->head);
	html(out, "</th>");
	if (table->x_heading)
		html(out, "<td class=\"x\">%s</td>", row->x_text);
	for (i = 0; i < table->frame->columns; i++) {
		bool empty = !row->cells[i].len;

		if (!used[i])
			continue;
		html(out, table->frame->machines[i]->emulated ? "<td class=\"emulated\">" : "<td>");
		html_move(out, &row->cells[i]);
		html(out, empty ? "</td>" : "</div></td>");
	}
	if (used[i]) {
		html(out, "<td>");
		html_move(out, &row->remark);
		html(out, "</td>");
	}
	html(out, "</tr>\n");
	free(row->x_text);
	free(row->cells);
}

static void write_table(struct html_table *table, size_t count, struct sm_text *out)
{
	struct frame *frame = table->frame;
	bool *used = xcalloc(frame->columns + 1, sizeof(*used));
	size_t shown = sm_min(count, frame->limits.rows);
	struct sm_text dropped = { 0 };
	size_t i, j;

	for (i = 0; i < count; i++) {
		for (j = 0; j < frame->columns; j++)
			used[j] |= table->rows[i].cells[j].len;
		used[j] |= table->rows[i].remark.len;
	}
	html(out, "<div class=\"scroll\"><table><thead><tr><th scope=\"col\">%s</th>",
	     table->name_heading ? table->name_heading : "");
	if (table->x_heading)
		html(out, "<th scope=\"col\" class=\"x\">%s</th>", table->x_heading);
	for (j = 0; j < frame->columns; j++) {
		if (!used[j])
			continue;
		html(out, "<th scope=\"col\" class=\"machine\">");
		describe_machine(out, frame->machines[j]);
		html(out, "</th>");
	}
	if (used[j])
		html(out, "<th scope=\"col\">%s</th>", table->remark_heading);
	html(out, "</tr></thead><tbody>\n");
	qsort(table->rows, count, sizeof(*table->rows), in_order);
	for (i = 0; i < count; i++)
		write_row(table, &table->rows[i], used, i < shown ? out : &dropped);
	html(out, "</tbody></table></div>\n");
	write_left_out(out, frame, count - shown, "rows");
	sm_text_free(&dropped);
	free(used);
}

void html_table_write(struct html_table *table, struct sm_text *out)
{
	size_t count = index_free(&table->keys);

	if (count)
		write_table(table, count, out);
	index_free(&table->names);
	free(table->rows);
}
