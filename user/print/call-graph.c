// SPDX-License-Identifier: GPL-2.0-only
/* The call tree of report, in each format. */
#include <string.h>

#include "hist-table.h"
#include "profile/calltree.h"
#include "util/csv.h"
#include "util/json-writer.h"

#define SHARE_PLACES 6
#define SHARE_WIDTH 7
#define TIME_WIDTH 10

struct graph_printer {
	struct hist_printer *printer;
	const struct hashmap *tree;
	const char *event;
	double events, least; /* of all samples, and of a node that is shown */
	bool has_self;
	bool off_cpu; /* a table has times, in place of those shares */
	uint64_t lines;
};

static bool is_shown(const struct graph_printer *graph, uint32_t number)
{
	return number &&
	       (double)((struct call_node *)hashmap_at(graph->tree, number))->total >= graph->least;
}

static bool has_siblings(const struct graph_printer *graph, const struct call_node *parent)
{
	return is_shown(graph,
			((struct call_node *)hashmap_at(graph->tree, parent->child))->sibling);
}

static void put_share(const struct graph_printer *graph, uint64_t events)
{
	char number[NUMBER_SIZE];

	fprintf(graph->printer->out, "%*s%%  ", SHARE_WIDTH - 1,
		format_decimal(number, 100 * (double)events / graph->events, 2));
}

/* An only child stands right under its parent, or a deep stack would leave the screen. */
static void put_line(const struct graph_printer *graph, const struct call_node *const *path,
		     unsigned int depth)
{
	const struct call_node *node = path[depth - 1];
	char *name autofree = text_for_terminal(node->key.name);
	FILE *out = graph->printer->out;
	char ms[NUMBER_SIZE];

	if (depth == 1 && graph->lines > 1)
		fputc('\n', out);
	put_share(graph, node->total);
	if (graph->off_cpu)
		fprintf(out, "%*s  ", TIME_WIDTH,
			format_decimal(ms, (double)node->total / NSEC_PER_MSEC, 1));
	else if (graph->has_self)
		put_share(graph, node->own);
	for (unsigned int i = 1; i < depth; i++) {
		bool more = is_shown(graph, path[i]->sibling);

		if (has_siblings(graph, path[i - 1]))
			fputs(i + 1 < depth ? (more ? "|  " : "   ") : more ? "|- " : "`- ", out);
	}
	fprintf(out, "%s\n", name);
}

static void put_csv(const struct graph_printer *graph, const struct call_node *node,
		    unsigned int depth)
{
	struct csv csv = { .out = graph->printer->out, .separator = "," };

	csv_put_text(&csv, graph->event);
	csv_put_decimal(&csv, true, depth, 0);
	csv_put_decimal(&csv, true, (double)node->total / graph->events, SHARE_PLACES);
	csv_put_decimal(&csv, graph->has_self, (double)node->own / graph->events, SHARE_PLACES);
	csv_put_decimal(&csv, true, (double)node->total, 0);
	csv_put_text(&csv, node->key.name);
	csv_end_row(&csv);
}

static void put_json(const struct graph_printer *graph, const struct call_node *node,
		     unsigned int depth)
{
	struct json_writer object = json_begin(graph->printer->out);

	json_put_text(&object, "type", "node");
	json_put_text(&object, "event", graph->event);
	json_put_integer(&object, "depth", true, depth);
	json_put_decimal(&object, "total", true, (double)node->total / graph->events, SHARE_PLACES);
	json_put_decimal(&object, "self", graph->has_self, (double)node->own / graph->events,
			 SHARE_PLACES);
	json_put_integer(&object, "total_events", true, node->total);
	json_put_text(&object, "name", node->key.name);
	json_end(&object);
}

static void put_node(const struct call_node *const *path, unsigned int depth, void *data)
{
	struct graph_printer *graph = data;
	const struct hist_printer *printer = graph->printer;

	if ((double)path[depth - 1]->total < graph->least ||
	    (printer->limit && graph->lines == printer->limit))
		return;
	graph->lines++;
	if (printer->format == FORMAT_TABLE)
		put_line(graph, path, depth);
	else
		(printer->format == FORMAT_CSV ? put_csv : put_json)(graph, path[depth - 1],
								     depth - 1);
}

size_t call_graph_print(struct hist_printer *printer, const struct hist *hist, unsigned int event)
{
	struct tree_shape shape = { .upwards = hist->query.relation == RELATION_CALLERS,
				    .by_weight = true };
	struct hashmap tree = calltree_build(hist->profile, event, shape);
	struct graph_printer graph = {
		.printer = printer,
		.tree = &tree,
		.event = hist->event,
		.events = (double)MAX(hist->events, 1),
		.least = (double)hist->events * printer->least_share,
		.has_self = !shape.upwards,
		.off_cpu = hist->off_cpu,
	};
	size_t nodes = tree.n - 1;

	hist_printer_title(printer, hist);
	if (printer->format == FORMAT_TABLE)
		fprintf(printer->out, "%*s  %sfunction, and then its %s\n", SHARE_WIDTH, "total",
			graph.off_cpu  ? "        ms  " :
			graph.has_self ? "   self  " :
					 "",
			shape.upwards ? "callers" : "callees");
	else if (printer->format == FORMAT_JSON)
		hist_printer_summary(printer, hist);
	else if (!printer->has_header)
		fputs("event,depth,total,self,total_events,name\n", printer->out);
	printer->has_header = true;
	calltree_walk(&tree, put_node, &graph);
	hashmap_free(&tree);
	return nodes;
}
