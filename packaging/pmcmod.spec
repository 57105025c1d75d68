# SPDX-License-Identifier: GPL-2.0-only
#
# For "make rpm", which sets LINUX_SOURCE in the environment.

# Debian's rpm lacks this one.
%{!?_unitdir: %global _unitdir %{_prefix}/lib/systemd/system}
%global debug_package %{nil}
%global _build_id_links none
%global dkms_tree %{_usrsrc}/%{name}-%{version}
%global about %{expand:
pmcmod counts and samples cycles, instructions, cache misses and other hardware
events for each KVM guest and host task, on x86 and POWER.}

Name:           pmcmod
# The same as the file VERSION; tests/cli/installed holds it to that.
Version:        0.1.0
Release:        1%{?dist}
Summary:        Performance counters for each KVM guest
License:        GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 ppc64le

BuildRequires:  binutils-devel
BuildRequires:  elfutils-devel
BuildRequires:  libbpf-devel
BuildRequires:  gcc
BuildRequires:  jansson-devel
BuildRequires:  libmicrohttpd-devel
BuildRequires:  libnl3-devel
BuildRequires:  libpfm-devel
BuildRequires:  libzstd-devel
BuildRequires:  make
BuildRequires:  ncurses-devel
BuildRequires:  pkgconf-pkg-config
BuildRequires:  zlib-devel

%description %{about}

%package dkms
Summary:        Performance counters for each KVM guest - kernel module
BuildArch:      noarch
Requires:       dkms
Requires(preun): dkms
Requires(posttrans): dkms
Recommends:     pmcread

%description dkms %{about}

This package holds the module's source, which DKMS builds for the kernels whose
headers are installed, and has the module loaded at boot.

%package -n pmcread
Summary:        Performance counters for each KVM guest - collector
# serve loads it only as it starts.
Requires:       libmicrohttpd.so.12()(64bit)
Recommends:     pmcmod-dkms
Recommends:     pmcread-events
Suggests:       binutils
Suggests:       elfutils-debuginfod-client

%description -n pmcread %{about}

This package holds pmcread, which shows the counts live, prints them as tables,
CSV or JSON, records and replays them, offers them to Prometheus and shows
profiles; and the manual.

%package -n pmcread-events
Summary:        Performance counters for each KVM guest - event tables
BuildArch:      noarch

%description -n pmcread-events %{about}

This package holds the CPU vendors' tables of events and metrics, as Linux's
source has them for perf. With it, pmcread knows their names.

%package -n libpmcmod
Summary:        Performance counters for each KVM guest - shared library

%description -n libpmcmod %{about}

This package holds the library through which a program runs sessions with the
module, and reads and writes recordings.

%package -n libpmcmod-devel
Summary:        Performance counters for each KVM guest - development files
Requires:       libpmcmod%{?_isa} = %{version}-%{release}
Requires:       kernel-headers

%description -n libpmcmod-devel %{about}

This package holds the library's headers, its pkg-config file and an example.

%prep
%setup -q

%build
%set_build_flags
%make_build user

%install
%set_build_flags
%make_install install-events PREFIX=%{_prefix} LIBDIR=%{_libdir} UNITDIR=%{_unitdir}
chmod +x %{buildroot}%{_libdir}/libpmcmod.so.1
strip --strip-unneeded %{buildroot}%{_bindir}/pmcread %{buildroot}%{_libdir}/libpmcmod.so.1
gzip -9n %{buildroot}%{_mandir}/man?/*
mkdir -p %{buildroot}%{dkms_tree}
cp -r Kbuild VERSION arch dkms.conf module uapi %{buildroot}%{dkms_tree}

# In an upgrade, this comes after the old package's preun, even if the version is the same.
%posttrans dkms
dkms add %{name}/%{version} || :
for headers in /lib/modules/*/build; do
    [ -e "$headers" ] || continue
    dkms install %{name}/%{version} -k "$(basename "${headers%%/build}")" || :
done

%preun dkms
dkms remove %{name}/%{version} --all || :

# The exporter takes counters from perf, so no preset enables it.
%preun -n pmcread
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
    systemctl --no-reload disable --now pmcread-serve.service || :
fi

%posttrans -n pmcread
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload && systemctl try-restart pmcread-serve.service || :
fi

%post -n libpmcmod -p /sbin/ldconfig

%postun -n libpmcmod -p /sbin/ldconfig

%files dkms
%license COPYING
%{dkms_tree}
%{_prefix}/lib/modules-load.d/pmcmod.conf
%{_prefix}/lib/udev/rules.d/60-pmcmod.rules
%{_mandir}/man4/pmcmod.4*

%files -n pmcread
%license COPYING
%doc README.md CHANGELOG.md CONTRIBUTING.md docs
%{_bindir}/pmcread
%{_unitdir}/pmcread-serve.service
%{_datadir}/bash-completion/completions/pmcread
%dir %{_datadir}/pmcread
%{_datadir}/pmcread/libvirt-hook
%{_datadir}/pmcread/pmcmod-*
%{_mandir}/man1/pmcread.1*

%files -n pmcread-events
%license COPYING
%dir %{_datadir}/pmcread
%{_datadir}/pmcread/events

%files -n libpmcmod
%license COPYING
%{_libdir}/libpmcmod.so.1

%files -n libpmcmod-devel
%doc examples/samples.c
%{_includedir}/pmcmod
%{_libdir}/libpmcmod.so
%{_libdir}/pkgconfig/libpmcmod.pc

%changelog
* Sat Jan 02 2027 Pmcmod maintainers <maintainers@users.noreply.pmcmod.example> - 0.1.0-1
- Package the module for DKMS, pmcread, its event tables and libpmcmod.
