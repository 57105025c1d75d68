// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "images.h"
#include "info.h"
#include "proc.h"
#include "witness.h"

#define ROOTS_GAP_NS (100 * NSEC_PER_MSEC)
#define HOME_GAP_NS NSEC_PER_SEC
#define PROC_PATH_SIZE (PATH_MAX + 64)
/* A container has some twenty. Each keeps its disk space, if it is deleted. */
#define MAX_HELD 4096
#define SPARE_DESCRIPTORS 256

struct known_file {
	struct {
		uint64_t device, inode, changed;
	} key;
	bool read;
	struct pmc_file_id id;
};

struct known_home {
	uint32_t key; /* a pid */
	uint64_t checked;
	uint32_t own_pid;
	uint32_t tmp; /* its number among the held, or 0 if it is ours */
};

void witness_init(struct witness *witness)
{
	*witness = (struct witness){ .files = INDEX_OF(struct known_file),
				     .homes = INDEX_OF(struct known_home) };
}

void witness_free(struct witness *witness)
{
	for (uint32_t i = 0; i < MIN(witness->numbers, witness->room); i++)
		close(witness->held[i]);
	free(witness->held);
	index_free(&witness->files);
	index_free(&witness->homes);
	free(witness->roots);
}

/* Not before it is needed: by then a COMMAND has been forked, with the usual limit. */
static void make_room(struct witness *witness)
{
	struct rlimit limit;
	rlim_t all;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = MAX(limit.rlim_cur,
			     MIN(limit.rlim_max, MAX_HELD + SPARE_DESCRIPTORS));
	setrlimit(RLIMIT_NOFILE, &limit);
	getrlimit(RLIMIT_NOFILE, &limit);
	all = limit.rlim_cur;
	witness->room =
		(uint32_t)MIN(all - MIN(all / 2, SPARE_DESCRIPTORS), MAX_HELD);
	witness->held = xcalloc(witness->room, sizeof(*witness->held));
}

static uint32_t hold(struct witness *witness, int fd)
{
	int *slot;

	if (!witness->held)
		make_room(witness);
	slot = &witness->held[witness->numbers % witness->room];
	if (witness->numbers >= witness->room)
		close(*slot);
	*slot = fd;
	return ++witness->numbers;
}

int witness_file(const struct witness *witness, uint32_t number)
{
	if (!number || witness->numbers - number >= witness->room)
		return -1;
	return witness->held[(number - 1) % witness->room];
}

bool witness_home(const struct witness *witness, uint32_t pid,
		  struct jit_home *home)
{
	const struct known_home *known = index_find(&witness->homes, &pid);

	*home = (struct jit_home){ -1, pid };
	if (!known || !known->checked)
		return true;
	*home = (struct jit_home){ witness_file(witness, known->tmp),
				   known->own_pid };
	return !known->tmp || home->tmp >= 0;
}

static bool are_one(int fd, int other)
{
	struct stat a, b;

	return other >= 0 && !fstat(fd, &a) && !fstat(other, &b) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A JIT maps often, and its pid may be another's by the next time. */
static void note_home(struct witness *witness, const struct pmc_record_map *map)
{
	struct known_home *known = index_get(&witness->homes, &map->pid);
	struct jit_home home;

	if ((known->checked && map->time < known->checked + HOME_GAP_NS) ||
	    !jit_find_home(&home, map->pid))
		return;
	known->checked = map->time;
	known->own_pid = home.pid;
	if (home.tmp < 0)
		known->tmp = 0;
	else if (are_one(home.tmp, witness_file(witness, known->tmp)))
		close(home.tmp);
	else
		known->tmp = hold(witness, home.tmp);
}

/* Ours is that of every task of our word size. The others' lie below 4 GiB. */
static struct pmc_file_id vdso_id(struct witness *witness,
				  const struct pmc_record_map *map)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the vector holds a pointer */
	const Elf64_Ehdr *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct elf_identity identity;
	int fd;

	if (!vdso || map->start <= UINT32_MAX)
		return (struct pmc_file_id){ 0 };
	if (witness_file(witness, witness->vdso.number) >= 0)
		return witness->vdso;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd < 0)
		return (struct pmc_file_id){ 0 };
	witness->vdso = (struct pmc_file_id){ .number = hold(witness, fd) };
	if (write(fd, vdso,
		  vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize) >
		    0 &&
	    identity_read(&identity, fd)) {
		identity.id.number = witness->vdso.number;
		witness->vdso = identity.id;
	}
	return witness->vdso;
}

/* One root directory can have other mounts below it in each namespace. */
struct root {
	struct {
		uint64_t device, inode, namespace;
	} key;
};

