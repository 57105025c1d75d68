// SPDX-License-Identifier: GPL-2.0-only
/* What a profile's contexts are called. */
#include <inttypes.h>
#include <linux/perf_event.h>

#include "exits.h"
#include "perf-memory.h"
#include "profile.h"
#include "readings.h"

/* The label that one VM or process has for a key. */
struct namesake {
	struct {
		const char *name;
		uint64_t key, id;
	} key;
	const char *label;
};

struct claim {
	struct {
		const char *label;
		uint64_t key;
	} key;
	unsigned int uses;
};

struct vm_label {
	uint64_t key; /* its id */
	const char *label;
};

struct labelling {
	struct profile *profile;
	struct index namesakes, claims;
	struct cpu cpu;
};

/* Returns how many have asked for it, with this one. */
static unsigned int claim(struct labelling *labelling, enum key key,
			  const char *label)
{
	struct claim *found = index_get(
		&labelling->claims, &(struct claim){ .key = { label, key } });

	return ++found->uses;
}

/* A second VM of one name, or use of one pid, is "LABEL#2". Takes @text over. */
static const char *distinct(struct labelling *labelling, enum key key,
			    char *text, uint64_t id)
{
	struct pool *pool = labelling->profile->pool;
	const char *label = pool_take(pool, text);
	struct namesake *one =
		index_get(&labelling->namesakes,
			  &(struct namesake){ .key = { label, key, id } });

	while (!one->label) {
		unsigned int number = claim(labelling, key, label);

		if (number == 1)
			one->label = label;
		else
			label = pool_take(pool,
					  xasprintf("%s#%u", label, number));
	}
	return one->label;
}

static const char *vm_label(struct labelling *labelling, const struct vm *vm)
{
	return distinct(labelling, KEY_VM, xstrdup(vm->label.name), vm->id);
}

static const char *sampled_vm(struct labelling *labelling, uint64_t id)
{
	struct profile *profile = labelling->profile;
	struct vm_label *known = index_get(&profile->vm_labels, &id);

	if (!known->label)
		known->label = vm_label(labelling,
					vms_get(&profile->model->vms, id, 0));
	return known->label;
}

/* A code that is not known for this CPU stays a number. */
static char *source_label(const struct labelling *labelling,
			  const struct context *context)
{
	static const char *const levels[PERF_MEM_LVLNUM_NA + 1] = {
		[PERF_MEM_LVLNUM_L1] = "L1",
		[PERF_MEM_LVLNUM_L2] = "L2",
		[PERF_MEM_LVLNUM_L3] = "L3",
		[PERF_MEM_LVLNUM_L4] = "L4",
		[PERF_MEM_LVLNUM_ANY_CACHE] = "cache",
		[PERF_MEM_LVLNUM_LFB] = "fill buffer",
		[PERF_MEM_LVLNUM_RAM] = "DRAM",
		[PERF_MEM_LVLNUM_PMEM] = "persistent memory",
	};
	const __u64 code = context->source;
	union perf_mem_data_src source = { .val = code };
	const char *level;

	if (!context->source_is_perfs)
		source.val = perf_data_source(&labelling->cpu, &code);
	level = levels[source.mem_lvl_num];
	if (!level)
		return xasprintf("%#" PRIx64, context->source);
	return xasprintf("%s%s%s%s", source.mem_remote ? "remote " : "", level,
			 source.mem_lvl & PERF_MEM_LVL_MISS ? " miss" : "",
			 source.mem_snoop & PERF_MEM_SNOOP_HITM ?
				 ", modified elsewhere" :
				 "");
}

static char *label_of(const struct labelling *labelling,
		      const struct context *context, enum key key)
{
	char room[EXIT_NAME_SIZE];

	switch (key) {
	case KEY_VCPU:
		return context->vcpu == PMC_NO_VCPU ?
			       NULL :
			       xasprintf("%u", context->vcpu);
	case KEY_COMM:
		return *context->comm ? xstrdup(context->comm) : NULL;
	case KEY_PID:
		return xasprintf("%u", context->pid);
	case KEY_TID:
		return xasprintf("%u", context->tid);
	case KEY_CPU:
		return xasprintf("%u", context->cpu);
	case KEY_SOURCE:
		return context->has_source ? source_label(labelling, context) :
					     NULL;
	case KEY_ADDRESS:
		return xasprintf("0x%" PRIx64, context->address);
	case KEY_REASON:
		return context->exit_kind ?
			       xstrdup(exit_name(room, context->exit_kind,
						 context->reason)) :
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
		setting->labels[KEY_VM] = sampled_vm(labelling, context->vm_id);
	else if (context->mode >= PMC_SAMPLE_GUEST_USER)
		setting->labels[KEY_VM] =
			pool_add(profile->pool, UNKNOWN_VM_LABEL);
	for (enum key key = KEY_VCPU; key <= KEY_MODE; key++) {
		char *text = profile->keys & KEY(key) ?
				     label_of(labelling, context, key) :
				     NULL;

		if (text && (key == KEY_PID || key == KEY_TID))
			setting->labels[key] =
				distinct(labelling, key, text, context->serial);
		else if (text)
			setting->labels[key] = pool_take(profile->pool, text);
	}
}

/* VMs are numbered by age, so that one keeps its label whatever is selected. */
void profile_label(struct profile *profile)
{
	struct labelling labelling = { .profile = profile,
				       .namesakes = INDEX_OF(struct namesake),
				       .claims = INDEX_OF(struct claim) };
	const struct vms *vms = &profile->model->vms;

	index_free(&profile->vm_labels);
	profile->vm_labels = INDEX_OF(struct vm_label);
	cpu_from_caps(&labelling.cpu, profile->caps);
	claim(&labelling, KEY_VM, pool_add(profile->pool, HOST_LABEL));
	for (size_t i = 0; i < vms->n; i++)
		vm_label(&labelling, vms->all[i]);
	for (uint32_t i = 0; i < profile->settings.n; i++)
		label(&labelling, index_at(&profile->settings, i));
	index_free(&labelling.claims);
	index_free(&labelling.namesakes);
}

const char *profile_vm_label(const struct profile *profile, uint64_t vm_id)
{
	const struct vm_label *known = index_find(&profile->vm_labels, &vm_id);

	return known ? known->label : NULL;
}
