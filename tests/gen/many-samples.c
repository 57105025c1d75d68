// SPDX-License-Identifier: GPL-2.0-only
/*
 * many-samples [--leaves] OUTPUT SAMPLES STACKS ELF-FILE...: a recording for benchmarks, the
 * same each time. With --leaves, its samples have no callers.
 * Four processes map the files, and are sampled 10,000 times a second each,
 * in so many stacks of the files' functions. A few stacks are hot, as in real programs.
 * An OUTPUT of - is standard output.
 */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "recorder.h"
#include "stream/synthesize.h"

#define FIRST_PID 1000
#define PERIOD_NS 100000
#define FIRST_BASE 0x7f0000000000
#define MIN_DEPTH 4
#define MAX_DEPTH 32
/* Each stack's samples are at so many addresses of its innermost function. */
#define PLACES 8

static bool leaves;

struct function {
	uint64_t start, size;
};

struct stack {
	const struct function *leaf;
	unsigned int depth;
	uint64_t frames[MAX_DEPTH]; /* from the innermost */
};

static struct function *functions;
static size_t nr_functions;

static uint64_t below(uint64_t n)
{
	static unsigned short state[3] = { 1, 2, 3 };

	return (uint64_t)(erand48(state) * (double)n);
}

static void add_functions(const char *dso, uint64_t base)
{
	const Elf64_Ehdr *header = (const void *)dso;
	const Elf64_Shdr *sections = (const void *)(dso + header->e_shoff);

	for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
		const Elf64_Sym *symbols = (const void *)(dso + table->sh_offset);

		if (table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM)
			continue;
		for (size_t i = 0; i < table->sh_size / sizeof(*symbols); i++) {
			if (ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC ||
			    symbols[i].st_size < 2 * PLACES)
				continue;
			functions = grow(functions, nr_functions, sizeof(*functions));
			functions[nr_functions++] =
				(struct function){ base + symbols[i].st_value, symbols[i].st_size };
		}
	}
}

static void put_map(const Elf64_Phdr *segment, uint64_t base, const char *path)
{
	uint64_t start = base + segment->p_vaddr, slack = start % 4096;
	struct stat file;
	char *line;

	if (stat(path, &file))
		err(1, "%s", path);
	line = xasprintf("%" PRIx64 "-%" PRIx64 " r-xp %" PRIx64 " %x:%x %ju %s", start - slack,
			 roundup(start + segment->p_memsz, 4096), segment->p_offset - slack,
			 major(file.st_dev), minor(file.st_dev), (uintmax_t)file.st_ino, path);
	synthesize_maps_from(line, FIRST_PID, STUDIO_START, studio_sink);
	free(line);
}

static void load(const char *name, uint64_t base)
{
	char *path = realpath(name, NULL);
	size_t len = 0;
	char *dso = path ? read_file(AT_FDCWD, path, &len) : NULL;
	const Elf64_Ehdr *header = (const void *)dso;
	const Elf64_Phdr *segments;

	if (!dso)
		err(1, "%s", name);
	if (len < sizeof(*header) || memcmp(dso, ELFMAG, SELFMAG) != 0 ||
	    dso[EI_CLASS] != ELFCLASS64 ||
	    header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > len)
		errx(1, "%s is no whole 64-bit ELF file; name programs or libraries", name);
	if (header->e_type == ET_EXEC)
		base = 0;
	segments = (const void *)(dso + header->e_phoff);
	for (unsigned int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_X)
			put_map(&segments[i], base, path);
	add_functions(dso, base);
	free(dso);
	free(path);
}

/* Each shares its outer frames with an earlier one, so that together they are a tree. */
static struct stack *make_stacks(size_t n)
{
	struct stack *stacks = xcalloc(n, sizeof(*stacks));

	for (size_t i = 0; i < n; i++) {
		const struct stack *kin = &stacks[below(i)];
		struct stack *stack = &stacks[i];
		unsigned int depth = MIN_DEPTH + (unsigned int)below(MAX_DEPTH - MIN_DEPTH + 1);
		unsigned int own = 1 + (unsigned int)below(3);
		unsigned int shared = MIN(kin->depth, depth - own);

		for (unsigned int out = 0; out < depth; out++) {
			const struct function *caller = &functions[below(nr_functions)];

			stack->frames[depth - 1 - out] = out < shared ?
								 kin->frames[kin->depth - 1 - out] :
								 caller->start + caller->size / 2;
		}
		stack->depth = depth;
		stack->leaf = &functions[below(nr_functions)];
	}
	return stacks;
}

static void put_sample(const struct stack *stack, uint64_t time, int cpu)
{
	const struct pmc_record_sample sample = {
		.header.type = PMC_RECORD_SAMPLE,
		.time = time,
		.ip = stack->leaf->start + stack->leaf->size / PLACES * below(PLACES),
		.period = 1000,
		.pid = FIRST_PID + (uint32_t)cpu,
		.tid = FIRST_PID + (uint32_t)cpu,
		.vcpu = PMC_NO_VCPU,
	};

	studio_put(&sample, sizeof(sample), stack->frames, leaves ? 0 : stack->depth, cpu);
}

int main(int argc, char **argv)
{
	const uint64_t per_interval = STUDIO_INTERVAL / PERIOD_NS;
	uint64_t left, nr_stacks;
	struct stack *stacks;

	leaves = argc > 1 && !strcmp(argv[1], "--leaves");
	argc -= leaves;
	argv += leaves;
	if (argc < 5 || !parse_number(argv[2], 1, UINT64_MAX, &left) ||
	    !parse_number(argv[3], 1, UINT32_MAX, &nr_stacks))
		errx(2, "usage: many-samples [--leaves] OUTPUT SAMPLES STACKS ELF-FILE...");
	studio_open(argv[1], 0);
	studio_task(PMC_RECORD_TASK, STUDIO_START, FIRST_PID, 1, "app");
	for (int i = 4; i < argc; i++)
		load(argv[i], FIRST_BASE + ((uint64_t)i << 32));
	if (!nr_functions)
		errx(1, "those files have no symbols; name some that do");
	for (uint32_t i = 1; i < STUDIO_CPUS; i++)
		studio_task(PMC_RECORD_FORK, STUDIO_START, FIRST_PID + i, FIRST_PID, "app");
	stacks = make_stacks(nr_stacks);

	for (uint64_t time = STUDIO_START + 1; left; time += STUDIO_INTERVAL) {
		for (int cpu = 0; cpu < STUDIO_CPUS; cpu++)
			for (uint64_t i = 0; i < per_interval && left; i++, left--)
				put_sample(&stacks[below(1 + below(1 + below(nr_stacks)))],
					   time + i * PERIOD_NS, cpu);
		studio_end_interval();
	}
	studio_close();
	free(stacks);
	return 0;
}
