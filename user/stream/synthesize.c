// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "synthesize.h"
#include "util/procfs.h"
#include "util/sandbox.h"
#include "util/util.h"

/* Skips the separator after it. */
static uint64_t take_number(char **text, int base)
{
	uint64_t n = strtoull(*text, text, base);

	*text += !!**text;
	return n;
}

/* The kernel writes a line end in a path as \012, and leaves all else alone. */
static size_t copy_path(char *to, const char *from)
{
	size_t len = 0;

	while (*from && len < PATH_MAX - 1) {
		bool escaped = !strncmp(from, "\\012", 4);

		to[len++] = (char)(escaped ? '\n' : *from);
		from += escaped ? 4 : 1;
	}
	return len;
}

struct proc_mapping {
	struct pmc_record_map map;
	bool executable;
	const char *path;
};

/* "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH" */
static struct proc_mapping parse_map(char *line)
{
	struct proc_mapping parsed = { .path = "" };
	struct pmc_record_map *map = &parsed.map;

	if (!line)
		return parsed;
	map->start = take_number(&line, 16);
	map->size = take_number(&line, 16) - map->start;
	if (strnlen(line, 5) < 5)
		return parsed;
	parsed.executable = line[2] == 'x';
	line += 5;
	map->offset = take_number(&line, 16);
	map->major = (uint32_t)take_number(&line, 16);
	map->minor = (uint32_t)take_number(&line, 16);
	map->inode = take_number(&line, 10);
	parsed.path = line + strspn(line, " ");
	return parsed;
}

/*
 * A program that wants huge pages copies its code to anonymous memory, and moves that in
 * place. Such a mapping fills a gap between two of the file's, which lie as they do in it.
 */
static bool is_copied_code(const struct proc_mapping *before, const struct proc_mapping *it,
			   const struct proc_mapping *after)
{
	const struct pmc_record_map *a = &before->map, *b = &after->map;

	return (!it->map.inode || !strncmp(it->path, "/anon_hugepage", strlen("/anon_hugepage"))) &&
	       a->inode && a->inode == b->inode && !strcmp(before->path, after->path) &&
	       a->start + a->size == it->map.start && it->map.start + it->map.size == b->start &&
	       a->start - a->offset == b->start - b->offset;
}

static void send_map(struct proc_mapping mapping, uint32_t pid, uint64_t time, struct sink sink)
{
	struct {
		struct pmc_record_map record;
		char path[PATH_MAX];
	} draft;
	struct pmc_record_map *map = &draft.record;

	*map = mapping.map;
	map->header = (struct pmc_record){ PMC_RECORD_MAP, sizeof(*map), 0, PMC_FROM_SNAPSHOT };
	map->time = time;
	map->pid = map->tid = pid;
	record_end_with_text(&map->header, draft.path, copy_path(draft.path, mapping.path));
	sink.fn(&map->header, -1, sink.data);
}

void synthesize_maps_from(char *text, uint32_t pid, uint64_t time, struct sink sink)
{
	struct proc_mapping before = parse_map(NULL), it = before, after;

	for (bool more = true; more; before = it, it = after) {
		more = text;
		after = parse_map(strsep(&text, "\n"));
		if (!it.executable)
			continue;
		if (is_copied_code(&before, &it, &after)) {
			before.map.offset += before.map.size;
			before.map.start = it.map.start;
			before.map.size = it.map.size;
			it = before;
		}
		send_map(it, pid, time, sink);
	}
}

/* "NAME SIZE USERS DEPENDENTS STATE ADDRESS"; the address is 0 without privilege. */
static void parse_module(char *line, uint64_t time, struct sink sink)
{
	struct {
		struct pmc_record_module record;
		char name[PATH_MAX];
	} draft;
	struct pmc_record_module *module = &draft.record;
	const char *name = strsep(&line, " ");
	char *address = line ? strstr(line, " 0x") : NULL;

	if (!address)
		return;
	*module = (struct pmc_record_module){
		.header = { PMC_RECORD_MODULE, sizeof(*module), 0, PMC_FROM_SNAPSHOT },
		.time = time,
		.start = take_number(&address, 16),
		.size = take_number(&line, 10),
	};
	record_end_with_text(&module->header, draft.name, copy_path(draft.name, name));
	if (module->start)
		sink.fn(&module->header, -1, sink.data);
}

void synthesize_modules_from(char *text, uint64_t time, struct sink sink)
{
	while (text)
		parse_module(strsep(&text, "\n"), time, sink);
}

void synthesize_modules(uint64_t time, struct sink sink)
{
	char *text autofree = read_file(AT_FDCWD, "/proc/modules", NULL);

	synthesize_modules_from(text, time, sink);
}

/* Returns whether it lives. */
static bool snapshot_thread(uint32_t pid, uint32_t tid, uint64_t time, struct sink sink)
{
	struct proc_thread thread;
	struct pmc_record_task task = {
		.header = { .type = PMC_RECORD_TASK, .size = sizeof(task) },
		.time = time,
		.pid = pid,
		.tid = tid,
	};

	if (!proc_read_thread(tid, &thread) || proc_is_dead(&thread))
		return false;
	task.start_time = thread.start_time;
	task.parent_pid = task.parent_tid = thread.parent;
	memcpy(task.comm, thread.comm, sizeof(task.comm));
	sink.fn(&task.header, -1, sink.data);
	return true;
}

/* It waits for a lock that the process may hold while a mount hangs. */
static int find_maps(const void *tid, int none, FILE *answer)
{
	char path[32], *maps;
	bool forbidden;

	snprintf(path, sizeof(path), "/proc/%u/maps", *(const uint32_t *)tid);
	maps = read_file(AT_FDCWD, path, NULL);
	forbidden = !maps && (errno == EACCES || errno == EPERM);
	fwrite(&forbidden, sizeof(forbidden), 1, answer);
	answer_put_text(answer, maps);
	free(maps);
	return -1;
}

/* A leader that has ended before its threads shows no mappings. */
bool synthesize_process(uint32_t tid, uint64_t time, struct sink sink)
{
	uint32_t pid = proc_process_of(tid), living = 0;
	struct sandbox_route route = {
		.find = find_maps, .where = &living, .size = sizeof(living), .fd = -1
	};
	size_t n;
	uint32_t *threads autofree = proc_list(pid ?: tid, &n);
	struct sandbox_answer maps;
	bool forbidden;

	for (size_t i = 0; pid && i < n; i++)
		if (snapshot_thread(pid, threads[i], time, sink))
			living = threads[i];
	if (!living)
		return true;

	if (sandbox_find(&route, &maps))
		return false;
	answer_take(&maps, &forbidden, sizeof(forbidden));
	synthesize_maps_from(maps.bytes + maps.taken, pid, time, sink);
	answer_free(&maps);
	return !forbidden;
}
