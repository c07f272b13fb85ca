# Build from the repository's root: docker build -f deploy/Dockerfile -t streamseg .
FROM python:3.13-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /src
ENV UV_PROJECT_ENVIRONMENT=/opt/streamseg UV_LINK_MODE=copy
COPY pyproject.toml uv.lock README.md ./
RUN uv sync --frozen --no-dev --no-install-project
COPY streamseg streamseg
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.13-slim-bookworm
RUN useradd --uid 10001 --create-home streamseg && install -d -o streamseg /data
COPY --from=build /opt/streamseg /opt/streamseg
# Kernels are compiled for the processor that runs them, so they are cached with the data.
ENV PATH=/opt/streamseg/bin:$PATH \
    NUMBA_CACHE_DIR=/data/kernels \
    STREAMSEG_DATA=/data \
    STREAMSEG_HOST=0.0.0.0
USER 10001
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["streamseg"]
CMD ["demo"]
