# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# stat --per-cgroup on a host that has cgroup v1 too.

own=/sys/fs/cgroup/cgroup-v1
move() { while read -r pid; do echo "$pid" >"$2/cgroup.procs"; done <"$1" 2>/dev/null; }

mkdir v1
mount -t cgroup -o none,name=test none v1
tally -a --per-cgroup -e task-clock true
is "with tasks in v2, those have their rows" "$(rows cgroup=/cgroup-v1)" 1
says "and it says whose they are" err 'cgroups of v2'

cat $own/cgroup.procs >ours
move ours /sys/fs/cgroup
exits "with none, it refuses" 1 'keeps its tasks in v1; count a group with -p' \
	pmcread stat -a --per-cgroup -e task-clock true
move ours $own
umount v1
