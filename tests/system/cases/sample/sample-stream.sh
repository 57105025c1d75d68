# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The stream of samples, by the default event: a counter if one can sample, else
# the timer.

case $MACHINE in
nopmu) event=cpu-clock ;;
*) event=cycles ;;
esac

busy() { taskset "$1" sh -c 'while :; do :; done' & }
has_samples_of() { [ "$(samples "$1")" -ge "${2:-20}" ]; }

busy 1
first=$!
busy 2
second=$!
begin_dump -a -F 200
await has_samples_of " cpu=0 pid=$first .*event=$event "
await has_samples_of " cpu=1 pid=$second .*event=$event "
end
is "two CPUs' lines are in time order" "$(lines_out_of_order)" 0
is "neither task is seen on the other's CPU" \
	"$(samples " cpu=1 pid=$first | cpu=0 pid=$second ")" 0
is "the file is private" "$(stat -c %a lines)" 600

begin_dump -p $second -F 200
await has_samples_of .
set_online 1 0
await has_samples_of " cpu=0 "
set_online 1 1
taskset -p 2 $second >/dev/null
await has_samples_of " cpu=1 " $(($(samples " cpu=1 ") + 20))
end
is "-p, through hotplug" "$(field pid ' sample ' | sort -u)" $second

# A page holds 73 samples, or 1,170 if it has 64K.
begin_dump -a -e cpu-clock -F 1000 -m 1 --type sample,lost,marker
signal STOP
sleep 2
signal CONT
await grep -q ' lost ' lines
end
lost=$(($(field ring_full | added) + $(field nested | added)))
is "a stalled reader: delivered and lost are all that were taken" $(($(samples) + lost)) \
	"$(field samples_taken | tail -2 | added)"
says "and the summary agrees" err "^pmcread: $(samples) samples, $lost lost"
says "with a remedy" err 'raise -m'

dump -p $first -F 200 --format json --also-count task-clock -- sleep 1
is "JSON" "$(jq -sr '[.[] | select(.type == "sample") | .pid] | unique[]' lines)" $first
between "with counts" \
	"$(jq -s '[.[].counts["task-clock"]] | add / 1e6 | floor' lines)" 100 60000
kill $first $second

exits "too short a timer" 1 'outside 20000 to' pmcread dump -e cpu-clock -c 1000 true
exits "an event that cannot interrupt" 2 'exits records each exit' pmcread dump -e exits true
echo earlier >lines
if [ $event = cycles ]; then
	exits "more samplers than counters" 1 'sample by fewer|at most one timer' \
		pmcread dump -o lines -e r1,r2,r4,r5,r6,r7,r8,r9,ra true
else
	exits "no counter samples here" 1 'cpu-clock' pmcread dump -o lines -e cycles true
fi
is "a refusal leaves the file" "$(cat lines)" earlier
exits "COMMAND's status" 3 ' samples, ' pmcread dump sh -c 'exit 3'
