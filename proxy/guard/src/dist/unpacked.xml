<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>unpacked</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <componentDescriptors>
    <componentDescriptor>src/dist/contents.xml</componentDescriptor>
  </componentDescriptors>
</assembly>
