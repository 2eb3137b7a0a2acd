package io.hmsguard.sandbox.metastore4;

import java.time.Instant;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HMSHandler;
import org.apache.hadoop.hive.metastore.TransactionalMetaStoreEventListener;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NotificationEvent;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.events.AddPartitionEvent;
import org.apache.hadoop.hive.metastore.events.AlterDatabaseEvent;
import org.apache.hadoop.hive.metastore.events.AlterPartitionEvent;
import org.apache.hadoop.hive.metastore.events.AlterTableEvent;
import org.apache.hadoop.hive.metastore.events.CreateDatabaseEvent;
import org.apache.hadoop.hive.metastore.events.CreateTableEvent;
import org.apache.hadoop.hive.metastore.events.DropDatabaseEvent;
import org.apache.hadoop.hive.metastore.events.DropPartitionEvent;
import org.apache.hadoop.hive.metastore.events.DropTableEvent;
import org.apache.hadoop.hive.metastore.messaging.MessageBuilder;
import org.apache.hadoop.hive.metastore.messaging.MessageEncoder;
import org.apache.hadoop.hive.metastore.messaging.MessageFactory;

/**
 * Logs changes in their own transaction, as Hive's listener does. That one is not published for 4.0.1, and 4.2.0's needs
 * Java 21. Only a table's change has a message here, which Hive's own classes build and encode.
 */
public final class StandInDbNotificationListener extends TransactionalMetaStoreEventListener {
    private final MessageEncoder encoder;

    public StandInDbNotificationListener(Configuration conf) {
        super(conf);
        encoder = MessageFactory.getDefaultInstance(conf);
    }

    @Override
    public void onCreateTable(CreateTableEvent event) throws MetaException {
        log("CREATE_TABLE", event.getTable(), "");
    }

    @Override
    public void onDropTable(DropTableEvent event) throws MetaException {
        log("DROP_TABLE", event.getTable(), "");
    }

    @Override
    public void onAddPartition(AddPartitionEvent event) throws MetaException {
        log("ADD_PARTITION", event.getTable(), "");
    }

    @Override
    public void onAlterPartition(AlterPartitionEvent event) throws MetaException {
        log("ALTER_PARTITION", event.getTable(), "");
    }

    @Override
    public void onDropPartition(DropPartitionEvent event) throws MetaException {
        log("DROP_PARTITION", event.getTable(), "");
    }

    @Override
    public void onCreateDatabase(CreateDatabaseEvent event) throws MetaException {
        log("CREATE_DATABASE", event.getDatabase().getName(), "", "");
    }

    @Override
    public void onAlterDatabase(AlterDatabaseEvent event) throws MetaException {
        log("ALTER_DATABASE", event.getOldDatabase().getName(), "", "");
    }

    @Override
    public void onDropDatabase(DropDatabaseEvent event) throws MetaException {
        log("DROP_DATABASE", event.getDatabase().getName(), "", "");
    }

    @Override
    public void onAlterTable(AlterTableEvent event) throws MetaException {
        var message = MessageBuilder.getInstance()
                .buildAlterTableMessage(event.getOldTable(), event.getNewTable(), false, event.getWriteId());
        log("ALTER_TABLE", event.getNewTable(), encoder.getSerializer().serialize(message));
    }

    private void log(String type, Table table, String message) throws MetaException {
        log(type, table.getDbName(), table.getTableName(), message);
    }

    private void log(String type, String database, String table, String message) throws MetaException {
        NotificationEvent event = new NotificationEvent(0, (int) Instant.now().getEpochSecond(), type, message);
        event.setDbName(database);
        event.setTableName(table);
        event.setMessageFormat(encoder.getMessageFormat());
        HMSHandler.getMSForConf(getConf()).addNotificationEvent(event);
    }
}
