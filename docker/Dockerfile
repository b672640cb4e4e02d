# From the project's root: docker build -f docker/Dockerfile -t mcgd:0.1.0 .
FROM maven:3.10.0-eclipse-temurin-25-noble AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --quiet -Dquick -Dmaven.test.skip package \
    && mkdir /opt/mcgd \
    && tar -xzf target/mcgd-*.tar.gz --strip-components=1 -C /opt/mcgd

FROM eclipse-temurin:25.0.5_8-jre-noble
COPY --from=build /opt/mcgd /opt/mcgd
RUN /opt/mcgd/bin/mcgd-prepare
COPY --chmod=755 docker/healthcheck /opt/mcgd/bin/healthcheck
# A port bound to loopback is unreachable from outside the container. The port mapping controls its exposure.
ENV PATH=/opt/mcgd/bin:$PATH \
    JAVA_OPTS=-XX:MaxRAMPercentage=70 \
    MCGD_HOST=0.0.0.0
USER 10001:10001
WORKDIR /tmp
EXPOSE 9464 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["healthcheck"]
ENTRYPOINT ["mcgd"]
# demo reads no MCGD_* variables.
CMD ["demo", "--host", "0.0.0.0"]
