# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What other users cannot do to record and top: hang them, or name others' code.

# A file is given two seconds, and this ring lasts for one. Only with --icount is the
# reader's own work sure to fit into that.
watch() { pmcread "$1" -a -e cpu-clock -F 1000 -m 64K "$2" "$3" "$4" sh -c "$5; shares turns=20000000 split"; }
cp "$(which shares-other)" stuck
watch record -I500 -o data 'churn hang=stuck >hanger; sleep 1; ps -o user,comm >tasks' 2>record.err ||
	fail "pmcread: $(cat record.err)"
says "record ends beside a file that hangs" record.err "for $PWD/stuck: its file system does not answer"
says "with a parser that is nobody" tasks '^(nobody|65534) +pmcread-parse'
report
says "it loses no sample" err ' samples, 0 lost'
is "and names the others" "$(functions true)" "sixty thirty ten"

watch top --format=json -o rows true 2>err || fail "pmcread: $(cat err)"
is "nor does top lose any" "$(jq -s 'map(select(.type == "summary").lost) | add' rows)" 0
is "or others' names" "$(of_rows 'any(.symbol == "sixty")')" true
kill "$(cat hanger)"

chmod 1777 /tmp
echo 'tenant:x:1234:1234::/:/bin/sh' >>/etc/passwd
jit_share() { share self '.symbol == "made at run time"'; }
profile -e instructions:u -I 60000 su tenant -c "$(which shares) turns=2000000 jit"
report
at_least "the map of a user's JIT, which was gone before it was looked for" "$(jit_share)" 1000
profile -e instructions:u sh -c 'shares turns=2000000 jit; chown 1234 /tmp/perf-*.map'
says "one that another user owns is not recorded" record.err 'map is not read: it belongs to user 1234'
report
is "nor read later" "$(jit_share)" 0
says "with the reason" err 'belongs to user 1234'
