# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# perf with its BPF counters, which are the benchmark's closest rival. No release of
# Debian builds it so.

build_bpf_perf()
{
	local name=linux-source-6.12

	apt_open deb:bookworm deb:bookworm-security
	apt_get download "$name"
	mkdir src
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$name.tar.xz" |
		tar -xJ -C src --strip-components=1 --wildcards \
			"$name"/{Makefile,include,kernel/bpf,lib,scripts,tools} \
			"$name"/arch/{x86,'*'/include/uapi,arm64/tools}

	# The caller may be a make with variables of its own. Whatever else perf would take
	# from this machine has no part in counting, and would have to go into the lab too.
	env -i PATH="$PATH" make -C src/tools/perf -j "$(nproc)" BUILD_BPF_SKEL=1 WERROR=0 \
		NO_{AUXTRACE,CAPSTONE,DEMANGLE,DWARF,JEVENTS,JVMTI,LZMA,SDT,SHELLCHECK,SLANG}=1 \
		NO_LIB{AUDIT,BABELTRACE,CAP,CRYPTO,DEBUGINFOD,LLVM,NUMA,PERL,PFM4}=1 \
		NO_LIB{PYTHON,TRACEEVENT,UNWIND,ZSTD}=1 perf
	strip -o perf-bpf src/tools/perf/perf
	# Without one of its tools, the build leaves the skeletons out and goes on.
	./perf-bpf version --build-options | grep 'bpf_skeletons: \[ on'
	rm -rf apt src ./*.deb
}

# Sets $bpf_perf, a program.
need_bpf_perf()
{
	bpf_perf=$(entry bpf-perf "$lab/lib/bpf-perf.sh")
	ensure "$bpf_perf" "fetching and building perf with BPF (150 MB, about 3 minutes, once)" \
		build_bpf_perf
	bpf_perf+=/perf-bpf
}
