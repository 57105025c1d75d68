// SPDX-License-Identifier: GPL-2.0-only
/* The checks that only look. */
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor.h"
#include "util/util.h"

struct finding check_build(const struct patient *patient)
{
	static const char missing[] = ""
#ifndef HAVE_LIBPFM
				      " libpfm4"
#endif
#ifndef HAVE_JANSSON
				      " jansson"
#endif
#ifndef HAVE_NCURSES
				      " ncurses"
#endif
#ifndef HAVE_ZSTD
				      " zstd"
#endif
#ifndef HAVE_MICROHTTPD
				      " libmicrohttpd"
#endif
#ifndef HAVE_ELFUTILS
				      " libdw"
#endif
#ifndef HAVE_LIBIBERTY
				      " libiberty"
#endif
		;

	if (*missing)
		return FINDING(
			HEALTH_LIMITED,
			PMC_VERSION
			", built without%s; to have those, install their -dev packages and build again",
			missing);
	return FINDING(HEALTH_OK, PMC_VERSION);
}

struct finding check_kernel(const struct patient *patient)
{
	struct utsname host = { 0 };

	uname(&host);
	return FINDING(HEALTH_OK, "Linux %s on %s, with %ld CPUs online",
		       host.release, host.machine,
		       sysconf(_SC_NPROCESSORS_ONLN));
}

struct finding check_module(const struct patient *patient)
{
	char *version = read_setting("/sys/module/pmcmod/version");
	struct finding finding;

	if (patient->no_module)
		finding = FINDING(HEALTH_FAILED, "%s", patient->no_module);
	else if (version && strcmp(version, PMC_VERSION) != 0)
		finding = FINDING(
			HEALTH_LIMITED,
			"%s is loaded, which is not pmcread's release; when nothing uses it, run: sudo rmmod pmcmod && sudo modprobe pmcmod",
			version);
	else
		finding =
			FINDING(HEALTH_OK, "%s", version ? version : "loaded");
	free(version);
	return finding;
}

struct finding check_cpu(const struct patient *patient)
{
	const struct cpu *cpu = &patient->catalog.cpu;

	if (!cpu->caps.kind)
		return FINDING(HEALTH_SKIPPED,
			       "there is no PMU to have events");
	if (!cpu->name)
		return FINDING(
			HEALTH_LIMITED,
			"%s, a model that pmcread does not know; the generic events work, and --events-dir gives its vendor's",
			cpu->id);
	return FINDING(HEALTH_OK, "%s (%s), with SMT %s", cpu->name, cpu->id,
		       cpu->smt ? "on" : "off");
}

struct finding check_pmu(const struct patient *patient)
{
	const struct pmc_caps *caps = &patient->catalog.cpu.caps;

	if (!caps->kind)
		return FINDING(
			HEALTH_LIMITED,
			"%s; only software events work, and in a VM the remedy is its hypervisor's",
			caps->name);
	return FINDING(HEALTH_OK, "%s, with %d counters of %u bits", caps->name,
		       __builtin_popcountll(caps->counters),
		       caps->counter_width);
}

struct finding check_precision(const struct patient *patient)
{
	const struct pmc_caps *caps = &patient->catalog.cpu.caps;

	if (!caps->precision)
		return FINDING(HEALTH_LIMITED, "%s", caps->why_imprecise);
	if (!caps->pebs_format)
		return FINDING(HEALTH_OK, "by marked events");
	return FINDING(HEALTH_OK, "by PEBS, format %u", caps->pebs_format);
}

struct finding check_lockdown(const struct patient *patient)
{
	char *level = read_lockdown();
	struct finding finding =
		strcmp(level, "confidentiality") != 0 ?
			FINDING(HEALTH_OK, "%s", level) :
			FINDING(HEALTH_LIMITED,
				"confidentiality, which forbids samples; to have them, boot with lockdown=integrity");

	free(level);
	return finding;
}

static bool is_set(const char *path, char value)
{
	char *text = read_setting(path);
	bool same = text && *text == value;

	free(text);
	return same;
}

struct finding check_kvm(const struct patient *patient)
{
	if (access("/dev/kvm", F_OK))
		return FINDING(
			HEALTH_LIMITED,
			"there is no /dev/kvm; for VMs, run: sudo modprobe kvm_intel, kvm_amd or kvm_hv");
	if (is_set("/sys/module/kvm_intel/parameters/enable_mediated_pmu",
		   'Y') ||
	    is_set("/sys/module/kvm_amd/parameters/enable_mediated_pmu", 'Y'))
		return FINDING(HEALTH_FAILED, MEDIATED_PMU);
	if (is_set("/sys/module/kvm/parameters/enable_pmu", 'Y'))
		return FINDING(HEALTH_OK,
			       "loaded, and guests may have a virtual PMU");
	return FINDING(HEALTH_OK, "loaded");
}
