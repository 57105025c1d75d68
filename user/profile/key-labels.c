// SPDX-License-Identifier: GPL-2.0-only
/* What a profile's contexts are called. */
#include <inttypes.h>
#include <linux/perf_event.h>

#include "count/raw-values.h"
#include "profile.h"
#include "stream/data-source.h"
#include "stream/exit-reasons.h"

/* The label that one VM or process has for a key. */
struct namesake {
	struct {
		const char *name;
		uint64_t key, vm_id, id;
	} key;
	const char *label;
};

struct label_use {
	struct {
		const char *label;
		uint64_t key, vm_id;
	} key;
	unsigned int uses;
};

struct labelling {
	struct profile *profile;
	struct hashmap namesakes, uses;
	struct cpu cpu;
};

/* Returns how many have asked for it, with this one. */
static unsigned int use_label(struct labelling *labelling, enum key key, uint64_t vm_id,
			      const char *label)
{
	struct label_use *found =
		hashmap_get(&labelling->uses, &(struct label_use){ .key = { label, key, vm_id } });

	return ++found->uses;
}

/* A second VM of one name, or use of one pid under @vm_id, is "LABEL#2". Takes @text over. */
static const char *distinct(struct labelling *labelling, enum key key, uint64_t vm_id, char *text,
			    uint64_t id)
{
	struct strpool *pool = labelling->profile->pool;
	const char *label = strpool_take(pool, text);
	struct namesake *one = hashmap_get(&labelling->namesakes,
					   &(struct namesake){ .key = { label, key, vm_id, id } });

	while (!one->label) {
		unsigned int number = use_label(labelling, key, vm_id, label);

		if (number == 1)
			one->label = label;
		else
			label = strpool_take(pool, xasprintf("%s#%u", label, number));
	}
	return one->label;
}

static const char *vm_label(struct labelling *labelling, const struct vm *vm)
{
	return distinct(labelling, KEY_VM, 0, xstrdup(vm->label.name), vm->id);
}

/* For IBS, perf gives no level's number in Linux 6.1. */
static void number_level(union perf_mem_data_src *source)
{
	static const struct {
		uint16_t bits, number;
	} levels[] = {
		{ PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1 },
		{ PERF_MEM_LVL_LFB, PERF_MEM_LVLNUM_LFB },
		{ PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2 },
		{ PERF_MEM_LVL_L3, PERF_MEM_LVLNUM_L3 },
		{ PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2, PERF_MEM_LVLNUM_ANY_CACHE },
		{ PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2,
		  PERF_MEM_LVLNUM_RAM },
	};

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		if (source->mem_lvl & levels[i].bits) {
			source->mem_lvl_num = levels[i].number & PERF_MEM_LVLNUM_NA;
			break;
		}
	}
	source->mem_remote = !!(source->mem_lvl & (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2 |
						   PERF_MEM_LVL_REM_CCE2));
}

/* A code that is not known for this CPU stays a number. */
static char *source_label(const struct labelling *labelling, const struct context *context)
{
	static const char *const levels[PERF_MEM_LVLNUM_NA + 1] = {
		[PERF_MEM_LVLNUM_L1] = "L1",	       [PERF_MEM_LVLNUM_L2] = "L2",
		[PERF_MEM_LVLNUM_L3] = "L3",	       [PERF_MEM_LVLNUM_L4] = "L4",
		[PERF_MEM_LVLNUM_ANY_CACHE] = "cache", [PERF_MEM_LVLNUM_LFB] = "fill buffer",
		[PERF_MEM_LVLNUM_RAM] = "DRAM",	       [PERF_MEM_LVLNUM_PMEM] = "persistent memory",
	};
	const __u64 code = context->source;
	union perf_mem_data_src source = { .val = code };
	const char *level;

	if (!context->source_is_perfs)
		source.val = perf_data_source(&labelling->cpu, &code);
	else if (!levels[source.mem_lvl_num])
		number_level(&source);
	level = levels[source.mem_lvl_num];
	if (!level)
		return xasprintf("%#" PRIx64, context->source);
	return xasprintf("%s%s%s%s", source.mem_remote ? "remote " : "", level,
			 source.mem_lvl & PERF_MEM_LVL_MISS ? " miss" : "",
			 source.mem_snoop & PERF_MEM_SNOOP_HITM ? ", modified elsewhere" : "");
}

