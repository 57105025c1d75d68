// SPDX-License-Identifier: GPL-2.0-only
/* An x86 guest's kernel modules. Their list is read seldom, but each is checked before its use. */
#include "code.h"

#define MOST_MODULES 4096
/* Code that is in no module, such as a BPF program's, would have it read for each batch. */
#define BATCHES_BETWEEN_LISTINGS 10
#define ORC_ENTRY_WEIGHT 10

static const char looping[] = "its list of modules has no end, so some may have no names";

/* Its key is ANONYMOUS_CODE if it cannot be read, as after it has been unloaded. */
static struct range text_of(const struct guest_kernel *kernel, uint64_t module,
			    char name[MODULE_NAME_SIZE])
{
	const typeof(kernel->types.module) *field = &kernel->types.module;
	const struct guest_memory *memory = &kernel->memory;
	uint64_t start = memory_u64(memory, module + field->text);
	uint64_t end = start + memory_u32(memory, module + field->text_size);
	uint64_t table = memory_u64(memory, module + field->kallsyms), key = kernel->fingerprint;

	name[MODULE_NAME_SIZE - 1] = '\0';
	if (start < kernel->kallsyms.end || end <= start ||
	    !memory_read(memory, name, module + field->name, MODULE_NAME_SIZE - 1))
		return (struct range){ .value = ANONYMOUS_CODE };
	key = mix_in(mix_in(mix_text(key, name), start), end);
	key = mix_in(mix_in(key, memory_u64(memory, table + field->strtab)),
		     memory_u32(memory, table + field->num_symtab));
	/* Its directory in sysfs gets another number at each loading. */
	if (kernel->types.module_node != NO_FIELD)
		key = mix_in(key,
			     optional_u32(memory,
					  memory_u64(memory, module + kernel->types.module_node),
					  kernel->types.node_id));
	return (struct range){ .start = start, .end = end, .offset = start, .value = key };
}

/* A list that is changing may end anywhere. One that loops comes back to a node that is marked. */
static void list_modules(struct guest_state *guest)
{
	const struct guest_kernel *kernel = &guest->kernel;
	uint64_t head = kernel->kallsyms.landmarks[MODULES], node = head, marked = 0;
	char name[MODULE_NAME_SIZE];
	size_t n = 0;

	free(guest->modules);
	guest->modules = NULL;
	while ((node = memory_u64(&kernel->memory, node)) && node != head) {
		uint64_t module = node - kernel->types.module.list;

		if (node == marked || n == MOST_MODULES) {
			guest->damage = looping;
			break;
		}
		guest->modules = grow(guest->modules, n, sizeof(*guest->modules));
		guest->modules[n++] =
			(struct guest_module){ module, text_of(kernel, module, name) };
		if (!(n & (n - 1)))
			marked = node;
	}
	guest->nr_modules = n;
	guest->next_listing = guest->batch + BATCHES_BETWEEN_LISTINGS;
}

static void read_symbols(struct guest_state *guest, struct guest_code *code, uint64_t module)
{
	const typeof(guest->kernel.types.module) *field = &guest->kernel.types.module;
	const struct guest_memory *memory = &guest->kernel.memory;
	uint64_t table = memory_u64(memory, module + field->kallsyms);
	uint64_t strings = memory_u64(memory, table + field->strtab);
	size_t n = memory_u32(memory, table + field->num_symtab), size = 0;
	Elf64_Sym *symbols autofree = memory_copy(memory, memory_u64(memory, table + field->symtab),
						  n * sizeof(*symbols), LARGEST_TABLE_COPY);
	char *names autofree = NULL;
	char letter = 1;

	/* Nothing says where the names end. */
	for (size_t i = 0; symbols && i < n; i++)
		size = MAX(size, symbols[i].st_name);
	for (size_t i = 0;
	     i < LONGEST_SYMBOL && letter && memory_read(memory, &letter, strings + size, 1); i++)
		size++;
	names = symbols ? memory_copy(memory, strings, size, LARGEST_TABLE_COPY) : NULL;
	if (names)
		code_add_symbols(guest, code, symbols, n, names, size, NULL);
}

static void read_module(struct guest_state *guest, struct guest_code *code, uint64_t module)
{
	const typeof(guest->kernel.types.module_orc) *field = &guest->kernel.types.module_orc;
	const struct guest_memory *memory = &guest->kernel.memory;

	read_symbols(guest, code, module);
	if (!guest->kernel.orc.n || !has_fields(*field))
		return;
	orc_read(&code->orc, memory, memory_u64(memory, module + field->ips),
		 memory_u64(memory, module + field->entries),
		 memory_u32(memory, module + field->n));
	code_add_weight(guest, code, code->orc.n * ORC_ENTRY_WEIGHT);
}

/* Its end is 0 if no module is known there, or that one has changed. */
static struct range find_listed(struct guest_state *guest, uint64_t address)
{
	struct guest_module *module = guest->modules, *end = module + guest->nr_modules;
	char name[MODULE_NAME_SIZE];
	struct guest_code *code;

	while (module < end && (address < module->text.start || address >= module->text.end))
		module++;
	if (module == end)
		return (struct range){ 0 };
	if (text_of(&guest->kernel, module->address, name).value != module->text.value) {
		module->text = (struct range){ 0 };
		guest->next_listing = MIN(guest->next_listing, guest->batch);
	} else if (!code_find(guest, module->text.value)) {
		code = code_add(guest, module->text.value, name);
		if (code)
			read_module(guest, code, module->address);
	}
	return module->text;
}

/* Whatever else is mapped for good above the image is code that the kernel has made. */
bool modules_find(struct guest_state *guest, uint64_t address, struct range *range)
{
	const struct guest_kernel *kernel = &guest->kernel;
	struct guest_span span;

	if (!kernel->memory.levels || address < kernel->kallsyms.end)
		return false;
	*range = (struct range){ 0 };
	if (kernel->kallsyms.landmarks[MODULES] && has_fields(kernel->types.module)) {
		if (guest->nr_modules)
			*range = find_listed(guest, address);
		if (!range->end && guest->batch >= guest->next_listing) {
			list_modules(guest);
			if (guest->nr_modules)
				*range = find_listed(guest, address);
		}
	}
	if (range->end)
		return true;
	range->start = range->offset = address - address % GUEST_PAGE;
	range->end = range->start + GUEST_PAGE;
	range->value = ANONYMOUS_CODE;
	return memory_translate(&kernel->memory, address, &span) && !span.writable;
}
