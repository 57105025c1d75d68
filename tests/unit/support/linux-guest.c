// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <elf.h>
#include <string.h>
#include <sys/mman.h>

#include "linux-guest.h"
#include "util/util.h"

/* Physical. The image maps all below the heap, and the direct mapping all. */
#define RODATA 0x1000
#define DATA 0x8000
#define TABLES 0x9000
#define MODULE_TEXT 0x20000
#define HEAP 0x21000
#define FILE_PAGES 0x2c000
#define DIRECT 0xffff888000000000
#define STACK 0xffffc90000003000
#define PAGE 4096
#define SCALAR 1

/* Each member of a type is a word, but for "NAME:TYPE" and "NAME*WORDS". */
static const char *const types[] = {
	"maple_tree ma_root",
	"xarray xa_head",
	"qstr len name",
	"path mnt dentry",
	"vfsmount mnt_root",
	"module_memory base size",
	"mod_arch_specific num_orcs orc_unwind_ip orc_unwind",
	"task_struct pid comm*2 group_leader start_time self_exec_id mm",
	"module state list*2 name*7 mem:module_memory kallsyms arch:mod_arch_specific",
	"mod_kallsyms symtab num_symtab strtab",
	"mm_struct users mm_mt:maple_tree",
	"maple_range_64 parent pivot*15 slot*16",
	"maple_arange_64 parent pivot*9 slot*10 gap*12",
	"vm_area_struct vm_start vm_end vm_mm vm_flags vm_pgoff vm_file",
	"file f_mapping f_path:path",
	"address_space host i_pages:xarray",
	"inode i_ino i_size i_mtime*2",
	"dentry d_parent d_name:qstr",
	"mount mnt_parent mnt_mountpoint mnt:vfsmount",
	"xa_node shift slots*64",
	"page flags rest*7",
};

struct maker {
	struct linux_guest *guest;
	struct guest_style style;
	size_t rodata, data, tables, heap;
	struct {
		uint64_t address;
		const char *name;
	} symbols[20];
	size_t nr_symbols;
};

static uint64_t put(struct maker *maker, size_t *at, const void *bytes, size_t size)
{
	size_t start = *at;

	memcpy(maker->guest->memory + start, bytes, size);
	*at += roundup(size, at == &maker->heap ? 256 : 8);
	return (at == &maker->heap ? DIRECT : GUEST_TEXT) + start;
}

static size_t physical(uint64_t address)
{
	return address - (address >= GUEST_TEXT ? GUEST_TEXT : DIRECT);
}

static void set(struct maker *maker, uint64_t address, uint64_t value)
{
	memcpy(maker->guest->memory + physical(address), &value, sizeof(value));
}

#define WORDS(...) (const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ })
#define NEW(...) put(maker, &maker->heap, WORDS(__VA_ARGS__))
#define NEW_TEXT(text) put(maker, &maker->heap, text, sizeof(text))

/* In order of address. Its name starts with its type. */
static uint64_t add_symbol(struct maker *maker, const char *name, uint64_t address)
{
	maker->symbols[maker->nr_symbols].address = address;
	maker->symbols[maker->nr_symbols++].name = name;
	return address;
}

static void map(struct maker *maker, uint64_t address, uint64_t entry, unsigned int last_shift)
{
	uint64_t *table = (void *)(maker->guest->memory + maker->guest->root);

	for (unsigned int shift = maker->style.five_levels ? 48 : 39; shift > last_shift;
	     shift -= 9) {
		table += address >> shift & 511;
		if (!*table)
			*table = (maker->tables += PAGE) | 3;
		table = (void *)(maker->guest->memory + (*table & -PAGE));
	}
	table[address >> last_shift & 511] = entry;
}

