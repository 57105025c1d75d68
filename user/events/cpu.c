// SPDX-License-Identifier: GPL-2.0-only
/* Models go by the kind of PMU and their numbers, never by the vendor's string. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu.h"
#include "util/util.h"

#define AMD_FAMILY_ZEN 0x17
#define AMD_FAMILY_ZEN_3 0x19
#define FIRST_CASCADE_LAKE_STEPPING 5
#define MAX_RANGES 6

struct model_range {
	uint8_t first, last;
};

/* The first match counts. A model given by name is the first of its ranges. */
static const struct cpu_model {
	const char *name;
	const char *aliases; /* in lower case, between spaces */
	const char *pfm_name;
	enum uarch uarch;
	unsigned int family;
	struct model_range models[MAX_RANGES];
	unsigned int first_stepping;
} models[] = {
/* clang-format off */
#define ONE(model) { model, model }
	{ "sandybridge", " snb ", "snb", SANDY_BRIDGE, 6, { ONE(0x2a) }, 0 },
	{ "sandybridge-ep", " jaketown ", "snb_ep", SANDY_BRIDGE, 6, { ONE(0x2d) }, 0 },
	{ "ivybridge", " ivb ", "ivb", IVY_BRIDGE, 6, { ONE(0x3a) }, 0 },
	{ "ivybridge-ep", " ivytown ", "ivb_ep", IVY_BRIDGE, 6, { ONE(0x3e) }, 0 },
	{ "haswell", " hsw ", "hsw", HASWELL, 6, { ONE(0x3c), { 0x45, 0x46 } }, 0 },
	{ "haswell-x", " hsx haswellep ", "hsw_ep", HASWELL, 6, { ONE(0x3f) }, 0 },
	{ "broadwell", " bdw ", "bdw", BROADWELL, 6, { ONE(0x3d), ONE(0x47) }, 0 },
	{ "broadwell-x", " bdx broadwellep ", "bdw_ep", BROADWELL, 6, { ONE(0x4f), ONE(0x56) }, 0 },
	{ "skylake", " skl ", "skl", SKYLAKE, 6,
	  { ONE(0x5e), ONE(0x4e), ONE(0x8e), ONE(0x9e), { 0xa5, 0xa6 } }, 0 },
	{ "cascadelake-x", " clx cascadelake ", "clx", SKYLAKE_X, 6, { ONE(0x55) },
	  FIRST_CASCADE_LAKE_STEPPING },
	{ "skylake-x", " skx skylakeserver skylakesp ", "skx", SKYLAKE_X, 6, { ONE(0x55) }, 0 },
	{ "icelake", " icl ", "icl", ICE_LAKE, 6, { { 0x7d, 0x7e }, { 0x8c, 0x8d }, ONE(0xa7) }, 0 },
	{ "icelake-x", " icx icelakeserver icelakesp ", "icx", ICE_LAKE_X, 6, { ONE(0x6a), ONE(0x6c) }, 0 },
	{ "sapphirerapids", " spr ", "spr", SAPPHIRE_RAPIDS, 6, { ONE(0x8f) }, 0 },
	{ "emeraldrapids", " emr ", "spr", SAPPHIRE_RAPIDS, 6, { ONE(0xcf) }, 0 },
	{ "graniterapids", " gnr ", "gnr", GRANITE_RAPIDS, 6, { { 0xad, 0xae } }, 0 },
	{ "sierraforest", " srf ", NULL, SIERRA_FOREST, 6, { ONE(0xaf) }, 0 },
	{ "grandridge", " grr ", NULL, SIERRA_FOREST, 6, { ONE(0xb6) }, 0 },
	{ "clearwaterforest", " cwf ", NULL, CLEARWATER_FOREST, 6, { ONE(0xdd) }, 0 },
	{ "zen1", " zen amdzen1 naples ", "amd64_fam17h_zen1", ZEN_1, 0x17, { { 0x01, 0x2f } }, 0 },
	{ "hygon", " dhyana ", "amd64_fam17h_zen1", ZEN_1, 0x18, { { 0x00, 0x03 } }, 0 },
	{ "zen2", " amdzen2 rome ", "amd64_fam17h_zen2", ZEN_2, 0x17, { { 0x30, 0xff } }, 0 },
	{ "zen3", " amdzen3 milan ", "amd64_fam19h_zen3", ZEN_3, 0x19,
	  { { 0x00, 0x0f }, { 0x20, 0x5f } }, 0 },
	{ "zen4", " amdzen4 genoa ", "amd64_fam19h_zen4", ZEN_4, 0x19,
	  { { 0x10, 0x1f }, { 0x60, 0xaf } }, 0 },
	{ "zen5", " amdzen5 turin ", "amd64_fam1ah_zen5", ZEN_5, 0x1a,
	  { { 0x00, 0x2f }, { 0x40, 0x4f }, { 0x60, 0x7f }, { 0xd0, 0xd7 } }, 0 },
	{ "zen6", " amdzen6 venice ", NULL, ZEN_6, 0x1a,
	  { { 0x50, 0x5f }, { 0x80, 0xaf }, { 0xc0, 0xcf }, { 0xd8, 0xef } }, 0 },
	{ "power8", " p8 ", "power8", POWER8, 0x4d, { { 0 } }, 0 },
	{ "power9", " p9 ", "power9", POWER9, 0x4e, { { 0 } }, 0 },
	{ "power10", " p10 p11 power11 ", "power10", POWER10, 0x80, { { 0 } }, 0 },
	/* clang-format on */
};

