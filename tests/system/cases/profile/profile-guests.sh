# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Guests in report: their samples, their names and their exits.

printf '%x T guest_code\n%x T _etext\n' $((GUEST_CODE)) $((GUEST_CODE + 4096)) >symbols

two_vms
pmcread record -o data --vm -g --exits -e instructions:G -c 1000003 -m 2M --guest-kallsyms web=symbols \
	sh -c "$RUN_TWO_VMS" 2>err || fail "pmcread: $(cat err)"
rm symbols
report --sort vm,mode
between "3:1" "$(share self '.vm == "web" and .mode == "guest-kernel"')" 7200 7800
is "each sample is under its VM" "$(share self '.vm == null')" 0
is "whose name stays text" "$(of_rows '.[1].vm | tojson')" '"=a\"b\\c\u001b[2J<&;\\xff"'
report --sort vm,symbol
is "symbols that were recorded, for one VM alone" "$(of_rows 'map(select(.symbol == "guest_code") | .vm) | join(" ")')" web
says "and why the other has none" err 'guest kernel. of =a.*--guest-kallsyms'
pmcread export --to folded -i data >stacks 2>err
is "no stack is made up" "$(grep -cv '^[^;]*;[^;]* [0-9]*$' stacks) $(grep -c '^web;guest_code ' stacks)" "0 1"

report --exits --vm=web
has_webs_exits "exits by reason"
is "the last has no end" "$(of_rows 'map(.exits - .timed) | add')" 1
dump -i data --vm=web --type vm-exit
is "with their times" "$(of_rows "map(select(.reason == \"$EXIT_REASON\") | .time_ns) | add")" \
	"$(field duration_ns "reason=$EXIT_REASON " | added)"
