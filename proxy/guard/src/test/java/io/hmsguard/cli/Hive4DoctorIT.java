package io.hmsguard.cli;

import static io.hmsguard.cli.OwnDatabase.partition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.hmsguard.doctor.CoarserLayouts;
import io.hmsguard.doctor.DoctorFinding;
import io.hmsguard.doctor.DoctorReport;
import io.hmsguard.doctor.FindingKind;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.Tap;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Schemas;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class Hive4DoctorIT extends DoctorContract {
    Hive4DoctorIT() {
        super(HiveVersion.HIVE_4_0);
    }

    @Test
    void layoutCountsOfADateKeyAreThoseOfTheRealNames() throws Exception {
        List<String> names = other.api().get_partition_names("risk", "wide", Metastores.ALL);

        CoarserLayouts layouts = layoutsIn(examine(metastore.port(), "risk.wide", 500));

        assertThat(layouts.partitions()).isEqualTo(names.size());
        assertThat(counts(layouts))
                .isEqualTo(Map.of(
                        "without desk", distinct(names, ".*/", ""),
                        "without day", distinct(names, "/.*", ""),
                        "day to months", distinct(names, "-\\d\\d$", ""),
                        "day to years", distinct(names, "-.*", ""),
                        "day to months, without desk", distinct(names, ".*/|-\\d\\d$", ""),
                        "day to years before 2020, months before 2020-03, then days",
                                distinct(names, "(?<=2020-0[12])-\\d\\d$", "")));
    }

    @Test
    @Tag("engines")
    void namesThatNoGuessReachesAreReportedAndNeverMiscounted() throws Exception {
        Table table = other.draft("varied", "id string");
        other.store(
                table,
                Stream.of("11", "12", "21", "22", "zz")
                        .map(id -> partition(table, id))
                        .toArray(Partition[]::new));

        DoctorReport report;
        try (Tap tap = new Tap(metastore.port())) {
            // With no list of values, the guesses come from the first names alone.
            tap.inject((call, upstream) -> call.method().equals("get_partition_values")
                    ? Messages.reply(
                            call.request(),
                            TMessageType.EXCEPTION,
                            new TApplicationException(TApplicationException.UNKNOWN_METHOD, "none")::write)
                    : upstream.call(call.request()));
            report = examine(tap.port(), "doctor_other.varied", 3);
        }

        assertThat(report.partitions()).isEqualTo(5);
        assertThat(report.findings())
                .extracting(DoctorFinding::fault, DoctorFinding::layouts)
                .containsExactly(tuple(FindingKind.TOO_MANY_PARTITIONS, null), tuple(FindingKind.NOT_EXAMINED, null));
        assertThat(report.findings().get(1).summary()).startsWith("Only 4 of its 5 partitions");
    }

    @Test
    void aSampleHoldsTheNewestPartitionButFoldersAreComparedWithAll() throws Exception {
        Table table = other.draft("sampled", "n int");
        other.store(
                table,
                IntStream.rangeClosed(1, 12)
                        .mapToObj(n -> partition(table, String.valueOf(n)))
                        .toArray(Partition[]::new));
        other.file("sampled/n=12/events.tmp", 1);
        other.file("sampled/n=03/events", 1);
        other.file("sampled/n=13/events", 1);

        assertThat(doctor(metastore.port(), "doctor_other.sampled", "--sample", 1)
                        .out())
                .contains("1 unfinished file, in a sample of 1 partition", "registered for 1 folder", "sampled/n=13");
    }

    @Test
    @Tag("engines")
    void thePolicysPathTemplateSaysWhichFoldersArePartitions() throws Exception {
        storeTwoMonthsAndRollAThird("templated", "2024-");
        Files.writeString(
                folder.resolve("policy.yaml"),
                "{version: 1, freshness: {rules: [{name: a, tables: ['*.templated'], path-template: '{year}-{month}'}]}}");
        Path settings = Files.writeString(folder.resolve("settings.yaml"), "policy: policy.yaml");

        assertThat(doctor(metastore.port(), "doctor_other.templated", "--sample", 1)
                        .out())
                .as("2024-03 may be the location of a partition outside the sample")
                .contains("[not-examined]", "path-template")
                .doesNotContain("[folders-without-partition]");
        assertThat(doctor(metastore.port(), "doctor_other.templated", "--sample", 1, "--config", settings)
                        .out())
                .contains("registered for 1 folder", "templated/2024-03");
    }

    @Test
    void foldersOfBareValuesNeedNoTemplate() throws Exception {
        storeTwoMonthsAndRollAThird("bare", "2024/");

        assertThat(doctor(metastore.port(), "doctor_other.bare", "--sample", 1).out())
                .contains("registered for 1 folder", "bare/2024/03")
                .doesNotContain("[not-examined]");
    }

    private void storeTwoMonthsAndRollAThird(String name, String beforeTheMonth) throws Exception {
        String start = name + "/" + beforeTheMonth;
        Table table = other.draft(name, "year int", "month int");
        Partition[] months = {partition(table, "2024", "1"), partition(table, "2024", "2")};
        months[0].getSd().setLocation(other.url(start + "01"));
        months[1].getSd().setLocation(other.url(start + "02"));
        other.store(table, months);
        other.file(start + "03/events", 1);
    }

    @Test
    void filesThatAWriterLeftWhereNoQueryLooksAreFound() throws Exception {
        Table table = other.draft("unseen", "store int", "hour int");
        other.store(table, partition(table, "1", "7"), partition(table, "2", "6"));
        other.file("unseen/store=1/hour=07/events", 1);
        other.file("unseen/store=1/hour=7/_open.avro.tmp", 1);
        other.file("unseen/store=1/hour=7/_crashed.avro.tmp", 1);
        Files.setLastModifiedTime(
                folder.resolve("doctor_other/unseen/store=1/hour=7/_crashed.avro.tmp"), FileTime.fromMillis(0));

        assertThat(doctor(metastore.port(), "doctor_other.unseen", "--sample", 1)
                        .out())
                .contains("1 folder whose partition has another location", "store=1/hour=07")
                .contains("[abandoned-files]", "_crashed.avro.tmp")
                .doesNotContain("_open.avro.tmp");
    }

    @Test
    void aYearThatIsNotTheDatesStaysAKey() throws Exception {
        Table table = other.draft("bonds", "maturity_year int", "year int", "day string");
        other.store(
                table,
                Stream.of("2030 2019 2019-05-01", "2030 2019 2019-05-02", "2040 2019 2019-05-01")
                        .map(row -> partition(table, row.split(" ", -1)))
                        .toArray(Partition[]::new));

        assertThat(counts(layoutsIn(examine(metastore.port(), "doctor_other.bonds", 500))))
                .containsEntry("year/day to months", 2L)
                .containsEntry("year/day to months, without maturity_year", 1L);
    }

    @Test
    void namesStayTextInTheTerminalAndInThePage() throws Exception {
        Path page = folder.resolve("report.html");

        Invocation run = doctor(metastore.port(), "doctor_sick.*", "--html", page, "--max-partitions", 99);

        assertThat(run.out())
                .startsWith("error: doctor_sick.folders [files-in-use]")
                .contains("alert(1)>?[2J", "  Distinct values: day 100\n", "  4  day to months\n")
                .endsWith("6 errors, 12 warnings, 3 suggestions.\n");
        assertThat(Files.readString(page))
                .contains("&lt;img src=x", "<td>day to months</td><td>4</td>", "hdfs.inUsePrefix=_")
                .doesNotContain("<img", "<script", "<link");
    }

    @Test
    void aLostConnectionCostsOneTableAndTheNextIsAgainAsTheUser() throws Exception {
        try (Tap tap = new Tap(metastore.port())) {
            tap.inject((call, upstream) -> {
                if (call.method().equals("get_partitions_by_names")) {
                    throw new IOException("cut");
                }
                return upstream.call(call.request());
            });

            Invocation run = doctor(tap.port(), "doctor_sick.own_schemas,doctor_sick.wide", "--json");

            assertThat(kinds(run.json().get("findings")))
                    .containsExactly("warning own_schemas not-examined", "advice wide wide-avro");
            assertThat(tap.methods()).endsWith("get_partitions_by_names", "set_ugi", "get_table_req");
        }
    }

    @Test
    void aLostMetastoreEndsTheRunWithWhatWasFound() throws Exception {
        try (Tap tap = new Tap(metastore.port())) {
            tap.inject((call, upstream) -> {
                if (tap.methods().contains("get_partition_names_ps")) {
                    throw new IOException("down");
                }
                return upstream.call(call.request());
            });

            Invocation run = doctor(tap.port(), "doctor_sick.missing,doctor_sick.own_s*,doctor_sick.wide");

            assertThat(run.status()).isEqualTo(2);
            assertThat(run.out()).contains("[missing-schema]", "Lost the metastore after 2 tables");
        }
    }

    @Test
    void wrongUsageNamesTheRemedy() {
        int port = metastore.port();
        Map<Invocation, String> mistakes = Map.of(
                doctor(port, "trades"), "write DATABASE.TABLE",
                doctor(port, "doctor_sick.nothing"), "no table matches doctor_sick.nothing",
                doctor(port, "a.*", "--sample", 0), "--sample must be from 1 to 10,000",
                doctor(port, "a.*", "--html", folder.resolve("no/report.html")), "in a folder that exists");

        mistakes.forEach((run, words) -> {
            assertThat(run.status()).isEqualTo(2);
            assertThat(run.err()).contains(words);
        });
    }

    @Test
    void missingFoldersAndEmptyFilesAreFoundAndEmptyFoldersAreNoFault() throws Exception {
        Path root = folder.resolve("doctor_other");
        other.store(other.draft("gone_whole"));
        Files.delete(root.resolve("gone_whole"));
        Table table = other.draft("gone_partly", "day string");
        other.store(table, partition(table, "1"), partition(table, "2"));
        Files.delete(root.resolve("gone_partly/day=1"));
        Files.createFile(root.resolve("gone_partly/day=2/nothing.avro"));
        Files.createDirectories(root.resolve("gone_partly/day=3"));
        Files.createDirectories(root.resolve("gone_partly/backup/old"));
        Path page = folder.resolve("gone.html");

        JsonNode report = doctor(metastore.port(), "doctor_other.gone_*", "--json", "--html", page)
                .json();

        assertThat(kinds(report.get("findings")))
                .containsExactly(
                        "error gone_partly missing-folder",
                        "error gone_whole missing-folder",
                        "warning gone_partly empty-files");
        assertThat(report.at("/findings/0/examples/0").asText()).endsWith("gone_partly/day=1");
        assertThat(report.at("/metastores/0").asText()).isEqualTo(Loopback.uri(metastore.port()));
        assertThat(page).content().contains("doctor_other.gone_*", Loopback.uri(metastore.port()));
    }

    @Test
    void theRemedyForDriftedColumnsMendsThem() throws Exception {
        Table table = other.withSchema("drifted", Schemas.V2);
        other.store(table);
        String file = URI.create(table.getParameters().get(Schemas.URL_KEY)).getPath();
        assertThat(doctor(metastore.port(), "doctor_other.drifted").out()).contains("[column-drift]", "schema publish");

        Invocation publish = Invocation.of(
                "schema",
                "publish",
                "--metastore",
                Loopback.uri(metastore.port()),
                "--table",
                "doctor_other.drifted",
                file);

        assertThat(publish.err()).contains("+ note string", "stored columns").doesNotContain("Nothing to change");
        assertThat(doctor(metastore.port(), "doctor_other.drifted").out()).contains("nothing found");
    }
}
