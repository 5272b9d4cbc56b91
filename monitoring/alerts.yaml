# Prometheus alerting rules for one Atoll fleet. docs/monitoring.md has a runbook entry for each.
groups:
  - name: atoll
    rules:
      - alert: AtollNoLeader
        expr: absent(atoll_manager_leading == 1)
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "No Atoll manager leads, so nothing is placed or failed over."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollnoleader
      - alert: AtollMemberDown
        expr: max by (cluster) (atoll_member_healthy) == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "The member {{ $labels.cluster }} is down."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollmemberdown
      - alert: AtollMostMembersDown
        expr: avg(max by (cluster) (atoll_member_healthy)) < 0.5
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "More than half of the members are down."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollmostmembersdown
      - alert: AtollMemberProbesFailing
        expr: sum by (cluster) (increase(atoll_member_probe_failures_total[10m])) > 3 and on (cluster) atoll_member_healthy == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Probes of {{ $labels.cluster }} keep failing, though it counts as healthy."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollmemberprobesfailing
      - alert: AtollMemberNearlyFull
        expr: max by (cluster, resource) (atoll_member_allocated{resource=~"cpu|memory"} / atoll_member_allocatable) > 0.9
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "Over 90% of the {{ $labels.resource }} of {{ $labels.cluster }} is requested."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollmembernearlyfull
      - alert: AtollReplicasUnplaced
        expr: max(atoll_scheduler_unplaced_replicas) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} replicas have no cluster."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollreplicasunplaced
      - alert: AtollReplicasStranded
        expr: max(atoll_scheduler_stranded_replicas) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} replicas ought to move, and have nowhere to go."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollreplicasstranded
      - alert: AtollReplicasPreempted
        expr: sum(increase(atoll_scheduler_preempted_replicas_total[15m])) > 0
        labels:
          severity: info
        annotations:
          summary: "Replicas were preempted for more urgent work."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollreplicaspreempted
      - alert: AtollSchedulingSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(atoll_scheduler_latency_seconds_bucket[5m]))) > 10 or min(min_over_time(atoll_scheduler_queue_depth[5m])) > 100
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Changes wait long for the scheduler."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollschedulingslow
      - alert: AtollDeliverySlow
        expr: histogram_quantile(0.99, sum by (cluster, le) (rate(atoll_delivery_latency_seconds_bucket[5m]))) > 30
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Decisions take over 30 s to reach {{ $labels.cluster }}."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atolldeliveryslow
      - alert: AtollDeliveryFailing
        expr: sum by (cluster) (rate(atoll_delivery_writes_total{result="error", verb!="evict"}[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Writes to {{ $labels.cluster }} keep failing."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atolldeliveryfailing
      - alert: AtollRebalanceRolledBack
        expr: sum(increase(atoll_rebalance_phases_total{phase="RolledBack"}[30m])) > 0
        labels:
          severity: info
        annotations:
          summary: "A rebalancing step was rolled back."
          runbook_url: https://github.com/atoll-fleet/atoll/blob/main/docs/monitoring.md#atollrebalancerolledback
