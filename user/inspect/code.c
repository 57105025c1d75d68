// SPDX-License-Identifier: GPL-2.0-only
#include "code.h"

/* For one guest, and for all. */
#define MOST_WEIGHT (64 << 20)
#define MOST_TOTAL_WEIGHT (512 << 20)
#define CODE_WEIGHT 8192

static size_t total_weight;

static bool has_room(struct guest_state *guest, size_t more)
{
	if (guest->weight + more < MOST_WEIGHT && total_weight + more < MOST_TOTAL_WEIGHT)
		return true;
	guest->damage =
		"its programs and modules have too many symbols to keep, so some have no names; try --symfs, or fewer VMs";
	return false;
}

struct guest_code *code_find(struct guest_state *guest, uint64_t key)
{
	struct guest_code *code = hashmap_find(&guest->codes, &key);

	if (code)
		code->used = guest->batch;
	return code;
}

void code_add_weight(struct guest_state *guest, struct guest_code *code, size_t bytes)
{
	code->weight += bytes;
	guest->weight += bytes;
	total_weight += bytes;
}

struct guest_code *code_add(struct guest_state *guest, uint64_t key, const char *name)
{
	struct guest_code *code;

	if (!has_room(guest, CODE_WEIGHT) || key == ANONYMOUS_CODE)
		return NULL;
	code = hashmap_get(&guest->codes, &key);
	code->name = xstrdup(name);
	code->used = guest->batch;
	code_add_weight(guest, code, CODE_WEIGHT);
	return code;
}

static bool find_offset(const struct elf_id *file, uint64_t *place)
{
	for (unsigned int i = 0; i < file->nr_segments; i++) {
		uint64_t within = *place - file->segments[i].address;

		if (within < file->segments[i].size) {
			*place = file->segments[i].offset + within;
			return true;
		}
	}
	return false;
}

/* Only a function with a size: a table may lack the next, whose code would get its name. */
void code_add_symbols(struct guest_state *guest, struct guest_code *code, const Elf64_Sym *symbols,
		      size_t n, const char *names, size_t names_size, const struct elf_id *file)
{
	size_t before = code->symbols.bytes;

	for (const Elf64_Sym *entry = symbols; entry < symbols + n; entry++) {
		unsigned int type = ELF64_ST_TYPE(entry->st_info),
			     bind = ELF64_ST_BIND(entry->st_info);
		struct symbol symbol = { .start = entry->st_value, .size = entry->st_size };

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !symbol.size ||
		    entry->st_name >= names_size || (file && !find_offset(file, &symbol.start)))
			continue;
		symbol.name = names + entry->st_name;
		symbol.binding = bind == STB_WEAK  ? BINDING_WEAK :
				 bind == STB_LOCAL ? BINDING_LOCAL :
						     BINDING_GLOBAL;
		if (!has_room(guest, code->symbols.bytes - before))
			break;
		if (*symbol.name && strnlen(symbol.name, LONGEST_GUEST_NAME) < LONGEST_GUEST_NAME)
			symtab_add(&code->symbols, symbol);
	}
	code_add_weight(guest, code, code->symbols.bytes - before);
}

struct code_pruning {
	struct guest_state *guest;
	uint32_t since;
};

static bool stays(void *item, void *data)
{
	const struct code_pruning *pruning = data;
	struct guest_code *code = item;

	if (code->used >= pruning->since)
		return true;
	pruning->guest->weight -= code->weight;
	total_weight -= code->weight;
	free(code->name);
	symtab_free(&code->symbols);
	orc_free(&code->orc);
	return false;
}

void codes_prune(struct guest_state *guest, uint32_t since)
{
	hashmap_filter(&guest->codes, stays, &(struct code_pruning){ guest, since });
}
