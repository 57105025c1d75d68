// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "elf-id.h"
#include "lib/format.h"

#define MAX_NOTES_SIZE 4096
#define MAX_HEADERS 256
/* Enough for the headers at one end, and for the symbols at the other. */
#define CHECKED_SIZE ((size_t)256 * 1024)

static bool read_at(const struct elf_source *source, void *to, size_t size, uint64_t offset)
{
	return source->read(source->data, to, size, offset);
}

static void find_build_id(struct pmc_file_id *id, const char *notes, size_t size, size_t alignment)
{
	Elf64_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= size;) {
		const char *name = notes + at + sizeof(note);

		memcpy(&note, notes + at, sizeof(note));
		at = roundup(at + sizeof(note) + note.n_namesz, alignment);
		if (at + note.n_descsz > size)
			return;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			id->size = MIN(note.n_descsz, sizeof(id->bytes));
			memcpy(id->bytes, notes + at, id->size);
			return;
		}
		at = roundup(at + note.n_descsz, alignment);
	}
}

static void take_segment(struct elf_id *identity, const struct elf_source *source,
			 const Elf64_Phdr *segment)
{
	size_t size = MIN(segment->p_filesz, MAX_NOTES_SIZE);
	unsigned int n = identity->nr_segments;
	char notes[MAX_NOTES_SIZE];

	if (segment->p_type == PT_NOTE && !identity->id.size &&
	    read_at(source, notes, size, segment->p_offset))
		find_build_id(&identity->id, notes, size, segment->p_align == 8 ? 8 : 4);
	if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || n == MAX_SEGMENTS)
		return;
	identity->segments[n].offset = segment->p_offset;
	identity->segments[n].size = segment->p_filesz;
	identity->segments[n].address = segment->p_vaddr;
	identity->nr_segments++;
}

static bool read_segment(const struct elf_source *source, bool narrow, uint64_t table,
			 unsigned int i, Elf64_Phdr *segment)
{
	Elf32_Phdr small;

	if (!narrow)
		return read_at(source, segment, sizeof(*segment), table + i * sizeof(*segment));
	if (!read_at(source, &small, sizeof(small), table + i * sizeof(small)))
		return false;
	*segment = (Elf64_Phdr){ .p_type = small.p_type,
				 .p_flags = small.p_flags,
				 .p_offset = small.p_offset,
				 .p_vaddr = small.p_vaddr,
				 .p_filesz = small.p_filesz };
	return true;
}

/* By its contents, so that a copy on another machine is known too. */
static void take_checksum(struct pmc_file_id *id, const struct elf_source *source)
{
	uint64_t size = source->size;
	size_t part = MIN(size, CHECKED_SIZE);
	char *bytes autofree = xcalloc(2, part);
	uint32_t crc;

	if (!read_at(source, bytes, part, 0) || !read_at(source, bytes + part, part, size - part))
		return;
	crc = pmc_crc(0, bytes, 2 * part);
	memcpy(id->bytes, &size, sizeof(size));
	memcpy(id->bytes + sizeof(size), &crc, sizeof(crc));
	id->size = sizeof(size) + sizeof(crc);
	id->flags |= PMC_FILE_CHECKSUM;
}

/* A file of debugging information has the addresses, but not the offsets. */
static void take_skew(struct elf_id *identity)
{
	uint64_t skew = identity->segments[0].address - identity->segments[0].offset;

	for (unsigned int i = 1; i < identity->nr_segments; i++)
		if (identity->segments[i].offset + skew != identity->segments[i].address)
			return;
	identity->id.skew = skew;
	identity->id.flags |= PMC_FILE_HAS_SKEW;
}

bool elf_id_read_from(struct elf_id *identity, const struct elf_source *source)
{
	union {
		Elf64_Ehdr wide;
		Elf32_Ehdr narrow;
	} header;
	Elf64_Phdr segment;
	unsigned int n;
	uint64_t table;

	*identity = (struct elf_id){ 0 };
	if (!read_at(source, &header, sizeof(header), 0) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	identity->narrow = header.wide.e_ident[EI_CLASS] == ELFCLASS32;
	table = identity->narrow ? header.narrow.e_phoff : header.wide.e_phoff;
	n = identity->narrow ? header.narrow.e_phnum : header.wide.e_phnum;
	for (unsigned int i = 0; i < MIN(n, MAX_HEADERS); i++)
		if (read_segment(source, identity->narrow, table, i, &segment))
			take_segment(identity, source, &segment);
	if (!identity->id.size)
		take_checksum(&identity->id, source);
	take_skew(identity);
	return true;
}

static bool read_descriptor(const void *fd, void *to, size_t size, uint64_t offset)
{
	return pread(*(const int *)fd, to, size, (off_t)offset) == (ssize_t)size;
}

bool elf_id_read(struct elf_id *identity, int fd)
{
	struct stat file = { 0 };

	fstat(fd, &file);
	return elf_id_read_from(identity, &(struct elf_source){ read_descriptor, &fd,
								(uint64_t)file.st_size });
}

bool elf_id_address(const struct elf_id *identity, uint64_t offset, uint64_t *address)
{
	for (unsigned int i = 0; i < identity->nr_segments; i++) {
		uint64_t into = offset - identity->segments[i].offset;

		*address = identity->segments[i].address + into;
		if (into < identity->segments[i].size)
			return true;
	}
	return false;
}

void kernel_build_id(struct pmc_file_id *id)
{
	size_t size;
	char *notes autofree = read_file(AT_FDCWD, "/sys/kernel/notes", &size);

	*id = (struct pmc_file_id){ 0 };
	if (notes)
		find_build_id(id, notes, size, 4);
}

char *read_boot_id(void)
{
	size_t len;
	char *line autofree = read_text_file("/proc/sys/kernel/random/boot_id", &len);

	return line ? trimmed(line, len) : NULL;
}

bool same_file_id(const struct pmc_file_id *a, const struct pmc_file_id *b)
{
	return a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

const char *file_id_text(char text[ID_TEXT_SIZE], const struct pmc_file_id *id)
{
	*text = '\0';
	for (size_t i = 0; i < id->size; i++)
		sprintf(text + 2 * i, "%02x", id->bytes[i]);
	return text;
}

void file_id_parse(struct pmc_file_id *id, const char *text)
{
	*id = (struct pmc_file_id){ 0 };
	for (; id->size < sizeof(id->bytes) && isxdigit((unsigned char)*text) && text[1]; text += 2)
		id->bytes[id->size++] =
			(uint8_t)strtoul((const char[]){ text[0], text[1], '\0' }, NULL, 16);
}

struct mapped_inode mapped_inode_of(const struct pmc_record_map *map, uint64_t realtime)
{
	return (struct mapped_inode){ makedev(map->major, map->minor), map->inode,
				      map->time + realtime };
}

/* A file that is written over keeps its inode, and so may one that is made anew. */
bool is_untouched(const struct stat *file, const struct mapped_inode *mapped)
{
	return file->st_ino == mapped->inode && ns_of_timespec(file->st_ctim) <= mapped->when;
}

/* On these two, stat() gives another device than a mapping has. */
static bool hides_device(const char *path)
{
	struct statfs system;

	return !statfs(path, &system) &&
	       (system.f_type == BTRFS_SUPER_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC);
}

bool is_as_mapped(const char *path, const struct mapped_inode *mapped)
{
	struct stat file;

	return !stat(path, &file) && is_untouched(&file, mapped) &&
	       (file.st_dev == mapped->device || hides_device(path));
}
