// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "resctrl.h"
#include "util/procfs.h"

enum {
	OCCUPANCY,
	TOTAL,
	LOCAL,
	NR_FILES
};

static const char *const files[NR_FILES] = { "llc_occupancy", "mbm_total_bytes",
					     "mbm_local_bytes" };

struct resctrl_group {
	uint64_t key; /* its inode, which no later group has */
	uint64_t values[NR_FILES]; /* or NOT_KNOWN */
};

/* The sums of one VM's groups. */
struct resctrl_vm {
	uint64_t key; /* its id */
	size_t vcpus; /* that they hold */
	uint64_t values[NR_FILES]; /* for the bytes, since the last reading */
};

struct resctrl_scan {
	const struct resctrl *last;
	const struct vms *vms;
	struct hashmap groups, found;
};

bool resctrl_monitors(const char *root)
{
	char *path autofree = joined(root, "/info/L3_MON", "");

	return !access(path, F_OK);
}

static size_t vcpus_of_thread(const struct vm *vm, uint32_t tid)
{
	size_t n = 0;

	for (size_t i = 0; i < vm->nr_vcpus; i++)
		n += vm->vcpus[i]->tid == tid;
	return n;
}

static bool has_thread(const struct vm *vm, uint32_t tid)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%u/task/%u", vm->pid, tid);
	return !access(path, F_OK);
}

/* NULL unless all of the group's tasks are threads of a process with one VM. */
static const struct vm *owner_of(const struct vms *vms, const char *group, size_t *vcpus)
{
	char *path autofree = joined(group, "/tasks", ""),
		   *tasks autofree = read_file(AT_FDCWD, path, NULL);
	const struct vm *vm = NULL;
	char *at = tasks;
	uint32_t tid;

	*vcpus = 0;
	while (at && (tid = (uint32_t)strtoul(at, &at, 10))) {
		size_t n;

		vm = vm ?: vms_of_pid(vms, proc_process_of(tid));
		if (!vm || vm->died != VM_ALIVE || (vm->older && vm->older->died == VM_ALIVE))
			return NULL;
		n = vcpus_of_thread(vm, tid);
		if (!n && !has_thread(vm, tid))
			return NULL;
		*vcpus += n;
	}
	return vm;
}

/* Over all caches. A file may say "Unavailable" in place of a number. */
static void read_values(const char *group, uint64_t *values)
{
	char *pattern autofree = joined(group, "/mon_data/mon_L3_*", "");
	glob_t domains = { 0 };

	glob(pattern, GLOB_NOSORT, NULL, &domains);
	for (int i = 0; i < NR_FILES; i++) {
		values[i] = domains.gl_pathc ? 0 : NOT_KNOWN;
		for (size_t d = 0; d < domains.gl_pathc && values[i] != NOT_KNOWN; d++) {
			char *path autofree = joined(domains.gl_pathv[d], "/", files[i]);
			char *text autofree = read_proc_file(AT_FDCWD, path);
			uint64_t n;

			values[i] = text && parse_number(text, 0, INT64_MAX, &n) ? values[i] + n :
										   NOT_KNOWN;
		}
	}
	globfree(&domains);
}

/* Returns whether it is a VM's. */
static bool scan_group(struct resctrl_scan *scan, const char *path)
{
	const struct resctrl_group *before;
	struct resctrl_group *group;
	struct resctrl_vm *sums;
	struct stat dir;
	size_t vcpus;
	const struct vm *vm = stat(path, &dir) ? NULL : owner_of(scan->vms, path, &vcpus);

	if (!vm)
		return false;
	group = hashmap_get(&scan->groups, &(uint64_t){ dir.st_ino });
	before = scan->last->groups.n ? hashmap_find(&scan->last->groups, &group->key) : NULL;
	read_values(path, group->values);
	sums = hashmap_get(&scan->found, &vm->id);
	sums->vcpus += vcpus;
	for (int i = 0; i < NR_FILES; i++) {
		uint64_t n = group->values[i];

		if (i != OCCUPANCY && n != NOT_KNOWN)
			n = before && before->values[i] <= n ? n - before->values[i] : NOT_KNOWN;
		sums->values[i] = known_sum(sums->values[i], n);
	}
	return true;
}

static void scan_monitor_groups(struct resctrl_scan *scan, const char *parent)
{
	char *pattern autofree = joined(parent, "/mon_groups/*", "");
	glob_t groups = { 0 };

	glob(pattern, GLOB_NOSORT | GLOB_NOESCAPE, NULL, &groups);
	for (size_t i = 0; i < groups.gl_pathc; i++)
		scan_group(scan, groups.gl_pathv[i]);
	globfree(&groups);
}

/* A control group's figures include those of its monitor groups. */
static void scan_all(struct resctrl_scan *scan, const char *root)
{
	char *pattern autofree = joined(root, "/*/schemata", "");
	glob_t groups = { 0 };

	scan_monitor_groups(scan, root);
	glob(pattern, GLOB_NOSORT, NULL, &groups);
	for (size_t i = 0; i < groups.gl_pathc; i++) {
		*strrchr(groups.gl_pathv[i], '/') = '\0';
		if (!scan_group(scan, groups.gl_pathv[i]))
			scan_monitor_groups(scan, groups.gl_pathv[i]);
	}
	globfree(&groups);
}

/* A vCPU that has never run, or has been unplugged, has no thread to be in a group. */
static bool are_all_vcpus(const struct vm *vm, size_t grouped)
{
	size_t running = 0;

	if (grouped == vm->nr_vcpus)
		return true;
	for (size_t i = 0; i < vm->nr_vcpus; i++)
		running += has_thread(vm, vm->vcpus[i]->tid);
	return grouped >= running;
}

static void send_vm(const struct resctrl_scan *scan, const struct vm *vm, uint64_t time,
		    struct sink sink)
{
	const struct resctrl_vm *sums = hashmap_find(&scan->found, &vm->id);
	struct traffic traffic = { 0, NOT_KNOWN, NOT_KNOWN };

	if (sums && are_all_vcpus(vm, sums->vcpus)) {
		if (sums->values[TOTAL] != NOT_KNOWN || sums->values[LOCAL] != NOT_KNOWN)
			traffic = (struct traffic){ time - scan->last->time, sums->values[TOTAL],
						    sums->values[LOCAL] };
		vm_memory_send_resctrl(vm->id, time, sums->values[OCCUPANCY], traffic, sink);
	} else if (vm->died == VM_ALIVE && (vm_occupancy(vm) != NOT_KNOWN ||
					    vm_bandwidth(vm, SPAN_INTERVAL, false) != NOT_KNOWN)) {
		vm_memory_send_resctrl(vm->id, time, NOT_KNOWN, traffic, sink);
	}
}

void resctrl_read(struct resctrl *resctrl, const struct vms *vms, uint64_t time, struct sink sink)
{
	struct resctrl_scan scan = { resctrl, vms, HASHMAP_OF(struct resctrl_group),
				     HASHMAP_OF(struct resctrl_vm) };

	if (resctrl_monitors(resctrl->root))
		scan_all(&scan, resctrl->root);
	for (size_t i = 0; (scan.groups.n || resctrl->groups.n) && i < vms->nr_current; i++)
		send_vm(&scan, vms->current[i], time, sink);
	hashmap_free(&scan.found);
	hashmap_free(&resctrl->groups);
	resctrl->groups = scan.groups;
	resctrl->time = time;
}

void resctrl_free(struct resctrl *resctrl)
{
	hashmap_free(&resctrl->groups);
}
