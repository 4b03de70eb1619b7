# Start:   echo "REDIS_PASSWORD=$(openssl rand -hex 24)" > .env && mkdir -p inbox config
#          docker compose up --detach --scale worker=4
# Policy:  docker compose run --rm worker policy apply /config/policy.toml   (best before the first `up`)
# Model:   add the CHARGEWATCH_MODEL* settings to .env, run `up` again, then
#          docker compose run --rm worker reader cascade
# Mapping: add WATCH_FLAGS="--mapping /config/mapping.toml" to .env
# The services run as uid 10001, which must be able to read inbox/ and config/.
name: chargewatch

x-chargewatch: &chargewatch
  build: .
  init: true
  restart: unless-stopped
  env_file: .env # any CHARGEWATCH_* setting
  environment:
    CHARGEWATCH_REDIS_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}@redis:6379/0
  volumes:
    - &data data:/data # holds the pseudonym key, which every service must share
    - &config ./config:/config:ro
  depends_on:
    redis:
      condition: service_healthy

services:
  redis:
    image: redis:7
    restart: unless-stopped
    command: >-
      redis-server --requirepass ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}
      --appendonly yes --appendfsync always --maxmemory-policy noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 150
    volumes:
      - ledger:/data

  worker:
    <<: *chargewatch
    command: worker
    stop_grace_period: 30s
    extra_hosts:
      - host.docker.internal:host-gateway # for a model server on this machine

  board:
    <<: *chargewatch
    command: serve --host 0.0.0.0 # `docker compose logs board` has the link that creates the operator
    ports:
      - "127.0.0.1:9260:9260"

  monitor:
    <<: *chargewatch
    command: monitor

  watch:
    <<: *chargewatch
    command: watch /inbox ${WATCH_FLAGS:-}
    volumes:
      - *data
      - *config
      - ./inbox:/inbox:ro

volumes:
  ledger:
  data:
