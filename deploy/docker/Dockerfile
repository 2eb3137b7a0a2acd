# In an unpacked release: docker build -f deploy/docker/Dockerfile -t hms-guard:0.1.0 .
FROM eclipse-temurin:17-jre
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin hms-guard \
    && install -d -o hms-guard -g hms-guard -m 700 /var/lib/hms-guard
COPY bin /opt/hms-guard/bin
COPY lib /opt/hms-guard/lib
COPY LICENSE /opt/hms-guard/
ENV PATH=/opt/hms-guard/bin:$PATH JAVA_OPTS=-XX:MaxRAMPercentage=50
USER 10001:10001
WORKDIR /var/lib/hms-guard
VOLUME /var/lib/hms-guard
EXPOSE 9084 9085
ENTRYPOINT ["hms-guard"]
CMD ["serve", "--config", "/etc/hms-guard/settings.yaml", "--state-dir", "/var/lib/hms-guard"]
