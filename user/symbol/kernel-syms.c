// SPDX-License-Identifier: GPL-2.0-only
/*
 * KASLR moves a kernel as a whole, by an offset that only the guest knows. A list
 * from another boot would still give most addresses a name, and a wrong one. So no
 * file is believed unless it has a function at nearly every sampled address.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "elf-file.h"
#include "kernel-syms.h"
#include "parser.h"
#include "util/util.h"

/* A kernel's DSO stays within such a block. Its modules lie outside. */
#define DSO_BLOCK (1ULL << 30)
/* Where x86-64 has that block, and the steps of its KASLR. POWER has none. */
#define X86_IMAGE_BLOCK 0xffffffff80000000ULL
#define SLIDE_STEP (2ULL << 20)
/* One in so many may lie in code that has no symbol, such as a trampoline. */
#define TOLERANCE 100

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

static void split_address(struct kernel_file *file, char *text)
{
	char *at = strrchr(text, '@'), *digits, *end;
	uint64_t address;

	if (!at || exists(text))
		return;
	digits = trimmed(at + 1, strlen(at + 1));
	address = strtoull(digits, &end, 16);
	if (address && !*end) {
		file->text = address;
		*at = '\0';
	}
	free(digits);
}

/* A VM's name and a path may both hold '='. */
static char *split_vm(struct kernel_file *file, char *text)
{
	char *sign = file->of_guest && !exists(text) ? strchr(text, '=') : NULL;

	for (char *next = sign; next; next = strchr(next + 1, '='))
		if (exists(next + 1))
			sign = next;
	if (sign)
		*sign = '\0';
	text += sign ? sign + 1 - text : 0;
	file->path = exists(text) ? xstrdup(text) : trimmed(text, strlen(text));
	return sign;
}

/* The user has named it, and a pipe may wait for a password. */
static char *read_symbols(struct kernel_file *file)
{
	struct sandbox_route route = { .fd = open(file->path, O_RDONLY | O_CLOEXEC) };
	struct elf_facts facts = { 0 };
	const char *why, *flaw = NULL;
	struct stat status;

	if (route.fd < 0 || fstat(route.fd, &status)) {
		why = strerror(errno);
	} else if (S_ISDIR(status.st_mode)) {
		why = strerror(EISDIR);
	} else {
		route.patient = !S_ISREG(status.st_mode);
		why = parser_kernel(&route, &facts, &file->table, &flaw);
	}
	if (route.fd >= 0)
		close(route.fd);
	if (why)
		return xasprintf(
			"cannot read %s: %s; name a copy of that kernel's /proc/kallsyms, or its vmlinux",
			file->path, why);
	if (facts.is_elf && elf_file_unsupported)
		return xasprintf("cannot read %s: %s", file->path, elf_file_unsupported);
	file->is_elf = facts.is_elf;
	file->as_linked |= facts.is_elf;
	file->id = facts.identity.id;
	if (flaw)
		file->why_useless = xasprintf("%s %s; copy /proc/kallsyms there as root, with cat",
					      file->path, flaw);
	return NULL;
}

char *kernels_add(struct kernels *kernels, struct kernel_file file, const char *text)
{
	char *copy autofree = xstrdup(text), *error = NULL;

	split_address(&file, copy);
	if (split_vm(&file, copy))
		error = vm_filter_add(&file.vms, copy);
	if (!error)
		error = read_symbols(&file);
	kernels->files = grow(kernels->files, kernels->n, sizeof(file));
	kernels->files[kernels->n++] = file;
	return error;
}

/* One that names the VM comes before one for all, and a later before an earlier. */
struct kernel_file *kernels_choose(const struct kernels *kernels, const struct vm *vm)
{
	struct kernel_file *chosen = NULL;

	for (size_t i = 0; i < kernels->n; i++) {
		struct kernel_file *file = &kernels->files[i];

		if (file->of_guest == !!vm && (!vm || vm_filter_matches(&file->vms, vm)) &&
		    (!chosen || file->vms.n >= chosen->vms.n))
			chosen = file;
	}
	return chosen;
}

void kernels_free(struct kernels *kernels)
{
	for (size_t i = 0; i < kernels->n; i++) {
		struct kernel_file *file = &kernels->files[i];

		free(file->path);
		free(file->why_useless);
		vm_filter_free(&file->vms);
		symtab_free(&file->table);
	}
	free(kernels->files);
	*kernels = (struct kernels){ 0 };
}

