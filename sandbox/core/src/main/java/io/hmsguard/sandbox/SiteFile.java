package io.hmsguard.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Settings in Hadoop's XML form. */
final class SiteFile {
    private SiteFile() {}

    static void write(Path file, Map<String, String> settings) throws IOException {
        StringBuilder xml = new StringBuilder("<configuration>\n");
        settings.forEach((name, value) -> xml.append(
                "<property><name>%s</name><value><![CDATA[%s]]></value></property>%n".formatted(name, value)));
        Files.writeString(file, xml.append("</configuration>\n"));
    }
}
