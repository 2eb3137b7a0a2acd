package io.hmsguard.cache;

import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hive.metastore.api.CurrentNotificationEventId;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.NotificationEvent;
import org.apache.hadoop.hive.metastore.api.NotificationEventRequest;
import org.apache.hadoop.hive.metastore.api.NotificationEventResponse;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.junit.jupiter.api.AutoClose;

/** A caching guard in front of a scripted metastore, whose notification log the test writes. */
abstract class WithLoggingMetastore {
    static final String CHECK = "get_current_notificationEventId";
    static final String ALL_TABLES = "rules: [{name: all, tables: ['*.*']}]";

    @AutoClose
    final ScriptedMetastore metastore = Metastores.scripted();

    @AutoClose
    final Rig rig = new Rig(metastore, "", "");

    final List<NotificationEvent> log = new CopyOnWriteArrayList<>();
    final AtomicLong currentId = new AtomicLong();

    WithLoggingMetastore() throws Exception {
        metastore.on("get_config_value", call -> "org.apache.hive.hcatalog.listener.DbNotificationListener");
        metastore.on(CHECK, call -> new CurrentNotificationEventId(currentId.get()));
        metastore.on("get_next_notification", call -> {
            NotificationEventRequest request = call.args(ThriftHiveMetastore.get_next_notification_args.class)
                    .getRqst();
            return new NotificationEventResponse(log.stream()
                    .filter(event -> event.getEventId() > request.getLastEvent())
                    .sorted(Comparator.comparingLong(NotificationEvent::getEventId))
                    .limit(request.getMaxEvents() > 0 ? request.getMaxEvents() : Long.MAX_VALUE)
                    .toList());
        });
    }

    void setCache(String keys) throws Exception {
        rig.setPolicy("{version: 1, cache: {" + keys + "}}");
    }

    void startCaching(String keys) throws Exception {
        setCache(keys);
        rig.admin.awaitMetric("cache_failing", 0);
    }

    NotificationEvent logEvent(String type, String table, String message) {
        NotificationEvent event = new NotificationEvent(currentId.get() + 1, 0, type, message);
        event.setDbName(DB);
        event.setTableName(table);
        log.add(event);
        currentId.incrementAndGet();
        return event;
    }

    static Client.Call table(String name) {
        return api -> api.get_table_req(new GetTableRequest(DB, name));
    }

    /** Makes the call as this user, and returns whether the cache answered. The reply must be the metastore's own. */
    boolean isHit(String user, Client.Call call) throws Exception {
        double before = rig.admin.metric("cache_lookups_total{result=\"hit\"");
        try (Client client = rig.connect();
                Client direct = rig.direct()) {
            client.api().set_ugi(user, List.of());
            direct.api().set_ugi(user, List.of());
            assertThat(client.replyTo(call)).isEqualTo(direct.replyTo(call));
        }
        return rig.admin.metric("cache_lookups_total{result=\"hit\"") > before;
    }

    boolean isHit(Client.Call call) throws Exception {
        return isHit("ann", call);
    }

    void fill(Client.Call... calls) throws Exception {
        for (Client.Call call : calls) {
            isHit(call);
            assertThat(isHit(call)).as("it is cached").isTrue();
        }
    }

    long count(String method) {
        return metastore.methods().stream().filter(method::equals).count();
    }
}
