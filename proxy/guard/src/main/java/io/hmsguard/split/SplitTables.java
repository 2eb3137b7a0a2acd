package io.hmsguard.split;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.split.TablesRequest.RequestForm;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import org.apache.thrift.protocol.TType;

/** Splits a read of many tables. The metastore may read them in batches too, but holds them all until it replies. */
public record SplitTables(SplitRead read, TablesRequest request, long bytesPerTable) {
    /** This is the default of {@code metastore.batch.retrieve.max}. */
    public static final int USUAL_BATCH = 300;

    private static final int LIMIT = 5;
    private static final int PROCESSOR_CAPABILITIES = 6;

    /** Makes the very batches that the metastore makes where there is no pattern, so that the tables come in the same order. */
    public Reply fetchByName(Elements names) throws IOException {
        Integer batchSize =
                Ints.tryParse(read.metastore().setting("hive.metastore.batch.retrieve.max", "" + USUAL_BATCH));
        if (batchSize == null || batchSize < 1 || names.size() <= batchSize || names.size() > NameFilter.MOST_NAMES) {
            throw new Unsplittable("the metastore reads them in one batch");
        }
        // The metastore removes repeats with this very expression, which decides their order.
        List<String> distinct = new ArrayList<>(new HashSet<>(names.strings()
                .map(name -> name.trim().toLowerCase(Locale.ROOT))
                .toList()));
        Unsplittable.unless(!distinct.isEmpty(), "its names are not text");
        return fetch(distinct, batchSize);
    }

    /** The metastore gives these in no stated order: that of its database's rows, or of a hash map. */
    public Reply fetchByPattern(MatchingTables tables) throws IOException {
        List<String> names = tables.names();
        Unsplittable.unless(!names.isEmpty(), "its tables are not known");
        Unsplittable.unless(
                tables.isWhole()
                        && !Boolean.parseBoolean(read.metastore()
                                .setting("metastore.server.filter.enabled", "false")
                                .trim()),
                "a filter hook may hide other tables from the list of names");
        Unsplittable.unless(matchesOnlyItsDatabase(), "the database's name is a pattern for others");
        if (request.form() == RequestForm.NAMES) {
            return read.reply(List.of(Value.source(
                    Struct.EMPTY.with(0, Value.strings(names)).toValue().bytes())));
        } else if (request.form() == RequestForm.CAPABILITIES) {
            long limit = request.fields().number(LIMIT, TType.I32).orElse(0);
            Unsplittable.unless(limit < 0 || limit >= names.size(), "it is not known which tables come first");
            Unsplittable.unless(names.stream().allMatch(name -> name.matches("\\w+")), "a name is not its own pattern");
            // The metastore narrows such a caller's capabilities at each transactional table, for all that follow.
            Unsplittable.unless(
                    !tables.anyIsManaged()
                            || request.fields()
                                    .strings(PROCESSOR_CAPABILITIES)
                                    .noneMatch(name -> name.matches("(CONNECTOR|HIVEFULLACID|HIVEMANAGED).*")),
                    "one table's answer depends on the others");
        }
        return fetch(names, read.rowsPerBatch(bytesPerTable, USUAL_BATCH));
    }

    /** Otherwise the names may be those of another database, and an authorizer may have hidden those of either. */
    private boolean matchesOnlyItsDatabase() throws IOException {
        String name = new TableRef(request.database(), "").bareDatabase();
        return name.matches("\\w+")
                || new CatalogClient(read.metastore())
                        .databasesMatching(request.database())
                        .equals(List.of(name.toLowerCase(Locale.ROOT)));
    }

    private Reply fetch(List<String> names, int batchSize) throws IOException {
        long width = bytesPerTable;
        long tables = 0;
        for (List<String> batch : Lists.partition(names, batchSize)) {
            long before = read.bytes();
            try {
                tables += read.nextBatch(batch.size() * width, 0)
                        .list(
                                request.call().method().name(),
                                request.argumentsFor(batch),
                                request.replyShape(),
                                read.toSpool());
            } catch (MetastoreError e) {
                return read.replyWith(e);
            }
            width = Math.max(width, (read.bytes() - before) / batch.size());
        }
        return read.replyWithList(request.replyShape(), (int) tables);
    }
}
