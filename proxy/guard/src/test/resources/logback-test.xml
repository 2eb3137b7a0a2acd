<!-- Silent: tests that care about the log attach their own appender. -->
<configuration>
  <logger name="io.hmsguard" level="INFO"/>
  <root level="OFF"/>
</configuration>
