// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "perf-habits.h"
#include "util/util.h"

#define ANYWAY ""
#define BY_PERF "use perf for that; by default it keeps working beside pmcread"
#define BY_EXPORT "perf does that with the output of: pmcread export --to perf"
#define READERS "report top annotate diff"

/* The first match counts. */
struct habit {
	const char *commands, *options; /* with spaces between them */
	const char *advice;
};

/* clang-format off */
static const struct habit option_habits[] = {
	{ "stat", "-B --big-num --summary --no-csv-summary --hybrid-merge --metric-no-merge --metric-no-threshold --bpf-counters", ANYWAY },
	{ "record", "-T --timestamp -P --sample-cpu --sample-identifier -N --no-buildid-cache --buildid-all --buildid-mmap --strict-freq --no-buffering", ANYWAY },
	{ "report top annotate", "-n --show-nr-samples --source --demangle-kernel", ANYWAY },
	{ READERS, "--stdio --stdio2 --tui --demangle --force --skip-empty --full-source-path --ignore-vmlinux --modules", ANYWAY },
	{ "report annotate diff", "-f -m -q --quiet", ANYWAY },
	{ "top", "-z --zero", ANYWAY },
	{ "annotate", "-l --print-line --skip-missing", ANYWAY },
	{ "list", "-d --desc -v --long-desc --details", ANYWAY },
	{ "stat record " READERS, "-v --verbose", ANYWAY },

	{ "stat", "-G --cgroup --for-each-cgroup", "--per-cgroup gives a row for each cgroup, and pmcread --vm one for each VM" },
	{ "record top", "-G --cgroup --all-cgroups --namespaces", "choose a cgroup's tasks with -p $(paste -sd, GROUP/cgroup.procs), or a VM with --vm=NAME" },
	{ "stat record top", "-u --uid", "choose a user's tasks with -p $(pgrep -d, -u USER)" },
	{ "stat", "-D --delay --control", "count with -I, and leave out the first intervals; or start later, with -p" },
	{ "record", "-D --delay --control", "record it all, and choose the time with pmcread report --time +1.5," },
	{ "stat", "--timeout --interval-count", "let a command set the time, as in: pmcread stat timeout 2 COMMAND, or pmcread stat -a sleep 2" },
	{ "stat", "--append --log-fd", "let the shell do that, as in: -o - >>FILE" },
	{ "stat", "--per-core --per-socket --per-die --per-cluster --per-cache --per-node --percore-show-thread", "--per-cpu gives a row for each CPU, and -C the sum of some" },
	{ "stat", "--pre --post --sync", "make that a part of a script around pmcread" },
	{ "stat", "-n --null --quiet", "for the times alone, use -e task-clock" },
	{ "stat", "--metric-only --no-scale --interval-clear --table", "--format csv has the metrics and the coverage in columns of their own" },
	{ "stat", "--no-inherit", "children are always counted; --per-thread shows each apart" },
	{ "stat", "--td-level --metric-no-group --record-tpebs -T --transaction --smi-cost", "name the metrics with -M; pmcread list metric has them" },
	{ "stat", "--cputype --no-merge", "name a type of core in the event, as in cpu_atom/cycles/" },
	{ "stat record", "--all-user --all-kernel", "add :u or :k to the events" },
	{ "stat record top", "--pfm-events", "-e takes libpfm4's names too" },
	{ "record", "-i --no-inherit --per-thread", "children are always sampled; choose afterwards with pmcread report -p or -t" },
	{ "top", "-i --inherit", "children are always sampled" },
	{ "record", "-d --data -W --weight --phys-data --data-page-size --code-page-size", "precise samples of memory events have their addresses anyway; try -e mem-loads, and pmcread report --memory" },
	{ "record top", "-b --branch-any -j --branch-filter --branch-history --stitch-lbr", "pmcread records no branches; -g gives whole stacks without them" },
	{ "record", "-s --stat -n --no-samples --running-time", "a recording has its counts anyway; see pmcread stat -i FILE --per-thread" },
	{ "record", "-R --raw-samples --intr-regs --user-regs", "precise samples get registers with --registers, and PEBS's records with --raw" },
	{ "record", "--switch-output --switch-output-event --switch-max-files --max-size -S --snapshot --tail-synthesize --timestamp-filename", "--overwrite[=SIZE] keeps the latest records, and SIGUSR2 dumps them" },
	{ "record", "-k --clockid", "the clock is always CLOCK_MONOTONIC" },
	{ "record", "--kernel-callchains --user-callchains", "-g gives both parts of a stack" },
	{ "record top", "-r --realtime --aio --affinity --mmap-flush --threads", "against lost samples, raise -m, or run pmcread under chrt" },
	{ "record", "-B --no-buildid --synth --num-thread-synthesize --proc-map-timeout --timestamp-boundary --dry-run", "it is not needed; drop it" },
	{ "record", "--vmlinux --kcore --debuginfod", "symbols are for pmcread report, which has --vmlinux and heeds DEBUGINFOD_URLS" },
	{ "report top", "-H --hierarchy", "pmcread report -g shows a tree, and --sort comm,dso the sums" },
	{ "report", "--mem-mode", "use --memory" },
	{ "report top", "--parent -x --exclude-other --ignore-callees", "use --callers FUNCTION or --callees FUNCTION" },
	{ "report", "--symbol-filter", "use --symbols" },
	{ "report", "-T --threads --tasks", "use --sort pid,tid,comm" },
	{ "report", "--header-only -I --show-info", "use --header, or pmcread dump -i FILE --type info" },
	{ "report annotate diff", "-D --dump-raw-trace --stats --mmaps", "pmcread dump -i FILE prints the records" },
	{ "report top diff", "-F --fields -w --column-widths --field-separator --pretty --show-total-period --period", "--format csv has every column" },
	{ "report annotate", "--group", "each event has a table of its own; choose one with -e" },
	{ "report top annotate", "--prefix --prefix-strip", "pmcread annotate looks for sources under --symfs too" },
	{ "report top", "-M --objdump --asm-raw --sym-annotate", "use pmcread annotate" },
	{ "top", "-f --count-filter", "use --percent-limit" },
	{ "top", "--overwrite --force --proc-map-timeout --num-thread-synthesize -D --dump-symtab", "it is not needed; drop it" },
	{ "diff", "-c --compute -b --baseline-only --formula --order", "the rows have both shares and both counts, and what changed most comes first" },
	{ "list", "-j --json -o --output", "use --format json, and let the shell write the file" },
	{ "list", "--no-desc --debug --deprecated --unit", "--format csv has each field in a column" },

	{ "stat record top", "-b --bpf-prog --bpf-attr-map --filter --exclude-perf --aux-sample --transaction --setup-filter --switch-on --switch-off --show-on-off-events --raw-trace", BY_PERF },
	{ "report annotate diff", "-b --branch-stack --branch-history --total-cycles --stitch-lbr --itrace --stream --cycles-hist --data-type --type-stat --switch-on --switch-off --show-on-off-events --raw-trace --show-ref-call-graph", BY_PERF },
	{ READERS, "-U --hide-unresolved --show-cpu-utilization --disable-order --max-stack --stdio-color --addr2line --group-sort-idx --percentage --socket-filter --samples --sample --ns --percent-type --time-quantum --percent-limit -P --full-paths --asm-raw --gtk", BY_EXPORT },
};

static const struct habit command_habits[] = {
	{ "script", NULL, "pmcread dump -i FILE prints each sample, and pmcread export --to folded the stacks by name; for perf script itself, run pmcread export --to perf" },
	{ "mem c2c", NULL, "run pmcread record -e mem-loads COMMAND, and then pmcread report --memory" },
	{ "kvm", NULL, "run pmcread --vm, pmcread top --vm, or pmcread record --vm --exits and then pmcread report --exits" },
	{ "sched", NULL, "run pmcread record -a --latency, and then pmcread report --latency; for a VM's waits, pmcread explain" },
	{ "timechart", NULL, "run pmcread record -a --switches, and then pmcread export --to trace" },
	{ "evlist buildid-list", NULL, "run pmcread dump -i FILE --type info,map" },
	{ "data inject archive", NULL, "pmcread export converts a recording, and pmcread report --symfs reads one elsewhere" },
	{ "test check", NULL, "run pmcread doctor" },
	{ "version", NULL, "run pmcread --version" },
	{ "daemon", NULL, "run pmcread serve, or pmcread record --overwrite" },
	{ "probe", NULL, "make the probe with perf probe; pmcread's -e then takes it by its name" },
	{ "bench buildid-cache config ftrace iostat kallsyms kmem kwork lock trace", NULL, BY_PERF },
};
/* clang-format on */

static bool has_word(const char *words, const char *word)
{
	size_t len = strlen(word);

	for (const char *at = words; len && (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') && strchr(" ", at[len]))
			return true;
	return false;
}

static const char *advice_in(const struct habit *habits, size_t n, const char *command,
			     const char *option)
{
	for (size_t i = 0; i < n; i++)
		if (has_word(habits[i].commands, command) &&
		    (!option || has_word(habits[i].options, option)))
			return habits[i].advice;
	return NULL;
}

const char *advice_for_option(const char *command, const char *option)
{
	return advice_in(option_habits, ARRAY_SIZE(option_habits), command, option);
}

const char *advice_for_command(const char *command)
{
	return advice_in(command_habits, ARRAY_SIZE(command_habits), command, NULL);
}
