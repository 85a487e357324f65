# The demo on Postgres, Airflow and a mail catcher. See docs/operating.md.
name: ineq

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 5

services:
  # Makes the database's password on the first start. User 1000 is the Dockerfile's.
  secrets:
    image: postgres:17
    working_dir: /secrets
    command:
      - sh
      - -ec
      - |
        [ -s password ] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > password
        echo "*:*:*:postgres:$$(cat password)" > pgpass
        chmod 600 pgpass
        chown 1000 pgpass
    volumes: [secrets:/secrets]

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD_FILE: /secrets/password
    ports: ["127.0.0.1:${INEQ_POSTGRES_PORT:-5433}:5432"]
    volumes: [postgres:/var/lib/postgresql/data, secrets:/secrets:ro]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      # Over TCP, since the server that sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      start_period: 1m

  mail:
    image: axllent/mailpit:v1.20.4
    restart: unless-stopped
    ports: ["127.0.0.1:8025:8025"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, "http://127.0.0.1:8025/readyz"]

  airflow:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    command:
      - ineq
      - up
      - --all-interfaces
      - --port=8080
      - --postgres=postgresql://postgres@postgres/postgres
      - --smtp=smtp://mail:1025
    environment:
      PGPASSFILE: /secrets/pgpass
      # For `docker compose exec airflow ineq ...`.
      INEQ_CONFIG: /data/ineq-demo/ineq.yaml
      INEQ_WAREHOUSE_URL: postgresql://postgres@postgres/ineq_demo
      INEQ_SMTP_URL: smtp://mail:1025
    ports: ["127.0.0.1:8080:8080"]
    volumes: [airflow:/data, secrets:/secrets:ro]
    depends_on:
      postgres: {condition: service_healthy}
      mail: {condition: service_healthy}
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - |
          import httpx
          parts = httpx.get("http://127.0.0.1:8080/api/v2/monitor/health", trust_env=False).json()
          for part in ("metadatabase", "scheduler", "dag_processor"):
              assert parts[part]["status"] == "healthy", part
      start_period: 5m

volumes:
  airflow:
  postgres:
  secrets:
