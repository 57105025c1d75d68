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
	"  -o, --output FILE        write the results there\n" \
	"  -C, --cpu CPUS           count only on these, as in 0,3-7\n" \
	"  -m, --mmap-pages SIZE    each CPU's ring, in pages or with K or M; default 128K\n" \
	"      --pmu MODE           auto (default) or direct\n" \
	"\n" \
	"Needs pmcmod.ko loaded, and root or CAP_PERFMON. pmcread list names the events.\n"

const char help_main[] =
	"usage: pmcread --vm [NAME | pid:N | uuid:U]... [OPTION]... [-- COMMAND...]\n"
	"       pmcread stat [OPTION]... [COMMAND...]\n"
	"       pmcread dump [OPTION]... [COMMAND...]\n"
	"       pmcread list [OPTION]... [PATTERN]...\n"
	"       pmcread --version\n"
	"\n"
	"  --vm   count for each KVM guest\n"
	"  stat   count for a command, for running tasks, or for the whole host\n"
	"  dump   sample, and print each record as a line\n"
	"  list   name the events and metrics\n"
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
	"\n"
	"  -p, --pid PIDS           these processes, and what they start\n"
	"  -t, --tid TIDS           these threads, and what they start\n"
	"  -a, --all-cpus           the whole host\n"
	"      --per-thread, --per-cpu, --per-cgroup    a row for each\n"
	"  -r, --repeat N           run COMMAND N times; print the mean and its error\n"
	"  -d, --detailed           add the L1 and last-level cache events\n"
	"  -x, --field-separator S  print the fields of perf stat -x\n"
	COUNTING_OPTIONS;

const char help_dump[] =
	"usage: pmcread dump [OPTION]... [COMMAND...]\n"
	"Sample COMMAND and its children, and print each record as a line, in time order.\n"
	"With -p, -t, -a, -C or --vm, sample those, until they end or pmcread is interrupted,\n"
	"or for as long as COMMAND runs. With none of these, sample the whole host.\n"
	"\n"
	"  -e, --event EVENTS       sample by these; default cycles, or else cpu-clock\n"
	"  -c, --period N           once in N events, or nanoseconds of cpu-clock\n"
	"  -F, --freq HZ            about HZ times a second on each CPU; default 1000\n"
	"  -g, --stacks             add the kernel's stack, and the task's by frame pointers\n"
	"      --also-count EVENTS  count these for each thread meanwhile\n"
	"  -p, --pid PIDS           these processes, and what they start\n"
	"  -t, --tid TIDS           these threads, and what they start\n"
	"  -a, --all-cpus           the whole host\n"
	"  -C, --cpu CPUS           only these, as in 0,3-7\n"
	"      --vm[=NAME]          all VMs, or one by NAME, pid:N or uuid:U\n"
	"      --type TYPES         only these lines: sample, throttle, lost, counts, marker,\n"
	"                           vm, vcpu, vm-end or all; default all but marker\n"
	"      --format FORMAT      text (default) or json\n"
	"  -o, --output FILE        write the lines there\n"
	"  -m, --mmap-pages SIZE    each CPU's rings, in pages or with K or M; default 128K\n"
	"      --events-dir DIR     Intel's or the kernel's JSON tables of events\n"
	"      --pmu MODE           auto (default) or direct\n"
	"\n"
	"Needs pmcmod.ko loaded, and root or CAP_PERFMON. pmcread list names the events.\n";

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
/* clang-format on */
