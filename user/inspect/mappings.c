// SPDX-License-Identifier: GPL-2.0-only
/*
 * What an x86 guest's process has mapped. This is read a while after the sample and without
 * the guest's locks, so a result counts only if the process is still the same afterwards.
 */
#include "code.h"

#define VM_EXEC 4
#define MOST_LEVELS 16
#define MOST_COMPONENTS 128
#define NAME_MAX_LEN 255
/* In batches. */
#define FIRST_RETRY 10U
#define MOST_DOUBLINGS 8

/* A maple tree's node is aligned to its size, and a pointer to it has its type below that. */
#define NODE_SIZE 256
#define NODE_TYPE(pointer) ((pointer) >> 3 & 0xf)
#define LEAF_64 1
#define ARANGE_64 3

/* After its parent, a node has the highest address of each slot but the last, and the slots. */
static uint64_t find_vma(const struct guest_kernel *kernel, uint64_t mm, uint64_t address)
{
	const typeof(kernel->types.vma) *field = &kernel->types.vma;
	uint64_t entry = memory_u64(&kernel->memory, mm + field->root);
	uint64_t node[NODE_SIZE / sizeof(uint64_t)];

	for (int level = 0; level < MOST_LEVELS; level++) {
		unsigned int type = NODE_TYPE(entry);
		size_t first = (type == ARANGE_64 ? field->arange_slots : field->range_slots) /
			       sizeof(*node);
		size_t slot = 0;

		if (type < LEAF_64 || type > ARANGE_64 || !first || 2 * first > ARRAY_SIZE(node) ||
		    !memory_read(&kernel->memory, node, entry - entry % NODE_SIZE, sizeof(node)))
			break;
		while (slot < first - 1 && address > node[1 + slot] && (!slot || node[1 + slot]))
			slot++;
		entry = node[first + slot];
		if (type == LEAF_64)
			return entry;
	}
	return 0;
}

/* Puts "/NAME" before @at, and returns that place; or NULL. */
static char *prepend_name(const struct guest_kernel *kernel, uint64_t dentry, const char *path,
			  char *at)
{
	const typeof(kernel->types.vma) *field = &kernel->types.vma;
	size_t len = memory_u32(&kernel->memory, dentry + field->d_len);

	if (!len || len > NAME_MAX_LEN || len >= (size_t)(at - path))
		return NULL;
	at -= len;
	if (!memory_read(&kernel->memory, at, memory_u64(&kernel->memory, dentry + field->d_name),
			 len) ||
	    memchr(at, '\0', len) || memchr(at, '/', len) || (len == 2 && !memcmp(at, "..", len)))
		return NULL;
	*--at = '/';
	return at;
}

/* From the root of its mount namespace. NULL for a file that has no path, such as a memfd. */
static const char *path_of(const struct guest_kernel *kernel, uint64_t file,
			   char path[LONGEST_GUEST_PATH])
{
	const typeof(kernel->types.vma) *field = &kernel->types.vma;
	const struct guest_memory *memory = &kernel->memory;
	uint64_t mount = memory_u64(memory, file + field->f_mount) - field->mnt;
	uint64_t dentry = memory_u64(memory, file + field->f_dentry);
	char *at = path + LONGEST_GUEST_PATH - 1;

	*at = '\0';
	for (int i = 0; at && i < MOST_COMPONENTS; i++) {
		uint64_t parent = memory_u64(memory, dentry + field->d_parent);

		if (dentry == memory_u64(memory, mount + field->mnt_root)) {
			parent = memory_u64(memory, mount + field->mnt_parent);
			if (parent == mount)
				return *at ? at : NULL;
			dentry = memory_u64(memory, mount + field->mnt_mountpoint);
			mount = parent;
		} else if (parent == dentry) {
			break;
		} else {
			at = prepend_name(kernel, dentry, path, at);
			dentry = parent;
		}
	}
	return NULL;
}

/* The guest may read more of a file later, and the host may get its pages back. */
static void describe_if_due(struct guest_state *guest, struct guest_code *code,
			    const struct guest_file *file)
{
	if (code->symbols.n || guest->batch < code->next_attempt)
		return;
	code->next_attempt = guest->batch + (FIRST_RETRY << MIN(code->attempts, MOST_DOUBLINGS));
	code->attempts++;
	file_describe(guest, code, file);
}

static uint64_t add_file(struct guest_state *guest, uint64_t key, const char *path,
			 const struct guest_file *file)
{
	struct guest_code *code = code_find(guest, key) ?: path ? code_add(guest, key, path) : NULL;

	if (!code)
		return ANONYMOUS_CODE;
	describe_if_due(guest, code, file);
	return key;
}

