// SPDX-License-Identifier: GPL-2.0-only
/* pmcread doctor */
#include <errno.h>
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
		AS_TRIAL
	} when;
} checks[] = {
	{ "pmcread", check_build, ALWAYS },
	{ "kernel", check_kernel, ALWAYS },
	{ "lockdown", check_lockdown, ALWAYS },
	{ "kvm", check_kvm, ALWAYS },
	{ "module", check_module, ALWAYS },
	{ "pmu", check_pmu, WITH_MODULE },
	{ "cpu", check_cpu, WITH_MODULE },
	{ "precision", check_precision, WITH_MODULE },
	{ "holder", check_holder, AS_TRIAL },
	{ "counting", check_counting, AS_TRIAL },
	{ "sampling", check_sampling, AS_TRIAL },
	{ "guests", check_guest, AS_TRIAL },
};

static const char *const health_names[] = {
	[HEALTH_OK] = "ok",
	[HEALTH_LIMITED] = "limited",
	[HEALTH_FAILED] = "failed",
	[HEALTH_SKIPPED] = "skipped",
};

static void admit(struct patient *patient)
{
	struct pmc_session *session = must(pmc_session_new());
	struct pmc_caps caps = { 0 };
	struct cpu cpu;

	if (pmc_open(session, &caps)) {
		patient->no_module = why_not_loaded();
		if (!patient->no_module)
			patient->no_module = xstrdup(pmc_error(session));
	}
	pmc_session_free(session);
	cpu_from_caps(&cpu, &caps);
	free(catalog_open(&patient->catalog, &cpu, NULL));
}

static void print_json(const char *name, enum health health, const char *text,
		       const char *remedy)
{
	struct object line = object_begin(stdout);

	object_text(&line, "check", name);
	object_text(&line, "status", health_names[health]);
	object_text(&line, "finding", text);
	object_text(&line, "remedy", remedy);
	object_end(&line);
}

/* The names of other people's processes may be in it. */
static void print(const char *name, struct finding finding, bool json)
{
	char *text = json ? xstrdup(finding.text) :
			    text_for_terminal(finding.text);
	char *remedy = strstr(text, "; ");

	if (remedy) {
		*remedy = '\0';
		remedy += 2;
	}
	if (json)
		print_json(name, finding.health, text, remedy);
	else
		printf("%-8s %-10s %s\n", health_names[finding.health], name,
		       text);
	if (remedy && !json)
		printf("%-19s -> %s\n", "", remedy);
	fflush(stdout);
	free(text);
}

int cmd_doctor(struct options *options)
{
	struct patient patient = { .pmu_mode = options->pmu_mode };
	bool failed = false;

	admit(&patient);
	for (const struct check *check = checks;
	     check < checks + ARRAY_SIZE(checks); check++) {
		struct finding finding;

		if (check->when != ALWAYS && patient.no_module)
			finding =
				FINDING(HEALTH_SKIPPED, "it needs the module");
		else if (check->when == AS_TRIAL && failed)
			finding = FINDING(
				HEALTH_SKIPPED,
				"it is not safe or of no use after a failure");
		else
			finding = check->run(&patient);
		print(check->name, finding, options->format == FORMAT_JSON);
		failed |= finding.health == HEALTH_FAILED;
		free(finding.text);
	}
	catalog_close(&patient.catalog);
	free(patient.no_module);
	if (ferror(stdout))
		notice("cannot write to standard output: %s", strerror(errno));
	return failed || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
