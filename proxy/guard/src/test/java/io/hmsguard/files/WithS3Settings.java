package io.hmsguard.files;

import io.hmsguard.config.ConfigFile;
import io.hmsguard.sandbox.SiteFile;
import io.hmsguard.security.HadoopSite;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Opens file systems as a guard does, from a core-site.xml. */
abstract class WithS3Settings {
    @TempDir
    Path folder;

    private final List<HadoopFileSystems> opened = new ArrayList<>();

    HadoopFileSystems hadoop(Map<String, String> coreSite) throws Exception {
        Path confDir = Files.createTempDirectory(folder, "conf");
        SiteFile.write(confDir.resolve("core-site.xml"), coreSite);
        ConfigFile settings = new ConfigFile(
                confDir.resolve("settings.yaml"), "{metastore: {uris: 'thrift://127.0.0.1'}, hadoop: {conf-dir: .}}");
        HadoopFileSystems hadoop = new HadoopFileSystems(new HadoopSite(new SettingsReader(Map.of())
                .read(settings, SettingsReader.Flags.NONE)
                .relay()));
        opened.add(hadoop);
        return hadoop;
    }

    static Location at(String url) {
        return Location.parse(url).orElseThrow();
    }

    @AfterEach
    void closeFileSystems() throws IOException {
        for (HadoopFileSystems hadoop : opened) {
            hadoop.close();
        }
    }
}
