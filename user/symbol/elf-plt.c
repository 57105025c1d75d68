// SPDX-License-Identifier: GPL-2.0-only
/* Names the linker's stubs as objdump does: each jumps through a slot that a relocation fills. */
#ifdef HAVE_ELFUTILS
#include <string.h>

#include "elf-internal.h"
#include "util/hashmap.h"

#define X86_STUB_SIZE 16
/* POWER's table of contents, which r2 points into. */
#define TOC_BIAS 0x8000

struct slot {
	uint64_t key; /* its address */
	const char *name;
};

struct stubs {
	struct hashmap slots;
	struct symtab found;
};

/* A call to one of the file's own indirect functions has no symbol, but that one's resolver. */
static const char *target_of(Elf *elf, const GElf_Shdr *header, const GElf_Rela *relocation,
			     struct symtab *table)
{
	Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
	const struct symbol *resolver;
	GElf_Shdr of_symbols;
	GElf_Sym symbol;

	if (!GELF_R_SYM(relocation->r_info)) {
		unsigned int type = GELF_R_TYPE(relocation->r_info);

		resolver = type == R_X86_64_IRELATIVE || type == R_PPC64_IRELATIVE ?
				   symtab_find(table, (uint64_t)relocation->r_addend) :
				   NULL;
		return resolver ? resolver->name : NULL;
	}
	if (!gelf_getshdr(symbols, &of_symbols) || !elf_is_affordable(elf, header->sh_link) ||
	    !elf_is_affordable(elf, of_symbols.sh_link) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(elf, of_symbols.sh_link, symbol.st_name);
}

static void read_slots(struct stubs *stubs, Elf *elf, const char *section, struct symtab *table)
{
	GElf_Shdr header;
	Elf_Data *data = elf_section_data(elf, section, &header);
	GElf_Rela relocation;

	for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
		const char *name = target_of(elf, &header, &relocation, table);

		if (name && *name)
			((struct slot *)hashmap_get(&stubs->slots, &relocation.r_offset))->name =
				name;
	}
}

static void add_stub(struct stubs *stubs, uint64_t start, uint64_t size, uint64_t address)
{
	const struct slot *slot = hashmap_find(&stubs->slots, &address);
	char *name autofree = slot ? joined(slot->name, "@plt", "") : NULL;

	if (name)
		symtab_add(&stubs->found,
			   (struct symbol){ start, size, name, .binding = BINDING_GLOBAL });
}

/* Before the jump may come endbr64, mold's load of the slot's number, and a prefix for MPX. */
static void read_x86_stubs(struct stubs *stubs, Elf *elf, const char *section)
{
	GElf_Shdr header;
	Elf_Data *data = elf_section_data(elf, section, &header);
	size_t size = data && header.sh_entsize == 8 ? 8 : X86_STUB_SIZE;

	for (size_t start = 0; data && start + size <= data->d_size; start += size) {
		uint8_t code[2 * X86_STUB_SIZE] = { 0 };
		int32_t distance;
		size_t at = 0;

		memcpy(code, (const char *)data->d_buf + start, size);
		at += !memcmp(code + at, "\xf3\x0f\x1e\xfa", 4) ? 4 : 0;
		at += !memcmp(code + at, "\x41\xbb", 2) ? 6 : 0;
		at += code[at] == 0xf2;
		memcpy(&distance, code + at + 2, sizeof(distance));
		if (!memcmp(code + at, "\xff\x25", 2))
			add_stub(stubs, header.sh_addr + start, size,
				 header.sh_addr + start + at + 6 + (uint64_t)distance);
	}
}

/* Among the functions: [std r2,24(r1);] [addis r12,r2,HIGH;] ld r12,LOW(r12 or r2); mtctr; bctr */
static void read_power_stubs(struct stubs *stubs, Elf *elf)
{
	GElf_Shdr text, got;
	Elf_Data *data = elf_section(elf, ".got", &got) ? elf_section_data(elf, ".text", &text) :
							  NULL;
	const uint32_t *code = data ? data->d_buf : NULL;

	for (size_t i = 0; code && i + 2 < data->d_size / sizeof(*code); i++) {
		uint64_t slot = got.sh_addr + TOC_BIAS + (uint64_t)(int16_t)code[i];
		size_t first = i;

		if (code[i + 1] != 0x7d8903a6 || code[i + 2] != 0x4e800420)
			continue;
		if (i && code[i] >> 16 == 0xe98c && code[i - 1] >> 16 == 0x3d82)
			slot += (uint64_t)(int16_t)code[--first] << 16;
		else if (code[i] >> 16 != 0xe982)
			continue;
		first -= first && code[first - 1] == 0xf8410018;
		add_stub(stubs, text.sh_addr + first * sizeof(*code),
			 (i + 3 - first) * sizeof(*code), slot);
	}
}

void elf_add_plt_stubs(Elf *elf, struct symtab *table)
{
	struct stubs stubs = { .slots = HASHMAP_OF(struct slot) };
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header) || header.e_type == ET_REL)
		return;
	read_slots(&stubs, elf, ".rela.dyn", table);
	read_slots(&stubs, elf, ".rela.plt", table);
	if (header.e_machine == EM_X86_64) {
		read_x86_stubs(&stubs, elf, ".plt");
		read_x86_stubs(&stubs, elf, ".plt.sec");
		read_x86_stubs(&stubs, elf, ".plt.got");
	} else if (header.e_machine == EM_PPC64 && stubs.slots.n) {
		read_power_stubs(&stubs, elf);
	}
	hashmap_free(&stubs.slots);
	symtab_merge(table, &stubs.found);
}
#endif /* HAVE_ELFUTILS */
