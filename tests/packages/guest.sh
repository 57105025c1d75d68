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
pmcread --vm --format csv -o csv -- minivm misses=1000 run
awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
	$column["kind"] == "vm" { print "misses", $column["guest:llc-misses"] }' csv
rmmod pmcmod
