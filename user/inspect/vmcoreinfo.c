// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a guest's kernel. From Linux 6.0 on, its VMCOREINFO page says where its symbols are.
 *
 * Any process can write a page that looks like that, so memory is not searched for one.
 * The kernel's image is searched for a pointer to it, which takes no longer in a large guest.
 * But the image has gaps, which the kernel hands out like any memory. So on x86 the symbols
 * must be read-only, which no gap is; and where two pages could be right, neither is taken.
 */
#include <stdio.h>

#include "kernel.h"

#define X86_IMAGE_ROOM (1ULL << 30)
#define POWER_IMAGE_ROOM (64 << 20)
#define MOST_SEARCHED (256 << 20)
#define MOST_CLAIMS 8
#define CHUNK_SIZE (64 << 10)
#define FIRST_LINE "OSRELEASE="
/* Under page-table isolation, the root for user mode follows the kernel's. */
#define USER_ROOT GUEST_PAGE

const char kernel_is_absent[] = "no 64-bit Linux with VMCOREINFO runs in it, or not yet";
static const char too_old[] =
	"its kernel does not say where its symbols are, as Linux does from 6.0 on";
static const char unsound[] =
	"its kernel's VMCOREINFO or symbols are damaged, swapped out on the host, or not yet read-only";
static const char ambiguous[] = "several pages claim to be its kernel's VMCOREINFO";

struct claim {
	uint64_t pointer, page;
};

struct kernel_search {
	struct guest_memory memory;
	uint64_t image, room;
	struct claim claims[MOST_CLAIMS + 1];
	size_t nr_claims;
};

/* A page that both have is counted for each, since either may be the real pointer. */
static void search_chunk(struct kernel_search *search, const uint64_t *words, size_t size,
			 uint64_t address)
{
	char start[sizeof(FIRST_LINE) - 1];

	for (size_t i = 0; i < size / sizeof(*words); i++) {
		if ((words[i] & (1ULL << 63 | (GUEST_PAGE - 1))) != 1ULL << 63)
			continue;
		if (search->nr_claims <= MOST_CLAIMS &&
		    memory_read(&search->memory, start, words[i], sizeof(start)) &&
		    !memcmp(start, FIRST_LINE, sizeof(start)))
			search->claims[search->nr_claims++] =
				(struct claim){ address + i * sizeof(*words), words[i] };
	}
}

/* The host need not have all the pages of a chunk. */
static void search_pages(struct kernel_search *search, uint64_t address, uint64_t physical,
			 size_t size)
{
	static uint64_t words[CHUNK_SIZE / sizeof(uint64_t)];

	if (memory_read_physical(words, physical, size)) {
		search_chunk(search, words, size, address);
		return;
	}
	for (size_t at = 0; size > GUEST_PAGE && at < size; at += GUEST_PAGE)
		if (memory_read_physical(words, physical + at, GUEST_PAGE))
			search_chunk(search, words, GUEST_PAGE, address + at);
}

static void search_image(struct kernel_search *search)
{
	uint64_t at = search->image, searched = 0, size;
	struct guest_span span;

	for (; at - search->image < search->room && searched < MOST_SEARCHED; at += size) {
		bool is_data = memory_translate(&search->memory, at, &span) && span.writable;

		size = span.size - (at - span.start);
		if (!is_data)
			continue;
		size = MIN(size, CHUNK_SIZE);
		search_pages(search, at, span.physical + (at - span.start), size);
		searched += size;
	}
}

static uint64_t symbol_in(const char *page, const char *name)
{
	char key[64];
	int len = snprintf(key, sizeof(key), "\nSYMBOL(%s)=", name);
	const char *line = strstr(page, key);

	return line ? strtoull(line + len, NULL, 16) : 0;
}

static bool is_constant(const struct kernel_search *search, uint64_t address)
{
	struct guest_span span;

	return address - search->image < search->room &&
	       memory_translate(&search->memory, address, &span) &&
	       !(search->memory.levels && span.writable);
}

static bool is_in_place(const struct kernel_search *search, const struct kallsyms_tables *tables)
{
	return is_constant(search, tables->stext) && is_constant(search, tables->names) &&
	       is_constant(search, tables->num_syms) && is_constant(search, tables->token_table) &&
	       is_constant(search, tables->token_index) && is_constant(search, tables->offsets) &&
	       (!tables->relative_base || is_constant(search, tables->relative_base));
}

