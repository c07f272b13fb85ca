# Redis, the three roles and Prometheus, on the demo's footage. See docs/deployment.md.
name: streamseg

x-role: &role
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  stop_grace_period: 20s
  environment:
    STREAMSEG_CONFIG: /data/demo/streamseg.yaml
    STREAMSEG_REDIS: redis://redis:6379/0
    STREAMSEG_PORT: "8080"
  volumes:
    - data:/data
  depends_on:
    footage:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  healthcheck:
    test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8080/healthz')"]
    interval: 15s

services:
  redis:
    image: redis:7.4-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

  footage:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    command: [demo, --render-only]
    volumes:
      - data:/data

  stream:
    <<: *role
    command: [worker, stream]

  cluster:
    <<: *role
    command: [worker, cluster]

  serve:
    <<: *role
    command: [serve]
    ports:
      - 127.0.0.1:8080:8080

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:9090:9090

volumes:
  data:
  prometheus:
  redis:
