FROM python:3.13-slim

WORKDIR /usr/src/footnote
COPY pyproject.toml constraints.txt manifest.yml README.md LICENSE ./
COPY bot bot
RUN pip install --no-cache-dir --constraint constraints.txt .
RUN useradd --create-home --uid 10001 footnote && install -d -o footnote -m 700 /data

USER 10001
WORKDIR /home/footnote
# The SQLite store goes to /data/footnote, unless FOOTNOTE_DATABASE_URL names another.
ENV XDG_DATA_HOME=/data FOOTNOTE_PORT=3000
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ[\"FOOTNOTE_PORT\"]}/healthz', timeout=10)"]
CMD ["footnote", "serve"]
