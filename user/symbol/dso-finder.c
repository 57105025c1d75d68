// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "dso-finder.h"
#include "util/hashmap.h"
#include "util/procfs.h"

#define ROOTS_GAP_NS (100 * NSEC_PER_MSEC)
#define PROC_PATH_SIZE (PATH_MAX + 64)

/* One root directory can have other mounts below it in each namespace. */
struct root {
	struct {
		uint64_t device, inode, namespace;
	} key;
	uint32_t pid;
};

/* 0 if it is gone. This touches no file system but the kernel's own. */
static uint64_t namespace_of(uint32_t pid)
{
	struct stat namespace;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u/ns/mnt", pid);
	return stat(path, &namespace) ? 0 : namespace.st_ino;
}

static void add_root(struct hashmap *roots, uint32_t pid)
{
	struct root root = { .key.namespace = namespace_of(pid) }, *known;
	struct statx directory;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u/root", pid);
	if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_INO, &directory))
		return;
	root.key.device = makedev(directory.stx_dev_major, directory.stx_dev_minor);
	root.key.inode = directory.stx_ino;
	known = hashmap_get(roots, &root);
	known->pid = known->pid ?: pid;
}

static const struct hashmap *list_roots(void)
{
	static struct hashmap roots;
	static uint64_t listed;
	uint64_t now = clock_ns(CLOCK_MONOTONIC);
	uint32_t *pids;
	size_t n;

	if (listed && now < listed + ROOTS_GAP_NS)
		return &roots;
	hashmap_free(&roots);
	roots = HASHMAP_OF(struct root);
	listed = now;
	pids = proc_list(0, &n);
	for (size_t i = 0; i < n; i++)
		add_root(&roots, pids[i]);
	free(pids);
	return &roots;
}

static struct mapped_inode mapped_at(const struct pmc_record_map *map)
{
	return mapped_inode_of(map, clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC));
}

/* If it has the mapping's inode. */
static int take(const char *path, uint32_t pid, const struct pmc_record_map *map, FILE *answer)
{
	int handle = open(path, O_PATH | O_CLOEXEC);
	struct location location = { .pid = pid };
	struct stat file, ours;

	if (handle < 0)
		return -1;
	if (fstat(handle, &file) || file.st_ino != map->inode) {
		close(handle);
		return -1;
	}
	location.key = (struct file_key){ file.st_dev, file.st_ino, ns_of_timespec(file.st_ctim) };
	location.foreign = stat(pmc_text(&map->header), &ours) || ours.st_dev != file.st_dev ||
			   ours.st_ino != file.st_ino;
	fwrite(&location, sizeof(location), 1, answer);
	return handle;
}

static int take_under_root(uint32_t pid, const struct pmc_record_map *map, FILE *answer)
{
	struct mapped_inode mapped = mapped_at(map);
	char path[PROC_PATH_SIZE];

	snprintf(path, sizeof(path), "/proc/%u/root%s", pid, pmc_text(&map->header));
	return is_as_mapped(path, &mapped) ? take(path, pid, map, answer) : -1;
}

static int find_near(const void *where, int none, FILE *answer)
{
	const struct pmc_record_map *map = where;
	const char *name = pmc_text(&map->header);
	struct mapped_inode mapped = mapped_at(map);
	struct stat file;
	char path[64];
	int handle;

	if (!stat(name, &file) && file.st_dev == mapped.device && is_untouched(&file, &mapped))
		return take(name, map->pid, map, answer);
	snprintf(path, sizeof(path), "/proc/%u/map_files/%llx-%llx", map->pid, map->start,
		 map->start + map->size);
	handle = take(path, map->pid, map, answer);
	return handle >= 0 ? handle : take_under_root(map->pid, map, answer);
}

/* A process that has ended may have left others in its container. */
static int find_far(const void *map, int none, FILE *answer)
{
	const struct hashmap *roots = list_roots();
	int handle = -1;

	for (uint32_t i = 0; handle < 0 && i < roots->n; i++)
		handle = take_under_root(((struct root *)hashmap_at(roots, i))->pid, map, answer);
	return handle;
}

/* Leaves the rest of the answer to be taken. */
static const char *ask(struct sandbox_route route, struct location *location,
		       struct sandbox_answer *answer)
{
	const char *why;

	route.fd = -1;
	why = sandbox_find(&route, answer);
	answer_take(answer, location, sizeof(*location));
	location->handle = answer->fd;
	return why;
}

/* A hang under another's root is not the fault of the mapping's own file system. */
const char *locate_file(const struct pmc_record_map *map, struct location *location)
{
	struct sandbox_route route = { .find = find_near,
				       .where = map,
				       .size = map->header.size,
				       .mount = makedev(map->major, map->minor) };
	struct sandbox_answer answer;
	const char *why = ask(route, location, &answer);

	answer_free(&answer);
	if (why || location->handle >= 0)
		return why;
	route.find = find_far;
	route.mount = ANY_ROOT;
	ask(route, location, &answer);
	answer_free(&answer);
	return NULL;
}

/* Its texts are a root, and paths. Links lead where they do for a task with that root. */
static int find_first(const void *where, int none, FILE *answer)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	const char *path = where;
	int root autoclose = open(path, (int)how.flags), handle = -1;

	while (root >= 0 && handle < 0 && *(path += strlen(path) + 1))
		handle = (int)syscall(__NR_openat2, root, path, &how, sizeof(how));
	return handle;
}

int locate_under_root(uint32_t pid, char *const *paths, size_t n)
{
	struct sandbox_route route = { .find = find_first,
				       .fd = -1,
				       .mount = OF_NAMESPACE | namespace_of(pid) };
	char *texts autofree = NULL;
	FILE *list = must(open_memstream(&texts, &route.size));
	struct sandbox_answer answer;

	fprintf(list, "/proc/%u/root%c", pid, '\0');
	for (size_t i = 0; i < n; i++)
		answer_put_text(list, paths[i]);
	fclose(list);
	route.where = texts;
	sandbox_find(&route, &answer);
	answer_free(&answer);
	return answer.fd;
}

static int find_home(const void *where, int none, FILE *answer)
{
	struct location location = { .foreign = true };
	struct jit jit = *(const struct jit *)where;
	int handle = jit_find_tmp(&jit);
	struct stat directory;

	if (handle >= 0 && !fstat(handle, &directory))
		location.key = (struct file_key){ directory.st_dev, directory.st_ino, 0 };
	fwrite(&location, sizeof(location), 1, answer);
	fwrite(&jit, sizeof(jit), 1, answer);
	return handle;
}

const char *locate_tmp(struct jit *jit, struct location *location)
{
	struct sandbox_route route = { .find = find_home,
				       .where = jit,
				       .size = sizeof(*jit),
				       .mount = OF_NAMESPACE | namespace_of(jit->pid) };
	struct sandbox_answer answer;
	const char *why = ask(route, location, &answer);

	if (!why)
		answer_take(&answer, jit, sizeof(*jit));
	answer_free(&answer);
	return why;
}
