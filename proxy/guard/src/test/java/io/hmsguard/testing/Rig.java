package io.hmsguard.testing;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ticker;
import io.hmsguard.cli.Features;
import io.hmsguard.cli.Guard;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Scratch;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.settings.Settings;
import io.hmsguard.settings.SettingsReader;
import io.hmsguard.store.AdminToken;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;

/** A whole guard in this JVM, on a manual clock, with a tap between it and a real or scripted metastore. */
public final class Rig implements AutoCloseable {
    public static final String TOKEN = "a-token-for-these-tests";

    public final ManualClock clock = new ManualClock();
    public final Tap tap;
    public AdminClient admin;

    private final Scratch folder = Scratch.create("test");
    private final List<Client> clients = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int metastorePort;
    private final boolean systemClock;
    private ScriptedMetastore ownMetastore;
    private Guard guard;

    /** With these keys under {@code partitions}, in YAML's flow style. */
    public Rig(String partitions) throws Exception {
        this(Metastores.hive4(), partitions, "");
    }

    /** The settings are further top-level keys, and may replace {@code admin} and {@code metastore}. The file {@code token} exists. */
    public Rig(Metastore metastore, String partitions, String settings) throws Exception {
        this(metastore.port(), partitions, settings, false);
    }

    /** The caller closes the metastore. */
    public Rig(ScriptedMetastore metastore, String partitions, String settings) throws Exception {
        this(metastore.port(), partitions, settings, false);
    }

    public static Rig scripted(String partitions) throws Exception {
        return scripted(partitions, "");
    }

    /** Starts a scripted metastore with the tables of {@link Metastores}, and closes it with the guard. */
    public static Rig scripted(String partitions, String settings) throws Exception {
        ScriptedMetastore metastore = Metastores.scripted();
        Rig rig = new Rig(metastore, partitions, settings);
        rig.ownMetastore = metastore;
        return rig;
    }

    /** Only a rig from {@link #scripted} has a catalog. */
    public InMemoryCatalog catalog() {
        return ownMetastore.catalog;
    }

    /** For tests in which files' own times matter. */
    public static Rig onSystemClock(String settings) throws Exception {
        return new Rig(Metastores.hive4().port(), "", settings, true);
    }

    public static Rig onSystemClock(ScriptedMetastore metastore, String settings) throws Exception {
        return new Rig(metastore.port(), "", settings, true);
    }

    private Rig(int metastorePort, String partitions, String settings, boolean systemClock) throws Exception {
        this.systemClock = systemClock;
        this.metastorePort = metastorePort;
        tap = new Tap(metastorePort);
        Files.writeString(path("policy.yaml"), withPartitions(partitions));
        Files.writeString(path("token"), TOKEN + "\n");
        Files.writeString(
                path("settings.yaml"),
                String.join(
                        "\n",
                        "listen: 127.0.0.1:0",
                        "policy: policy.yaml",
                        settings.contains("metastore:") ? "" : "metastore: {uris: '" + Loopback.uri(tap.port()) + "'}",
                        settings.contains("admin:") ? "" : "admin: {listen: 127.0.0.1:0}",
                        settings.contains("database:") ? "" : Databases.settingForThisClass(),
                        settings));
        start();
    }

    /** A new guard on the same state and policy, and on other ports. */
    public void start() throws ConfigException, IOException {
        guard = new Guard(
                settings(), systemClock ? InstantSource.system() : clock, systemClock ? Ticker.systemTicker() : clock);
        guard.start();
        admin = new AdminClient("http://127.0.0.1:" + guard.adminPort());
        if (Databases.isPostgresForThisClass()) {
            eventually(() -> assertThat(admin.metric("watcher", "Authorization", "Bearer " + TOKEN))
                    .isOne());
        }
    }

    public void stop() {
        guard.close();
    }

    public void restart() throws ConfigException, IOException {
        stop();
        start();
    }

    /** Holds up every change to the state store until closed. */
    public AutoCloseable lockStore() throws ConfigException {
        return Databases.lock(settings());
    }

    public Settings settings() throws ConfigException {
        return new SettingsReader(Map.of()).read(ConfigFile.read(path("settings.yaml")), SettingsReader.Flags.NONE);
    }

    private static String withPartitions(String keys) {
        return "version: 1\npartitions: {" + keys + "}\n";
    }

    public void setPartitions(String keys) throws IOException, ConfigException {
        setPolicy(withPartitions(keys));
    }

    public void setPolicy(String text) throws IOException, ConfigException {
        Features.POLICY_READER.read(
                new ConfigFile(path("policy.yaml"), text)); // a test's own typo must not pass in silence
        Files.writeString(path("policy.yaml"), text);
        guard.reloadPolicy();
    }

    /** Returns the value of the header {@code Authorization}. */
    public String bearer() throws ConfigException {
        return "Bearer " + AdminToken.read(AdminToken.file(settings()));
    }

    /** Makes an override from the keys of a JSON object, written with single quotes, and returns its id. */
    public String override(String keys) throws ConfigException, IOException, InterruptedException {
        HttpResponse<String> reply =
                admin.post("/api/v1/overrides", "{" + keys.replace('\'', '"') + "}", "Authorization", bearer());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(201);
        return new JsonMapper().readTree(reply.body()).get("id").asText();
    }

    public Path path(String name) {
        return folder.path().resolve(name);
    }

    public int port() {
        return guard.port();
    }

    public Client connect() throws IOException, TException {
        return connect(guard.port());
    }

    public Client direct() throws IOException, TException {
        return connect(metastorePort);
    }

    private Client connect(int port) throws IOException, TException {
        Client client = Client.connect(port);
        clients.add(client);
        return client;
    }

    /** A new connection with no user. */
    public ThriftHiveMetastore.Client api() throws IOException, TException {
        return connect().api();
    }

    public ThriftHiveMetastore.Client as(String user) throws IOException, TException {
        ThriftHiveMetastore.Client api = api();
        api.set_ugi(user, new ArrayList<>());
        return api;
    }

    /** What has reached the metastore, without the health checks. */
    public List<Tap.Seen> upstreamCalls() {
        return tap.calls().stream()
                .filter(call -> !call.method().equals("getStatus"))
                .toList();
    }

    public List<String> upstreamMethods() {
        return upstreamCalls().stream().map(Tap.Seen::method).toList();
    }

    public <T> Future<T> inBackground(Callable<T> work) {
        return threads.submit(work);
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        for (Client client : clients) {
            client.close();
        }
        guard.close();
        tap.close();
        if (ownMetastore != null) {
            ownMetastore.close();
        }
        folder.close();
    }
}
