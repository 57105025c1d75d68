// SPDX-License-Identifier: GPL-2.0-only
/*
 * An ELF file, as far as an x86 guest has it in its page cache. A process's page tables would
 * not do: after a fork they lack even the first page, which has the build id.
 */
#include "code.h"

#define SLOT_BITS 6
#define NR_SLOTS (1U << SLOT_BITS)
#define MOST_LEVELS 12
#define MOST_HEADERS 256
#define MOST_DYNAMIC 512
/* Without KASLR. */
#define VMEMMAP_BASE_L4 0xffffea0000000000
#define VMEMMAP_BASE_L5 0xffd4000000000000

static bool is_internal(uint64_t entry)
{
	return (entry & 3) == 2;
}

/*
 * The folio in an xarray, and which of its pages has @index. A large one fills several
 * slots, all but the first with that one's number, and may stand above the lowest level.
 */
static uint64_t find_folio(const struct guest_file *file, uint64_t index, uint64_t *within)
{
	const typeof(file->kernel->types.cache) *field = &file->kernel->types.cache;
	const struct guest_memory *memory = &file->kernel->memory;
	uint64_t entry = memory_u64(memory, file->mapping + field->head);

	*within = index;
	if (!is_internal(entry))
		return index ? 0 : entry;
	for (int level = 0; level < MOST_LEVELS && is_internal(entry); level++) {
		uint64_t slots = entry - 2 + field->slots, slot;
		uint8_t shift;

		if (!memory_read(memory, &shift, entry - 2 + field->shift, 1) || shift >= 64)
			return 0;
		slot = *within >> shift;
		entry = slot < NR_SLOTS ? memory_u64(memory, slots + slot * sizeof(entry)) : 0;
		if (is_internal(entry) && entry >> 2 < slot) {
			slot = entry >> 2;
			entry = memory_u64(memory, slots + slot * sizeof(entry));
		}
		*within -= slot << shift;
	}
	return entry & 3 ? 0 : entry;
}

static bool find_page(const struct guest_file *file, uint64_t index, uint64_t *physical)
{
	const struct guest_kernel *kernel = file->kernel;
	const typeof(kernel->types.cache) *field = &kernel->types.cache;
	uint64_t variable = kernel->kallsyms.landmarks[VMEMMAP_BASE], within, folio;
	uint64_t base = variable		   ? memory_u64(&kernel->memory, variable) :
			kernel->memory.levels == 4 ? VMEMMAP_BASE_L4 :
						     VMEMMAP_BASE_L5;

	if (!has_fields(*field))
		return false;
	folio = find_folio(file, index, &within);
	*physical = ((folio - base) / field->page_size + within) * GUEST_PAGE;
	return folio >= base && !((folio - base) % field->page_size) &&
	       memory_u64(&kernel->memory, folio + field->flags) >> field->uptodate & 1;
}

static bool read_file_part(const void *data, void *to, size_t size, uint64_t offset)
{
	const struct guest_file *file = data;
	uint64_t physical;

	if (offset > file->size || size > file->size - offset)
		return false;
	if (!file->mapping)
		return memory_read(&file->kernel->memory, to, file->address + offset, size);
	for (size_t done = 0, part; done < size; done += part) {
		uint64_t at = offset + done;

		part = MIN(size - done, GUEST_PAGE - at % GUEST_PAGE);
		if (!find_page(file, at / GUEST_PAGE, &physical) ||
		    !memory_read_physical((char *)to + done, physical + at % GUEST_PAGE, part))
			return false;
	}
	return true;
}

/* Of a file, by its offset. */
struct file_part {
	uint64_t offset, size;
};

struct symbol_tables {
	struct file_part symbols, names;
};

/* A name that runs into an absent page would pass for a shorter one, so those must be whole. */
static bool add_symbols(struct guest_state *guest, struct guest_code *code,
			const struct guest_file *file, const struct elf_id *identity,
			struct symbol_tables tables)
{
	Elf64_Sym *symbols autofree = NULL;
	char *names autofree = NULL;

