# Rules for Prometheus: name this file under rule_files. docs/guide/monitoring.md explains them.
groups:
  - name: pmcmod
    interval: 1m
    rules:
      # A window in which counts were lost has no rates, rather than low ones.
      - record: vm:pmcmod_guest_events:rate5m
        expr: |
          sum without (domain) (
            rate(pmcmod_vm_events_total{domain="guest", event=~"cycles|instructions"}[5m])
          )
          unless on (job, instance)
            increase(pmcmod_exporter_intervals_total{state!="complete"}[5m]) > 0
          unless on (job, instance, incarnation)
            increase(pmcmod_vm_uncounted_seconds_total[5m]) > 0

      # Only of a guest that is busy: a nearly idle one's IPC says nothing of its neighbours.
      - record: vm:pmcmod_guest_ipc:ratio_rate5m
        expr: |2
            vm:pmcmod_guest_events:rate5m{event="instructions"}
          / ignoring (event)
            (vm:pmcmod_guest_events:rate5m{event="cycles"} > 1e8)

      - record: vm_llc:pmcmod_guest_misses:rate5m
        expr: |
          rate(pmcmod_vm_llc_misses_total[5m])
          unless on (job, instance)
            increase(pmcmod_exporter_intervals_total{state!="complete"}[5m]) > 0

      # A guest that has just come from another host has its past under its UUID.
      - record: vm:pmcmod_guest_ipc:usual
        expr: |2
            avg_over_time(vm:pmcmod_guest_ipc:ratio_rate5m[1h] offset 30m)
          or
              sgn(vm:pmcmod_guest_ipc:ratio_rate5m{uuid!=""})
            * on (uuid) group_left ()
              avg by (uuid) (avg_over_time(vm:pmcmod_guest_ipc:ratio_rate5m[1h] offset 30m))
      - record: vm:pmcmod_guest_slowed:ipc_kept
        expr: vm:pmcmod_guest_ipc:ratio_rate5m / vm:pmcmod_guest_ipc:usual < 0.8
      - record: vm:pmcmod_guest_misses:rate5m
        expr: sum without (llc) (vm_llc:pmcmod_guest_misses:rate5m)
      # Guests whose misses have doubled, or who are new, and are now ten million a second.
      # That goes by all caches together, since a guest may float over a dozen.
      - record: vm:pmcmod_guest_surging:rate5m
        expr: |
          (vm:pmcmod_guest_misses:rate5m > 1e7)
          unless
            vm:pmcmod_guest_misses:rate5m
          < 2 * avg_over_time(vm:pmcmod_guest_misses:rate5m[1h] offset 30m)
      # A victim misses more too, so in each cache the suspect is the one of those that
      # misses most. It must have a tenth of the misses there.
      - record: vm_llc:pmcmod_guest_suspect:share
        expr: |
          topk by (job, instance, llc) (1,
              (vm_llc:pmcmod_guest_misses:rate5m and ignoring (llc) vm:pmcmod_guest_surging:rate5m)
            / on (job, instance, llc) group_left ()
              sum by (job, instance, llc) (vm_llc:pmcmod_guest_misses:rate5m)
            >= 0.1
          )
      # For each guest and suspect, the share of the guest's misses that are in its caches.
      - record: vm_suspect:pmcmod_guest_exposed:share
        expr: |
          sum without (llc) (
              (
                  (vm_llc:pmcmod_guest_misses:rate5m unless vm_llc:pmcmod_guest_suspect:share)
                / ignoring (llc) group_left ()
                  vm:pmcmod_guest_misses:rate5m
              )
            * on (job, instance, llc) group_left (suspect, suspect_uuid)
              sgn(label_replace(label_replace(vm_llc:pmcmod_guest_suspect:share,
                "suspect", "$1", "vm", "(.*)"), "suspect_uuid", "$1", "uuid", "(.*)"))
          )
      - record: vm:pmcmod_cpu_seconds:rate5m
        expr: sum without (domain) (rate(pmcmod_vm_cpu_seconds_total[5m]))
      - record: vm:pmcmod_halt_poll_seconds:rate5m
        expr: sum without (result) (rate(pmcmod_vm_halt_poll_seconds_total[5m]))
      - alert: PmcmodNoisyNeighbour
        expr: |2
            sgn(vm_suspect:pmcmod_guest_exposed:share >= 0.25)
          * ignoring (suspect, suspect_uuid) group_left ()
            vm:pmcmod_guest_slowed:ipc_kept
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} has slowed while {{ $labels.suspect }} misses more in their cache'
          description: >-
            On {{ $labels.instance }}, the IPC of {{ $labels.vm }} is
            {{ $value | humanizePercentage }} of its usual. Pin the two to different
            last-level caches, or migrate one.
      - alert: PmcmodCpuContention
        expr: |2
            (rate(pmcmod_vm_wait_seconds_total[5m]) >= 0.1)
          / (rate(pmcmod_vm_wait_seconds_total[5m]) + vm:pmcmod_cpu_seconds:rate5m)
          >= 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} waits for a CPU'
          description: >-
            It waits for {{ $value | humanizePercentage }} of the time in which it is ready
            to run. On {{ $labels.instance }}, pmcread explain says who has its CPUs.
      # A busy vhost thread has host time too, but not so many exits.
      - alert: PmcmodExitStorm
        expr: |2
              (
                  sum without (domain) (rate(pmcmod_vm_cpu_seconds_total{domain="host"}[5m]))
                - vm:pmcmod_halt_poll_seconds:rate5m
                >= 0.1
              )
            / (vm:pmcmod_cpu_seconds:rate5m - vm:pmcmod_halt_poll_seconds:rate5m)
            >= 0.25
          and
            sum without (reason) (rate(pmcmod_vm_exits_total{reason!="halt"}[5m])) >= 20000
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} exits too much'
          description: >-
            It spends {{ $value | humanizePercentage }} of its time on the host. See the
            reasons in pmcmod_vm_exits_total, or run pmcread explain on {{ $labels.instance }}.
      # Only a target that has been pmcread, whatever its job is called.
      - alert: PmcmodDown
        expr: up == 0 and on (job, instance) last_over_time(pmcmod_exporter_info[1d])
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: 'The exporter on {{ $labels.instance }} does not answer'
          description: See systemctl status pmcread-serve there.
      - alert: PmcmodNotCounting
        expr: pmcmod_exporter_event_withheld{domain="guest", event=~"cycles|instructions|llc-misses"}
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} cannot count {{ $labels.event }} in guests'
          description: '{{ $labels.reason }}. Run pmcread doctor there.'
      - alert: PmcmodInexact
        expr: rate(pmcmod_vm_inexact_seconds_total[5m]) > 0.9
        for: 1h
        labels:
          severity: info
        annotations:
          summary: 'The counts of {{ $labels.vm }} have been estimates or bounds for an hour'
          description: See the reason in pmcmod_vm_event_inexact.
      - alert: PmcmodStale
        expr: time() - pmcmod_exporter_updated_timestamp_seconds > 120
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: 'The counts of {{ $labels.instance }} stand still'
          description: pmcread serve has stopped, or cannot write its file. See its log.

      - alert: PmcmodLosingCounts
        expr: increase(pmcmod_exporter_intervals_total{state!="complete"}[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} keeps having {{ $labels.state }} intervals'
          description: >-
            For partial ones, raise -m. For void ones, see the reason in
            pmcmod_vm_event_inexact, and run pmcread doctor.
