// SPDX-License-Identifier: GPL-2.0-only
/* Collects what the datasets have to say, and writes it as sections that fold away. */
#include "userctl/base/memory.h"
#include "userctl/output/origin.h"
#include "userctl/report/section.h"

/* About as large as one is shown, so that its text is not scaled. */
#define CHART_WIDTH 440
#define CHART_HEIGHT 330

static struct section *new_section(struct contents *contents, const struct section *parent)
{
	struct section *section = xcalloc(1, sizeof(*section));

	section->number = contents->keys.count - 1;
	section->parent = parent;
	section->datasets = xcalloc(contents->frame.columns, sizeof(*section->datasets));
	section->table.frame = section->details.frame = &contents->frame;
	contents->folds += !parent;
	return section;
}

/* The setup's name, and from a machine's second dataset with that setup on, a number. */
static void make_tag(struct writer *writer)
{
	struct index *tags = &writer->contents->tags;
	const char *setup = sm_text_str(&writer->dataset->setup);
	size_t known = tags->count;
	unsigned int nth = 1;

	while (index_number(tags, "%zu %zu %u %s", writer->section->number,
			    writer->dataset->machine->column, nth, setup) < known)
		nth++;
	snprintf(writer->tag.s, sizeof(writer->tag.s), nth == 1 ? "%.32s" : "%.32s%srun %u", setup,
		 *setup ? ", " : "", nth);
}

bool writer_begin(struct writer *writer, struct contents *contents, const struct dataset *dataset,
		  const struct section *parent, const char *key)
{
	const struct limits *limits = &contents->frame.limits;
	size_t count = contents->keys.count;
	size_t at = index_number(&contents->keys, "%p\n%d\n%s", parent, dataset->kind, key);

	if (at == count) {
		contents->sections = room_for_one(contents->sections, count, sizeof(parent));
		contents->sections[at] = parent || contents->folds < limits->sections ?
						 new_section(contents, parent) :
						 NULL;
		contents->left_out += !contents->sections[at];
	}
	*writer = (struct writer){ contents, dataset, contents->sections[at], at == count, { "" } };
	if (!writer->section)
		return false;
	if (writer->section->datasets[dataset->machine->column]++ >= limits->datasets) {
		writer->section->left_out++;
		return false;
	}
	make_tag(writer);
	return true;
}

struct sm_text *writer_entry(const struct writer *writer, struct html_row *row)
{
	return html_table_entry(row, writer->dataset->machine, writer->tag.s);
}

struct question *writer_answer(const struct writer *writer, const char *text, const char *code,
			       const char *sentences)
{
	struct question *question =
		question_find(&writer->contents->answers, writer->section->number, text, code);

	if (writer->dataset->machine->emulated)
		return question;
	html(&question->answers, "\n<li><span>");
	write_letter(&question->answers, writer->dataset->machine, writer->tag.s);
	html(&question->answers, "</span> <p>%s</p>", sentences);
	return question;
}

struct sm_text *writer_item(const struct writer *writer, struct sm_text *list)
{
	html(list, "\n<li>");
	write_machine(list, writer->dataset->machine, writer->tag.s);
	html(list, ": ");
	return list;
}

void writer_title(const struct writer *writer, const char *lead, const char *name, const char *code)
{
	if (writer->first)
		html(&writer->section->title, "%s%s", lead, name);
	if (writer->first && *code)
		html(&writer->section->title, " <code>%s</code>", code);
}

void writer_warnings(const struct writer *writer, const struct sm_facts *warnings)
{
	u32 i;

	/* Where timings mean nothing, neither do the doubts about them. */
	for (i = 0; !writer->dataset->machine->emulated && i < warnings->count; i++)
		html(writer_item(writer, &writer->section->notes), "%s",
		     sm_text_str(&warnings->items[i].value));
}

void writer_origin(const struct writer *writer, const struct record *record)
{
	char *command = replay_line(record), *build = build_line(record);
	const char *label = sm_fact(&record->res, SM_CONFIG, "label");
	struct sm_text *item = writer_item(writer, &writer->section->origins);

	html(item, "<code>%s</code> <small>%s; Linux %s; backend=%s context=%s", command, build,
	     sm_fact(&record->res, SM_MACHINE, "kernel"),
	     sm_fact(&record->res, SM_MACHINE, "backend"),
	     sm_fact(&record->res, SM_CONFIG, "context"));
	if (*label)
		html(item, "; <q>%s</q>", label);
	html(item, "</small>");
	free(command);
	free(build);
}

static struct sm_text caption_of(const struct writer *writer, const char *what)
{
	struct sm_text caption = { 0 };

	write_machine(&caption, writer->dataset->machine, writer->tag.s);
	html(&caption, " <span>%s</span>", what);
	return caption;
}

