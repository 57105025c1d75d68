# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The flight recorder: an application finds that it was kept waiting, and asks who by.

cp "$(which work)" hog
collect pmcread record -a -o data --overwrite=400K -I 100 -F 200 2>record.err
await grep -q 'kill -USR2' record.err
is "FILE waits for the end" "$(echo data*)" 'data*'

# These start after the snapshot, and before all that the dump holds.
taskset 1 work timer=50 & application=$!
minivm vm vcpus=1 await=ended -- -name old &
await grep -q 'that holds [0-9.]* seconds' record.err
is_let_go()
{
	rm -f data.1
	signal USR2
	await test -e data.1
	dump -i data.1 --type fork
	[ "$(lines_of fork "pid=$application ")" = 0 ]
}
await is_let_go

taskset 1 ./hog instructions=30000000
signal USR2
await test -e data.2
signal INT
end

dump -i data.2 --type all
# The oldest interval may be of any length, and symbols come on top. These records have 64 bytes or more.
between "the dump is bounded" "$(awk '/ kind=interval / && !intervals++ { bytes = 0 }
	/ kind=interval / { whole = bytes }
	$2 == "switch" || $2 == "counts" { bytes += 64 }
	END { print whole }' lines)" 64 $((400 << 10))
is "and private" "$(stat -c %a data.2)" 600
at_least "it shows who had the CPU" "$(field ran_ns ' switch cpu=0 .* comm=hog ' | added)" 10000000
at_least "and who waited for it" "$(lines_of switch "cpu=0 .* next_pid=$application ")" 1
is "it has the task that started before it" "$(lines_of task "pid=$application .*comm=work ")" 1
is "and that one's code, but not its parent's" "$(field path " map pid=$application " | grep -v vdso | xargs)" \
	/usr/local/bin/work
says "it says how much it holds" record.err 'wrote the last [0-9.]+ seconds to data.2,'

pmcread --vm -i data.2 --format csv -o csv 2>err
is "it has the VM that started before it" "$(row vcpus vm=old)" 1
is "and its counts add up" "$(grep -c 'add up' csv err | xargs)" "csv:0 err:0"
held=$(sed -n 's/.*last \([0-9]*\)\.\([0-9]*\) seconds to data.2,.*/\1\2/p' record.err)
near "over that time" "$(row interval_ns vm=old)" "$(echo "$held" | awk '{ printf "%.0f", $1 * 1e6 }')" 5000
exits "the end is a dump too" 0 ' samples, ' pmcread dump -i data
kill $application