	if (!tables.symbols.size || tables.symbols.size > MIN(file->size, LARGEST_TABLE_COPY) ||
	    tables.names.size > MIN(file->size, LARGEST_TABLE_COPY))
		return false;
	symbols = xcalloc(tables.symbols.size, 1);
	names = xcalloc(tables.names.size + 1, 1);
	if (!read_file_part(file, names, tables.names.size, tables.names.offset) ||
	    !read_file_part(file, symbols, tables.symbols.size, tables.symbols.offset))
		return false;
	code_add_symbols(guest, code, symbols, tables.symbols.size / sizeof(*symbols), names,
			 tables.names.size, identity);
	return true;
}

/* Nothing maps these, but a file that is small or has just been written is there whole. */
static struct symbol_tables find_all_symbols(const struct guest_file *file,
					     const Elf64_Ehdr *header)
{
	Elf64_Shdr sections[MOST_HEADERS] = { 0 };
	size_t n = MIN(header->e_shnum, MOST_HEADERS);

	if (!read_file_part(file, sections, n * sizeof(*sections), header->e_shoff))
		n = 0;
	for (const Elf64_Shdr *table = sections; table < sections + n; table++)
		if (table->sh_type == SHT_SYMTAB && table->sh_link < n)
			return (struct symbol_tables){
				{ table->sh_offset, table->sh_size },
				{ sections[table->sh_link].sh_offset,
				  sections[table->sh_link].sh_size },
			};
	return (struct symbol_tables){ 0 };
}

static uint64_t offset_of(const Elf64_Phdr *segments, size_t n, uint64_t address)
{
	for (const Elf64_Phdr *segment = segments; segment < segments + n; segment++)
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return address - segment->p_vaddr + segment->p_offset;
	return UINT64_MAX;
}

/* Nothing gives the number of dynamic symbols, but every linker has another table follow them. */
static struct symbol_tables find_dynamic_symbols(const struct guest_file *file,
						 const Elf64_Ehdr *header)
{
	size_t nr_segments = MIN(header->e_phnum, MOST_HEADERS), n = 0;
	uint64_t values[DT_NUM] = { 0 }, end = UINT64_MAX;
	Elf64_Phdr segments[MOST_HEADERS];
	Elf64_Dyn entries[MOST_DYNAMIC];

	if (!read_file_part(file, segments, nr_segments * sizeof(*segments), header->e_phoff))
		nr_segments = 0;
	for (const Elf64_Phdr *segment = segments; !n && segment < segments + nr_segments;
	     segment++) {
		n = segment->p_type == PT_DYNAMIC ?
			    MIN(segment->p_filesz / sizeof(*entries), MOST_DYNAMIC) :
			    0;
		if (!read_file_part(file, entries, n * sizeof(*entries), segment->p_offset))
			n = 0;
	}
	for (size_t i = 0; i < n && entries[i].d_tag != DT_NULL; i++)
		if ((uint64_t)entries[i].d_tag < DT_NUM)
			values[entries[i].d_tag] = entries[i].d_un.d_val;
	for (size_t i = 0; i < n && entries[i].d_tag != DT_NULL; i++) {
		Elf64_Sxword tag = entries[i].d_tag;

		if ((tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH || tag == DT_VERSYM ||
		     tag == DT_VERNEED || tag == DT_VERDEF || tag == DT_RELA) &&
		    entries[i].d_un.d_ptr > values[DT_SYMTAB])
			end = MIN(end, entries[i].d_un.d_ptr);
	}
	return (struct symbol_tables){
		{ offset_of(segments, nr_segments, values[DT_SYMTAB]), end - values[DT_SYMTAB] },
		{ offset_of(segments, nr_segments, values[DT_STRTAB]), values[DT_STRSZ] },
	};
}

void file_describe(struct guest_state *guest, struct guest_code *code,
		   const struct guest_file *file)
{
	struct elf_id identity;
	Elf64_Ehdr header;

	if (!elf_id_read_from(&identity, &(struct elf_source){ read_file_part, file, file->size }))
		return;
	if (!code->id.size)
		code->id = identity.id;
	if (!identity.narrow && read_file_part(file, &header, sizeof(header), 0) &&
	    !add_symbols(guest, code, file, &identity, find_all_symbols(file, &header)))
		add_symbols(guest, code, file, &identity, find_dynamic_symbols(file, &header));
}
