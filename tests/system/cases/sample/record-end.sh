# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The end of a command is seen while kallsyms is read, which takes seconds here. Needs --icount.

pmcread record -o data -I 50 sh -c 'minivm exits=3000 run; usleep 300000' 2>record.err
report --sort dso
at_least "a module has samples" "$(share self '.dso == "[kvm]"')" 1
dump -i data --type all
ended=$(awk '$2 == "exit" { time = $1 } END { print time }' lines)
between "the recording ends with its command, in ms" \
	"$(awk -v ended="$ended" '/ kind=interval / { time = $1 } END { printf "%.0f", (time - ended) * 1000 }' lines)" 0 100
