# Prometheus rules for one cluster. Scrape /metrics on every ResourceManager.
groups:
  - name: heddle
    rules:
      - alert: HeddleHasNoLeader
        expr: absent(heddle_active == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No ResourceManager is active."
      - alert: HeddleStoreFails
        expr: heddle_store_failing == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Writes to the store fail, so no job is accepted. See the ResourceManager's log."
      - alert: HeddleNodesAreOut
        expr: heddle_nodes{state=~"lost|unhealthy"} > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes are {{ $labels.state }}. `heddle node list` says why."
      - alert: HeddleStandstill
        expr: heddle_standstill_applications > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Applications wait for each other's room. `heddle why` names them."
      - alert: HeddleGrantsNothing
        expr: heddle_pending_containers > 0 and increase(heddle_grants_total[30m]) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Containers are wanted, and none has been granted for an hour."
