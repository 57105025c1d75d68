// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where code comes to lie: executable mappings, kernel modules, and the functions that
 * the kernel makes, such as BPF programs.
 *
 * No tracepoint reports a mapping. But the memory manager calls perf_event_mmap()
 * for each, with the mapping locked, whether or not perf is in use. Those functions
 * are likewise told to perf.
 */
#include <linux/cred.h>
#include <linux/filter.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "module/core/alloc.h"
#include "module/core/compat.h"
#include "module/core/kprobe.h"
#include "file-path.h"
#include "inline.h"
#include "mmap.h"
#include "sideband.h"

/* More than a module's name has. A longer one of a function is cut. */
#define NAME_ROOM 128

struct map_buffer {
	struct pmc_record_map record;
	struct pmc_map_user user;
	char text[PATH_MAX];
};

/* A kprobe's handler is not preempted, and this one runs only in a task. */
static struct map_buffer __percpu *buffers;

/* @text follows the record, in room that is a whole number of values. */
static void end_with_text(struct pmc_record *header, char *text)
{
	size_t length = strlen(text), size = ALIGN(length + 1, sizeof(u64));

	memset(text + length, 0, size - length);
	header->nr_values = size / sizeof(u64);
	header->size += size;
}

static void describe_file(struct map_buffer *buf, const struct vm_area_struct *vma)
{
	const struct inode *inode = file_inode(vma->vm_file);

	buf->record.offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	buf->record.inode = inode->i_ino;
	buf->record.major = MAJOR(inode->i_sb->s_dev);
	buf->record.minor = MINOR(inode->i_sb->s_dev);
	if (!pmc_path_of(vma->vm_file, buf->text, sizeof(buf->text)))
		buf->record.header.misc = PMC_MAP_NAME_ONLY;
}

static int mapped(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (void *)pmc_arch_argument(regs, 0);
	struct map_buffer *buf = this_cpu_ptr(buffers);
	const char *name = NULL;

	if (!(vma->vm_flags & VM_EXEC) || vma->vm_mm != current->mm)
		return 0;

	buf->record = (struct pmc_record_map) {
		.header = { PMC_RECORD_MAP, offsetof(struct map_buffer, text) },
		.time = ktime_get_mono_fast_ns(),
		.start = vma->vm_start,
		.size = vma->vm_end - vma->vm_start,
		.pid = current->tgid,
		.tid = current->pid,
	};
	buf->user.uid = from_kuid(&init_user_ns, current_fsuid());
	if (vma->vm_file) {
		describe_file(buf, vma);
	} else {
		if (vma->vm_ops && vma->vm_ops->name)
			name = vma->vm_ops->name(vma);
		strscpy(buf->text, name ?: "", sizeof(buf->text));
	}
	end_with_text(&buf->record.header, buf->text);
	pmc_sideband_post(PMC_SIDE_CODE, current, &buf->record.header);
	return 0;
}

static void post_code(const void *start, u64 size, const char *name, u16 misc)
{
	struct {
		struct pmc_record_module record;
		char name[NAME_ROOM];
	} buf;

	buf.record = (struct pmc_record_module) {
		.header = { PMC_RECORD_MODULE, sizeof(buf.record), 0, misc },
		.time = ktime_get_mono_fast_ns(),
		.start = (unsigned long)start,
		.size = size,
	};
	strscpy(buf.name, name, sizeof(buf.name));
	end_with_text(&buf.record.header, buf.name);
	pmc_sideband_post(PMC_SIDE_CODE, NULL, &buf.record.header);
}

static void post_function(const void *start, u32 size, const char *name, bool gone)
{
	if (size && name)
		post_code(start, size, name, PMC_MODULE_FUNCTION | (gone ? PMC_MODULE_GONE : 0));
}

/* perf_event_ksymbol(type, address, size, unregister, name): trampolines, and kprobes' pages. */
static int function_changed(struct kprobe *kprobe, struct pt_regs *regs)
{
	post_function((const void *)pmc_arch_argument(regs, 1), pmc_arch_argument(regs, 2),
		      (const char *)pmc_arch_argument(regs, 4), (u8)pmc_arch_argument(regs, 3));
	return 0;
}

/* perf_event_bpf_event(program, type) calls that only while one of perf's events listens. */
static int program_changed(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct bpf_prog *program = (void *)pmc_arch_argument(regs, 0);
	const struct bpf_prog_aux *aux = program->aux;
	u32 type = pmc_arch_argument(regs, 1), i;

	if (!program->jited ||
	    (type != PERF_BPF_EVENT_PROG_LOAD && type != PERF_BPF_EVENT_PROG_UNLOAD))
		return 0;
	for (i = 0; i < max(aux->func_cnt, 1U); i++) {
		const struct bpf_prog *part = aux->func_cnt ? aux->func[i] : program;
		const char *name = (i ? part : program)->aux->ksym.name;

		/* That of a user without privilege is not in kallsyms, and has no name. */
		post_function(part->bpf_func, part->jited_len, *name ? name : "bpf_prog",
			      type == PERF_BPF_EVENT_PROG_UNLOAD);
	}
	return 0;
}

static struct kprobe map_kprobe, function_kprobe, program_kprobe;

static int module_changed(struct notifier_block *nb, unsigned long state, void *data)
{
	const struct module *module = data;

	if (state != MODULE_STATE_COMING && state != MODULE_STATE_GOING)
		return NOTIFY_DONE;

	post_code(pmc_module_text(module)->base, pmc_module_text(module)->size, module->name,
		  state == MODULE_STATE_GOING ? PMC_MODULE_GONE : 0);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

static void free_buffers(void)
{
	free_percpu(buffers);
	buffers = NULL;
}

static struct kprobe *kprobes[] = { &map_kprobe, &function_kprobe, &program_kprobe };

bool pmc_mmap_attach(void)
{
	if (buffers)
		return true;
	map_kprobe = PMC_KPROBE("perf_event_mmap", mapped);
	function_kprobe = PMC_KPROBE("perf_event_ksymbol", function_changed);
	program_kprobe = PMC_KPROBE("perf_event_bpf_event", program_changed);
	buffers = pmc_alloc_percpu(struct map_buffer);
	if (!buffers || register_kprobes(kprobes, ARRAY_SIZE(kprobes))) {
		free_buffers();
		return false;
	}
	register_module_notifier(&module_notifier);
	return true;
}

void pmc_mmap_detach(void)
{
	if (!buffers)
		return;
	unregister_module_notifier(&module_notifier);
	unregister_kprobes(kprobes, ARRAY_SIZE(kprobes));
	free_buffers();
}
