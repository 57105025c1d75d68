// SPDX-License-Identifier: GPL-2.0-only
/* pmcread doctor */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "doctor/doctor.h"
#include "util/json-writer.h"
#include "util/text.h"

static const struct check {
	const char *name;
	check_fn *run;
	enum {
		ALWAYS,
		WITH_MODULE,
		AS_SELFTEST
	} when;
} checks[] = {
	{ "pmcread", check_build, ALWAYS },	     { "kernel", check_kernel, ALWAYS },
	{ "lockdown", check_lockdown, ALWAYS },	     { "kvm", check_kvm, ALWAYS },
	{ "module", check_module, ALWAYS },	     { "pmu", check_pmu, WITH_MODULE },
	{ "cpu", check_cpu, WITH_MODULE },	     { "precision", check_precision, WITH_MODULE },
	{ "holder", check_holder, AS_SELFTEST },     { "counting", check_counting, AS_SELFTEST },
	{ "sampling", check_sampling, AS_SELFTEST }, { "guests", check_guest, AS_SELFTEST },
};

static const char *const status_names[] = {
	[STATUS_OK] = "ok",
	[STATUS_LIMITED] = "limited",
	[STATUS_FAILED] = "failed",
	[STATUS_SKIPPED] = "skipped",
};

static void examine_host(struct doctor_host *host)
{
	struct pmc_session *session = must(pmc_session_new());
	struct pmc_caps caps = { 0 };
	struct cpu cpu;

	if (pmc_open(session, &caps))
		host->no_module = why_not_loaded() ?: xstrdup(pmc_error(session));
	pmc_session_free(session);
	cpu_from_caps(&cpu, &caps);
	free(catalog_open(&host->catalog, &cpu, NULL));
}

static void print_json(const char *name, enum check_status status, const char *text,
		       const char *remedy)
{
	struct json_writer line = json_begin(stdout);

	json_put_text(&line, "check", name);
	json_put_text(&line, "status", status_names[status]);
	json_put_text(&line, "finding", text);
	json_put_text(&line, "remedy", remedy);
	json_end(&line);
}

/* The names of other people's processes may be in it. */
static void print(const char *name, struct check_result result, bool json)
{
	char *text autofree = json ? xstrdup(result.text) : text_for_terminal(result.text);
	char *remedy = strstr(text, "; ");

	if (remedy) {
		*remedy = '\0';
		remedy += 2;
	}
	if (json)
		print_json(name, result.status, text, remedy);
	else
		printf("%-8s %-10s %s\n", status_names[result.status], name, text);
	if (remedy && !json)
		printf("%-19s -> %s\n", "", remedy);
	fflush(stdout);
}

static int doctor_main(struct options *options)
{
	struct doctor_host host = { .pmu_mode = options->pmu_mode };
	bool failed = false;

	examine_host(&host);
	for (const struct check *check = checks; check < checks + ARRAY_SIZE(checks); check++) {
		struct check_result result;

		if (check->when != ALWAYS && host.no_module)
			result = RESULT(STATUS_SKIPPED, "it needs the module");
		else if (check->when == AS_SELFTEST && failed)
			result = RESULT(STATUS_SKIPPED,
					"it is not safe or of no use after a failure");
		else
			result = check->run(&host);
		print(check->name, result, options->format == FORMAT_JSON);
		failed |= result.status == STATUS_FAILED;
		free(result.text);
	}
	catalog_close(&host.catalog);
	free(host.no_module);
	return flush_stdout() || failed;
}

static char *complete(struct options *options)
{
	if (options->has_operands || options->command)
		return xstrdup("doctor takes only options; see pmcread doctor --help");
	if (options->format == FORMAT_CSV)
		return xstrdup("doctor has no CSV; choose text or json");
	return NULL;
}

/* clang-format off */
static const struct option_def doctor_options[] = {
	OPTION_FORMAT("text (default) or json"),
	OPTION_PMU,
	{ 0 },
};

const struct cmd cmd_doctor = {
	.name = "doctor",
	.usage = "[OPTION]...",
	.summary = "check this host, and say what to fix",
	.description =
		"Check the module, the PMU and KVM, and count and sample known loops, one of them in a\n"
		"small guest. The status is 1 if a check has failed, and else 0.\n",
	.options = doctor_options,
	.size = sizeof(struct options),
	.complete = complete,
	.run = doctor_main,
};
/* clang-format on */