static void add_type(struct btf *btf, const char *description)
{
	char *copy autofree = xstrdup(description), *rest = copy, *member;
	int id = btf__add_struct(btf, strsep(&rest, " "), 0);
	uint32_t size = 0;

	while ((member = strsep(&rest, " "))) {
		char *more = member + strcspn(member, ":*"), kind = *more;
		int type = kind == ':' ? btf__find_by_name(btf, more + 1) : SCALAR;

		*more = '\0';
		btf__add_field(btf, member, type, 8 * size, 0);
		size += kind == '*' ? 8 * (uint32_t)atoi(more + 1) :
				      btf__type_by_id(btf, (uint32_t)type)->size;
	}
	((struct btf_type *)btf__type_by_id(btf, (uint32_t)id))->size = size;
}

static void add_btf(struct maker *maker)
{
	struct btf *btf = btf__new_empty();
	const void *bytes;
	uint32_t size;

	btf__add_int(btf, "long", 8, 0);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		add_type(btf, types[i]);
	btf__add_enum(btf, "pageflags", 4);
	btf__add_enum_value(btf, "PG_uptodate", 3);
	bytes = btf__raw_data(btf, &size);
	add_symbol(maker, "R__stop_BTF",
		   add_symbol(maker, "R__start_BTF", put(maker, &maker->rodata, bytes, size)) +
			   size);
	btf__free(btf);
}

/* In the format of Linux 6.4. Once past its first byte, a function has 16 bytes on the stack. */
static void add_orc(struct maker *maker, uint64_t text, uint64_t places[2])
{
	const int16_t entries[] = { 8, 0, 0x205, 16, 0, 0x205 };
	uint64_t first = GUEST_TEXT + maker->rodata;
	const int32_t ips[] = { (int32_t)(text - first), (int32_t)(text + 1 - first - 4) };

	places[0] = put(maker, &maker->rodata, ips, sizeof(ips));
	places[1] = put(maker, &maker->rodata, entries, sizeof(entries));
}

static uint64_t add_module(struct maker *maker, uint64_t head)
{
	const Elf64_Sym symbols[] = { { 0 },
				      { 1, ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
					.st_value = GUEST_WORK, .st_size = 256 } };
	uint64_t table =
		NEW(put(maker, &maker->heap, symbols, sizeof(symbols)), 2, NEW_TEXT("\0work"));
	uint64_t orc[2], module;

	add_orc(maker, GUEST_WORK, orc);
	module =
		NEW(0, head, head, 0, 0, 0, 0, 0, 0, 0, GUEST_WORK, PAGE, table, 2, orc[0], orc[1]);
	strcpy((char *)maker->guest->memory + physical(module) + 24, "driver");
	return module + 8;
}

/* Its code and its symbols are in its second page. */
static void put_program(struct maker *maker)
{
	struct program {
		Elf64_Ehdr header;
		Elf64_Phdr segments[3];
		Elf64_Shdr sections[2];
		Elf64_Dyn dynamic[4];
		Elf64_Nhdr note;
		char name[4], id[4];
	} program = {
		{ "\177ELF\2\1\1", .e_phoff = offsetof(struct program, segments), .e_phnum = 3,
		  .e_shoff = offsetof(struct program, sections),
		  .e_shnum = maker->style.stripped ? 0 : 2 },
		{ { PT_LOAD, PF_X, 0, GUEST_COMPUTE - PAGE, .p_filesz = 2 * PAGE },
		  { PT_NOTE, .p_offset = offsetof(struct program, note), .p_filesz = 20 },
		  { maker->style.stripped ? PT_DYNAMIC : PT_NULL,
		    .p_offset = offsetof(struct program, dynamic),
		    .p_filesz = sizeof(program.dynamic) } },
		{ { .sh_offset = PAGE + 24, .sh_size = 9 },
		  { .sh_type = SHT_SYMTAB, .sh_offset = PAGE, .sh_size = 24 } },
		{ { DT_SYMTAB, { GUEST_COMPUTE } },
		  { DT_STRTAB, { GUEST_COMPUTE + 24 } },
		  { DT_STRSZ, { 9 } } },
		{ 4, 4, NT_GNU_BUILD_ID },
		"GNU",
		{ 1, 2, 3, 4 },
	};
	const Elf64_Sym symbol = { 1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				   .st_value = GUEST_COMPUTE, .st_size = 256 };
	unsigned char *pages = maker->guest->memory + FILE_PAGES;

	memcpy(pages, &program, sizeof(program));
	memcpy(mempcpy(pages + PAGE, &symbol, sizeof(symbol)), "\0compute", 9);
}