static enum pmc_pmu_kind kind_of(enum uarch uarch)
{
	if (uarch & ANY_POWER)
		return PMC_PMU_POWER8 + ffs((int)uarch) - ffs(POWER8);
	return uarch & ANY_INTEL ? PMC_PMU_INTEL : PMC_PMU_AMD;
}

static bool matches(const struct cpu_model *model, const struct pmc_caps *caps)
{
	if (kind_of(model->uarch) != caps->kind)
		return false;
	if (pmu_is_power(caps))
		return true;
	if (model->family != caps->cpu_family || caps->cpu_stepping < model->first_stepping ||
	    caps->flags & PMC_PMU_F_HYBRID)
		return false;
	for (int i = 0; i < MAX_RANGES && model->models[i].last; i++)
		if (caps->cpu_model >= model->models[i].first &&
		    caps->cpu_model <= model->models[i].last)
			return true;
	return false;
}

static bool is_atom(const struct pmc_caps *caps)
{
	static const uint8_t atoms[] = {
		0x1c, 0x26, 0x27, 0x35, 0x36, 0x37, 0x4a, 0x4c, 0x4d, 0x57,
		0x5a, 0x5c, 0x5f, 0x75, 0x7a, 0x85, 0x86, 0x96, 0x9c, 0xbe,
	};

	return caps->cpu_family == 6 && memchr(atoms, (int)caps->cpu_model, sizeof(atoms));
}

/* For one that is given by its id. Some of each have the performance cores alone. */
static bool is_of_hybrid_line(const struct pmc_caps *caps)
{
	static const uint8_t hybrids[] = {
		0x97, 0x9a, 0xaa, 0xac, 0xb5, 0xb7, 0xba, 0xbd, 0xbf, 0xc5, 0xc6, 0xcc, 0xd5,
	};

	return caps->kind == PMC_PMU_INTEL && caps->cpu_family == 6 &&
	       memchr(hybrids, (int)caps->cpu_model, sizeof(hybrids));
}

static enum uarch unknown_uarch(const struct pmc_caps *caps)
{
	if (caps->kind == PMC_PMU_INTEL)
		return is_atom(caps) ? ATOM : INTEL_OTHER;
	if (caps->kind != PMC_PMU_AMD)
		return NO_PMU;
	if (caps->cpu_family < AMD_FAMILY_ZEN)
		return AMD_BEFORE_ZEN;
	return caps->cpu_family < AMD_FAMILY_ZEN_3 ? ZEN_1 : ZEN_LATER;
}

static bool smt_is_active(void)
{
	char *text autofree = read_text_file("/sys/devices/system/cpu/smt/active", NULL);

	return !text || *text != '0';
}

void cpu_from_caps(struct cpu *cpu, const struct pmc_caps *caps)
{
	*cpu = (struct cpu){
		.caps = *caps, .uarch = unknown_uarch(caps), .smt = smt_is_active(), .local = true
	};
	for (size_t i = 0; i < ARRAY_SIZE(models) && !cpu->name; i++) {
		if (!matches(&models[i], caps))
			continue;
		cpu->uarch = models[i].uarch;
		cpu->name = models[i].name;
		cpu->pfm_name = models[i].pfm_name;
	}

	if (pmu_is_power(caps))
		snprintf(cpu->id, sizeof(cpu->id), "0x%04x%04x", caps->cpu_family, caps->cpu_model);
	else
		snprintf(cpu->id, sizeof(cpu->id), "%s-%u-%X-%X",
			 caps->kind == PMC_PMU_INTEL ? "GenuineIntel" : "AuthenticAMD",
			 caps->cpu_family, caps->cpu_model, caps->cpu_stepping);
}

/* With the counters that such a machine has, while its threads are on. */
static void imagine(struct cpu *cpu, struct pmc_caps *caps)
{
	cpu_from_caps(cpu, caps);
	if (caps->kind != PMC_PMU_INTEL)
		cpu->caps.counters = 0x3f;
	else if (cpu->uarch < ICE_LAKE)
		cpu->caps.counters = 0x70000000f;
	else if (cpu->uarch & ANY_ATOM)
		cpu->caps.counters = 0x7000000ff;
	else
		cpu->caps.counters = 0xf000000ff;
}

