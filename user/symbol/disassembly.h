/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's instructions, by objdump. That gets only their bytes, and no privilege. */
#ifndef PMCREAD_SYMBOL_DISASSEMBLY_H
#define PMCREAD_SYMBOL_DISASSEMBLY_H

#include <stddef.h>
#include <stdint.h>

struct disassembler {
	const char *program;
	const char *style; /* for its -M, or NULL */
};

struct instruction {
	uint64_t address;
	uint64_t target; /* of a branch or call that names one; or 0 */
	char *text;
};

struct disassembly {
	struct instruction *instructions;
	size_t n;
};

/* Of the code that the ELF file has at @address. Returns NULL, or a message to be freed. */
char *disassemble(struct disassembly *code, const struct disassembler *tool, const char *path,
		  uint64_t address, uint64_t size);
void disassembly_free(struct disassembly *code);

#endif /* PMCREAD_SYMBOL_DISASSEMBLY_H */
