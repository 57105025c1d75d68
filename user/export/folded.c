// SPDX-License-Identifier: GPL-2.0-only
/* Folded stacks: "OUTERMOST;...;INNERMOST EVENTS", a line for each. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile-formats.h"
#include "profile/calltree.h"
#include "util/text.h"

struct folding {
	FILE *out;
	char *names[MAX_CALLTREE_DEPTH]; /* of the path, fit for a terminal */
};

static void put_name(FILE *out, const char *name)
{
	for (;;) {
		size_t len = strcspn(name, ";");

		fwrite(name, 1, len, out);
		if (!name[len])
			return;
		fputs("\\x3b", out);
		name += len + 1;
	}
}

static void put_branch(const struct call_node *const *path, unsigned int depth, void *data)
{
	const struct call_node *node = path[depth - 1];
	struct folding *folding = data;

	free(folding->names[depth - 1]);
	folding->names[depth - 1] = text_for_terminal(node->key.name);
	if (!node->own)
		return;
	for (unsigned int i = 0; i < depth; i++) {
		put_name(folding->out, folding->names[i]);
		fputc(i + 1 < depth ? ';' : ' ', folding->out);
	}
	fprintf(folding->out, "%" PRIu64 "\n", node->own);
}

char *write_folded(const struct export_job *job, const struct profile *profile, unsigned int event)
{
	struct hashmap tree = calltree_build(profile, event, (struct tree_shape){ 0 });
	struct folding folding = { .out = job->out };

	calltree_walk(&tree, put_branch, &folding);
	for (unsigned int i = 0; i < MAX_CALLTREE_DEPTH; i++)
		free(folding.names[i]);
	hashmap_free(&tree);
	return NULL;
}
