FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY shared shared
COPY server server
COPY client client
COPY migrations migrations
RUN python -m venv /opt/neatrumble \
    && /opt/neatrumble/bin/pip install --no-cache-dir -c constraints.txt ".[postgres,cluster,lab]"

FROM python:3.13-slim
COPY --from=build /opt/neatrumble /opt/neatrumble
# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --create-home neatrumble && install -d -o neatrumble /keys
ENV PATH=/opt/neatrumble/bin:$PATH PYTHONUNBUFFERED=1
USER neatrumble
WORKDIR /home/neatrumble
VOLUME /home/neatrumble
EXPOSE 7447
CMD ["neatrumble-server", "run", "--host", "0.0.0.0", "--port", "7447", "--no-discovery"]
