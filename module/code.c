// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where code comes to lie: executable mappings, and kernel modules.
 *
 * No tracepoint reports a mapping. But the memory manager calls perf_event_mmap()
 * for each, with the mapping locked, whether or not perf is in use.
 */
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/percpu.h>

#include "code.h"
#include "compat.h"
#include "inline.h"
#include "path.h"
#include "side.h"

struct map_draft {
	struct pmc_record_map record;
	char text[PATH_MAX];
};

/* A kprobe's handler is not preempted, and this one runs only in a task. */
static struct map_draft __percpu *drafts;

/* @text follows the record, in room that is a whole number of values. */
static void end_with_text(struct pmc_record *header, char *text)
{
	size_t length = strlen(text), size = ALIGN(length + 1, sizeof(u64));

	memset(text + length, 0, size - length);
	header->nr_values = size / sizeof(u64);
	header->size += size;
}

static void describe_file(struct map_draft *draft, const struct vm_area_struct *vma)
{
	const struct inode *inode = file_inode(vma->vm_file);

	draft->record.offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	draft->record.inode = inode->i_ino;
	draft->record.major = MAJOR(inode->i_sb->s_dev);
	draft->record.minor = MINOR(inode->i_sb->s_dev);
	if (!pmc_path_of(vma->vm_file, draft->text, sizeof(draft->text)))
		draft->record.header.misc = PMC_MAP_NAME_ONLY;
}

static int mapped(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = pmc_arch_first_argument(regs);
	struct map_draft *draft = this_cpu_ptr(drafts);
	const char *name = NULL;

	if (!(vma->vm_flags & VM_EXEC) || vma->vm_mm != current->mm)
		return 0;

	draft->record = (struct pmc_record_map) {
		.header = { PMC_RECORD_MAP, sizeof(draft->record) },
		.time = ktime_get_mono_fast_ns(),
		.start = vma->vm_start,
		.size = vma->vm_end - vma->vm_start,
		.pid = current->tgid,
		.tid = current->pid,
	};
	if (vma->vm_file) {
		describe_file(draft, vma);
	} else {
		if (vma->vm_ops && vma->vm_ops->name)
			name = vma->vm_ops->name(vma);
		strscpy(draft->text, name ?: "", sizeof(draft->text));
	}
	end_with_text(&draft->record.header, draft->text);
	pmc_side_post(PMC_SIDE_CODE, current, &draft->record.header);
	return 0;
}

static struct kprobe map_kprobe;

static int module_changed(struct notifier_block *nb, unsigned long state, void *data)
{
	const struct module *module = data;
	struct {
		struct pmc_record_module record;
		char name[ALIGN(MODULE_NAME_LEN, sizeof(u64))];
	} draft;

	if (state != MODULE_STATE_COMING && state != MODULE_STATE_GOING)
		return NOTIFY_DONE;

	draft.record = (struct pmc_record_module) {
		.header.type = PMC_RECORD_MODULE,
		.header.size = sizeof(draft.record),
		.header.misc = state == MODULE_STATE_GOING ? PMC_MODULE_GONE : 0,
		.time = ktime_get_ns(),
		.start = (unsigned long)pmc_module_text(module)->base,
		.size = pmc_module_text(module)->size,
	};
	strscpy(draft.name, module->name, sizeof(draft.name));
	end_with_text(&draft.record.header, draft.name);
	pmc_side_post(PMC_SIDE_CODE, NULL, &draft.record.header);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

static void free_drafts(void)
{
	free_percpu(drafts);
	drafts = NULL;
}

bool pmc_code_attach(void)
{
	if (drafts)
		return true;
	map_kprobe = (struct kprobe) {
		.symbol_name = "perf_event_mmap",
		.pre_handler = mapped,
	};
	drafts = alloc_percpu(struct map_draft);
	if (!drafts || register_kprobe(&map_kprobe)) {
		free_drafts();
		return false;
	}
	register_module_notifier(&module_notifier);
	return true;
}

void pmc_code_detach(void)
{
	if (!drafts)
		return;
	unregister_module_notifier(&module_notifier);
	unregister_kprobe(&map_kprobe);
	free_drafts();
}
