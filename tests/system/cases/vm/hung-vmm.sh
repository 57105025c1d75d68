# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# A VMM that is stuck in a file system keeps its mmap_lock, and whoever reads its
# command line waits too. A FIFO in that file's place does the same.

minivm vcpus=1 touch=ready await=go misses=40 run touch=ran await=never -- -name stuck &
stuck=$!
await test -e ready
mkfifo fifo
mount --bind fifo /proc/$stuck/cmdline
minivm vcpus=1 touch=ready2 await=never -- -name sound &
await test -e ready2

scrape() { wget -qO page http://127.0.0.1:9770/metrics 2>/dev/null; }
served() { scrape && sed -n 's/^pmcmod_vm_running{vm="\([^"]*\)".*/\1/p' page | xargs; }
serves() { [ "$(served)" = "$1" ]; }

count -- true
is "the others are counted and named" "$(row vm kind=vm | xargs -n1 | sort | xargs)" "minivm-$stuck sound"

pmcread serve -I 100 2>serve.err &
pmcread record -o data --vm -e cpu-clock -I 100 -- minivm touch=recording await=ended 2>record.err &
recorder=$!
begin -I 100
await test -e recording
await serves "minivm-$stuck sound"
touch go
await test -e ran
intervals 2
is "so is that one, without its name" "$(total guest:llc-misses final=false "pid=$stuck")" 40
# Each of the three has one that waits and perhaps one for further names, and record its finder.
between "children do not pile up" "$(cat /proc/[0-9]*/comm | grep -cx pmcread-find)" 4 7

umount -l /proc/$stuck/cmdline
: >fifo
await serves "stuck sound"
await grep -q ,stuck, csv
end
wait $recorder
is "the name follows when it can be read" "$(row guest:llc-misses vm=stuck)" 40
is "and the exporter's series keeps its incarnation" \
	"$(sed -n 's/^pmcmod_vm_running{vm="stuck".*incarnation="\(.*\)"}.*/\1/p' page)" \
	"$stuck-$(cut -d' ' -f22 /proc/$stuck/stat)"
pmcread --vm -i data --format csv -o csv 2>err
is "a recording has it too" "$(row vm "pid=$stuck")" stuck
