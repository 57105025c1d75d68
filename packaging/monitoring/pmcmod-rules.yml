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

      # Guests whose IPC has fallen by a fifth, in each cache that has a quarter of their misses.
      - record: vm_llc:pmcmod_guest_slowed:ipc_kept
        expr: |2
            (
                vm:pmcmod_guest_ipc:ratio_rate5m
              / avg_over_time(vm:pmcmod_guest_ipc:ratio_rate5m[1h] offset 30m)
              < 0.8
            )
          * ignoring (llc) group_right ()
            sgn(
                vm_llc:pmcmod_guest_misses:rate5m
              / ignoring (llc) group_left ()
                sum without (llc) (vm_llc:pmcmod_guest_misses:rate5m)
              >= 0.25
            )

      # Guests whose misses in a cache have doubled, or who are new to it, and are now
      # at least a million a second.
      - record: vm_llc:pmcmod_guest_surging:rate5m
        expr: |
          (vm_llc:pmcmod_guest_misses:rate5m > 1e6)
          unless
            vm_llc:pmcmod_guest_misses:rate5m
          < 2 * avg_over_time(vm_llc:pmcmod_guest_misses:rate5m[1h] offset 30m)

      # A victim misses more too, so the suspect is the guest that surges most. Its own
      # IPC may well fall, but it is not its own neighbour.
      - alert: PmcmodNoisyNeighbour
        expr: |2
            (
              vm_llc:pmcmod_guest_slowed:ipc_kept
              unless topk by (job, instance, llc) (1, vm_llc:pmcmod_guest_surging:rate5m)
            )
          * on (job, instance, llc) group_left (suspect)
            sgn(label_replace(
              topk by (job, instance, llc) (1, vm_llc:pmcmod_guest_surging:rate5m),
              "suspect", "$1", "vm", "(.*)"
            ))
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} has slowed while {{ $labels.suspect }} misses more in their cache'
          description: >-
            On {{ $labels.instance }}, the IPC of {{ $labels.vm }} is
            {{ $value | humanizePercentage }} of its usual. Both use the last-level cache
            of CPUs {{ $labels.llc }}. Pin one of them elsewhere, or migrate it.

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
