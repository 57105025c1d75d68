# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Completion for pmcread. It needs nothing of the bash-completion package.

# _pmcread_options COMMAND: a trailing = marks those that must have a value.
_pmcread_options()
{
	local running='-e= --event= -o= --output= -C= --cpu= -m= --mmap-pages= --pmu=
		--events-dir= -a --all-cpus'
	local counting='-M= --metrics= -I= --interval-print= --format= -i= --input='
	local targets='-p= --pid= -t= --tid='
	local sampling='-c= --period= -F= --freq= -g --stacks --call-graph= --registers --raw
		--also-count= --switches --exits --vm'
	local guests='--guest-kallsyms= --guest-vmlinux='
	local naming="$guests --symfs= --kallsyms= -k= --vmlinux= --comm= --comms= --dsos="
	local frames='-S= --symbols= --inline --no-inline'
	local choosing='-e= --event= --time= -o= --output= -C= --cpu= --vm'
	local tables="$frames -s= --sort= -l= --limit= --percent-limit= --inclusive --children
		--no-children --exits --format="
	local views='--callers= --callees= --memory'
	local watching='--labels= --resctrl'

	echo -h --help
	case $1 in
	--vm) echo "$running $counting $watching --per-vcpu" ;;
	explain) echo "$watching --seconds= -I= --interval= -i= --input= -o= --output= --format=
		-m= --mmap-pages= --pmu=" ;;
	stat) echo "$running $counting $targets --per-thread -A --per-cpu --no-aggr
		--per-cgroup -r= --repeat= -d --detailed -x= --field-separator=
		-j --json-output --topdown" ;;
	record) echo "$running $targets $sampling -M= --metrics= -I= --interval=
		-z --zstd -q --quiet --overwrite --latency --off-cpu --inspect $guests $watching" ;;
	report) echo "$targets $choosing $naming $tables $views -i= --input= -g --call-graph
		--latency --off-cpu --header --no-pager" ;;
	annotate) echo "$targets $choosing $naming -i= --input= --format= --no-pager --objdump=
		-M= --disassembler-style= -d=" ;;
	diff) echo "$targets $choosing $naming $tables --off-cpu --no-pager" ;;
	top) echo "$running $targets $naming $tables $views -c= --period= -F= --freq=
		-g --stacks --call-graph= --vm -I= --interval= -d= --delay=
		-K --hide_kernel_symbols -U --hide_user_symbols --off-cpu --inspect" ;;
	dump) echo "$running $targets $sampling -i= --input= --type= --format=" ;;
	export) echo "$targets $choosing $naming $frames --off-cpu --to= -i= --input=" ;;
	serve) echo "-e= --event= -M= --metrics= --events-dir= -I= --interval= -i= --input=
		-o= --output= --textfile= -C= --cpu= -m= --mmap-pages= --pmu= --per-vcpu
		--listen= --user= $watching" ;;
	list) echo --cpu= --events-dir= --format= ;;
	doctor) echo --format= --pmu= ;;
	esac
}

_pmcread_takes_value()
{
	[[ $(_pmcread_options "$1") = *[[:space:]]"$2="* ]]
}

# _pmcread_names KIND...: this machine's events or metrics.
_pmcread_names()
{
	"${COMP_WORDS[0]}" list --format csv "$@" 2>/dev/null | awk -F, '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == "name") column = i; next }
		column && $column ~ /^[[:alnum:]_.-]+$/ { print $column }'
}

# _pmcread_values COMMAND OPTION
_pmcread_values()
{
	case $1:$2 in
	dump:--format | doctor:--format) echo text json ;;
	explain:--format) echo table json ;;
	*:--format) echo table csv json ;;
	*:--to) echo perf trace folded flamegraph pprof gmon ;;
	*:--call-graph) echo dwarf fp ;;
	*:-s | *:--sort) echo vm vcpu comm pid tid cpu mode dso symbol line source address reason detail ;;
	serve:--user) compgen -u ;;
	*:--pmu) echo auto direct shared ;;
	*:--type) echo sample throttle lost counts marker vm vcpu vm-end vm-exit switch \
		wakeup interrupt vm-stats wait memory task fork exec exit comm map module \
		guest-map program info all ;;
	*:-e | *:--event | *:--also-count) _pmcread_names hw sw cache ;;
	*:-M | *:--metrics) _pmcread_names metric ;;
	esac
}

# _pmcread_offer WORDS CURRENT: for the last item of a list with commas.
_pmcread_offer()
{
	local last=${2##*,}

	mapfile -t COMPREPLY < <(compgen -P "${2%"$last"}" -W "$1" -- "$last")
}

# _pmcread_operand COMMAND: prints where the user's own command begins, if it has.
_pmcread_operand()
{
	local i word before

	for ((i = 2; i <= COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]} before=${COMP_WORDS[i - 1]}
		if [ "$before" != -- ]; then
			[[ $1 = stat || $1 = record || $1 = dump || $1 = top ]] || continue
			# Bash splits words at = and :, as in --event=cycles:u.
			[[ $word != [-=:]* && $before != [=:] ]] || continue
			! _pmcread_takes_value "$1" "$before" || continue
		fi
		echo "$i"
		return
	done
}

# Where this offers nothing, bash offers files.
_pmcread()
{
	local command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]}
	local option=${COMP_WORDS[COMP_CWORD - 1]} operand

	COMPREPLY=()
	[[ $command != -* ]] || command=--vm
	[ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
	[ "$current" != = ] || current=
	operand=$(_pmcread_operand "$command")

	if [ "$COMP_CWORD" = 1 ]; then
		_pmcread_offer "--vm explain stat record report annotate diff top dump export serve list doctor --help --version" "$current"
	elif [ "$operand" = "$COMP_CWORD" ]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$current")
	elif [ -n "$operand" ]; then
		return
	elif _pmcread_takes_value "$command" "$option"; then
		_pmcread_offer "$(_pmcread_values "$command" "$option")" "$current"
	elif [[ $current = -* ]]; then
		_pmcread_offer "$(_pmcread_options "$command" | tr -d =)" "$current"
	fi
}

complete -o default -F _pmcread pmcread
