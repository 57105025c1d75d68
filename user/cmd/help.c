// SPDX-License-Identifier: GPL-2.0-only
/* What --help prints. */
#include "commands.h"

/* clang-format off */
#define COUNTING_OPTIONS \
	"  -e, --event EVENTS       as in perf: cycles,LLC-loads:u,{r412e,INST_RETIRED.ANY}\n" \
	"  -M, --metrics METRICS    such as ipc, llc-miss-ratio, stalls or flops\n" \
	"      --events-dir DIR     Intel's or the kernel's JSON tables of events\n" \
	"  -I, --interval-print MS  print every MS milliseconds\n" \
	"      --format FORMAT      table (default), csv or json\n" \
	"  -i, --input FILE         replay a recording, or with - standard input\n" \
	"  -o, --output FILE        write the results there\n" \
	"  -C, --cpu CPUS           count only on these, as in 0,3-7\n" \
	"  -m, --mmap-pages SIZE    each CPU's ring, in pages or with K or M; default 128K\n" \
	"      --pmu MODE           auto (default), shared, or direct, which shuts perf out\n" \
	"\n" \
	"Needs pmcmod.ko loaded, and root or CAP_PERFMON. pmcread list names the events.\n"

#define SAMPLING_OPTIONS \
	"With -p, -t, -a, -C or --vm, sample those, until they end or pmcread is interrupted,\n" \
	"or for as long as COMMAND runs. With none of these, sample the whole host.\n" \
	"\n" \
	"  -e, --event EVENTS       sample by these, precisely with :p; default cycles, or cpu-clock\n" \
	"  -c, --period N           once in N events, or nanoseconds of cpu-clock\n" \
	"  -F, --freq HZ            about HZ times a second on each CPU; default 997\n" \
	"  -g, --stacks             add the kernel's stack, and the task's by frame pointers\n" \
	"      --registers          add the registers to PEBS samples\n" \
	"      --raw                add PEBS's own records, and what the PMU is set to\n" \
	"      --also-count EVENTS  count these for each thread meanwhile\n" \
	"      --switches           add each context switch, with its counts\n" \
	"      --exits              add each VM exit, with its reason and duration\n" \
	"  -p, --pid PIDS           these processes, and what they start\n" \
	"  -t, --tid TIDS           these threads, and what they start\n" \
	"  -a, --all-cpus           the whole host\n" \
	"  -C, --cpu CPUS           only these, as in 0,3-7\n" \
	"      --vm[=NAME]          all VMs, or one by NAME, pid:N or uuid:U\n" \
	"      --events-dir DIR     Intel's or the kernel's JSON tables of events\n" \
	"      --pmu MODE           auto (default), shared, or direct, which shuts perf out\n"

#define GUEST_SYMBOL_OPTIONS \
	"      --guest-kallsyms [VM=]FILE[@ADDRESS]   a copy of a guest's /proc/kallsyms\n" \
	"      --guest-vmlinux [VM=]FILE[@ADDRESS]    its vmlinux or System.map; ADDRESS is\n" \
	"                           that of _text in the guest, or else found from the samples\n"

#define SYMBOL_OPTIONS \
	"      --symfs DIR          look there too for programs and their debugging files\n" \
	"      --kallsyms FILE, --vmlinux FILE        the host's\n" \
	GUEST_SYMBOL_OPTIONS

#define TABLE_OPTIONS \
	"  -s, --sort KEYS          a row for each value of these: vm, vcpu, comm, pid, tid,\n" \
	"                           cpu, mode, dso, symbol, line; source, address; reason\n" \
	"      --inclusive          go by a function's share with all that it calls\n" \
	"      --exits              VM exits by reason, in place of samples\n" \
	"      --comm NAME          only tasks of this name\n" \
	"  -l, --limit N            only the first N rows\n" \
	"      --format FORMAT      table (default), csv or json\n" \
	"  -o, --output FILE        write the table there\n"

#define VIEW_OPTIONS \
	"      --callers FUNCTION   who calls it\n" \
	"      --callees FUNCTION   what it calls\n" \
	"      --memory             precise loads by latency, source and data address\n"

#define CHOOSING_OPTIONS \
	"  -e, --event EVENT        only this one of those that were sampled\n" \
	"      --vm[=NAME]          only VMs, or one by NAME, pid:N or uuid:U\n" \
	"  -p, --pid PIDS           only these processes\n" \
	"  -t, --tid TIDS           only these threads\n" \
	"  -C, --cpu CPUS           only these, as in 0,3-7\n" \
	"      --time FROM,TO       in seconds as dump shows them, or as +1.5 from the start\n"

const char help_main[] =
	"usage: pmcread --vm [NAME | pid:N | uuid:U]... [OPTION]... [-- COMMAND...]\n"
	"       pmcread stat [OPTION]... [COMMAND...]\n"
	"       pmcread record [OPTION]... [COMMAND...]\n"
	"       pmcread report [OPTION]...\n"
	"       pmcread diff [OPTION]... BEFORE AFTER\n"
	"       pmcread top [OPTION]... [COMMAND...]\n"
	"       pmcread dump [OPTION]... [COMMAND...]\n"
	"       pmcread export --to FORMAT [OPTION]...\n"
	"       pmcread list [OPTION]... [PATTERN]...\n"
	"       pmcread serve [NAME | pid:N | uuid:U]... [OPTION]...\n"
	"       pmcread doctor [OPTION]...\n"
	"       pmcread --version\n"
	"\n"
	"  --vm    count for each KVM guest\n"
	"  stat    count for a command, for running tasks, or for the whole host\n"
	"  record  sample and count into a file, which the others read with -i\n"
	"  report  show where a recording's samples are, by function, task or VM\n"
	"  diff    show what has changed between two recordings\n"
	"  top     sample, and show the busiest functions live\n"
	"  dump    sample, and print each record as a line\n"
	"  export  convert a recording for another viewer\n"
	"  list    name the events and metrics\n"
	"  serve   give each guest's counts to Prometheus\n"
	"  doctor  check this host, and say what to mend\n"
	"\n"
	"Each has its own --help.\n";

const char help_vm[] =
	"usage: pmcread --vm [NAME | pid:N | uuid:U]... [OPTION]... [-- COMMAND...]\n"
	"Count for each KVM guest, until interrupted or for as long as COMMAND runs.\n"
	"On a terminal it is a live view, unless there is --format, -o or a COMMAND.\n"
	"The default is cycles,instructions,llc-misses each second; with a COMMAND, totals.\n"
	"\n"
	"      --per-vcpu           a row for each vCPU\n"
	COUNTING_OPTIONS;

const char help_stat[] =
	"usage: pmcread stat [OPTION]... [COMMAND...]\n"
	"Count for COMMAND and its children. With -p, -t, -a or -C, count for those, until\n"
	"they end or pmcread is interrupted, or for as long as COMMAND runs.\n"
	"With COMMAND and no --format, -x or -o, the table goes to standard error.\n"
	"\n"
	"  -p, --pid PIDS           these processes, and what they start\n"
	"  -t, --tid TIDS           these threads, and what they start\n"
	"  -a, --all-cpus           the whole host\n"
	"      --per-thread, --per-cpu, --per-cgroup    a row for each\n"
	"  -r, --repeat N           run COMMAND N times; print the mean and its error\n"
	"  -d, --detailed           add the L1 and last-level cache events;\n"
	"                           twice, the TLBs' too; three times, prefetches\n"
	"  -x, --field-separator S  print the fields of perf stat -x\n"
	COUNTING_OPTIONS;

const char help_record[] =
	"usage: pmcread record [OPTION]... [COMMAND...]\n"
	"Sample COMMAND and its children into a file, for report, and for -i elsewhere.\n"
	SAMPLING_OPTIONS
	"  -M, --metrics METRICS    count what these need. Without this or --also-count:\n"
	"                           what is sampled by, cycles, instructions and llc-misses\n"
	"  -I, --interval MS        write the counts every MS milliseconds; default 250\n"
	"  -o, --output FILE        default pmcread.data, or - for standard output;\n"
	"                           an earlier FILE is kept, as FILE.old\n"
	"  -z, --zstd[=LEVEL]       compress, at a level from 1 (default) to 22\n"
	"      --overwrite[=SIZE]   keep only the latest SIZE (64M), with every switch;\n"
	"                           SIGUSR2 dumps that to FILE.1, FILE.2 and so on\n"
	GUEST_SYMBOL_OPTIONS
	"  -m, --mmap-pages SIZE    each CPU's rings, in pages or with K or M; default 256K\n"
	"\n"
	"Needs pmcmod.ko loaded, and root or CAP_PERFMON. pmcread list names the events.\n";

const char help_report[] =
	"usage: pmcread report [OPTION]...\n"
	"Show where a recording's samples are: by default for each vm, comm, dso and symbol.\n"
	"\n"
	"  -i, --input FILE         default pmcread.data, or - for standard input\n"
	TABLE_OPTIONS
	VIEW_OPTIONS
	CHOOSING_OPTIONS
	SYMBOL_OPTIONS
	"\n"
	"Needs neither the module nor any privilege.\n";

