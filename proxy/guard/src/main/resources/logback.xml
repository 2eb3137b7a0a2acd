<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <!-- Messages quote clients, who must not be able to start a line or steer a terminal. -->
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %replace(%msg){'[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]', '?'}%n</pattern>
    </encoder>
  </appender>
  <!-- A stalled reader of the log must not stall a client. -->
  <appender name="queued" class="ch.qos.logback.classic.AsyncAppender">
    <appender-ref ref="stderr"/>
    <queueSize>1024</queueSize>
    <neverBlock>true</neverBlock>
  </appender>
  <shutdownHook class="ch.qos.logback.core.hook.DefaultShutdownHook">
    <delay>100 milliseconds</delay>
  </shutdownHook>
  <logger name="io.hmsguard" level="${HMS_GUARD_LOG_LEVEL:-INFO}"/>
  <logger name="com.zaxxer.hikari" level="ERROR"/>
  <logger name="io.javalin" level="OFF"/>
  <logger name="org.apache.hadoop" level="ERROR"/>
  <logger name="org.apache.avro" level="ERROR"/>
  <logger name="org.apache.thrift" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="queued"/>
  </root>
</configuration>
