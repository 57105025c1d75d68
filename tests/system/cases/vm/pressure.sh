# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# More owners than the table holds, and a reader that stalls. The smallest ring
# comes with a table of 16 accounts; the guests below need 160.

crowd()
{
	minivm vcpus=40 instructions=1000000 misses=1000 run -- -name a &
	minivm vcpus=40 instructions=1000000 misses=30 run -- -name b
	wait $!
}

# right_or_partial VM MISSES
right_or_partial()
{
	if grep -q ",true,vm,$1,.*guest:llc-misses partial" csv; then
		between "$1 is marked as a lower bound" "$(row guest:llc-misses "vm=$1")" 0 "$2"
	else
		is "$1 is right" "$(row guest:llc-misses "vm=$1")" "$2"
	fi
}

begin -m 4K
crowd
end
right_or_partial a 40000
right_or_partial b 1200
is "nothing leaks" "$(total guest:llc-misses)" 41200

begin -I 100 -e llc-misses
signal STOP
crowd
signal CONT
end
is "a stall that the ring can hold costs nothing" \
	"$(cells guest:llc-misses kind=vm | sort -n | xargs)" "1200 40000"
is "and is exact" "$(cells quality | grep -c .)" 0

minivm vcpus=40 touch=ready await=go instructions=1000000 misses=1000 run -- -name a &
stalled=$!
await test -e ready
begin -m 4K -I 100 -e llc-misses,instructions
signal STOP
touch go
wait $stalled
signal CONT
intervals 3
minivm misses=5 run sleep=500 -- -name later
end
at_least "a longer stall loses owners" "$(row guest:llc-misses kind=unattributed)" 1000
says "so the total is partial" csv ',true,vm,a,.*guest:llc-misses partial \(.*-m'
is "and has no ratio" "$(row llc-mpki vm=a)" ""
is "nothing leaks then either" "$(total guest:llc-misses)" 40005
is "a later VM is exact again" "$(row guest:llc-misses vm=later)/$(row quality vm=later)" 5/
