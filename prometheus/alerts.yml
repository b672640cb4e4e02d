# Each alert aggregates over the instances of one mcgd job. docs/runbook.md has the remediation steps.
groups:
  - name: mcgd
    rules:
      - record: name_outcome:mcgd_samples:rate5m
        expr: sum by (name, outcome) (rate(mcgd_samples_total[5m]) * on (job, instance) group_left (name) mcgd_job_info)
      # A comparison drops NaN, which stands for unknown.
      - record: name:mcgd_consumer_lag_offsets:sum
        expr: sum by (name) ((mcgd_consumer_lag_offsets >= 0) * on (job, instance) group_left (name) mcgd_job_info)
      - record: name:mcgd_served_beats_baselines:avg
        expr: avg by (name) ((mcgd_beats_baselines{model="served"} >= 0) * on (job, instance) group_left (name) mcgd_job_info)

      - alert: McgdDiverged
        expr: max by (name) (mcgd_verdict{verdict="diverged"} * on (job, instance) group_left (name) mcgd_job_info) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Job {{ $labels.name }} has diverged; consumers keep its last valid model.
          runbook: docs/runbook.md#mcgddiverged

      - alert: McgdDrifting
        expr: sum by (name) (increase(mcgd_drift_events_total[15m]) * on (job, instance) group_left (name) mcgd_job_info) > 0
        labels: {severity: info}
        annotations:
          summary: Job {{ $labels.name }} has detected drift in the last 15 minutes.
          runbook: docs/runbook.md#mcgddrifting

      - alert: McgdNothingLearned
        expr: |
          sum by (name) (name_outcome:mcgd_samples:rate5m) > 0
          unless sum by (name) (name_outcome:mcgd_samples:rate5m{outcome="trained"}) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Job {{ $labels.name }} reads records but trains on none.
          runbook: docs/runbook.md#mcgdnothinglearned

      - alert: McgdInputSilent
        expr: min by (name) (mcgd_last_record_age_seconds * on (job, instance) group_left (name) mcgd_job_info) > 600
        labels: {severity: warning}
        annotations:
          summary: Job {{ $labels.name }} has read no record for {{ $value | humanizeDuration }}.
          runbook: docs/runbook.md#mcgdinputsilent

      - alert: McgdLagGrowing
        expr: |
          name:mcgd_consumer_lag_offsets:sum > 60 * sum by (name) (name_outcome:mcgd_samples:rate5m)
          and deriv(name:mcgd_consumer_lag_offsets:sum[15m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Job {{ $labels.name }} is {{ $value | humanize }} offsets behind, and its consumer lag is growing.
          runbook: docs/runbook.md#mcgdlaggrowing

      - alert: McgdRejectsHigh
        expr: |
          sum by (name) (name_outcome:mcgd_samples:rate5m{outcome="rejected"})
          / sum by (name) (name_outcome:mcgd_samples:rate5m) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Job {{ $labels.name }} rejects {{ $value | humanizePercentage }} of its samples.
          runbook: docs/runbook.md#mcgdrejectshigh

      - alert: McgdSnapshotStale
        expr: |
          sum by (name) (name_outcome:mcgd_samples:rate5m{outcome="trained"}) > 0 and name:mcgd_consumer_lag_offsets:sum
          unless min by (name) (mcgd_snapshot_age_seconds * on (job, instance) group_left (name) mcgd_job_info) < 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Job {{ $labels.name }} is training but publishes no snapshot.
          runbook: docs/runbook.md#mcgdsnapshotstale

      - alert: McgdNoBetterThanBaseline
        expr: avg_over_time(name:mcgd_served_beats_baselines:avg[15m]) < 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The served model of job {{ $labels.name }} beats the baselines only {{ $value | humanizePercentage }} of the time.
          runbook: docs/runbook.md#mcgdnobetterthanbaseline

      - alert: McgdNotReady
        expr: min by (name) (mcgd_ready * on (job, instance) group_left (name) mcgd_job_info) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An instance of job {{ $labels.name }} is not ready; its /readyz gives the reason.
          runbook: docs/runbook.md#mcgdnotready

      - alert: McgdGone
        expr: |
          max by (name) (max_over_time(mcgd_job_info[1h]) and on (job, instance) max_over_time(mcgd_ready[1h]))
          unless max by (name) (mcgd_job_info and on (job, instance) mcgd_ready)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No instance of job {{ $labels.name }} responds to scrapes.
          runbook: docs/runbook.md#mcgdgone