static enum pmc_pmu_kind kind_of_vendor(const char *vendor)
{
	if (strcasestr(vendor, "GenuineIntel"))
		return PMC_PMU_INTEL;
	if (strcasestr(vendor, "AuthenticAMD") || strcasestr(vendor, "Hygon"))
		return PMC_PMU_AMD;
	return PMC_PMU_NONE;
}

static void take_model(struct pmc_caps *caps, const struct cpu_model *model)
{
	caps->kind = kind_of(model->uarch);
	caps->cpu_family = model->family;
	caps->cpu_model = model->models[0].first;
	caps->cpu_stepping = model->first_stepping;
}

/* As in "POWER8E (raw), altivec supported". */
static void take_power(struct pmc_caps *caps, const char *text)
{
	for (const struct cpu_model *model = models; model < models + ARRAY_SIZE(models); model++)
		if (model->uarch & ANY_POWER &&
		    (strcasestr(text, model->name) ||
		     (model->uarch == POWER10 && strcasestr(text, "power11"))))
			take_model(caps, model);
}

static void take_cpuinfo(struct pmc_caps *caps, const char *key, const char *value)
{
	uint32_t number = (uint32_t)strtoul(value, NULL, 10);

	if (!strcmp(key, "vendor_id"))
		caps->kind = kind_of_vendor(value);
	else if (!strcmp(key, "cpu"))
		take_power(caps, value);
	else if (!strcmp(key, "cpu family"))
		caps->cpu_family = number;
	else if (!strcmp(key, "model"))
		caps->cpu_model = number;
	else if (!strcmp(key, "stepping"))
		caps->cpu_stepping = number;
	else if (!strcmp(key, "flags") && strstr(value, " hybrid_cpu"))
		caps->flags |= PMC_PMU_F_HYBRID;
}

/* The first paragraph is the first CPU's. */
void cpu_from_proc(struct cpu *cpu)
{
	struct pmc_caps caps = { .name = "this CPU has no PMU that pmcmod knows" };
	FILE *file = fopen("/proc/cpuinfo", "re");
	char *line = NULL;
	size_t size;

	while (file && getline(&line, &size, file) > 1) {
		size_t len = strcspn(line, ":");
		char *key autofree = trimmed(line, len);

		take_cpuinfo(&caps, key, line + len + !!line[len]);
	}
	free(line);
	if (file)
		fclose(file);
	imagine(cpu, &caps);
}

/* Letters and digits alone, in lower case and between spaces. */
static char *essence_of(const char *name)
{
	char *essence = xasprintf(" %s ", name), *to = essence + 1;

	for (; *name; name++)
		if (isalnum((unsigned char)*name))
			*to++ = (char)tolower((unsigned char)*name);
	to[0] = ' ';
	to[1] = '\0';
	return essence;
}

static bool is_called(const struct cpu_model *model, const char *name)
{
	char *wanted autofree = essence_of(name), *own autofree = essence_of(model->name);

	return !strcmp(wanted, own) || strstr(model->aliases, wanted);
}

/* VENDOR-FAMILY-MODEL[-STEPPING], the first in decimal and the others in hex. */
static bool parse_id(struct pmc_caps *caps, const char *text)
{
	const char *numbers = strchr(text, '-');
	char *end;

	caps->kind = kind_of_vendor(text);
	if (!numbers || !caps->kind || !isdigit((unsigned char)numbers[1]))
		return false;
	caps->cpu_family = (uint32_t)strtoul(numbers + 1, &end, 10);
	if (*end != '-' || !isxdigit((unsigned char)end[1]))
		return false;
	caps->cpu_model = (uint32_t)strtoul(end + 1, &end, 16);
	if (*end == '-')
		caps->cpu_stepping = (uint32_t)strtoul(end + 1, &end, 16);
	return !end[strspn(end, WHITE_SPACE)];
}

char *cpu_from_name(struct cpu *cpu, const char *name)
{
	const struct cpu_model *model = models, *end = models + ARRAY_SIZE(models);
	struct pmc_caps caps = { 0 };
	char *known = NULL, *error;

	while (model < end && !is_called(model, name))
		model++;
	if (model < end)
		take_model(&caps, model);
	if (model < end || parse_id(&caps, name)) {
		caps.flags |= is_of_hybrid_line(&caps) ? PMC_PMU_F_HYBRID : 0;
		imagine(cpu, &caps);
		cpu->local = cpu->smt = false;
		return NULL;
	}

	for (model = models; model < end; model++)
		append_item(&known, model->name);
	error = xasprintf(
		"unknown CPU model '%s'; give an id such as GenuineIntel-6-8F, or choose from %s",
		name, known);
	free(known);
	return error;
}
