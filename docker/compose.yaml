# ZooKeeper, two ResourceManagers and two nodes, on one machine. See docs/install.md.
name: heddle

x-daemon: &daemon
  image: heddle
  pull_policy: never
  init: true
  restart: unless-stopped
  depends_on:
    secrets: {condition: service_completed_successfully}
    zookeeper: {condition: service_healthy}

x-manager: &manager
  <<: *daemon
  command: [resourcemanager]
  user: heddle
  volumes:
    - ./yarn-site.xml:/etc/heddle/yarn-site.xml:ro
    - secrets:/etc/heddle/secrets:ro
  healthcheck:
    # A standby is healthy too.
    test: [CMD, curl, -fsS, "http://localhost:8088/healthz"]
    interval: 5s

# A node is root, so that jobs have another account and cannot read the secrets.
x-node: &node
  <<: *daemon
  command: [nodemanager]
  volumes:
    - ./yarn-site.xml:/etc/heddle/yarn-site.xml:ro
    - secrets:/etc/heddle/secrets:ro
    - /var/lib/heddle
  healthcheck:
    test: [CMD, curl, -fsS, "http://localhost:8042/readyz"]
    interval: 5s
    start_period: 30s

services:
  secrets:
    build: {context: .., dockerfile: docker/Dockerfile, target: heddle}
    image: heddle
    pull_policy: build
    entrypoint: [make-secrets]
    network_mode: none
    volumes:
      - secrets:/etc/heddle/secrets

  zookeeper:
    build: {context: .., dockerfile: docker/Dockerfile, target: zookeeper}
    init: true
    restart: unless-stopped
    networks: {cluster: {ipv4_address: 172.30.88.10}}
    volumes:
      - zookeeper:/var/lib/zookeeper
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/2181 && printf srvr >&3 && grep Mode <&3"]
      interval: 5s
      start_period: 30s

  rm1:
    <<: *manager
    hostname: rm1
    networks: {cluster: {ipv4_address: 172.30.88.11}}
    ports: ["127.0.0.1:8088:8088", "127.0.0.1:9099:9099"]

  rm2:
    <<: *manager
    hostname: rm2
    networks: {cluster: {ipv4_address: 172.30.88.12}}
    # A browser is sent to the proxy's port by number, so that must be the same on the host.
    command: [resourcemanager, -D, heddle.resourcemanager.proxy.port=9098]
    ports: ["127.0.0.1:8089:8088", "127.0.0.1:9098:9098"]

  node1:
    <<: *node
    hostname: node1
    networks: {cluster: {ipv4_address: 172.30.88.21}}

  node2:
    <<: *node
    hostname: node2
    networks: {cluster: {ipv4_address: 172.30.88.22}}

# Hosts are trusted by address, so none may change. yarn-site.xml has the same ones.
networks:
  cluster:
    ipam:
      config: [{subnet: 172.30.88.0/24, gateway: 172.30.88.1}]

volumes:
  secrets:
  zookeeper:
