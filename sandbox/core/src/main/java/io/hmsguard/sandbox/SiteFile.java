package io.hmsguard.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;

/** Settings in Hadoop's XML form. */
public final class SiteFile {
    private SiteFile() {}

    public static void write(Path file, Map<String, String> settings) throws IOException {
        StringBuilder xml = new StringBuilder("<configuration>\n");
        settings.forEach((name, value) -> xml.append(
                "<property><name>%s</name><value><![CDATA[%s]]></value></property>%n".formatted(name, value)));
        Files.writeString(file, xml.append("</configuration>\n"));
    }

    /** Hadoop's security and file systems may read only core-site.xml, whatever configuration a program has of its own. */
    static void writeCore(Path folder, Map<String, String> settings) throws IOException {
        write(
                folder.resolve("core-site.xml"),
                settings.entrySet().stream()
                        .filter(setting -> setting.getKey().matches("(hadoop|fs)\\..*"))
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
