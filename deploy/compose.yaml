# One machine. Set OWNER_PASSWORD, SERVICE_PASSWORD and FAIRNESS_PASSWORD, in letters and digits.
name: lendglass

x-lendglass: &lendglass
  build: ..
  image: lendglass:0.1.0
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

services:
  postgres:
    image: postgres:17
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_DB: lendglass
      POSTGRES_USER: owner
      POSTGRES_PASSWORD: ${OWNER_PASSWORD:?}
      POSTGRES_INITDB_ARGS: --data-checksums
      SERVICE_PASSWORD: ${SERVICE_PASSWORD:?}
      FAIRNESS_PASSWORD: ${FAIRNESS_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
      - ./roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, owner, -d, lendglass]
      interval: 2s
      retries: 30
    shm_size: 256m
    restart: unless-stopped

  migrate:
    <<: *lendglass
    command: [migrate]
    environment:
      LENDGLASS_DATABASE_URL: postgresql://owner:${OWNER_PASSWORD:?}@postgres/lendglass
    depends_on:
      postgres: { condition: service_healthy }

  service:
    <<: *lendglass
    environment:
      LENDGLASS_DATABASE_URL: postgresql://lendglass_service:${SERVICE_PASSWORD:?}@postgres/lendglass
      LENDGLASS_FAIRNESS_DATABASE_URL: postgresql://lendglass_fairness:${FAIRNESS_PASSWORD:?}@postgres/lendglass
      OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["keys:/data"]
    depends_on:
      migrate: { condition: service_completed_successfully }
      collector: { condition: service_started }
    stop_grace_period: 40s
    restart: unless-stopped

  collector:
    image: otel/opentelemetry-collector:0.120.0
    volumes: ["./collector.yaml:/etc/otelcol/config.yaml:ro"]
    ports: ["127.0.0.1:9464:9464"]
    restart: unless-stopped

volumes:
  database:
  keys:
