# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Whose symbols a sample gets: daemons, short lives, reused pids and replaced programs.

ours='sixty thirty ten' others='other_sixty other_thirty other_ten'

shares turns=2000000 touch=running forever & daemon=$!
await test -e running
profile -e instructions:u -p $daemon sleep 1
kill $daemon
report
is "a daemon that was running before" "$(functions '.comm == "shares"')" "$ours"

cp "$(which shares)" app
profile -e instructions:u ./app turns=2000000 split
report
is "a program that ends before its mappings are read" "$(functions '.dso == "app"')" "$ours"
mkdir kept
cp app kept/
cat "$(which shares-other)" >app
report
is "once it is replaced, no names" "$(functions true)" ""
says "but the mismatch" err "^pmcread: app: build id mismatch: [0-9a-f]{40} was recorded, but $PWD/app has [0-9a-f]{40}"
at_least "and offsets" "$(share self '.symbol | test("^app\\+0x[0-9a-f]+$")')" 9000
report --symfs kept
is "the old one, by --symfs" "$(functions true)" "$ours"

# shellcheck disable=SC2016 # for that shell
profile -e instructions:u sh -c 'for program in shares shares-other; do
	echo 19999 >/proc/sys/kernel/ns_last_pid; $program turns=2000000 split; done; true'
report --sort pid,symbol
is "a pid's first use" "$(functions '.pid == 20000 and .pid_use == null')" "$ours"
is "and its second" "$(functions '.pid == 20000 and .pid_use == 2')" "$others"

rm data
shares turns=2000000 touch=again forever & daemon=$!
await test -e again
pmcread record -o data --overwrite=64K -I 50 -e instructions:u -c 100003 -p $daemon sleep 2 2>err
kill $daemon
says "a flight recorder that has let go of its start" err 'wrote the last'
report
is "still has the mappings" "$(functions true)" "$ours"
