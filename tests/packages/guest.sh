# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# In the lab: print which module and pmcread these are, and what they count.

set -e
insmod /usr/local/bin/pmcmod.ko
echo "module $(cat /sys/module/pmcmod/version)"
pmcread --version
echo "files $(cat /usr/local/bin/pmcmod.ko "$(which pmcread)" | md5sum)"
echo "mode $(stat -c %a /dev/pmcmod)"
# Only the vendor's tables have that name for the instructions.
events=llc-misses,instructions
if [ -e /usr/local/bin/events.tar ]; then
	tar -xf /usr/local/bin/events.tar -C /
	events=$events,ex_ret_instr
fi
pmcread --vm -e $events --format csv -o csv -- minivm misses=1000 run
awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
	$column["kind"] == "vm" {
		print "misses", $column["guest:llc-misses"]
		print "instructions", $column["guest:instructions"]
		print "ex_ret_instr", $column["guest:ex_ret_instr"]
	}' csv
rmmod pmcmod
