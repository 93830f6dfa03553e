FROM python:3.13-slim

COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt "/src[cluster,fast,parquet,pretrained]" \
    && { python -m shiftlab.kernels --all || true; } \
    && useradd --create-home --uid 10001 shiftlab \
    && install -d -m 700 -o shiftlab -g shiftlab /data

USER 10001
WORKDIR /home/shiftlab
ENV SHIFTLAB_HOST=0.0.0.0 SHIFTLAB_PORT=8000 SHIFTLAB_DATA_DIR=/data SHIFTLAB_NO_BROWSER=1
VOLUME /data
EXPOSE 8000

HEALTHCHECK --start-period=30s CMD ["python", "-c", \
    "import httpx, os; httpx.get(f\"http://127.0.0.1:{os.environ['SHIFTLAB_PORT']}/healthz\", trust_env=False).raise_for_status()"]
CMD ["shiftlab", "serve"]
