# For promtool test rules. Each host is calm for 100 minutes, and then something changes.
# A busy guest has 1e9 cycles a second, which is 6e10 for each sample.
rule_files:
  - ../../packaging/monitoring/pmcmod-rules.yml
evaluation_interval: 1m

tests:
  - name: a noisy neighbour, and five hosts that only look so
    interval: 1m
    input_series:
      # The IPC of web halves as hog's misses rise. Both miss more, and both slow down.
      - series: 'pmcmod_vm_events_total{instance="noisy",vm="web",incarnation="1",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="noisy",vm="web",incarnation="1",domain="guest",event="instructions"}'
        values: '0+1.2e11x99 1.2e13+6e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="noisy",vm="web",incarnation="1",llc="0-7"}'
        values: '0+6e7x99 6e9+1.8e8x30'
      - series: 'pmcmod_vm_events_total{instance="noisy",vm="hog",incarnation="2",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="noisy",vm="hog",incarnation="2",domain="guest",event="instructions"}'
        values: '0+6e10x99 6e12+3e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="noisy",vm="hog",incarnation="2",llc="0-7"}'
        values: '0+6e7x99 6e9+3e9x30'
      - series: 'pmcmod_vm_events_total{instance="noisy",vm="calm",incarnation="3",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="noisy",vm="calm",incarnation="3",domain="guest",event="instructions"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="noisy",vm="calm",incarnation="3",llc="0-7"}'
        values: '0+6e6x130'
      # The hog is in a cache that web hardly uses.
      - series: 'pmcmod_vm_events_total{instance="apart",vm="web",incarnation="1",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="apart",vm="web",incarnation="1",domain="guest",event="instructions"}'
        values: '0+1.2e11x99 1.2e13+6e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="apart",vm="web",incarnation="1",llc="0-7"}'
        values: '0+6e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="apart",vm="web",incarnation="1",llc="8-15"}'
        values: '0+60000x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="apart",vm="hog",incarnation="2",llc="8-15"}'
        values: '0+6e7x99 6e9+3e9x30'
      # The hog has always missed that much.
      - series: 'pmcmod_vm_events_total{instance="steady",vm="web",incarnation="1",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="steady",vm="web",incarnation="1",domain="guest",event="instructions"}'
        values: '0+1.2e11x99 1.2e13+6e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="steady",vm="web",incarnation="1",llc="0-7"}'
        values: '0+6e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="steady",vm="hog",incarnation="2",llc="0-7"}'
        values: '0+3e9x130'
      # A guest has slowed itself.
      - series: 'pmcmod_vm_events_total{instance="alone",vm="web",incarnation="1",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="alone",vm="web",incarnation="1",domain="guest",event="instructions"}'
        values: '0+1.2e11x99 1.2e13+6e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="alone",vm="web",incarnation="1",llc="0-7"}'
        values: '0+6e7x99 6e9+3e9x30'
      # The one that slows is nearly idle.
      - series: 'pmcmod_vm_events_total{instance="idle",vm="web",incarnation="1",domain="guest",event="cycles"}'
        values: '0+6e7x130'
      - series: 'pmcmod_vm_events_total{instance="idle",vm="web",incarnation="1",domain="guest",event="instructions"}'
        values: '0+1.2e8x99 1.2e10+6e7x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="idle",vm="web",incarnation="1",llc="0-7"}'
        values: '0+60000x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="idle",vm="hog",incarnation="2",llc="0-7"}'
        values: '0+6e7x99 6e9+3e9x30'
      # Counts are being lost.
      - series: 'pmcmod_vm_events_total{instance="lossy",vm="web",incarnation="1",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="lossy",vm="web",incarnation="1",domain="guest",event="instructions"}'
        values: '0+1.2e11x99 1.2e13+6e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="lossy",vm="web",incarnation="1",llc="0-7"}'
        values: '0+6e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="lossy",vm="hog",incarnation="2",llc="0-7"}'
        values: '0+6e7x99 6e9+3e9x30'
      - series: 'pmcmod_exporter_intervals_total{instance="lossy",state="partial"}'
        values: '0+0x99 1+1x30'
      - series: 'pmcmod_exporter_intervals_total{instance="noisy",state="complete"}'
        values: '0+60x130'
    alert_rule_test:
      - {eval_time: 105m, alertname: PmcmodNoisyNeighbour}
      - eval_time: 120m
        alertname: PmcmodNoisyNeighbour
        exp_alerts:
          - exp_labels:
              {severity: warning, instance: noisy, vm: web, incarnation: "1", llc: 0-7, suspect: hog}
            exp_annotations:
              summary: web has slowed while hog misses more in their cache
              description: >-
                On noisy, the IPC of web is 50% of its usual. Both use the last-level cache
                of CPUs 0-7. Pin one of them elsewhere, or migrate it.
      - eval_time: 120m
        alertname: PmcmodLosingCounts
        exp_alerts:
          - exp_labels: {severity: warning, instance: lossy, state: partial}
            exp_annotations:
              summary: lossy keeps having partial intervals
              description: >-
                For partial ones, raise -m. For void ones, see the reason in
                pmcmod_vm_event_inexact, and run pmcread doctor.

  - name: a neighbour that has only just started
    interval: 1m
    input_series:
      - series: 'pmcmod_vm_events_total{instance="noisy",vm="web",incarnation="1",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="noisy",vm="web",incarnation="1",domain="guest",event="instructions"}'
        values: '0+1.2e11x99 1.2e13+6e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="noisy",vm="web",incarnation="1",llc="0-7"}'
        values: '0+6e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="noisy",vm="hog",incarnation="2",llc="0-7"}'
        values: '_x100 0+3e9x30'
    alert_rule_test:
      - eval_time: 120m
        alertname: PmcmodNoisyNeighbour
        exp_alerts:
          - exp_labels:
              {severity: warning, instance: noisy, vm: web, incarnation: "1", llc: 0-7, suspect: hog}
            exp_annotations:
              summary: web has slowed while hog misses more in their cache
              description: >-
                On noisy, the IPC of web is 50% of its usual. Both use the last-level cache
                of CPUs 0-7. Pin one of them elsewhere, or migrate it.

  - name: a file that is no longer written
    interval: 1m
    input_series:
      - series: 'pmcmod_exporter_updated_timestamp_seconds{instance="well"}'
        values: '0+60x20'
      - series: 'pmcmod_exporter_updated_timestamp_seconds{instance="stuck"}'
        values: '0+60x9 600+0x10'
    alert_rule_test:
      - {eval_time: 12m, alertname: PmcmodStale}
      - eval_time: 16m
        alertname: PmcmodStale
        exp_alerts:
          - exp_labels: {severity: warning, instance: stuck}
            exp_annotations:
              summary: The counts of stuck stand still
              description: pmcread serve has stopped, or cannot write its file. See its log.
