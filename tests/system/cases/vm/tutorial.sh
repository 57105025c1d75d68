# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The commands of docs/tutorial.md, as they stand there, but for those that build and install.

awk '/^```/ { inside = $0 == "```sh"; next } inside && !/^( |(sudo )?(apt|make|install|rm)( |$))/' \
	/usr/local/bin/tutorial.md >commands

# The machine's user is root already, and it has no network.
sudo() { "$@"; }
ssh() { printf '%x T guest_code\n%x T _etext\n' $((GUEST_CODE)) $((GUEST_CODE + 4096)); }

rmmod pmcmod
ln -s /work/pmcmod.ko .
minivm rounds=100000000000 run -- -name web &
minivm pit vcpus=2 sleepers=1 misses=100000000000 run -- -name batch &

while read -r command; do
	eval "$command" >out 2>&1 </dev/null
	is "$command" $? 0
	[ -z "${SHOW:-}" ] || cat out
	case $command in
	*doctor)
		is "no check has failed" "$(grep -c '^failed' out)" 0 ;;
	*explain*)
		says "batch is the suspect" out '^web +cache +batch$' ;;
	*"--vm -- "*)
		says "batch has the misses" out '^batch .* 333\.33 +9[0-9]\.[0-9] '
		says "and web has few" out '^web .* 58\.82 +[0-9]\.[0-9] ' ;;
	*--per-vcpu*)
		says "on its first vCPU" out '^batch +[0-9]+ +0 .* 0\.03 '
		is "with no note on a column that is not there" "$(grep -c LLC% out)" 0
		is "and web is left out" "$(grep -c web out)" 0 ;;
	*record*)
		between "and takes as long as its command" "$(sed -n 's/.*wrote \([0-9]*\)\..*/\1/p' out)" 5 30 ;;
	*"--sort vm,mode")
		says "in its kernel" out '^ *(100|9[0-9])\.[0-9]+% .* batch +guest-kernel$' ;;
	*"report --guest-kallsyms"*)
		says "in one function" out '^ *(100|9[0-9])\.[0-9]+% .* guest_code$' ;;
	esac
done <commands
says "which the flame graph has" pmcread.svg guest_code
is "the module is gone" "$(grep -c '^pmcmod ' /proc/modules)" 0
insmod pmcmod.ko