static char *label_of(const struct labelling *labelling, const struct context *context,
		      enum key key)
{
	char room[EXIT_NAME_SIZE];

	switch (key) {
	case KEY_VCPU:
		return context->vcpu == PMC_NO_VCPU ? NULL : xasprintf("%u", context->vcpu);
	case KEY_COMM:
		if (context->space)
			return xasprintf("(space 0x%" PRIx64 ")", context->space);
		return *context->comm ? xstrdup(context->comm) : NULL;
	case KEY_PID:
		return context->pid == UNKNOWN_TASK ? NULL : xasprintf("%u", context->pid);
	case KEY_TID:
		return context->tid == UNKNOWN_TASK ? NULL : xasprintf("%u", context->tid);
	case KEY_CPU:
		return xasprintf("%u", context->cpu);
	case KEY_SOURCE:
		return context->has_source ? source_label(labelling, context) : NULL;
	case KEY_ADDRESS:
		if (labelling->profile->choice->kind == PROFILE_EXITS &&
		    context->subject != PMC_EXIT_ABOUT_FAULT)
			return NULL;
		return xasprintf("0x%" PRIx64, context->address);
	case KEY_DETAIL:
		if (!context->subject || context->subject == PMC_EXIT_ABOUT_FAULT)
			return NULL;
		return xasprintf("%s 0x%" PRIx64, exit_subject_name(context->subject),
				 context->address);
	case KEY_REASON:
		return context->exit_kind ?
			       xstrdup(exit_name(room, context->exit_kind, context->reason)) :
			       NULL;
	default:
		return xstrdup(mode_name(context->mode));
	}
}

static void label(struct labelling *labelling, struct setting *setting)
{
	struct profile *profile = labelling->profile;
	const struct context *context = &setting->key;

	if (context->vm_id)
		setting->labels[KEY_VM] =
			vm_label(labelling, vms_get(&profile->model->vms, context->vm_id, 0));
	else if (context->mode >= PMC_SAMPLE_GUEST_USER)
		setting->labels[KEY_VM] = strpool_add(profile->pool, UNKNOWN_LABEL);
	for (enum key key = KEY_VCPU; key <= KEY_MODE; key++) {
		char *text = profile->keys & KEY(key) ? label_of(labelling, context, key) : NULL;

		if (text && (key == KEY_PID || key == KEY_TID))
			setting->labels[key] = distinct(
				labelling, key, profile->keys & KEY(KEY_VM) ? context->vm_id : 0,
				text, context->serial);
		else if (text)
			setting->labels[key] = strpool_take(profile->pool, text);
	}
}

/* VMs are numbered by age, so that one keeps its label whatever is selected. */
void profile_label(struct profile *profile)
{
	struct labelling labelling = { .profile = profile,
				       .namesakes = HASHMAP_OF(struct namesake),
				       .uses = HASHMAP_OF(struct label_use) };
	const struct vms *vms = &profile->model->vms;

	cpu_from_caps(&labelling.cpu, profile->caps);
	use_label(&labelling, KEY_VM, 0, strpool_add(profile->pool, HOST_LABEL));
	for (size_t i = 0; i < vms->n; i++)
		vm_label(&labelling, vms->all[i]);
	hashmap_for_each(struct setting, setting, &profile->settings)
		label(&labelling, setting);
	hashmap_free(&labelling.uses);
	hashmap_free(&labelling.namesakes);
}

const char *profile_vm_label(const struct profile *profile, uint64_t vm_id)
{
	hashmap_for_each(const struct setting, setting, &profile->settings)
		if (vm_id && setting->key.vm_id == vm_id)
			return setting->labels[KEY_VM];
	return NULL;
}