static bool find_root(struct root *root, uint32_t pid)
{
	struct stat directory, namespace;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u/root", pid);
	if (stat(path, &directory))
		return false;
	snprintf(path, sizeof(path), "/proc/%u/ns/mnt", pid);
	if (stat(path, &namespace))
		return false;
	*root = (struct root){ { directory.st_dev, directory.st_ino,
				 namespace.st_ino } };
	return true;
}

static void list_roots(struct witness *witness)
{
	struct index seen = INDEX_OF(struct root);
	uint64_t now = clock_ns(CLOCK_MONOTONIC);
	struct root root;
	size_t n;

	if (witness->roots && now < witness->roots_time + ROOTS_GAP_NS)
		return;
	free(witness->roots);
	witness->roots = proc_list(0, &n);
	witness->roots_time = now;
	for (size_t i = 0; i < n; i++) {
		uint32_t pid = witness->roots[i], known = seen.n;

		if (find_root(&root, pid) && index_add(&seen, &root) == known)
			witness->roots[known] = pid;
	}
	witness->nr_roots = seen.n;
	index_free(&seen);
}

static bool is_under_root(char path[PROC_PATH_SIZE], uint32_t pid,
			  const char *name, const struct whereabouts *mapped)
{
	snprintf(path, PROC_PATH_SIZE, "/proc/%u/root%s", pid, name);
	return is_as_mapped(path, mapped);
}

/* A process that has ended may have left others in its container. */
static bool locate(struct witness *witness, const struct pmc_record_map *map,
		   char path[PROC_PATH_SIZE], struct stat *file)
{
	struct whereabouts mapped = whereabouts_of(
		map, clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC));
	const char *name = pmc_text(&map->header);

	snprintf(path, PROC_PATH_SIZE, "%s", name);
	if (!stat(path, file) && file->st_dev == mapped.device &&
	    is_untouched(file, &mapped))
		return true;
	snprintf(path, PROC_PATH_SIZE, "/proc/%u/map_files/%llx-%llx", map->pid,
		 map->start, map->start + map->size);
	if (!stat(path, file) && file->st_ino == map->inode)
		return true;
	if (is_under_root(path, map->pid, name, &mapped))
		return !stat(path, file);
	list_roots(witness);
	for (size_t i = 0; i < witness->nr_roots; i++)
		if (is_under_root(path, witness->roots[i], name, &mapped))
			return !stat(path, file);
	return false;
}

static bool is_file(const char *path, const struct stat *file)
{
	struct stat found;

	return !stat(path, &found) && found.st_dev == file->st_dev &&
	       found.st_ino == file->st_ino;
}

static struct pmc_file_id file_id(struct witness *witness,
				  const struct pmc_record_map *map)
{
	const char *name = pmc_text(&map->header);
	char path[PROC_PATH_SIZE];
	struct elf_identity identity;
	struct known_file *known;
	struct stat file, opened;
	bool foreign;
	int fd;

	if (!map->inode || !locate(witness, map, path, &file))
		return (struct pmc_file_id){ 0 };
	known = index_get(&witness->files,
			  &(struct known_file){
				  .key = { file.st_dev, file.st_ino,
					   ns_of_timespec(file.st_ctim) } });
	foreign = strcmp(path, name) != 0 && !is_file(name, &file);
	if (known->read && (!foreign || !known->id.size ||
			    witness_file(witness, known->id.number) >= 0))
		return known->id;

	fd = open_regular(path);
	if (fd < 0)
		return known->id;
	known->read = !fstat(fd, &opened) && opened.st_ino == file.st_ino;
	if (known->read && identity_read(&identity, fd))
		known->id = identity.id;
	if (foreign && known->id.size)
		known->id.number = hold(witness, fd);
	else
		close(fd);
	return known->id;
}

const struct pmc_record *witness_take(struct witness *witness,
				      const struct pmc_record *record)
{
	const struct pmc_record_map *map = (const void *)record;
	struct pmc_record *copy = &witness->draft.map.header;
	const char *path;
	size_t len;

	if (record->type != PMC_RECORD_MAP)
		return record;
	path = pmc_text(record);
	len = strnlen(path, PATH_MAX);
	witness->draft.map = *map;
	witness->draft.id = strcmp(path, "[vdso]") != 0 ?
				    file_id(witness, map) :
				    vdso_id(witness, map);
	copy->misc |= PMC_MAP_HAS_FILE_ID;
	copy->size = sizeof(*map) + sizeof(witness->draft.id);
	record_end_with_text(copy, memcpy(witness->draft.path, path, len), len);
	if (map_is_anonymous(&witness->draft.map))
		note_home(witness, map);
	return copy;
}