/* /opt is a mount of its own. The file is one folio of two pages. */
static uint64_t add_file(struct maker *maker, uint64_t *vmemmap)
{
	uint64_t folio = NEW(1 << 3), node = NEW(0, folio, 0 << 2 | 2, [64] = 0);
	uint64_t root = NEW(0, 0, 0), opt = NEW(root, 3, NEW_TEXT("opt")),
		 inner_root = NEW(0, 0, 0);
	uint64_t inode = NEW(7, 2 * PAGE, 0, 0);
	uint64_t name = NEW_TEXT("app"), top = NEW(0, 0, root), mount = NEW(top, opt, inner_root);

	set(maker, top, top);
	*vmemmap = folio - FILE_PAGES / PAGE * 64;
	maker->guest->page_flags = physical(folio);
	maker->guest->file_name = physical(name);
	maker->guest->inode = physical(inode);
	put_program(maker);
	return NEW(NEW(inode, node + 2), mount + 16, NEW(inner_root, 3, name));
}

static void add_process(struct maker *maker, uint64_t *vmemmap)
{
	uint64_t mm = NEW(1, 0), file = add_file(maker, vmemmap);
	uint64_t vma = NEW(GUEST_COMPUTE, GUEST_COMPUTE + PAGE, mm, 5, 1, file);
	uint64_t leaf = NEW(0, GUEST_COMPUTE - 1, GUEST_COMPUTE + PAGE - 1,
			    UINT64_MAX, [17] = vma, [31] = 0);

	set(maker, mm + 8, NEW(0, UINT64_MAX, [10] = leaf | 1 << 3 | 4, [31] = 0) | 3 << 3 | 2);
	maker->guest->task = NEW(42, 0, 0, 0, 1234, 1, mm);
	maker->guest->exec_id = physical(maker->guest->task) + 40;
}

/* Each token is its own letter, and each offset is from its own place. */
static void add_kallsyms(struct maker *maker, char *page)
{
	uint8_t names[512], *name = names;
	uint16_t index[256];
	char tokens[2 * 256 + 64] = "";
	int32_t offsets[ARRAY_SIZE(maker->symbols)];
	uint64_t at = GUEST_TEXT + maker->rodata;

	for (size_t i = 0; i < maker->nr_symbols; i++) {
		*name = (uint8_t)strlen(maker->symbols[i].name);
		name = (uint8_t *)stpcpy((char *)name + 1, maker->symbols[i].name);
		offsets[i] = (int32_t)(maker->symbols[i].address - at - 4 * i);
	}
	for (size_t i = 0; i < ARRAY_SIZE(index); i++)
		tokens[index[i] = (uint16_t)(2 * i)] = (char)i;
	page += sprintf(page, "OSRELEASE=9\nSYMBOL(_stext)=%lx\nSYMBOL(swapper_pg_dir)=%lx\n",
			GUEST_TEXT, GUEST_TEXT + TABLES);
#define TABLE(name, ...)                                         \
	page += sprintf(page, "SYMBOL(kallsyms_" name ")=%lx\n", \
			put(maker, &maker->rodata, __VA_ARGS__))
	TABLE("offsets", offsets, maker->nr_symbols * sizeof(*offsets));
	TABLE("num_syms", WORDS(maker->nr_symbols));
	TABLE("names", names, (size_t)(name - names) + 1);
	TABLE("token_table", tokens, sizeof(tokens));
	TABLE("token_index", index, sizeof(index));
}

