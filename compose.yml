# Two replicas in Socket Mode, and their PostgreSQL. Put the tokens and a POSTGRES_PASSWORD of letters and digits in .env.
services:
  bot:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 15s
    env_file: .env
    environment:
      FOOTNOTE_DATABASE_URL: postgresql://footnote:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@database/footnote
    deploy:
      replicas: 2
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: footnote
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "footnote"]
      interval: 5s
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  database:
