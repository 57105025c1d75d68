// SPDX-License-Identifier: GPL-2.0-only
/* A flame graph, as an SVG that needs no script, font or other file. */
#include <stdlib.h>
#include <string.h>

#include "profile-formats.h"
#include "profile/calltree.h"
#include "util/text.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 10
#define ROW 18
#define TOP 66
#define PADDING 3
#define FONT_SIZE 12
/* A little more than the usual monospace fonts take. */
#define CHARACTER 7.3
/* Any less could not be seen, and would only make the file large. */
#define NARROWEST 0.5
#define LEGEND_ITEM 110

#define SHORTEST_LABEL 3

static const struct {
	const char *name;
	unsigned int red, green, blue; /* the lightest of its shades */
} palette[] = {
	[NODE_OWNER] = { "VM or task", 222, 222, 226 },
	[NODE_USER] = { "host user", 255, 214, 130 },
	[NODE_KERNEL] = { "host kernel", 255, 170, 140 },
	[NODE_GUEST] = { "guest", 150, 205, 255 },
};

struct flame {
	FILE *out;
	uint64_t total;
	bool off_cpu;
	unsigned int rows; /* above the root */
	uint64_t next[MAX_CALLTREE_DEPTH + 1]; /* at each depth, the events to the left */
};

/* Of text that is fit for a terminal. XML has no U+FFFE and U+FFFF either. */
static void put_escaped(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
			fprintf(out, "\\xef\\xbf\\x%02x", (unsigned char)text[2]);
			text += 2;
		} else if (strchr("&<>\"'", *text)) {
			fprintf(out, "&#%d;", *text);
		} else {
			fputc(*text, out);
		}
	}
}

/* As much of @raw as @width pixels hold. */
static void put_label(FILE *out, double x, unsigned int y, double width, const char *raw)
{
	size_t room = width > 0 ? (size_t)(width / CHARACTER) : 0;
	char number[NUMBER_SIZE], *safe, *text;
	bool cut;

	if (room < SHORTEST_LABEL)
		return;
	safe = text_for_terminal(raw);
	cut = text_width(safe) > room;
	text = text_fit(safe, cut ? room - 1 : room, true);
	fprintf(out, "<text x=\"%s\" y=\"%u\">", format_decimal(number, x, 1), y);
	put_escaped(out, text);
	fprintf(out, "%s</text>", cut ? "&#8230;" : "");
	free(text);
	free(safe);
}

/* By its name, so that a function has one colour in every graph. */
static void put_box(FILE *out, double x, unsigned int y, double width, enum call_node_kind kind,
		    const char *name)
{
	char left[NUMBER_SIZE], wide[NUMBER_SIZE];
	unsigned int shade = 0;

	for (; *name; name++)
		shade = (31 * shade + (unsigned char)*name) % 29;
	fprintf(out,
		"<rect x=\"%s\" y=\"%u\" width=\"%s\" height=\"%d\" fill=\"#%02x%02x%02x\"%s/>",
		format_decimal(left, x, 2), y, format_decimal(wide, width, 2), ROW - 1,
		palette[kind].red - (kind == NODE_OWNER ? shade : shade / 2),
		palette[kind].green - shade, palette[kind].blue - shade,
		width > 2 * PADDING ? " stroke=\"#fff\"" : "");
}

static double pixels(const struct flame *flame, uint64_t events)
{
	return (WIDTH - 2.0 * MARGIN) * (double)events / (double)flame->total;
}

static void put_frame(const struct flame *flame, const struct call_node *node, unsigned int depth,
		      uint64_t left)
{
	const char *name = depth ? node->key.name : "all";
	double x = MARGIN + pixels(flame, left), width = pixels(flame, node->total);
	unsigned int y = TOP + (flame->rows - depth) * ROW;
	char share[NUMBER_SIZE], samples[NUMBER_SIZE];
	char *safe autofree = text_for_terminal(name);

	fputs("<g><title>", flame->out);
	put_escaped(flame->out, safe);
	fprintf(flame->out, ": %s%%, %s %s</title>",
		format_decimal(share, 100 * (double)node->total / (double)flame->total, 2),
		flame->off_cpu ? format_decimal(samples, (double)node->total / NSEC_PER_MSEC, 1) :
				 format_grouped(samples, node->samples),
		flame->off_cpu ? "ms" : "samples");
	put_box(flame->out, x, y, width, node->key.kind, name);
	put_label(flame->out, x + PADDING, y + FONT_SIZE + 1, width - 2 * PADDING, name);
	fputs("</g>\n", flame->out);
}

static void measure(const struct call_node *const *path, unsigned int depth, void *data)
{
	struct flame *flame = data;

	if (pixels(flame, path[depth - 1]->total) >= NARROWEST)
		flame->rows = MAX(flame->rows, depth);
}

static void draw(const struct call_node *const *path, unsigned int depth, void *data)
{
	const struct call_node *node = path[depth - 1];
	struct flame *flame = data;
	uint64_t left = flame->next[depth - 1];

	flame->next[depth] = left;
	flame->next[depth - 1] += node->total;
	if (pixels(flame, node->total) >= NARROWEST)
		put_frame(flame, node, depth, left);
}

/* The picture travels without the notices, so it says what would bend its shares. */
static char *subtitle_of(const struct loss_stats *stats, uint64_t samples)
{
	char count[NUMBER_SIZE], lost[NUMBER_SIZE];

	return xasprintf("%s samples, %s lost%s%s", format_grouped(count, samples),
			 format_grouped(lost, samples_lost(&stats->lost)),
			 stats->throttles || stats->pauses ? ", throttled" : "",
			 stats->marker_flags & PMC_MARKER_PMU_TAKEN ?
				 "; void, since the PMU was taken" :
				 "");
}

static void put_heading(FILE *out, const char *title, const char *subtitle)
{
	unsigned int x = WIDTH - MARGIN - ARRAY_SIZE(palette) * LEGEND_ITEM;

	fputs("<g font-weight=\"bold\">", out);
	put_label(out, MARGIN, MARGIN + FONT_SIZE, WIDTH - 2 * MARGIN, title);
	fputs("</g>\n", out);
	put_label(out, MARGIN, MARGIN + FONT_SIZE + ROW + PADDING, x - MARGIN, subtitle);
	for (size_t kind = 0; kind < ARRAY_SIZE(palette); kind++, x += LEGEND_ITEM) {
		put_box(out, x + PADDING, MARGIN + ROW + PADDING - 1, LEGEND_ITEM - PADDING,
			(enum call_node_kind)kind, "");
		put_label(out, x + 3 * PADDING, MARGIN + FONT_SIZE + ROW + PADDING, LEGEND_ITEM,
			  palette[kind].name);
	}
	fputc('\n', out);
}

char *write_flame_graph(const struct export_job *job, const struct profile *profile,
			unsigned int event)
{
	struct hashmap tree = calltree_build(profile, event, (struct tree_shape){ 0 });
	const struct call_node *root = hashmap_at(&tree, 0);
	struct flame flame = { .out = job->out,
			       .total = root->total,
			       .off_cpu = job->model->events->events[event].encoding.off_cpu };
	char *what autofree = header_title(job->header);
	char *title autofree = xasprintf("%s of %s", job->model->events->events[event].name, what);
	char *subtitle autofree = subtitle_of(&profile->stats, root->samples);
	unsigned int height;

	if (flame.total)
		calltree_walk(&tree, measure, &flame);
	height = TOP + (flame.rows + 1) * ROW + MARGIN;
	fprintf(job->out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"%d\">\n"
		"<style>g:hover>rect{stroke:#000}text{white-space:pre}</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		WIDTH, height, WIDTH, height, FONT_SIZE);
	put_heading(job->out, title, subtitle);
	if (flame.total) {
		put_frame(&flame, root, 0, 0);
		calltree_walk(&tree, draw, &flame);
	}
	fputs("</svg>\n", job->out);
	hashmap_free(&tree);
	return NULL;
}
