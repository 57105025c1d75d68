// SPDX-License-Identifier: GPL-2.0-only
/* The checks that only look. */
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor.h"
#include "util/util.h"

struct check_result check_build(const struct doctor_host *host)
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
#ifndef HAVE_LIBBPF
				      " libbpf"
#endif
		;

	if (*missing)
		return RESULT(
			STATUS_LIMITED,
			PMC_VERSION
			", built without%s; to have those, install their -dev packages and build again",
			missing);
	return RESULT(STATUS_OK, PMC_VERSION);
}

struct check_result check_kernel(const struct doctor_host *host)
{
	struct utsname system = { 0 };

	uname(&system);
	return RESULT(STATUS_OK, "Linux %s on %s, with %ld CPUs online", system.release,
		      system.machine, sysconf(_SC_NPROCESSORS_ONLN));
}

struct check_result check_module(const struct doctor_host *host)
{
	char *version autofree = read_setting("/sys/module/pmcmod/version");

	if (host->no_module)
		return RESULT(STATUS_FAILED, "%s", host->no_module);
	if (version && strcmp(version, PMC_VERSION) != 0)
		return RESULT(
			STATUS_LIMITED,
			"%s is loaded, which is not pmcread's release; when nothing uses it, run: sudo rmmod pmcmod && sudo modprobe pmcmod",
			version);
	return RESULT(STATUS_OK, "%s", version ?: "loaded");
}

struct check_result check_cpu(const struct doctor_host *host)
{
	const struct cpu *cpu = &host->catalog.cpu;

	if (!cpu->caps.kind)
		return RESULT(STATUS_SKIPPED, "there is no PMU to have events");
	if (!cpu->name)
		return RESULT(
			STATUS_LIMITED,
			"%s, %s; the architectural events work, and the package pmcread-events or --events-dir gives its vendor's, if made from a kernel that knows it",
			cpu->id,
			cpu_is_hybrid(cpu) ? "a hybrid CPU" : "a model that pmcread does not know");
	return RESULT(STATUS_OK, "%s (%s), with SMT %s", cpu->name, cpu->id,
		      cpu->smt ? "on" : "off");
}

struct check_result check_pmu(const struct doctor_host *host)
{
	const struct pmc_caps *caps = &host->catalog.cpu.caps;

	if (!caps->kind)
		return RESULT(
			STATUS_LIMITED,
			"%s; only software events work, and in a VM the remedy is its hypervisor's",
			caps->name);
	return RESULT(STATUS_OK, "%s, with %d counters of %u bits", caps->name,
		      __builtin_popcountll(caps->counters), caps->counter_width);
}

struct check_result check_precision(const struct doctor_host *host)
{
	const struct pmc_caps *caps = &host->catalog.cpu.caps;

	if (!caps->precision)
		return RESULT(STATUS_LIMITED, "%s", caps->why_imprecise);
	if (!caps->pebs_format)
		return RESULT(STATUS_OK, pmu_is_power(caps) ? "by marked events" : "by IBS");
	if (caps->pebs_format == PMC_PEBS_ARCHITECTURAL)
		return RESULT(STATUS_OK, "by architectural PEBS");
	return RESULT(STATUS_OK, "by PEBS, format %u", caps->pebs_format);
}

struct check_result check_lockdown(const struct doctor_host *host)
{
	char *level autofree = read_lockdown();

	if (strcmp(level, "confidentiality") != 0)
		return RESULT(STATUS_OK, "%s", level);
	return RESULT(
		STATUS_LIMITED,
		"confidentiality, which forbids samples; to have them, boot with lockdown=integrity");
}

static bool is_set(const char *path, char value)
{
	char *text autofree = read_setting(path);

	return text && *text == value;
}

struct check_result check_kvm(const struct doctor_host *host)
{
	if (access("/dev/kvm", F_OK))
		return RESULT(
			STATUS_LIMITED,
			"there is no /dev/kvm; for VMs, run: sudo modprobe kvm_intel, kvm_amd or kvm_hv");
	if (is_set("/sys/module/kvm_intel/parameters/enable_mediated_pmu", 'Y') ||
	    is_set("/sys/module/kvm_amd/parameters/enable_mediated_pmu", 'Y'))
		return RESULT(STATUS_FAILED, MEDIATED_PMU);
	if (is_set("/sys/module/kvm/parameters/enable_pmu", 'Y'))
		return RESULT(STATUS_OK, "loaded, and guests may have a virtual PMU");
	return RESULT(STATUS_OK, "loaded");
}
