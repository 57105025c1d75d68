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
	"       pmcread list [OPTION]... [PATTERN]...\n"
	"       pmcread --version\n"
	"\n"
	"  --vm   count for each KVM guest\n"
	"  stat   count for a command, for running tasks, or for the whole host\n"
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
