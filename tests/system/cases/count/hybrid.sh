# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A hybrid CPU, whose CPU 0 is a performance core, 1 an efficient one, and 2 one of low power.
# In the model, each type's code for BR_MISP_RETIRED.COND counts instructions on the other.

perf_rate 100000
read -r self _ </proc/self/stat
taskset -p 1 "$self" >/dev/null
mkdir tables
cat >tables/all.json <<END
[{"EventName": "BR_MISP_RETIRED.COND", "EventCode": "0xc5", "UMask": "0x11", "Unit": "cpu_core"},
 {"EventName": "BR_MISP_RETIRED.COND", "EventCode": "0xc5", "UMask": "0x7e", "Unit": "cpu_atom"},
 {"EventName": "LONGEST_LAT_CACHE.MISS", "EventCode": "0x2e", "UMask": "0x41", "Unit": "cpu_core"},
 {"EventName": "LONGEST_LAT_CACHE.MISS", "EventCode": "0x2e", "UMask": "0x41", "Unit": "cpu_atom"}]
END

# Three rounds on CPU 0, and two on CPU 1.
moving='work misses=700 mispredicts=40 instructions=3000000 moves=4'

# shellcheck disable=SC2086 # a command
is "perf's count" "$(perf_count "$RAW_MISSES:u" taskset 1 $moving)" 3500
for mode in auto direct shared; do
	# shellcheck disable=SC2086
	tally --pmu $mode --events-dir tables \
		-e llc-misses:u,instructions:u,LONGEST_LAT_CACHE.MISS:u,BR_MISP_RETIRED.COND:u \
		taskset 1 $moving
	says "$mode: the mode" err "$(echo $mode | sed s/auto/direct/) mode"
	is "$mode: a task that moves is counted on both types" "$(counted llc-misses:u)" 3500
	near "$mode: its instructions" "$(counted instructions:u)" 15000000 10000
	is "$mode: also by the names in the tables" \
		"$(counted LONGEST_LAT_CACHE.MISS:u) $(counted BR_MISP_RETIRED.COND:u)" "3500 200"
	is "$mode: exactly" "$(row quality)" ""

	# shellcheck disable=SC2086
	tally --pmu $mode -e cpu_core/r11c5,name=big/u,cpu_atom/r7ec5,name=small/u taskset 1 $moving
	is "$mode: each type's own event" "$(counted big) $(counted small)" "120 80"
	says "$mode: which is only a part" csv 'big partial.*small partial'

	record --pmu $mode --events-dir tables -e BR_MISP_RETIRED.COND:u -c 200000 \
		taskset 1 work mispredicts=4100000 moves=1
	for cpu in 0 1; do
		between "$mode: what CPU $cpu's samples stand for" \
			"$(field period " sample .*cpu=$cpu " | added)" 3300000 4100000
	done
done

record -e cpu_atom/instructions/u -c 1000003 taskset 1 work instructions=20500000 moves=1
says "record counts only the samples that it keeps" record.err '^pmcread: 20 samples'

# A period's last event only arms PEBS.
record -e r20d1:upp -c 10006 taskset 1 work misses=1000750 moves=1
is "precise samples, through perf" "$(distinct pmu_mode) $(samples precise=exact)" "shared 100"
record -e instructions:upp -c 10000002 taskset 1 work instructions=204000000 moves=1
is "and on both types" "$(samples ' cpu=1 .*precise=exact')" 20
# perf's period runs on through all tasks, so one may end in the collector.
between "beside the collector too" "$(samples ' cpu=0 .*precise=exact')" 19 21

# perf wants four of the efficient cores' counters, and none of the others'.
ours=llc-misses:u,llc-references:u,branches:u,branch-misses:u,llc-misses:k,llc-references:k
theirs=$(printf 'cpu_atom/config=%s/u,' 0x412e 0x4f2e 0xc4 0xc5)
mkfifo control ack
tally --pmu shared -a -A -e $ours -- taskset 2 perf stat -x, -o perf.out -e "${theirs%,}" \
	-D -1 --control fifo:control,ack -- sh -c \
	'usleep 300000; echo enable >control; read -r _ <ack; work misses=30 instructions=300000000'
is "perf beside us, on an efficient core" "$(awk -F, 'NF > 3 { print $5 }' perf.out | xargs)" \
	"100.00 100.00 100.00 100.00"
is "with its count" "$(awk -F, 'NF > 3 { print $1; exit }' perf.out)" 30
is "costs the performance core nothing" "$(row quality cpu=0)" ""
row quality cpu=1 >marks
says "and the efficient one some coverage" marks scaled

if [ -e /sys/devices/cpu_lowpower ]; then
	tally --pmu shared --events-dir tables -e llc-misses:u,BR_MISP_RETIRED.COND:u \
		taskset 4 work misses=60 mispredicts=9
	is "a third type counts the architectural events" "$(counted llc-misses:u)" 60
	says "and no other type's" csv 'BR_MISP_RETIRED.COND:u (partial|not counted)'
fi

# The module first hears of the efficient cores' PMU as one of them comes online.
rmmod pmcmod
set_online 1 0
insmod /work/pmcmod.ko
tally --pmu shared -e llc-misses:u sh -c \
	'echo 1 >/sys/devices/system/cpu/cpu1/online; usleep 300000; taskset 2 work misses=77'
is "a type that comes online later" "$(counted llc-misses:u)" 77
