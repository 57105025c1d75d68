// SPDX-License-Identifier: GPL-2.0-only
/* Vendors' names from libpfm4, which only encodes them: it opens no perf event. */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "util/util.h"

#ifdef HAVE_LIBPFM
#include <perfmon/pfmlib.h>

#define INACTIVE_PMUS "LIBPFM_ENCODE_INACTIVE"

/* The variable lets it encode for any model. A COMMAND must not inherit it. */
static bool initialize(void)
{
	static bool tried, works;
	bool ours;

	if (tried)
		return works;
	tried = true;
	ours = !getenv(INACTIVE_PMUS) && !setenv(INACTIVE_PMUS, "1", 0);
	works = pfm_initialize() == PFM_SUCCESS;
	if (ours)
		unsetenv(INACTIVE_PMUS);
	return works;
}

/* A libpfm4 that is newer than our own list may recognize the local CPU. */
static bool is_pmu_of(const struct cpu *cpu, const pfm_pmu_info_t *pmu)
{
	if (cpu->pfm_name)
		return !strcmp(pmu->name, cpu->pfm_name);
	return cpu->local && pmu->is_present && pmu->type == PFM_PMU_TYPE_CORE &&
	       strcmp(pmu->name, "ix86arch") != 0 &&
	       !strncmp(pmu->name, "amd64", 5) == !!(cpu->uarch & ANY_AMD) &&
	       !strstr(pmu->name, "_grt");
}

static bool find_pmu(const struct cpu *cpu, pfm_pmu_info_t *pmu)
{
	/* A newer library than its header has PMUs beyond PFM_PMU_MAX. */
	for (int id = 0; initialize() && id < 2 * PFM_PMU_MAX; id++) {
		*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
		if (pfm_get_pmu_info((pfm_pmu_t)id, pmu) == PFM_SUCCESS && is_pmu_of(cpu, pmu))
			return true;
	}
	return false;
}

const char *pfm_gap(const struct cpu *cpu)
{
	pfm_pmu_info_t pmu;

	return find_pmu(cpu, &pmu) ?
		       NULL :
		       "The installed libpfm4 does not know this CPU; for its vendor's names, install pmcread-events or use --events-dir";
}

static bool get_umask(const pfm_event_info_t *event, int index, pfm_event_attr_info_t *umask)
{
	*umask = (pfm_event_attr_info_t){ .size = sizeof(*umask) };
	return pfm_get_event_attr_info(event->idx, index, PFM_OS_NONE, umask) == PFM_SUCCESS &&
	       umask->type == PFM_ATTR_UMASK;
}

/* From the unit mask that the full name @full holds, if it holds one. */
static void describe(int index, const char *full, struct encoding *encoding)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_event_attr_info_t umask;
	bool precise, found = false;

	if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return;
	encoding->description = event.desc;
	precise = event.is_precise;
	full = strchr(strstr(full, "::") + 2, ':');

	for (int i = 0; full && !found && i < event.nattrs; i++) {
		size_t len = strcspn(full + 1, ":");

		found = get_umask(&event, i, &umask) && strlen(umask.name) == len &&
			!strncasecmp(umask.name, full + 1, len);
		if (found) {
			encoding->description = umask.desc;
			precise = umask.is_precise;
		}
	}
	encoding->precision = precise ? CAN_BE_PRECISE : IMPRECISE;
}

static bool encode_on(const pfm_pmu_info_t *pmu, const char *name, struct encoding *encoding)
{
	char *request autofree = xasprintf("%s::%s", pmu->name, name), *full = NULL;
	uint64_t codes[4] = { 0 };
	pfm_pmu_encode_arg_t arg = {
		.size = sizeof(arg),
		.codes = codes,
		.count = ARRAY_SIZE(codes),
		.fstr = &full,
	};
	bool known = pfm_get_os_event_encoding(request, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg) ==
		     PFM_SUCCESS;

	if (known) {
		*encoding = (struct encoding){
			.type = PMC_EVENT_HARDWARE,
			.config = codes[0],
			.extra_value = arg.count > 1 ? codes[1] : 0,
		};
		describe(arg.idx, full, encoding);
		if (strstr(full, ":u=0") || strstr(full, ":k=0"))
			encoding->unavailable = "choose a mode with :u or :k at the end";
	}
	free(full);
	return known;
}

/* Where Intel writes EVENT.A.B, libpfm4 mostly has EVENT.A_B. */
bool pfm_encode(const struct cpu *cpu, const char *name, struct encoding *encoding)
{
	char *joined autofree = xstrdup(name), *dot;
	pfm_pmu_info_t pmu;

	if (!find_pmu(cpu, &pmu))
		return false;

	dot = strpbrk(joined, ".:");
	while (dot && (dot = strpbrk(dot + 1, ".:")))
		*dot = '_';
	return encode_on(&pmu, joined, encoding) || encode_on(&pmu, name, encoding);
}

static void walk_event(const pfm_pmu_info_t *pmu, const pfm_event_info_t *event, event_fn *fn,
		       void *data)
{
	pfm_event_attr_info_t umask;
	struct encoding encoding;
	bool has_umasks = false;

	for (int i = 0; i < event->nattrs; i++) {
		char *name;

		if (!get_umask(event, i, &umask))
			continue;
		has_umasks = true;
		name = xasprintf("%s.%s", event->name, umask.name);
		if (encode_on(pmu, name, &encoding))
			fn(name, SOURCE_LIBPFM, &encoding, data);
		free(name);
	}
	if (!has_umasks && encode_on(pmu, event->name, &encoding))
		fn(event->name, SOURCE_LIBPFM, &encoding, data);
}

void pfm_walk(const struct cpu *cpu, event_fn *fn, void *data)
{
	pfm_pmu_info_t pmu;

	if (!find_pmu(cpu, &pmu))
		return;
	for (int i = pmu.first_event; i != -1; i = pfm_get_event_next(i)) {
		pfm_event_info_t event = { .size = sizeof(event) };

		if (pfm_get_event_info(i, PFM_OS_NONE, &event) == PFM_SUCCESS)
			walk_event(&pmu, &event, fn, data);
	}
}

#else

const char *pfm_gap(const struct cpu *cpu)
{
	return "This pmcread was built without vendors' names; install libpfm4-dev (apt) or libpfm-devel (dnf), and build it again";
}

bool pfm_encode(const struct cpu *cpu, const char *name, struct encoding *encoding)
{
	return false;
}

void pfm_walk(const struct cpu *cpu, event_fn *fn, void *data)
{
}

#endif /* HAVE_LIBPFM */
