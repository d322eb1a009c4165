# From the repository's root: docker build -f docker/Dockerfile -t heddle .

FROM debian:12-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends make
WORKDIR /source
COPY . .
RUN make clean deb

# For compose.yaml.
FROM debian:12-slim AS zookeeper
# Java's package fails without this folder, which a slim image may lack.
RUN mkdir -p /usr/share/man/man1 \
 && apt-get update \
 && apt-get install --yes --no-install-recommends default-jre-headless libzookeeper-java \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system zookeeper \
 && install -d -o zookeeper -g zookeeper /var/lib/zookeeper
USER zookeeper
ENTRYPOINT ["java", "-Xmx512m", "-Dzookeeper.admin.enableServer=false", \
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", \
            "-cp", "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar", \
            "org.apache.zookeeper.server.ZooKeeperServerMain", "2181", "/var/lib/zookeeper", "2000"]

FROM debian:12-slim AS heddle
COPY --from=build /source/build/heddle_*.deb /tmp/
# The package makes a credential. Whoever had the image would share it, so it goes in the same layer.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl /tmp/heddle_*.deb \
 && rm -rf /etc/heddle/secrets/heddle.pem /tmp/heddle_*.deb /var/lib/apt/lists/* \
 && useradd --uid 1000 --create-home jobs
COPY docker/make-secrets /usr/local/bin/
ENV HADOOP_CONF_DIR=/etc/heddle
ENTRYPOINT ["heddle"]
CMD ["--help"]