void writer_chart(const struct writer *writer, struct gallery *gallery, struct chart *chart)
{
	if (!chart->marked || writer->dataset->machine->emulated) {
		chart_free(chart);
		return;
	}
	gallery->charts = room_for_one(gallery->charts, gallery->count, sizeof(*chart));
	gallery->captions = room_for_one(gallery->captions, gallery->count, sizeof(struct sm_text));
	gallery->captions[gallery->count] = caption_of(writer, chart->title);
	gallery->charts[gallery->count++] = *chart;
}

/* As an image rather than inline: there an SVG can run nothing, and its ids clash with none. */
static void write_figure(struct contents *contents, struct plot *plot, struct sm_text *caption,
			 struct sm_text *out)
{
	struct sm_text svg = { 0 };
	int ret = -ENOENT;

	if (contents->draw && contents->figures++ >= contents->frame.limits.figures)
		write_left_out(out, &contents->frame, 1, "plot");
	else if (contents->draw &&
		 (ret = contents->draw(plot, PLOT_SVG, &svg, &contents->plot_error)) == -ENOENT)
		contents->draw = NULL;
	if (!ret) {
		html(out, "<figure><figcaption>");
		html_move(out, caption);
		html(out, "</figcaption><img alt=\"a plot\" width=\"%zu\" height=\"%zu\" src=",
		     (size_t)plot->width, (size_t)plot->height);
		html_svg_address(out, &svg);
		html(out, "></figure>\n");
	}
	sm_text_free(&svg);
	sm_text_free(caption);
	sm_text_free(&plot->script);
}

void writer_plot(const struct writer *writer, struct plot *plot, const char *what)
{
	struct sm_text caption = caption_of(writer, what);

	write_figure(writer->contents, plot, &caption, &writer->section->figures);
}

/* Frees @part, and writes nothing if it is empty. */
static void enclose(struct sm_text *out, const char *open, struct sm_text *part, const char *close)
{
	bool empty = !part->len;

	sm_text_puts(out, empty ? "" : open);
	html_move(out, part);
	sm_text_puts(out, empty ? "" : close);
}

static void write_gallery(struct contents *contents, struct gallery *gallery, struct sm_text *out)
{
	struct sm_text figures = { 0 };
	size_t i;

	chart_share_axis(gallery->charts, gallery->count);
	for (i = 0; i < gallery->count; i++) {
		struct plot plot;

		gallery->charts[i].small = true;
		if (!chart_draw(&gallery->charts[i], &plot))
			continue;
		plot.width = CHART_WIDTH;
		plot.height = CHART_HEIGHT;
		write_figure(contents, &plot, &gallery->captions[i], &figures);
	}
	enclose(out, "<div class=\"gallery\">", &figures, "</div>\n");
	free(gallery->charts);
	free(gallery->captions);
}

/* The charts come before the tables, whose texts they use. */
static void write_body(struct contents *contents, struct section *section, struct sm_text *out)
{
	struct sm_text charts = { 0 }, details = { 0 };
	const enum metric_id *id;

	write_gallery(contents, &section->rates, &charts);
	write_gallery(contents, &section->waits, &charts);
	enclose(out, "<p class=\"intro\">", &section->intro, "</p>\n");
	html_table_write(&section->table, out);
	enclose(out, "<p class=\"note\">Published by ", &section->source, "</p>\n");
	html_move(out, &charts);
	html_move(out, &section->figures);
	html_table_write(&section->details, &details);
	for (id = section->metrics; id && *id; id++)
		html(&details, "<small><b>%s</b>: %s.</small> ", metrics[*id].heading,
		     metrics[*id].title);
	enclose(out, "<details><summary>Waits, fairness and CPU time</summary>", &details,
		"</details>\n");
	enclose(out, "<ul class=\"warnings\">", &section->notes, "</ul>\n");
	write_left_out(out, &contents->frame, section->left_out, "repeats of this");
}

void sections_write(struct contents *contents, struct sm_text *out)
{
	size_t count = index_free(&contents->keys), i, j;

	for (i = 0; i < count; i++) {
		struct section *section = contents->sections[i];

		if (!section || section->parent)
			continue;
		enclose(out, "<details class=\"section\"><summary>", &section->title, "</summary>");
		html(out, "<div id=\"s%zu\">\n", section->number);
		write_body(contents, section, out);
		for (j = i; j < count; j++) {
			if (!contents->sections[j] || contents->sections[j]->parent != section)
				continue;
			enclose(out, "<h3>", &contents->sections[j]->title, "</h3>\n");
			write_body(contents, contents->sections[j], out);
		}
		enclose(out, "<h3>To repeat it</h3><ul class=\"origins\">", &section->origins,
			"</ul>\n");
		html(out, "</div></details>\n");
	}
	write_left_out(out, &contents->frame, contents->left_out, "sections");
	while (count--) {
		if (contents->sections[count])
			free(contents->sections[count]->datasets);
		free(contents->sections[count]);
	}
	free(contents->sections);
	index_free(&contents->tags);
}
