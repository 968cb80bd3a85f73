# Build the archive first, and then the image:
#
#   mvn -q -DskipTests package && docker build -t cistern karaf-distribution

FROM eclipse-temurin:21-jre AS archive
COPY target/cistern-*.tar.gz /cistern.tar.gz
RUN mkdir /opt/cistern \
    && tar xzf /cistern.tar.gz --strip-components=1 --no-same-owner -C /opt/cistern \
    && chmod -R a+rX,go-w /opt/cistern

FROM eclipse-temurin:21-jre
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/cistern cistern
COPY --from=archive /opt/cistern /opt/cistern

ENV CISTERN_BASE=/var/lib/cistern
ENV CISTERN_BIND=0.0.0.0
ENV PATH=/opt/cistern/bin:$PATH
USER 10001
VOLUME /var/lib/cistern
EXPOSE 8181
HEALTHCHECK --interval=10s --start-period=2m CMD ["sh", "-c", "curl -fs http://127.0.0.1:${CISTERN_HTTP_PORT:-8181}/health"]
ENTRYPOINT ["/opt/cistern/bin/container"]
