# Three daemons on one PostgreSQL, on one machine, to try failover. docs/deploying.md says what it needs.

x-daemon: &daemon
  image: forge-beliefs
  pull_policy: never
  command:
    - --store=postgresql://
    - --listen=0.0.0.0:7411
    - --peer-listen=0.0.0.0:7413
    - --health-listen=127.0.0.1:7412
    - --tls-cert=/etc/forge/cert.pem
    - --tls-key=/etc/forge/key.pem
    - --tokens=/etc/forge/tokens
  environment:
    PGHOST: database
    PGUSER: forge
    PGPASSWORD: ${FORGE_DATABASE_PASSWORD:?}
  depends_on:
    database:
      condition: service_healthy
  volumes:
    - type: bind
      source: ./secrets
      target: /etc/forge
      read_only: true
  healthcheck:
    test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/7412"]
    interval: 10s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  forge-1:
    <<: *daemon
    ports: ["127.0.0.1:7401:7411"]
  forge-2:
    <<: *daemon
    ports: ["127.0.0.1:7402:7411"]
  forge-3:
    <<: *daemon
    ports: ["127.0.0.1:7403:7411"]
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: forge
      POSTGRES_PASSWORD: ${FORGE_DATABASE_PASSWORD:?}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP, since the image first runs a server on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=forge]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