const char help_diff[] =
	"usage: pmcread diff [OPTION]... BEFORE AFTER\n"
	"Show whose shares have changed most between two recordings: by default for each vm,\n"
	"dso and symbol.\n"
	"\n"
	TABLE_OPTIONS
	CHOOSING_OPTIONS
	SYMBOL_OPTIONS
	"\n"
	"Needs neither the module nor any privilege.\n";

const char help_top[] =
	"usage: pmcread top [OPTION]... [COMMAND...]\n"
	"Sample as record does, by default the whole host with its guests, and show each interval\n"
	"as report would.\n"
	"On a terminal it is a live view, unless there is --format, -o or a COMMAND.\n"
	"\n"
	"  -I, --interval MS        default 2000\n"
	"      --vm[=NAME]          only VMs, or one by NAME, pid:N or uuid:U\n"
	"  -e, -c, -F, -g, -p, -t, -a, -C, -m, --events-dir, --pmu    as for record\n"
	TABLE_OPTIONS
	VIEW_OPTIONS
	SYMBOL_OPTIONS
	"\n"
	"Needs pmcmod.ko loaded, and root or CAP_PERFMON. pmcread list names the events.\n";

const char help_dump[] =
	"usage: pmcread dump [OPTION]... [COMMAND...]\n"
	"Sample COMMAND and its children, and print each record as a line, in time order.\n"
	SAMPLING_OPTIONS
	"  -i, --input FILE         read a recording instead, or with - standard input;\n"
	"                           -p, -t, -C and --vm then choose among its records\n"
	"      --type TYPES         only these lines: sample, throttle, lost, counts, marker,\n"
	"                           vm, vcpu, vm-end, vm-exit, switch, task, fork, exec, exit,\n"
	"                           comm, map, module, program, info, or all\n"
	"      --format FORMAT      text (default) or json\n"
	"  -o, --output FILE        write the lines there\n"
	"  -m, --mmap-pages SIZE    each CPU's rings, in pages or with K or M; default 128K\n"
	"\n"
	"Without -i it needs pmcmod.ko loaded, and root or CAP_PERFMON.\n";

const char help_export[] =
	"usage: pmcread export --to FORMAT [OPTION]...\n"
	"Convert a recording for another viewer.\n"
	"\n"
	"      --to FORMAT          one of these, each with its default file:\n"
	"          perf             perf.data, for perf report, script, annotate and kvm\n"
	"          trace            pmcread.pftrace, a timeline for Perfetto\n"
	"          folded           standard output, a line for each stack\n"
	"          flamegraph       pmcread.svg\n"
	"          gmon             the directory pmcread.gmon, a file for each program, for gprof\n"
	"  -i, --input FILE         default pmcread.data, or - for standard input\n"
	"  -o, --output FILE        or - for standard output; an earlier FILE is kept, as FILE.old\n"
	"  -p, --pid PIDS           only these processes\n"
	"  -t, --tid TIDS           only these threads\n"
	"  -C, --cpu CPUS           only these, as in 0,3-7\n"
	"      --vm[=NAME]          only VMs, or one by NAME, pid:N or uuid:U\n"
	"\n"
	"For folded, flamegraph and gmon:\n"
	"  -e, --event EVENT        this one of those that were sampled, and not the first\n"
	"      --time FROM,TO       in seconds as dump shows them, or as +1.5 from the start\n"
	"      --comm NAME          only tasks of this name\n"
	SYMBOL_OPTIONS
	"\n"
	"Needs neither the module nor any privilege.\n";

const char help_list[] =
	"usage: pmcread list [OPTION]... [PATTERN]...\n"
	"List the events and metrics whose names hold PATTERN, which may have * and ?.\n"
	"PATTERN may also be hw, sw, cache or metric, or any event as -e takes it.\n"
	"\n"
	"      --cpu MODEL          for another machine: skylake-x, zen4, power8, or an id\n"
	"                           such as GenuineIntel-6-8F\n"
	"      --events-dir DIR     Intel's or the kernel's JSON tables of events\n"
	"      --format FORMAT      table (default), csv or json\n"
	"\n"
	"Needs neither the module nor any privilege.\n";

const char help_doctor[] =
	"usage: pmcread doctor [OPTION]...\n"
	"Check the module, the PMU and KVM, and count and sample known loops, one of them in a\n"
	"small guest. The status is 1 if a check has failed, and else 0.\n"
	"\n"
	"      --format FORMAT      text (default) or json\n"
	"      --pmu MODE           auto (default), shared, or direct, which shuts perf out\n";
/* clang-format on */
