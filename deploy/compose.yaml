# First: docker compose run --rm nightbell init
# Then:  docker compose up -d
services:
  nightbell:
    build:
      context: ..
      dockerfile: deploy/Containerfile
    restart: unless-stopped
    init: true
    stop_grace_period: 60s
    # A model server on the host's loopback is reached, and the pages are served there and nowhere else.
    network_mode: host
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # Bubblewrap needs these three to make its namespaces and mount /proc. Without them there is no sandbox.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    volumes:
      - home:/home/nightbell
      # A workspace:
      # - ~/src/app:/workspaces/app

volumes:
  home:
