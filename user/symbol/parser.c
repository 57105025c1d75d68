// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/format.h"
#include "parser.h"

enum flaw {
	FLAW_NONE,
	FLAW_STRIPPED,
	FLAW_NO_CODE,
	FLAW_BINARY,
	FLAW_EMPTY,
	FLAW_ZEROS,
	FLAW_NO_FUNCTIONS,
	NR_FLAWS
};

static const char *const flaws[NR_FLAWS] = {
	[FLAW_STRIPPED] = "is stripped of its symbols",
	[FLAW_NO_CODE] = "has no code",
	[FLAW_BINARY] = "is neither plain text nor a file with an uncompressed vmlinux",
	[FLAW_EMPTY] = "is empty",
	[FLAW_ZEROS] = "has only zeros for addresses, as it does for anyone but root",
	[FLAW_NO_FUNCTIONS] = "lists no functions",
};

static int find_at(const void *path, int none, FILE *answer)
{
	int fd;

	errno = 0;
	fd = open_regular(path);
	fwrite(&errno, sizeof(errno), 1, answer);
	return fd;
}

struct sandbox_route route_to(const char *path)
{
	size_t directory = (size_t)(basename(path) - path);

	return (struct sandbox_route){ .find = find_at,
				       .where = path,
				       .size = strlen(path),
				       .fd = -1,
				       .mount = OF_DIRECTORY | pmc_crc(0, path, directory) };
}

static int find_again(const void *nothing, int handle, FILE *answer)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	return find_at(path, -1, answer);
}

struct sandbox_route route_through(int handle, uint64_t mount)
{
	return (struct sandbox_route){ .find = find_again, .fd = handle, .mount = mount };
}

/* In order, so that the sorting too is done here. Frees @table. */
static void put_symbols(FILE *answer, struct symtab *table)
{
	symtab_settle(table);
	fwrite(&table->text, sizeof(table->text), 1, answer);
	for (size_t i = 0; i < table->n; i++) {
		const struct symbol *symbol = &table->symbols[i];
		const uint64_t extent[] = { symbol->start, symbol->size };

		fwrite_unlocked(extent, sizeof(extent), 1, answer);
		answer_put_text(answer, symbol->name);
		answer_put_text(answer, symbol->module);
	}
	symtab_free(table);
}

void take_symbols(struct sandbox_answer *answer, struct symtab *table)
{
	uint64_t text, extent[2];

	answer_take(answer, &text, sizeof(text));
	while (answer_take(answer, extent, sizeof(extent))) {
		const char *name = answer_take_text(answer);
		const char *module = answer_take_text(answer);

		if (!extent[1] || (table->n && extent[0] <= table->symbols[table->n - 1].start))
			break;
		symtab_add(table, (struct symbol){ .start = extent[0],
						   .size = extent[1],
						   .name = *name ? name : NULL,
						   .module = *module ? module : NULL });
	}
	table->text = text;
	table->settled = true;
}

/* Its byte may have any value. */
static void mend_truth(bool *truth)
{
	*truth = *(const unsigned char *)truth != 0;
}

void take_elf_facts(struct sandbox_answer *answer, struct elf_facts *facts)
{
	struct elf_id *identity = &facts->identity;

	*facts = (struct elf_facts){ 0 };
	if (!answer->found) {
		answer_take(answer, &facts->error, sizeof(facts->error));
		return;
	}
	answer_take(answer, facts, sizeof(*facts));
	facts->opened = true;
	mend_truth(&facts->is_elf);
	mend_truth(&facts->whole);
	mend_truth(&facts->matches);
	mend_truth(&identity->narrow);
	identity->nr_segments = MIN(identity->nr_segments, MAX_SEGMENTS);
	identity->id.size = MIN(identity->id.size, sizeof(identity->id.bytes));
	identity->id.flags &= PMC_FILE_CHECKSUM | PMC_FILE_HAS_SKEW;
	identity->id.number = identity->id.reserved = 0;
	facts->link[NAME_MAX] = '\0';
	/* It is a name, and must not steer the finder to another directory. */
	if (strchr(facts->link, '/'))
		*facts->link = '\0';
}

static void read_elf(int fd, const struct elf_request *request, struct elf_facts *facts,
		     struct symtab *table)
{
	struct elf_file *binary = NULL;

	memset(facts, 0, sizeof(*facts));
	facts->is_elf = elf_id_read(&facts->identity, fd);
	facts->matches = facts->is_elf && (request->crc || !request->id.size ||
					   same_file_id(&request->id, &facts->identity.id));
	if (facts->matches && (request->symbols || request->dwarf || request->link))
		binary = elf_file_open(fd);
	if (request->crc)
		facts->matches = binary && elf_file_crc(binary) == request->crc;
	if (binary && facts->matches) {
		facts->whole = request->symbols ? elf_file_read_symbols(binary, table) :
						  !elf_file_is_stripped(binary);
		facts->dwarf = request->dwarf ? elf_file_dwarf(binary) : DWARF_NONE;
		snprintf(facts->link, sizeof(facts->link), "%s",
			 elf_file_debug_link(binary, &facts->link_crc) ?: "");
	}
	elf_file_close(binary);
}

static void parse_elf(const void *request, size_t size, int fd, FILE *answer)
{
	struct symtab table = { 0 };
	struct elf_facts facts;

	read_elf(fd, request, &facts, &table);
	fwrite(&facts, sizeof(facts), 1, answer);
	put_symbols(answer, &table);
}

const char *parser_elf(const struct sandbox_route *route, struct elf_request request,
		       struct elf_facts *facts, struct symtab *table)
{
	struct sandbox_answer answer;
	const char *why = sandbox_parse(route, parse_elf, &request, sizeof(request), &answer);

	take_elf_facts(&answer, facts);
	if (facts->opened && request.symbols)
		take_symbols(&answer, table);
	answer_free(&answer);
	return why;
}

static void parse_source(const void *what, size_t size, int fd, FILE *answer)
{
	const struct source_request *request = what;
	struct elf_file *binary = elf_file_open(fd);

	if (binary)
		elf_file_put_source(binary, *request, (const void *)(request + 1),
				    (size - sizeof(*request)) / sizeof(uint64_t), answer);
	elf_file_close(binary);
}

const char *parser_source(const struct sandbox_route *route, struct source_request request,
			  const uint64_t *addresses, size_t n, struct sandbox_answer *texts)
{
	size_t size = sizeof(request) + n * sizeof(*addresses);
	char *what autofree = xcalloc(size, 1);
	const char *why;

	memcpy(mempcpy(what, &request, sizeof(request)), addresses, size - sizeof(request));
	why = sandbox_parse(route, parse_source, what, size, texts);
	if (!texts->found)
		answer_free(texts);
	return why;
}

static void parse_names(const void *what, size_t size, int none, FILE *answer)
{
	const char *names = what;

	for (size_t at = 0; at < size; at += strlen(names + at) + 1) {
		char *plain autofree = demangle(names + at);

		answer_put_text(answer, plain);
	}
}

const char *parser_names(const char *names, size_t size, struct sandbox_answer *plain)
{
	return sandbox_parse(&(struct sandbox_route){ .fd = -1 }, parse_names, names, size, plain);
}

/* Only as far as it reaches now: its writer may never stop. */
static void parse_perf_map(const void *nothing, size_t size, int fd, FILE *answer)
{
	struct symtab table = { 0 };
	struct stat file = { 0 };
	char *text;

	fstat(fd, &file);
	size = MIN((size_t)file.st_size, (size_t)LARGEST_PERF_MAP_MIB << 20);
	text = xcalloc(size + 1, 1);
	if (read(fd, text, size) > 0)
		symtab_parse_perf_map(&table, after_byte_order_mark(text));
	free(text);
	put_symbols(answer, &table);
}

const char *parser_perf_map(const struct sandbox_route *route, struct symtab *table, char **refusal)
{
	struct sandbox_answer answer;
	const char *why = sandbox_parse(route, parse_perf_map, NULL, 0, &answer);

	*refusal = !answer.found && answer.size ? xstrdup(answer.bytes) : NULL;
	if (answer.found)
		take_symbols(&answer, table);
	answer_free(&answer);
	return why;
}

static enum flaw read_list(int fd, struct symtab *table)
{
	enum flaw flaw = FLAW_EMPTY;
	size_t len;
	char *bytes autofree = read_rest(fd, &len),
		    *text = bytes ? after_byte_order_mark(bytes) : NULL;
	bool is_binary = bytes && strlen(bytes) < len, hidden;

	if (text && text[strspn(text, WHITE_SPACE)])
		flaw = symtab_parse_kallsyms(table, text, &hidden) ? FLAW_NONE :
		       hidden					   ? FLAW_ZEROS :
								     FLAW_NO_FUNCTIONS;
	return flaw && is_binary ? FLAW_BINARY : flaw;
}

/* It may be a pipe, from which the attempt at ELF takes nothing. */
static void parse_kernel(const void *nothing, size_t size, int fd, FILE *answer)
{
	struct symtab table = { 0 };
	struct elf_facts facts;
	enum flaw flaw;

	read_elf(fd, &(struct elf_request){ .symbols = true }, &facts, &table);
	if (facts.is_elf)
		flaw = !facts.whole ? FLAW_STRIPPED : table.n ? FLAW_NONE : FLAW_NO_CODE;
	else
		flaw = read_list(fd, &table);
	fwrite(&facts, sizeof(facts), 1, answer);
	fputc((int)flaw, answer);
	put_symbols(answer, &table);
}

const char *parser_kernel(const struct sandbox_route *route, struct elf_facts *facts,
			  struct symtab *table, const char **flaw)
{
	struct sandbox_answer answer;
	const char *why = sandbox_parse(route, parse_kernel, NULL, 0, &answer);
	uint8_t number;

	take_elf_facts(&answer, facts);
	answer_take(&answer, &number, sizeof(number));
	*flaw = flaws[number % NR_FLAWS];
	if (!*flaw)
		take_symbols(&answer, table);
	if (!*flaw && !table->n)
		*flaw = flaws[FLAW_NO_FUNCTIONS];
	answer_free(&answer);
	return why;
}