/* The sampled addresses, of which those in the DSO's block count. */
struct evidence {
	struct symtab *table;
	const uint64_t *addresses;
	size_t n;
	uint64_t block;
	size_t in_block;
};

static bool is_in_block(const struct evidence *evidence, size_t i)
{
	return evidence->addresses[i] - evidence->block < DSO_BLOCK;
}

static bool fits(const struct evidence *evidence, uint64_t kaslr_offset)
{
	size_t misses = 0;

	for (size_t i = 0; i < evidence->n; i++) {
		misses += is_in_block(evidence, i) &&
			  !symtab_find(evidence->table, evidence->addresses[i] - kaslr_offset);
		if (misses > evidence->in_block / TOLERANCE)
			return false;
	}
	return true;
}

/* The true offset fits. So if only one does, it is the true one. */
static unsigned int count_kaslr_offsets(const struct evidence *evidence, uint64_t *found)
{
	uint64_t text = evidence->table->text;
	unsigned int n = 0;

	for (uint64_t at = text % SLIDE_STEP; at < DSO_BLOCK; at += SLIDE_STEP) {
		if (!fits(evidence, evidence->block + at - text))
			continue;
		*found = evidence->block + at - text;
		n++;
	}
	return n;
}

static char *infer(struct kernel_layout *placement, const struct evidence *evidence,
		   const char *path)
{
	unsigned int n = count_kaslr_offsets(evidence, &placement->kaslr_offset);

	placement->inferred = true;
	if (n == 1)
		return NULL;
	if (!n)
		return xasprintf(
			"%s fits the samples at no KASLR offset; name the file of the kernel that ran",
			path);
	return xasprintf(
		"the samples leave %u KASLR offsets open for %s; add @ADDRESS, that of _text in the kernel's /proc/kallsyms",
		n, path);
}

static char *find_kaslr(struct kernel_layout *placement, struct evidence *evidence,
			const struct kernel_file *file, uint64_t text)
{
	uint64_t linked = file->table.text;

	if (text && !linked)
		return xasprintf("%s has no _text to place; name a whole list", file->path);
	if (!text && file->as_linked && evidence->block == X86_IMAGE_BLOCK && linked)
		return placement->file && fits(evidence, placement->kaslr_offset) ?
			       NULL :
			       infer(placement, evidence, file->path);
	placement->kaslr_offset = text ? text - linked : 0;
	if (fits(evidence, placement->kaslr_offset))
		return NULL;
	return xasprintf(
		"%s does not fit the samples, so it is of another boot or kernel; copy /proc/kallsyms there again, or add the right @ADDRESS of _text",
		file->path);
}

char *kernel_find_kaslr(struct kernel_layout *placement, struct kernel_file *file, uint64_t text,
			const uint64_t *addresses, size_t n)
{
	struct evidence evidence = { &file->table, addresses, n, 0, 0 };
	char *why;

	if (file->why_useless)
		return xstrdup(file->why_useless);
	evidence.block = file->table.text ?: file->table.symbols[0].start;
	evidence.block -= evidence.block % DSO_BLOCK;
	for (size_t i = 0; i < n; i++)
		evidence.in_block += is_in_block(&evidence, i);

	why = find_kaslr(placement, &evidence, file, file->text ?: text);
	placement->file = why ? NULL : file;
	return why;
}

/* Modules have offsets of their own, so a list that has been moved loses them. */
const struct symbol *kernel_find_symbol(const struct kernel_layout *placement, uint64_t address)
{
	const struct symbol *symbol;

	if (!placement->file)
		return NULL;
	symbol = symtab_find(&placement->file->table, address - placement->kaslr_offset);
	if (symbol && symbol->module && (placement->kaslr_offset || placement->file->as_linked))
		return NULL;
	return symbol;
}

/* It takes a tenth of a second, and in the sandbox that holds up no ring. */
char *kernel_read_own(struct symtab *table)
{
	struct sandbox_route route = { .fd = open("/proc/kallsyms", O_RDONLY | O_CLOEXEC),
				       .patient = true };
	const char *why, *flaw = "cannot be read";
	struct elf_facts facts;

	if (route.fd >= 0) {
		why = parser_kernel(&route, &facts, table, &flaw);
		close(route.fd);
		if (why)
			return xasprintf("cannot read /proc/kallsyms: %s", why);
	}
	if (!flaw)
		return NULL;
	return xasprintf("/proc/kallsyms %s; run as root, with kernel.kptr_restrict below 2", flaw);
}