/* A process's page tables end with it, but the kernel's own stay. */
static bool take_root(struct guest_kernel *kernel, const struct kernel_search *search,
		      uint64_t root)
{
	kernel->memory = search->memory;
	return !search->memory.levels ||
	       (memory_physical(&search->memory, root, &kernel->memory.root) &&
		memory_image_table(&kernel->memory) == memory_image_table(&search->memory));
}

static const char *try_claim(struct guest_kernel *kernel, const struct kernel_search *search,
			     struct claim claim)
{
	char *page autofree = memory_copy(&search->memory, claim.page, GUEST_PAGE, GUEST_PAGE);
	struct kallsyms_tables tables;
	uint64_t pointer, mark, physical;

	if (!page)
		return unsound;
	tables = (struct kallsyms_tables){
		.names = symbol_in(page, "kallsyms_names"),
		.num_syms = symbol_in(page, "kallsyms_num_syms"),
		.token_table = symbol_in(page, "kallsyms_token_table"),
		.token_index = symbol_in(page, "kallsyms_token_index"),
		.offsets = symbol_in(page, "kallsyms_offsets"),
		.relative_base = symbol_in(page, "kallsyms_relative_base"),
		.stext = symbol_in(page, "_stext"),
	};
	if (tables.stext && !strstr(page, "(kallsyms_"))
		return too_old;
	if (!is_in_place(search, &tables) ||
	    !take_root(kernel, search, symbol_in(page, "swapper_pg_dir")) ||
	    !kallsyms_read(&kernel->kallsyms, &kernel->memory, &tables))
		return unsound;

	pointer = kernel->kallsyms.landmarks[VMCOREINFO_DATA] ?: claim.pointer;
	if (pointer % sizeof(pointer) || memory_u64(&kernel->memory, pointer) != claim.page ||
	    !memory_physical(&kernel->memory, pointer, &mark) ||
	    !memory_physical(&kernel->memory, claim.page, &physical)) {
		kallsyms_free(&kernel->kallsyms);
		return unsound;
	}
	kernel->layout = (struct pmc_guest_layout){
		.levels = kernel->memory.levels,
		.image_table = memory_image_table(&kernel->memory),
		.mark_address = mark,
		.mark_value = claim.page,
		.linear_base = claim.page - physical,
	};
	kernel->text_hash = mix_text(0, page);
	kernel->fingerprint =
		mix_in(mix_in(mix_in(kernel->text_hash, pointer), claim.page), kernel->memory.root);
	return NULL;
}

static bool is_repeated(const struct kernel_search *search, size_t i)
{
	for (size_t earlier = 0; earlier < i; earlier++)
		if (search->claims[earlier].page == search->claims[i].page)
			return true;
	return false;
}

static const char *find_by(struct guest_kernel *kernel, struct kernel_search search)
{
	const char *why = kernel_is_absent;
	size_t found = 0;

	search_image(&search);
	if (search.nr_claims > MOST_CLAIMS)
		return ambiguous;
	for (size_t i = 0; i < search.nr_claims; i++) {
		struct guest_kernel other = { 0 };

		if (is_repeated(&search, i))
			continue;
		why = try_claim(found ? &other : kernel, &search, search.claims[i]);
		/* With a crash kernel loaded, there is a true copy. */
		found += !why && (!found || other.text_hash != kernel->text_hash);
		kallsyms_free(&other.kallsyms);
	}
	if (found < 2)
		return found ? NULL : why;
	kallsyms_free(&kernel->kallsyms);
	return ambiguous;
}

/* Nothing but the attempt tells how many levels there are, or whether a root is user mode's. */
const char *kernel_find(struct guest_kernel *kernel, bool power, uint64_t address_space)
{
	const uint64_t roots[] = { address_space, address_space & ~(uint64_t)USER_ROOT };
	const char *why = kernel_is_absent;

	*kernel = (struct guest_kernel){ 0 };
	if (power)
		return find_by(kernel, (struct kernel_search){ .image = POWER_IMAGE,
							       .room = POWER_IMAGE_ROOM });
	for (size_t i = 0; i < (*roots == roots[1] ? 1 : 2); i++)
		for (unsigned int levels = 4; levels <= 5 && why == kernel_is_absent; levels++)
			why = find_by(kernel,
				      (struct kernel_search){ .memory = { roots[i], levels },
							      .image = X86_IMAGE,
							      .room = X86_IMAGE_ROOM });
	return why;
}
