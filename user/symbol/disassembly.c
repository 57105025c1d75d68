// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "disassembly.h"
#include "parser.h"
#include "util/privileges.h"

#define LARGEST_FUNCTION (16 << 20)
#define CANNOT_RUN 127

struct extent {
	uint64_t address, size;
};

/* The answer is the machine's number, and then the bytes. */
static void parse_code(const void *what, size_t size, int fd, FILE *answer)
{
	const struct extent *code = what;
	char *bytes autofree = xcalloc(code->size, 1);
	struct elf_id identity;
	uint16_t machine;

	if (!elf_id_read(&identity, fd) ||
	    pread(fd, &machine, sizeof(machine), offsetof(Elf64_Ehdr, e_machine)) <= 0)
		return;
	for (unsigned int i = 0; i < identity.nr_segments; i++) {
		uint64_t into = code->address - identity.segments[i].address;

		if (into >= identity.segments[i].size ||
		    pread(fd, bytes, code->size, (off_t)(identity.segments[i].offset + into)) <= 0)
			continue;
		fwrite(&machine, sizeof(machine), 1, answer);
		fwrite(bytes, 1, code->size, answer);
		return;
	}
}

static const char *architecture_of(uint16_t machine)
{
	if (machine == EM_PPC64)
		return "powerpc:common64";
	return machine == EM_386 ? "i386" : "i386:x86-64";
}

static void become_objdump(const struct disassembler *tool, uint16_t machine, uint64_t address)
{
	char *origin = xasprintf("--adjust-vma=%#" PRIx64, address);
	struct credentials nobody;

	credentials_find(&nobody, NULL);
	if (!privileges_drop(&nobody))
		execlp(tool->program, tool->program, "-Dzw", "-b", "binary", "-EL", "-m",
		       architecture_of(machine), "--no-show-raw-insn", origin, "/proc/self/fd/0",
		       tool->style ? "-M" : NULL, tool->style, NULL);
	_exit(CANNOT_RUN);
}

static uint64_t target_of(const char *text)
{
	const char *last = strrchr(text, 'x');
	char *end;
	uint64_t target;

	if (!last || last < text + 2 || last[-1] != '0' || !strchr(" ,", last[-2]) ||
	    !(*text == 'j' || *text == 'b' || strstr(text, "call")))
		return 0;
	target = strtoull(last + 1, &end, 16);
	return *end ? 0 : target;
}

/* "    1139:\tpush   %rbp" */
static void take_line(struct disassembly *code, char *line)
{
	char *rest;
	uint64_t address = strtoull(line, &rest, 16);
	struct instruction *next;

	if (rest == line || strncmp(rest, ":\t", 2) != 0)
		return;
	for (char *tab = rest; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	code->instructions = grow(code->instructions, code->n, sizeof(*next));
	next = &code->instructions[code->n++];
	next->address = address;
	next->text = trimmed(rest + 1, strlen(rest + 1));
	next->target = target_of(next->text);
}

static char *run(struct disassembly *code, const struct disassembler *tool, int input,
		 uint16_t machine, uint64_t address)
{
	int output autoclose = memfd_create("disassembly", MFD_CLOEXEC), status = 0;
	char *text autofree = NULL;
	pid_t child = fork();

	if (!child && dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
		become_objdump(tool, machine, address);
	if (!child)
		_exit(CANNOT_RUN);
	if (child < 0 || waitpid(child, &status, 0) < 0 || WEXITSTATUS(status) == CANNOT_RUN)
		return xasprintf("cannot run %s; install binutils, or name one with --objdump",
				 tool->program);
	if (status)
		return xasprintf(
			"%s has failed; for another CPU's code, name that one's with --objdump",
			tool->program);
	lseek(output, 0, SEEK_SET);
	text = read_rest(output, NULL);
	for (char *rest = text; rest;)
		take_line(code, strsep(&rest, "\n"));
	return NULL;
}

char *disassemble(struct disassembly *code, const struct disassembler *tool, const char *path,
		  uint64_t address, uint64_t size)
{
	struct extent extent = { address, MIN(size, LARGEST_FUNCTION) };
	int input autoclose = memfd_create("code", MFD_CLOEXEC);
	struct sandbox_route route = route_to(path);
	struct sandbox_answer bytes;
	const char *why = sandbox_parse(&route, parse_code, &extent, sizeof(extent), &bytes);
	uint16_t machine;

	*code = (struct disassembly){ 0 };
	if (!why && (!bytes.found || !answer_take(&bytes, &machine, sizeof(machine))))
		why = "it has no code at that address";
	if (!why && write(input, bytes.bytes + bytes.taken, bytes.size - bytes.taken) < 0)
		why = strerror(errno);
	answer_free(&bytes);
	return why ? xasprintf("cannot read %s: %s", path, why) :
		     run(code, tool, input, machine, address);
}

void disassembly_free(struct disassembly *code)
{
	while (code->n)
		free(code->instructions[--code->n].text);
	free(code->instructions);
}
