# One daemon, with TLS and tokens from ./secrets. docs/deploying.md says how to fill that folder.
name: forge

services:
  forge:
    image: forge-beliefs
    pull_policy: build
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    ports:
      # Drop the address to let other machines in.
      - 127.0.0.1:7411:7411
    volumes:
      - data:/var/lib/forge
      # The folder and not its files, so that the daemon sees a token file that an editor has replaced.
      - type: bind
        source: ./secrets
        target: /etc/forge
        read_only: true
    healthcheck:
      # The health port opens once the data folder and the API have.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/7412"]
      interval: 10s
      start_period: 1m
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  data:
