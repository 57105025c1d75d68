// SPDX-License-Identifier: GPL-2.0-only
/* Where a kernel's structures have their fields, by its BTF. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "kernel.h"

/* For all fields. Anonymous members may hold one another. */
#define MOST_MEMBERS (1 << 18)
#define MOST_NESTED 8

#define FIELD(to, type, path)                                \
	{                                                    \
		offsetof(struct guest_types, to), type, path \
	}

/* Of several for one field, the first that the kernel has counts. An array stands for its first. */
static const struct wanted_field {
	size_t at;
	const char *type, *path;
} fields[] = {
	FIELD(task.pid, "task_struct", "pid"),
	FIELD(task.comm, "task_struct", "comm"),
	FIELD(task.group_leader, "task_struct", "group_leader"),
	FIELD(task.start_time, "task_struct", "start_time"),
	FIELD(task.self_exec_id, "task_struct", "self_exec_id"),
	FIELD(vma.mm, "task_struct", "mm"),
	FIELD(per_cpu.current_task, "pcpu_hot", "current_task"),
	FIELD(per_cpu.top_of_stack, "pcpu_hot", "top_of_stack"),
	FIELD(per_cpu.current_task, "paca_struct", "__current"),
	FIELD(module.list, "module", "list"),
	FIELD(module.name, "module", "name"),
	FIELD(module.text, "module", "mem.base"),
	FIELD(module.text, "module", "core_layout.base"),
	FIELD(module.text_size, "module", "mem.size"),
	FIELD(module.text_size, "module", "core_layout.text_size"),
	FIELD(module.kallsyms, "module", "kallsyms"),
	FIELD(module_orc.n, "module", "arch.num_orcs"),
	FIELD(module_orc.ips, "module", "arch.orc_unwind_ip"),
	FIELD(module_orc.entries, "module", "arch.orc_unwind"),
	FIELD(module.symtab, "mod_kallsyms", "symtab"),
	FIELD(module.num_symtab, "mod_kallsyms", "num_symtab"),
	FIELD(module.strtab, "mod_kallsyms", "strtab"),
	FIELD(vma.root, "mm_struct", "mm_mt.ma_root"),
	FIELD(vdso, "mm_struct", "context.vdso"),
	FIELD(vma.range_slots, "maple_range_64", "slot"),
	FIELD(vma.arange_slots, "maple_arange_64", "slot"),
	FIELD(vma.vm_start, "vm_area_struct", "vm_start"),
	FIELD(vma.vm_end, "vm_area_struct", "vm_end"),
	FIELD(vma.vm_mm, "vm_area_struct", "vm_mm"),
	FIELD(vma.vm_flags, "vm_area_struct", "vm_flags"),
	FIELD(vma.vm_pgoff, "vm_area_struct", "vm_pgoff"),
	FIELD(vma.vm_file, "vm_area_struct", "vm_file"),
	FIELD(vma.f_mapping, "file", "f_mapping"),
	FIELD(vma.f_mount, "file", "f_path.mnt"),
	FIELD(vma.f_dentry, "file", "f_path.dentry"),
	FIELD(vma.host, "address_space", "host"),
	FIELD(cache.head, "address_space", "i_pages.xa_head"),
	FIELD(vma.i_ino, "inode", "i_ino"),
	FIELD(vma.i_size, "inode", "i_size"),
	FIELD(vma.i_mtime, "inode", "i_mtime_sec"),
	FIELD(vma.i_mtime, "inode", "__i_mtime"),
	FIELD(vma.i_mtime, "inode", "i_mtime"),
	FIELD(vma.d_parent, "dentry", "d_parent"),
	FIELD(vma.d_name, "dentry", "d_name.name"),
	FIELD(vma.d_len, "dentry", "d_name.len"),
	FIELD(vma.mnt, "mount", "mnt"),
	FIELD(vma.mnt_root, "mount", "mnt.mnt_root"),
	FIELD(vma.mnt_parent, "mount", "mnt_parent"),
	FIELD(vma.mnt_mountpoint, "mount", "mnt_mountpoint"),
	FIELD(cache.shift, "xa_node", "shift"),
	FIELD(cache.slots, "xa_node", "slots"),
	FIELD(cache.flags, "page", "flags"),
	FIELD(cache.page_size, "page", NULL),
	FIELD(i_generation, "inode", "i_generation"),
	FIELD(i_mtime_nsec, "inode", "i_mtime_nsec"),
	FIELD(i_mtime_nsec, "inode", "__i_mtime.tv_nsec"),
	FIELD(i_mtime_nsec, "inode", "i_mtime.tv_nsec"),
	FIELD(thread_node, "task_struct", "thread_node"),
	FIELD(module_node, "module", "mkobj.kobj.sd"),
	FIELD(node_id, "kernfs_node", "id"),
	FIELD(orc_signal, "orc_entry", "signal"),
};

struct member_search {
	const struct btf *btf;
	const char *name;
	size_t len;
	unsigned int budget;
};

static const struct btf_type *composite_of(const struct btf *btf, uint32_t id)
{
	for (int i = 0; i < MOST_NESTED; i++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		if (!type || btf_is_composite(type))
			return type;
		if (!btf_is_array(type) && !btf_is_typedef(type) && !btf_is_mod(type))
			break;
		id = btf_is_array(type) ? btf_array(type)->type : type->type;
	}
	return NULL;
}

/* Adds the member's place to @bits, and returns it; or NULL. */
// NOLINTNEXTLINE(misc-no-recursion): its depth is limited
static const struct btf_member *find_member(struct member_search *search,
					    const struct btf_type *type, unsigned int depth,
					    uint64_t *bits)
{
	for (uint32_t i = 0; type && i < btf_vlen(type) && search->budget; i++) {
		const struct btf_member *member = btf_members(type) + i;
		const char *name = btf__name_by_offset(search->btf, member->name_off) ?: "?";

		search->budget--;
		if (!*name && depth < MOST_NESTED)
			member = find_member(search, composite_of(search->btf, member->type),
					     depth + 1, bits);
		else if (strncmp(name, search->name, search->len) != 0 || name[search->len])
			member = NULL;
		if (member) {
			*bits += btf_member_bit_offset(type, i);
			return member;
		}
	}
	return NULL;
}

/* Without a @path, the size of the whole. */
static uint32_t offset_in(struct member_search *search, const struct btf_type *type,
			  const char *path)
{
	const struct btf_member *member;
	uint64_t bits = 0;

	if (!path)
		return type->size ?: NO_FIELD;
	for (search->name = path;; search->name += search->len + 1) {
		search->len = strcspn(search->name, ".");
		member = find_member(search, type, 0, &bits);
		if (!member || !search->name[search->len])
			return member ? (uint32_t)(bits / 8) : NO_FIELD;
		type = composite_of(search->btf, member->type);
	}
}

static void take_struct(struct guest_types *types, struct member_search *search,
			const struct btf_type *type, const char *name)
{
	for (const struct wanted_field *field = fields; field < fields + ARRAY_SIZE(fields);
	     field++) {
		uint32_t *offset = (void *)((char *)types + field->at);

		if (*name == *field->type && *offset == NO_FIELD && !strcmp(name, field->type))
			*offset = offset_in(search, type, field->path);
	}
}

static void take_page_flags(struct guest_types *types, const struct btf *btf,
			    const struct btf_type *type)
{
	for (const struct btf_enum *flag = btf_enum(type); flag < btf_enum(type) + btf_vlen(type);
	     flag++)
		if (!strcmp(btf__name_by_offset(btf, flag->name_off) ?: "", "PG_uptodate") &&
		    (uint32_t)flag->val < 64)
			types->cache.uptodate = (uint32_t)flag->val;
}

bool types_read(struct guest_types *types, const struct guest_memory *memory, uint64_t start,
		uint64_t stop)
{
	void *bytes autofree = memory_copy(memory, start, stop - start, LARGEST_TABLE_COPY);
	struct member_search search = { .budget = MOST_MEMBERS };
	const struct btf_type *type;
	struct btf *btf;

	memset(types, 0xff, sizeof(*types));
	libbpf_set_print(NULL);
	btf = bytes ? btf__new(bytes, (uint32_t)(stop - start)) : NULL;
	if (libbpf_get_error(btf) || !btf)
		return false;
	search.btf = btf;
	for (uint32_t id = 1; search.budget && (type = btf__type_by_id(btf, id)); id++) {
		const char *name = btf_is_struct(type) || btf_is_enum(type) ?
					   btf__name_by_offset(btf, type->name_off) :
					   NULL;

		if (name && btf_is_struct(type))
			take_struct(types, &search, type, name);
		else if (name && !strcmp(name, "pageflags"))
			take_page_flags(types, btf, type);
	}
	btf__free(btf);
	return true;
}

bool all_fields_known(const void *group, size_t size)
{
	for (size_t i = 0; i < size / sizeof(uint32_t); i++)
		if (((const uint32_t *)group)[i] == NO_FIELD)
			return false;
	return true;
}