static uint64_t code_of_file(struct guest_state *guest, uint64_t address)
{
	const struct guest_kernel *kernel = &guest->kernel;
	const typeof(kernel->types.vma) *field = &kernel->types.vma;
	const struct guest_memory *memory = &kernel->memory;
	struct guest_file file = { .kernel = kernel,
				   .mapping = memory_u64(memory, address + field->f_mapping) };
	uint64_t inode = memory_u64(memory, file.mapping + field->host), key = kernel->fingerprint;
	char path[LONGEST_GUEST_PATH];

	file.size = memory_u64(memory, inode + field->i_size);
	key = mix_in(mix_in(mix_in(key, inode), file.size),
		     memory_u64(memory, inode + field->i_ino));
	key = mix_in(mix_in(key, memory_u64(memory, inode + field->i_mtime)),
		     optional_u32(memory, inode, kernel->types.i_mtime_nsec));
	key = mix_in(key, optional_u32(memory, inode, kernel->types.i_generation));
	key = mix_in(key, memory_u64(memory, address + field->f_dentry));
	return add_file(guest, key, code_find(guest, key) ? NULL : path_of(kernel, address, path),
			&file);
}

/* A struct vdso_image starts with its bytes and their number. A task of 32 bits has another. */
static uint64_t code_of_vdso(struct guest_state *guest, uint64_t start)
{
	const struct guest_kernel *kernel = &guest->kernel;
	uint64_t image = kernel->kallsyms.landmarks[VDSO_IMAGE],
		 key = mix_in(kernel->fingerprint, image);

	if (!image || start <= UINT32_MAX)
		return ANONYMOUS_CODE;
	return add_file(
		guest, key, "[vdso]",
		&(struct guest_file){ .kernel = kernel,
				      .address = memory_u64(&kernel->memory, image),
				      .size = memory_u64(&kernel->memory, image + sizeof(image)) });
}

/* A leader that has exited before the others has no memory left, but still heads their list. */
static uint64_t live_thread(const struct guest_kernel *kernel, uint64_t leader)
{
	uint32_t node = kernel->types.thread_node;
	uint64_t next;

	if (node == NO_FIELD || memory_u64(&kernel->memory, leader + kernel->types.vma.mm))
		return leader;
	next = memory_u64(&kernel->memory, leader + node) - node;
	return memory_u64(&kernel->memory, next + kernel->types.task.group_leader) == leader ?
		       next :
		       leader;
}

static bool still_has(const struct guest_kernel *kernel, const struct pmc_guest_task *task,
		      uint64_t thread, uint64_t mm)
{
	const struct guest_memory *memory = &kernel->memory;
	const struct guest_types *types = &kernel->types;

	return memory_u64_now(memory, thread + types->vma.mm) == mm &&
	       (uint32_t)memory_u64_now(memory, task->leader + types->task.self_exec_id) ==
		       task->process.exec_id &&
	       memory_u64_now(memory, task->leader + types->task.start_time) ==
		       task->process.start_time;
}

bool mappings_find(struct guest_state *guest, const struct pmc_guest_task *task, uint64_t address,
		   struct range *range)
{
	const struct guest_kernel *kernel = &guest->kernel;
	const typeof(kernel->types.vma) *field = &kernel->types.vma;
	const struct guest_memory *memory = &kernel->memory;
	uint64_t thread, mm, vma, file;

	if (!memory->levels || !task->leader || !has_fields(*field) ||
	    !has_fields(kernel->types.task))
		return false;
	thread = live_thread(kernel, task->leader);
	mm = memory_u64(memory, thread + field->mm);
	vma = find_vma(kernel, mm, address);
	*range = (struct range){ .start = memory_u64(memory, vma + field->vm_start),
				 .end = memory_u64(memory, vma + field->vm_end),
				 .value = ANONYMOUS_CODE };
	if (address < range->start || address >= range->end || (int64_t)range->end < 0 ||
	    memory_u64(memory, vma + field->vm_mm) != mm ||
	    !(memory_u64(memory, vma + field->vm_flags) & VM_EXEC))
		return false;

	file = memory_u64(memory, vma + field->vm_file);
	if (file) {
		range->offset = memory_u64(memory, vma + field->vm_pgoff) * GUEST_PAGE;
		range->value = code_of_file(guest, file);
	} else if (kernel->types.vdso != NO_FIELD &&
		   memory_u64(memory, mm + kernel->types.vdso) == range->start) {
		range->value = code_of_vdso(guest, range->start);
	}
	if (range->value == ANONYMOUS_CODE)
		range->offset = range->start;
	return still_has(kernel, task, thread, mm);
}
