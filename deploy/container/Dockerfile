# From the top of a checkout: docker build --file deploy/container/Dockerfile --tag forge-beliefs .
FROM debian:12-slim AS build
WORKDIR /src
# Alone at first, so that a change to the sources does not install the compiler again.
COPY deploy/install-packages.sh deploy/
RUN deploy/install-packages.sh package
COPY . .
RUN deploy/package.sh deb

FROM debian:12-slim
RUN --mount=from=build,source=/src/build,target=/mnt \
    apt-get update \
    && apt-get install --yes --no-install-recommends /mnt/forge-beliefs_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 forge-server \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/forge --shell /usr/sbin/nologin forge-server \
    && install --directory --owner 10001 --group 10001 --mode 700 /var/lib/forge
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
VOLUME /var/lib/forge
EXPOSE 7411
ENTRYPOINT ["forge-server"]
CMD ["--data-dir=/var/lib/forge/data", "--listen=0.0.0.0:7411", "--health-listen=127.0.0.1:7412", \
     "--tls-cert=/etc/forge/cert.pem", "--tls-key=/etc/forge/key.pem", "--tokens=/etc/forge/tokens"]
