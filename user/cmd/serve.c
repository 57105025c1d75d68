// SPDX-License-Identifier: GPL-2.0-only
/* pmcread serve */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "output/stall.h"
#include "run/notices.h"
#include "run/run.h"
#include "serve/collect.h"
#include "serve/exposition.h"
#include "serve/http.h"
#include "serve/listener.h"
#include "util/privileges.h"
#include "util/text.h"

#define USUAL_INTERVAL_MS 1000

struct serve_options {
	struct options common;
	const char *listen, *user; /* as typed, or NULL */
};

static struct serve_options *own(struct options *options)
{
	return (struct serve_options *)options;
}

struct server {
	struct run run; /* first, for server_of() */
	struct collector collector;
	struct credentials identity;
	int socket; /* -1 if there is none, or the HTTP server has it */
	struct http http;
	struct safe_path textfile; /* the directories above it may be closed to a later user */
	bool hurried; /* the intervals come from a file, as fast as it can be read */
	bool failing; /* the last snapshot did not reach the textfile */
};

static struct server *server_of(struct run *run)
{
	return (struct server *)run;
}

static void watch(const struct pmc_record *record, int cpu, void *data)
{
	if (info_is(record, "lost"))
		server_of(data)->collector.health.lost_records +=
			info_number(record, "lifetimes", 0);
}

static void put_snapshot(FILE *file, struct snapshot *snapshot)
{
	struct exposition *text = exposition_new(snapshot, DIALECT_PROMETHEUS);
	char block[64 * 1024];
	size_t n;

	while ((n = exposition_read(text, block, sizeof(block))) && fwrite(block, n, 1, file))
		;
	exposition_free(text);
}

/* No fsync(): the counting would wait for the disk, and a crash voids the snapshot anyway. */
static char *replace_textfile(const struct server *server, struct snapshot *snapshot)
{
	struct output_file to;
	char *error = output_file_open_at(&to, server->textfile.dir, server->textfile.name,
					  server->run.options->output, CONTENT_METRICS);

	if (!error) {
		put_snapshot(to.file, snapshot);
		error = output_file_close(&to) ?: output_file_commit(&to);
	}
	output_file_free(&to);
	return error;
}

/* A full disk is no reason to stop counting, nor for a line each second. */
static void write_textfile(struct server *server, struct snapshot *snapshot)
{
	char *error autofree = replace_textfile(server, snapshot);

	if (error && !server->failing)
		notice("%s", error);
	else if (!error && server->failing)
		notice("%s is up to date again", server->run.options->output);
	server->failing = error;
}

static void publish(struct server *server)
{
	struct snapshot *snapshot = collector_snapshot(&server->collector);

	if (server->http.daemon)
		http_publish(&server->http, snapshot);
	if (server->textfile.name)
		write_textfile(server, snapshot);
	snapshot_release(snapshot);
}

static bool on_interval(struct run *run)
{
	struct server *server = server_of(run);

	collector_close_interval(&server->collector);
	if (!server->hurried)
		publish(server);
	return true;
}

static bool prepare_textfile(struct server *server)
{
	struct options *options = server->run.options;
	const struct safe_path *file = &server->textfile;
	const char *path = options->output;
	struct stat dir;

	if (!run_check_usage(&server->run, output_file_spare_recording(path)) ||
	    !run_check(&server->run,
		       output_file_refusal(path, safe_path_resolve(&server->textfile, AT_FDCWD,
								   path, true))))
		return false;
	if (!strcmp(path, "-") || !safe_path_is_plain(file))
		return run_fail(
			&server->run,
			"serve replaces its file again and again, and '%s' is no plain file; give -o one such as DIR/pmcmod.prom",
			path);
	if (!own(options)->user && !fstatat(file->dir, ".", &dir, 0))
		server->identity = (struct credentials){ dir.st_uid, dir.st_gid, false };
	return true;
}

/* All that may be wrong with the options shows before the PMU is touched. */
static bool prepare(struct server *server)
{
	struct options *options = server->run.options;
	struct endpoint endpoint;

	if (!run_check_usage(&server->run, endpoint_parse(&endpoint, own(options)->listen)) ||
	    !run_check_usage(&server->run,
			     credentials_find(&server->identity, own(options)->user)) ||
	    (options->output && !prepare_textfile(server)))
		return false;
	if (options->output && !own(options)->listen)
		return true;
	return run_check_usage(&server->run, http_load()) &&
	       run_check(&server->run, listener_open(&endpoint, &server->socket));
}

static bool start_http(struct server *server, struct snapshot *snapshot)
{
	char *name autofree = listener_name(server->socket);
	char *error = http_start(&server->http, server->socket, snapshot);

	if (!error) {
		server->socket = -1;
		notice("serving http://%s/metrics", name);
	}
	return run_check(&server->run, error);
}

/* The session has started, or the recording is open. */
static bool open_outputs(struct run *run)
{
	struct server *server = server_of(run);
	struct stat input;
	struct snapshot *snapshot;
	bool opened;

	if (!run_check(&server->run, privileges_drop(&server->identity)))
		return false;
	if (!run->options->input && access("/proc/1/cmdline", R_OK))
		notice("/proc hides other users' processes, so VMs will lack their names; mount it with gid=GROUP and not hidepid=ptraceable, and run in that group");
	server->hurried = run->options->input && !fstat(run->replay.fd, &input) &&
			  S_ISREG(input.st_mode);

	snapshot = collector_snapshot(&server->collector);
	opened = (!server->textfile.name ||
		  run_check(&server->run, replace_textfile(server, snapshot))) &&
		 (server->socket < 0 || start_http(server, snapshot));
	snapshot_release(snapshot);
	return opened;
}

/* A recording's totals stay on offer after its end. */
static void finish(struct server *server)
{
	bool linger = server->run.options->input && server->http.daemon;

	if (linger) {
		stall_init(-1);
		linger = !workload_init(&server->run.workload, false, true);
	}
	collector_settle(&server->collector);
	publish(server);
	if (server->failing)
		server->run.status = EXIT_FAILURE;
	if (!linger)
		return;
	notice("the recording has ended; its totals stay until pmcread is interrupted");
	workload_await(&server->run.workload);
}

static void serve(struct server *server)
{
	struct run *run = &server->run;
	struct options *options = run->options;

	if (!prepare(server) || !run_start(run))
		return;
	if (!options->input)
		notice_missing_vms(&run->dispatch.model, &options->filter, false);
	if (run_finish(run))
		finish(server);
}

static int serve_main(struct options *options)
{
	struct server server = {
		.run = { .options = options,
			 .on_interval = on_interval,
			 .on_record = watch,
			 .open = open_outputs,
			 .own_output = true },
		.collector = { .model = &server.run.dispatch.model,
			       .header = &server.run.dispatch.header,
			       .filter = &options->filter },
		.socket = -1,
	};

	/* A log that has gone away, or a limit on files, must not end months of counting. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (run_init(&server.run))
		serve(&server);

	http_stop(&server.http);
	if (server.socket >= 0)
		close(server.socket);
	safe_path_free(&server.textfile);
	collector_free(&server.collector);
	return run_free(&server.run);
}

static char *complete(struct options *options)
{
	if (options->command && !options->input)
		return xstrdup("serve runs until it is interrupted; drop the COMMAND");
	if (!options->interval_ms)
		options->interval_ms = USUAL_INTERVAL_MS;
	return options_complete_vms(options);
}

/* clang-format off */
static const struct option_def serve_options[] = {
	OPT_STRING(0, "listen", "WHERE", struct serve_options, listen,
	  "PORT on loopback, ADDRESS:PORT, or :PORT for every address"),
	OPT_STRING('o', "textfile", "FILE", struct options, output,
	  "keep them in FILE, for node_exporter; then there is no\n"
	  "HTTP unless --listen is given too"),
	OPTION_OUTPUT(NULL),
	OPTION_PER_VCPU("add series for each vCPU"),
	OPT_STRING(0, "user", "USER", struct serve_options, user,
	  "whom root becomes once it counts; default nobody, or with\n"
	  "-o the owner of FILE's directory"),
	OPTIONS_VM_WATCH,
	OPTION_COUNTED,
	OPTION_METRICS("count what these need, such as ipc, stalls or flops"),
	OPTION_EVENTS_DIR,
	OPTION_INTERVAL("update the totals every MS milliseconds; default 1000"),
	OPTION_INPUT("offer a recording, or with - standard input"),
	OPTION_CPUS,
	OPTION_RING_SIZE("128K"),
	OPT_CALLBACK(0, "pmu", "MODE", parse_pmu, "shared with perf (default), direct, or auto"),
	OPTION_VM(NULL),
	{ 0 },
};

const struct cmd cmd_serve = {
	.name = "serve",
	.usage = "[VM]... [OPTION]...",
	.summary = "give each guest's counts to Prometheus",
	.description =
		"Count for each KVM guest until interrupted, and offer the totals to Prometheus at\n"
		"http://127.0.0.1:" USUAL_PORT "/metrics. The default is cycles,instructions,llc-misses.\n"
		VM_HELP,
	.needs = NEEDS_MODULE_OR_INPUT,
	.options = serve_options,
	.size = sizeof(struct serve_options),
	.behaviour = { .content = CONTENT_METRICS, .rows = true, .reads_vms = true,
		       .reloads = true, .keep_vms = KEEP_NONE },
	.by_vm = true,
	.shares_pmu = true,
	.complete = complete,
	.run = serve_main,
};
/* clang-format on */
