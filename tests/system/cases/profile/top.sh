# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# pmcread top, printed and in tmux.

two_vms
pmcread top -a -I 1000 -e instructions -c 1000003 -m 2M --format json -o rows --limit 1000 \
	sh -c "$RUN_TWO_VMS; shares turns=30000000 split" 2>err || fail "pmcread: $(cat err)"
events() { of_rows "map(select($1) | .events) | add"; }
near "top's intervals add up: a guest" "$(events '.vm == "web" and .dso == "[guest kernel]"')" 90000000 150000
near "and the host" "$(events '.vm == null and .symbol == "sixty"')" $((2 * $(events '.symbol == "thirty"'))) 150000
two_vms
pmcread top --vm=web --exits -e cpu-clock -m 2M --format json -o rows sh -c "$RUN_TWO_VMS" 2>err
is "--vm narrows it" "$(of_rows 'map(.vm) | unique | join(" ")')" web
has_webs_exits "exits by reason"

export LANG=C.utf8
shown() { tmux capture-pane -p >screen && grep -qE -- "$1" screen; }
shows() { await shown "$2" && pass "$1"; }
shares forever &
minivm instructions=1000000000000 run -- -name "guest=$ODD_NAME" &
tmux new-session -d -x 100 -y 24 \
	'stty -g >before; pmcread top -I 1000 -e instructions -c 1000003; echo status $?; stty -g >after; sleep 1000'
shows "the live view has the host's functions" '^ *[0-9.]+% +[0-9,]+  \(host\) +shares +shares +sixty$'
shows "and the guest" '%.*=a"b\\c\\x1b\[2J<&;\\xff +- +\[guest kernel\] +0x'
shows "and what was lost" '^[0-9]+ samples, [0-9]+ lost$'
tmux send-keys s s s
shows "a key groups by VM" '^ *self +samples +vm$'
tmux send-keys q
shows "another quits" '^status 0$'
await test -s after
is "and leaves the terminal as it was" "$(cat after)" "$(cat before)"
tmux kill-server
