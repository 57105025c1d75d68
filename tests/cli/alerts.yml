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
              {severity: warning, instance: noisy, vm: web, incarnation: "1", suspect: hog}
            exp_annotations:
              summary: web has slowed while hog misses more in their cache
              description: >-
                On noisy, the IPC of web is 50% of its usual. Pin the two to different
                last-level caches, or migrate one.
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
              {severity: warning, instance: noisy, vm: web, incarnation: "1", suspect: hog}
            exp_annotations:
              summary: web has slowed while hog misses more in their cache
              description: >-
                On noisy, the IPC of web is 50% of its usual. Pin the two to different
                last-level caches, or migrate one.

  - name: guests that float, a small rise beside a steady hog, and a guest that has migrated
    interval: 1m
    input_series:
      # Each of six caches has a sixth of both.
      - series: 'pmcmod_vm_events_total{instance="epyc",vm="web",incarnation="1",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="epyc",vm="web",incarnation="1",domain="guest",event="instructions"}'
        values: '0+1.2e11x99 1.2e13+6e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="web",incarnation="1",llc="0"}'
        values: '0+1e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="hog",incarnation="2",llc="0"}'
        values: '0+1e7x99 1e9+5e8x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="web",incarnation="1",llc="1"}'
        values: '0+1e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="hog",incarnation="2",llc="1"}'
        values: '0+1e7x99 1e9+5e8x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="web",incarnation="1",llc="2"}'
        values: '0+1e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="hog",incarnation="2",llc="2"}'
        values: '0+1e7x99 1e9+5e8x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="web",incarnation="1",llc="3"}'
        values: '0+1e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="hog",incarnation="2",llc="3"}'
        values: '0+1e7x99 1e9+5e8x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="web",incarnation="1",llc="4"}'
        values: '0+1e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="hog",incarnation="2",llc="4"}'
        values: '0+1e7x99 1e9+5e8x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="web",incarnation="1",llc="5"}'
        values: '0+1e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="epyc",vm="hog",incarnation="2",llc="5"}'
        values: '0+1e7x99 1e9+5e8x30'
      # From 0.4 to 1.2 million misses a second, and from 5 to 15, beside a steady 300.
      - series: 'pmcmod_vm_events_total{instance="small",vm="web",incarnation="1",domain="guest",event="cycles"}'
        values: '0+6e10x130'
      - series: 'pmcmod_vm_events_total{instance="small",vm="web",incarnation="1",domain="guest",event="instructions"}'
        values: '0+1.2e11x99 1.2e13+6e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="small",vm="web",incarnation="1",llc="0"}'
        values: '0+6e7x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="small",vm="hog",incarnation="2",llc="0"}'
        values: '0+1.8e10x130'
      - series: 'pmcmod_vm_llc_misses_total{instance="small",vm="meek",incarnation="3",llc="0"}'
        values: '0+2.4e7x99 2.4e9+7.2e7x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="small",vm="mild",incarnation="4",llc="0"}'
        values: '0+3e8x99 3e10+9e8x30'
      # web moves to the host of a new hog.
      - series: 'pmcmod_vm_events_total{instance="old",vm="web",incarnation="1",uuid="u",domain="guest",event="cycles"}'
        values: '0+6e10x99'
      - series: 'pmcmod_vm_events_total{instance="old",vm="web",incarnation="1",uuid="u",domain="guest",event="instructions"}'
        values: '0+1.2e11x99'
      - series: 'pmcmod_vm_events_total{instance="new",vm="web",incarnation="1",uuid="u",domain="guest",event="cycles"}'
        values: '_x100 0+6e10x30'
      - series: 'pmcmod_vm_events_total{instance="new",vm="web",incarnation="1",uuid="u",domain="guest",event="instructions"}'
        values: '_x100 0+6e10x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="new",vm="web",incarnation="1",uuid="u",llc="0"}'
        values: '_x100 0+6e7x30'
      - series: 'pmcmod_vm_llc_misses_total{instance="new",vm="hog",incarnation="2",uuid="h",llc="0"}'
        values: '_x100 0+3e9x30'
    alert_rule_test:
      - eval_time: 120m
        alertname: PmcmodNoisyNeighbour
        exp_alerts:
          - exp_labels:
              {severity: warning, instance: epyc, vm: web, incarnation: "1", suspect: hog}
            exp_annotations:
              summary: web has slowed while hog misses more in their cache
              description: >-
                On epyc, the IPC of web is 50% of its usual. Pin the two to different
                last-level caches, or migrate one.
          - exp_labels:
              {severity: warning, instance: new, vm: web, incarnation: "1", suspect: hog, uuid: u, suspect_uuid: h}
            exp_annotations:
              summary: web has slowed while hog misses more in their cache
              description: >-
                On new, the IPC of web is 50% of its usual. Pin the two to different
                last-level caches, or migrate one.

  - name: waits, exits, and an exporter that tells nothing
    interval: 1m
    input_series:
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="starved",domain="guest"}'
        values: '0+30x80'
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="starved",domain="host"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_wait_seconds_total{instance="hv",vm="starved"}'
        values: '0+30x80'
      - series: 'pmcmod_vm_halt_poll_seconds_total{instance="hv",vm="starved",result="success"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_exits_total{instance="hv",vm="starved",reason="io"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="sleepy",domain="guest"}'
        values: '0+0.6x80'
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="sleepy",domain="host"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_wait_seconds_total{instance="hv",vm="sleepy"}'
        values: '0+0.6x80'
      - series: 'pmcmod_vm_halt_poll_seconds_total{instance="hv",vm="sleepy",result="success"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_exits_total{instance="hv",vm="sleepy",reason="io"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="storm",domain="guest"}'
        values: '0+15x80'
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="storm",domain="host"}'
        values: '0+45x80'
      - series: 'pmcmod_vm_wait_seconds_total{instance="hv",vm="storm"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_halt_poll_seconds_total{instance="hv",vm="storm",result="success"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_exits_total{instance="hv",vm="storm",reason="io"}'
        values: '0+6000000x80'
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="poller",domain="guest"}'
        values: '0+20x80'
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="poller",domain="host"}'
        values: '0+40x80'
      - series: 'pmcmod_vm_wait_seconds_total{instance="hv",vm="poller"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_halt_poll_seconds_total{instance="hv",vm="poller",result="success"}'
        values: '0+38x80'
      - series: 'pmcmod_vm_exits_total{instance="hv",vm="poller",reason="halt"}'
        values: '0+3000000x80'
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="vhost",domain="guest"}'
        values: '0+30x80'
      - series: 'pmcmod_vm_cpu_seconds_total{instance="hv",vm="vhost",domain="host"}'
        values: '0+30x80'
      - series: 'pmcmod_vm_wait_seconds_total{instance="hv",vm="vhost"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_halt_poll_seconds_total{instance="hv",vm="vhost",result="success"}'
        values: '0+0x80'
      - series: 'pmcmod_vm_exits_total{instance="hv",vm="vhost",reason="irq"}'
        values: '0+300000x80'
      - series: 'pmcmod_vm_inexact_seconds_total{instance="hv",vm="starved"}'
        values: '0 0 2x78'
      - series: 'pmcmod_vm_inexact_seconds_total{instance="hv",vm="storm"}'
        values: '0+60x80'
      - series: 'up{job="j",instance="dead"}'
        values: '1x9 0x20'
      - series: 'pmcmod_exporter_info{job="j",instance="dead"}'
        values: '1x9'
      - series: 'up{job="other",instance="db"}'
        values: '0x30'
      - series: 'pmcmod_exporter_event_withheld{instance="hv",domain="guest",event="cycles",reason="no PMU"}'
        values: '1x30'
      - series: 'pmcmod_exporter_event_withheld{instance="hv2",domain="host",event="llc-misses",reason="none is spare"}'
        values: '1x30'
    alert_rule_test:
      - eval_time: 20m
        alertname: PmcmodCpuContention
        exp_alerts:
          - exp_labels: {severity: warning, instance: hv, vm: starved}
            exp_annotations:
              summary: starved waits for a CPU
              description: It waits for 50% of the time in which it is ready to run. On hv, pmcread explain says who has its CPUs.
      - eval_time: 20m
        alertname: PmcmodExitStorm
        exp_alerts:
          - exp_labels: {severity: warning, instance: hv, vm: storm}
            exp_annotations:
              summary: storm exits too much
              description: It spends 75% of its time on the host. See the reasons in pmcmod_vm_exits_total, or run pmcread explain on hv.
      - eval_time: 20m
        alertname: PmcmodDown
        exp_alerts:
          - exp_labels: {severity: warning, job: j, instance: dead}
            exp_annotations:
              summary: The exporter on dead does not answer
              description: See systemctl status pmcread-serve there.
      - eval_time: 20m
        alertname: PmcmodNotCounting
        exp_alerts:
          - exp_labels: {severity: warning, instance: hv, domain: guest, event: cycles, reason: no PMU}
            exp_annotations:
              summary: hv cannot count cycles in guests
              description: no PMU. Run pmcread doctor there.
      - eval_time: 70m
        alertname: PmcmodInexact
        exp_alerts:
          - exp_labels: {severity: info, instance: hv, vm: storm}
            exp_annotations:
              summary: The counts of storm have been estimates or bounds for an hour
              description: See the reason in pmcmod_vm_event_inexact.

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
