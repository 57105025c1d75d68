# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The live view, in tmux.

export LANG=C.utf8
look() { tmux capture-pane -p >screen; }
shown() { look && grep -qE -- "$1" screen; }
press() { tmux send-keys "$@"; }
names() { look; sed -nE 's/^[-+] ([a-z]+) .*/\1/p' screen | xargs; }
ended() { grep -qx 0 /sys/module/pmcmod/refcnt; }
ordered() { [ "$(names)" = "$1" ]; }

# shows WHAT REGEX: soon.
shows()
{
	for _ in $(seq 100); do
		shown "$2" && break
		usleep 100000
	done
	says "$1" screen "$2"
}

taskset 1 minivm vcpus=2 ballast=20 instructions=1000000000000 run -- -name busy &
taskset 2 minivm misses=100000000000 run -- -name hog &
minivm vcpus=1 await=never -- -name "$(printf 'asleep\033[2J')" &

tmux new-session -d -x 80 -y 24 \
	'stty -g >before; pmcread --vm -I 300 2>err; echo status $?; stty -g >after; sleep 1000'
shows "the title" '3 VMs +rows 1-5 of 5'
shows "the columns at 80x24" '^VM .*CPU% +wait% +RSS +IPC +MPKI +LLC% +exits/s +host% +history$'
shows "two vCPUs on one CPU wait" '^\+ busy +2 +[0-9.]+ +([6-9][0-9]\.[0-9]|1[0-9][0-9]) +2[0-9]\.[0-9]M +0\.50 '
shows "the hog has its cache to itself" '^\+ hog .* 0\.03 .* 100@1 '
shows "and is that cache's suspect" '^LLC 1 \(CPUs 1\) misses: hog 100%$'
shows "a history grows" '^\+ hog .*(▅|▆|▇|█){4}$'
shows "a name stays text" '^\+ asleep\\x1b'
is "every line fits" "$(wc -l <screen)" 24

press Left Left Left
shows "sorting by name" '^▲VM '
await ordered "busy hog"
press r
await ordered "hog busy"
pass "reversing"

press Down Enter
shows "unfolding" '^ +vCPU 1 +[0-9.]+ +[0-9.]+ '
press Enter / B U Enter
shows "filtering" 'rows 1-1 of 1 +filter: BU'
is "leaves that VM, folded" "$(names) $(grep -c 'vCPU [01]' screen)" "busy 0"

shows "the chosen VM's causes" '^Slowed by cpu$'
press e
shows "in full" '^It waits for a CPU for [0-9]+% '
press x

press Escape
shows "Esc drops the filter" 'rows 1-5 of 5$'
press '?'
shows "help" 'explain what slows'
press x
tmux resize-window -x 150 -y 10
shows "a wider window has more columns" 'cycles/s +instructions/s .* exits/s +host% +exit +poll% +history$'

# With its output stopped, it is in a write when the signal comes.
press C-s
sleep 0.7
tmux resize-window -x 80 -y 10
sleep 0.7
press C-q
shows "a change of size is seen while it draws" 'VM .* host% +history$'
tmux resize-window -x 20 -y 3
sleep 0.5
tmux resize-window -x 150 -y 24
shows "a tiny one does no harm" '^\+ hog'

press End e q
shows "q ends with totals" '^Totals over'
shows "and status 0" '^status 0'
await test -s after
is "the terminal is as it was" "$(cat after)" "$(cat before)"

await ended
tmux new-window 'LC_ALL=C pmcread --vm hog -I 200; sleep 1000'
shows "without UTF-8" '^\+ hog .*[=+*#]{3}$'
press C-c
shows "Ctrl-C ends with totals too" '^Totals over'
await ended
tmux new-window 'pmcread --vm hog -I 200 | cat'
shows "piped, it prints plain lines" '^At [0-9.]+ s, over'
press C-c
await ended
tmux new-window 'TERM=dumb pmcread --vm hog -I 200'
shows "and on a dumb terminal" '^At [0-9.]+ s, over'
press C-c
await ended

tmux new-window 'pmcread --vm'
shows "once more" '3 VMs'
tmux kill-server
await ended
pass "it ends with its terminal"
