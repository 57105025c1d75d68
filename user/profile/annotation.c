// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "annotation.h"
#include "symbol/parser.h"

#define LARGEST_SOURCE (64 << 20)

struct source_file {
	const char *key; /* its path, from the pool */
	struct sandbox_answer text;
	char **lines;
	size_t nr_lines;
};

static struct dso_offset start_of(const struct addr_location *al)
{
	return (struct dso_offset){ al->key.dso, 0, al->key.offset - al->within };
}

static int by_events(const void *left, const void *right, void *data)
{
	const struct hot_function *a = left, *b = right;

	return cmp_int(b->events, a->events) ?: compare_dso_offsets(a, b);
}

struct hashmap hot_functions(const struct profile *profile, unsigned int event)
{
	struct hashmap functions = HASHMAP_OF(struct hot_function);

	hashmap_for_each(const struct weight, weight, &profile->weights) {
		const struct addr_location *al = profile_leaf(profile, weight);
		struct dso_offset start = start_of(al);
		struct hot_function *function;

		if (setting_of(profile, weight)->key.event != event ||
		    !frame_is_shown(profile, al) ||
		    (profile->choice->function ? !(al->marks & MARK_FUNCTION) : !al->function_size))
			continue;
		function = hashmap_get(&functions, &start);
		function->al = al;
		function->samples += weight->samples;
		function->events += weight->events;
	}
	hashmap_sort(&functions, by_events, NULL);
	return functions;
}

static char *find_code(struct profile *profile, const struct addr_location *al, const char **path)
{
	struct dso_lookup *lookup = hashmap_find(&profile->symbolizer.lookups, &al->key.dso);
	const struct dso *dso = dso_at(&profile->maps.dsos, al->key.dso);
	const struct kernel_file *kernel = lookup->placement.file;
	enum dso_kind kind = dso->key.kind;

	if (kind == DSO_FILE && !lookup->file.with_code)
		dso_file_download(&lookup->file, dso, DOWNLOAD_EXECUTABLE);
	*path = kernel && kernel->is_elf && al->linked ? kernel->path : lookup->file.with_code;
	if (*path && al->function_size)
		return NULL;
	if (*path)
		return xasprintf(
			"nothing tells where %s begins and ends; install the debugging symbols of %s",
			al->symbol, al->dso_name);
	if (kind == DSO_KERNEL || kind == DSO_GUEST_KERNEL)
		return xasprintf(
			"the code of %s is in the kernel's vmlinux; name that with --%svmlinux",
			al->symbol, kind == DSO_KERNEL ? "" : "guest-");
	if (kind == DSO_FILE && *dso->key.path == '/')
		return xasprintf(
			"the code of %s is in %s as it was recorded; name a directory that has that with --symfs",
			al->symbol, dso->key.path);
	return xasprintf("the code of %s, in %s, is in no file that pmcread can read", al->symbol,
			 al->dso_name);
}

static void parse_text(const void *nothing, size_t size, int fd, FILE *answer)
{
	struct stat file = { 0 };
	char *text autofree = NULL;

	if (!fstat(fd, &file) && file.st_size && file.st_size <= LARGEST_SOURCE)
		text = read_rest(fd, NULL);
	answer_put_text(answer, text ? after_byte_order_mark(text) : NULL);
}

static void read_source(struct source_file *file, const char *root)
{
	char *path autofree = joined(root, *root ? "/" : "", file->key);
	struct sandbox_route route = route_to(path);

	answer_free(&file->text);
	sandbox_parse(&route, parse_text, NULL, 0, &file->text);
	for (char *rest = file->text.found ? file->text.bytes : NULL; rest;) {
		file->lines = grow(file->lines, file->nr_lines, sizeof(*file->lines));
		file->lines[file->nr_lines++] = strsep(&rest, "\n");
	}
}

/* @line is "FILE:NUMBER". */
static const char *source_at(struct annotation *annotation, const struct profile *profile,
			     struct hashmap *files, const char *line)
{
	const char *colon = strrchr(line, ':') ?: line, *symfs = profile->choice->paths.symfs;
	const char *path = strpool_take(profile->pool, must(strndup(line, (size_t)(colon - line))));
	size_t number = strtoul(colon + 1, NULL, 10), known = files->n;
	struct source_file *file = hashmap_get(files, &path);
	char *text;

	if (files->n != known && symfs)
		read_source(file, symfs);
	if (files->n != known && !file->nr_lines)
		read_source(file, "");
	if (!file->nr_lines && !annotation->warning)
		annotation->warning = strpool_take(
			profile->pool,
			xasprintf(
				"cannot read the source in %s; put it there, or there under --symfs",
				path));
	if (!number || number > file->nr_lines)
		return NULL;
	text = trimmed(file->lines[number - 1], strlen(file->lines[number - 1]));
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return strpool_take(profile->pool, text);
}

/* @address is as it was linked. */
static struct addr_location *location_at(struct hashmap *locations,
					 const struct addr_location *near, uint64_t address)
{
	return hashmap_get(locations,
			   &(struct dso_offset){ near->key.dso, 0,
						 near->key.offset + address - near->address });
}

static const char *with_target(const struct profile *profile, const char *text,
			       const struct addr_location *target)
{
	if (!target || !target->function_size)
		return strpool_add(profile->pool, text);
	return strpool_take(profile->pool,
			    target->within ?
				    xasprintf("%s <%s+%#x>", text, target->symbol, target->within) :
				    xasprintf("%s <%s>", text, target->symbol));
}

/* The instructions and their targets are named like any other locations. */
static void describe(struct annotation *annotation, struct profile *profile,
		     const struct disassembly *code)
{
	struct hashmap locations = HASHMAP_OF(struct addr_location);
	struct hashmap files = HASHMAP_OF(struct source_file);
	const struct addr_location *near = annotation->function->al;
	struct symbolizer *symbolizer = &profile->symbolizer;
	struct dso_lookup *lookup = hashmap_find(&symbolizer->lookups, &near->key.dso);
	bool has_lines = false;

	for (size_t i = 0; i < code->n; i++) {
		location_at(&locations, near, code->instructions[i].address);
		if (code->instructions[i].target)
			location_at(&locations, near, code->instructions[i].target);
	}
	symbolizer->lines = symbolizer->needs_lines = true;
	symbolizer_resolve(symbolizer, &locations);
	for (size_t i = 0; i < code->n; i++) {
		const struct instruction *from = &code->instructions[i];
		struct annotated_instruction *to = &annotation->instructions[i];

		to->address = from->address;
		to->text = with_target(profile, from->text,
				       from->target ? location_at(&locations, near, from->target) :
						      NULL);
		to->line = location_at(&locations, near, from->address)->line;
		to->source = to->line ? source_at(annotation, profile, &files, to->line) : NULL;
		has_lines |= !!to->line;
	}
	if (!has_lines)
		annotation->warning = strpool_take(profile->pool, why_no_lines(&lookup->file));
	hashmap_for_each(struct source_file, file, &files) {
		answer_free(&file->text);
		free(file->lines);
	}
	hashmap_free(&files);
	hashmap_free(&locations);
}

static int holds(const void *key, const void *item)
{
	const struct annotated_instruction *instruction = item;
	uint64_t address = *(const uint64_t *)key;

	return address < instruction->address ? -1 : address >= instruction[1].address;
}

char *annotation_build(struct annotation *annotation, struct profile *profile, unsigned int event,
		       const struct hot_function *function, const struct disassembler *tool)
{
	const struct addr_location *al = function->al;
	struct disassembly code;
	const char *path;
	char *error = find_code(profile, al, &path);

	*annotation = (struct annotation){ .function = function };
	if (error ||
	    (error = disassemble(&code, tool, path, al->address - al->within, al->function_size)))
		return error;
	annotation->n = code.n;
	annotation->instructions = xcalloc(code.n + 1, sizeof(*annotation->instructions));
	annotation->instructions[code.n].address = UINT64_MAX;
	describe(annotation, profile, &code);
	disassembly_free(&code);

	hashmap_for_each(const struct weight, weight, &profile->weights) {
		const struct addr_location *leaf = profile_leaf(profile, weight);
		struct dso_offset start = start_of(leaf);
		struct annotated_instruction *hit;

		if (setting_of(profile, weight)->key.event != event ||
		    compare_dso_offsets(&start, &function->key))
			continue;
		hit = bsearch(&leaf->address, annotation->instructions, annotation->n, sizeof(*hit),
			      holds);
		if (hit) {
			hit->samples += weight->samples;
			hit->events += weight->events;
		}
	}
	return NULL;
}
