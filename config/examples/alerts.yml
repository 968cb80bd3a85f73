# Prometheus alert rules for Cistern. docs/reference/metrics.md shows the scrape job that they assume.
groups:
  - name: cistern
    rules:
      - alert: CisternDown
        expr: up{job="cistern"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Cistern on {{ $labels.instance }} is not responding"}
      - alert: CisternStoreFailed
        expr: cistern_store_state{state="FAILED"} == 1
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.store }} has failed; cdc:status gives the remedy"}
      - alert: CisternStoreNotCapturing
        expr: cistern_store_state{state="RUNNING"} == 0 unless ignoring (state) cistern_store_state{state="STOPPED"} == 1
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.store }} has not run for 10 minutes, while its source's log expires or piles up"}
      - alert: CisternStoreLagging
        expr: cistern_store_lag_seconds > 300
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.store }} is {{ $value | humanizeDuration }} behind its source"}
      - alert: CisternStoreWarns
        expr: cistern_store_warnings > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.store }} has a warning; cdc:status shows it"}
      - alert: CisternSinkNotDelivering
        expr: cistern_sink_state{state="RUNNING"} == 0 unless ignoring (state) cistern_sink_state{state="STOPPED"} == 1
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "The sink {{ $labels.sink }} has not run for 10 minutes; cdc:sinks gives the remedy"}
      - alert: CisternSinkRepairing
        expr: cistern_sink_repairing_tables > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Tables of the sink {{ $labels.sink }} have differed from their source for an hour; cdc:sinks names them"}
      - alert: CisternSinkWarns
        expr: cistern_sink_warnings > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The sink {{ $labels.sink }} has a warning; cdc:sinks shows it"}
      - alert: CisternCopyDiffers
        expr: cistern_comparison_differences > 0
        labels: {severity: warning}
        annotations: {summary: "The copy {{ $labels.sink }} differs from its source; cdc:compare --repair fixes it"}
      - alert: CisternDiskFilling
        expr: predict_linear(cistern_store_disk_free_bytes[1h], 6 * 3600) < 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The disk of {{ $labels.store }} will be full within six hours"}
      - alert: CisternConsumerLagging
        expr: cistern_consumer_lag_seconds > 3600
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.consumer }} is {{ $value | humanizeDuration }} behind {{ $labels.store }}"}
      - alert: CisternConsumerOvertaken
        expr: cistern_consumer_overtaken == 1
        labels: {severity: critical}
        annotations: {summary: "Retention has removed records of {{ $labels.store }} that {{ $labels.consumer }} had not read"}
      - alert: CisternSlotHoldsWal
        expr: cistern_source_retained_wal_bytes > 10e9
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The slot of {{ $labels.store }} holds {{ $value | humanize1024 }}B of WAL"}
      - alert: CisternMemberNotUp
        expr: cistern_member_state{state="UP"} == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The member {{ $labels.member }} is down or still joining, so the loss of another may stop capture"}
      - alert: CisternReplicaLagging
        expr: cistern_replica_lag_records > 1e6
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The copy of {{ $labels.store }} on {{ $labels.member }} is {{ $value | humanize }} records behind"}
      - alert: CisternReplicaError
        expr: cistern_replica_error == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.member }} could not take over {{ $labels.store }}; cdc:cluster gives the remedy"}