void linux_guest_make(struct linux_guest *guest, struct guest_style style)
{
	struct maker *maker =
		&(struct maker){ guest, style, RODATA, DATA, TABLES, .heap = HEAP + 2 * PAGE };
	uint64_t orc[2], vmemmap, head;

	*guest = (struct linux_guest){ .root = TABLES,
				       .vmcoreinfo = HEAP,
				       .spare_page = HEAP + PAGE };
	for (uint64_t at = 0; at < HEAP; at += PAGE)
		map(maker, GUEST_TEXT + at, at | (at >= DATA && at < MODULE_TEXT ? 3 : 1), 12);
	map(maker, DIRECT, 0x83, 30);

	add_symbol(maker, "T_stext", GUEST_TEXT);
	add_symbol(maker, "Tschedule", GUEST_TEXT);
	add_symbol(maker, "tinner", GUEST_INNER);
	add_symbol(maker, "Touter", GUEST_OUTER);
	add_symbol(maker, "T_etext", GUEST_OUTER + 0x100);
	add_btf(maker);
	add_orc(maker, GUEST_TEXT, orc);
	if (!style.frame_pointers) {
		add_symbol(maker, "R__start_orc_unwind_ip", orc[0]);
		add_symbol(maker, "R__stop_orc_unwind_ip", orc[1]);
		add_symbol(maker, "R__start_orc_unwind", orc[1]);
	}
	add_process(maker, &vmemmap);
	guest->pointer = physical(put(maker, &maker->data, WORDS(DIRECT + HEAP)));
	guest->spare_pointer = physical(put(maker, &maker->data, WORDS(0)));
	add_symbol(maker, "Dvmemmap_base", put(maker, &maker->data, WORDS(vmemmap)));
	add_symbol(maker, "Dcurrent_task", put(maker, &maker->data, WORDS(0)));
	head = add_symbol(maker, "dmodules", put(maker, &maker->data, WORDS(0)));
	set(maker, head, add_module(maker, head));
	add_kallsyms(maker, (char *)guest->memory + HEAP);
}

void *linux_guest_ask(const struct linux_guest *guest, parse_fn *parse, const void *what,
		      size_t size, size_t *answered)
{
	int fd autoclose = memfd_create("guest", MFD_CLOEXEC);
	char *bytes;
	FILE *answer = open_memstream(&bytes, answered);

	if (write(fd, guest->memory, GUEST_SIZE) != GUEST_SIZE)
		abort();
	parse(what, size, fd, answer);
	fclose(answer);
	return bytes;
}

/* Each frame has a frame pointer too. The last returns to nowhere. */
void linux_guest_add_sample(const struct linux_guest *guest, struct record_buffer *batch)
{
	const struct {
		struct pmc_record_sample sample;
		struct pmc_guest_sample guest;
		struct pmc_guest_task task;
		uint64_t nr_words;
		struct pmc_guest_stack stack;
		uint64_t words[6], frames[2];
	} record = {
		{ { PMC_RECORD_SAMPLE, sizeof(record), 14, PMC_SAMPLE_HAS_GUEST_STACK },
		  .time = clock_ns(CLOCK_MONOTONIC),
		  .ip = GUEST_INNER + 9,
		  .vm_id = 1,
		  .mode = PMC_SAMPLE_GUEST_KERNEL },
		{ guest->root },
		{ { .start_time = 1234, .pid = 42, .exec_id = 1, .kernel = 1 },
		  guest->task,
		  42,
		  0,
		  "app" },
		11,
		{ STACK, { { STACK, sizeof(record.words) } } },
		{ STACK + 16, GUEST_WORK + 9, STACK + 32, GUEST_OUTER + 9, 0, 0x5ec2e7 },
		{ GUEST_COMPUTE + 9, 0x5ec2e7 },
	};

	record_buffer_add(&record.sample.header, 0, batch);
}
