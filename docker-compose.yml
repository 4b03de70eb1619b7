# echo "REDIS_PASSWORD=$(openssl rand -hex 24)" > .env && mkdir -p inbox && docker compose up --scale worker=4
name: chargewatch

x-chargewatch: &chargewatch
  build: .
  restart: unless-stopped
  environment:
    CHARGEWATCH_REDIS_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}@redis:6379/0
  volumes:
    - data:/data # holds the pseudonym key, which every service must share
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
    env_file: .env # CHARGEWATCH_MODEL and its settings, if you use one
    stop_grace_period: 30s

  board:
    <<: *chargewatch
    command: serve --host 0.0.0.0 # `docker compose logs board` has the link that creates the operator
    ports:
      - "127.0.0.1:9260:9260"

  monitor:
    <<: *chargewatch
    command: monitor
    env_file: .env # CHARGEWATCH_ALARM_WEBHOOK and the other alarm settings

  watch:
    <<: *chargewatch
    command: watch /inbox
    volumes:
      - data:/data
      - ./inbox:/inbox:ro

volumes:
  ledger:
  data:
