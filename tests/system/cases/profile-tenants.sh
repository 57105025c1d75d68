# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What other users cannot do to record and top: hang them, or name others' code.

# The file hangs for longer than this ring lasts.
small='-a -e cpu-clock -F 1000 -m 64K'
cp "$(which shares-other)" stuck
shares turns=2000000 touch=running forever & busy=$!
await test -e running
churn await=go hang=stuck touch=hung await=over & hanger=$!
# shellcheck disable=SC2086 # options
pmcread record -o data $small churn touch=go await=hung 2>record.err || fail "pmcread: $(cat record.err)"
says "record ends beside a file that hangs" record.err "for $PWD/stuck: its file system does not answer"
report
is "and names the others" "$(functions true)" "sixty thirty ten"

# shellcheck disable=SC2086 # options
pmcread top $small -I 500 --format json -o rows sleep 2 2>err || fail "pmcread: $(cat err)"
is "top loses no sample to it" "$(jq -s 'map(select(.type == "summary").lost) | add' rows)" 0
is "and names the others" "$(of_rows 'any(.symbol == "sixty")')" true
rm data
# shellcheck disable=SC2086 # options
pmcread record -o data $small sh -c 'ps -o user,comm >helpers' 2>record.err
report
says "nor does record" err ' samples, 0 lost'
says "whose parser is nobody" helpers '^(nobody|65534) +pmcread-parse'
touch over
kill $busy
wait $hanger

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
