package io.hmsguard.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.settings.DatabaseSettings;
import java.sql.Types;
import java.util.Properties;
import javax.sql.DataSource;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.argument.AbstractArgumentFactory;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.config.ConfigRegistry;

/** How the guard connects to PostgreSQL. Every wait is bounded, so neither a silent server nor a frozen guard hangs another. */
final class PostgresConnections {
    static final String TIME_LIMITS =
            "SET statement_timeout = '12s'; SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '10s'";

    private static final int POOL_SIZE = 6;
    private static final int POOL_WAIT_MILLIS = 3000;
    private static final int IDLE_MILLIS = 30_000;
    private static final int VALIDATION_MILLIS = 1000;

    private final DataSource server;

    /** Options in the user's URL override the ones set here. */
    PostgresConnections(DatabaseSettings settings) throws ConfigException {
        Properties options = new Properties();
        options.setProperty("ApplicationName", "hms-guard");
        options.setProperty("connectTimeout", "2");
        options.setProperty("loginTimeout", "3");
        options.setProperty("socketTimeout", "15");
        options.setProperty("defaultRowFetchSize", "1000");
        options.setProperty("logServerErrorDetail", "false"); // The detail would quote stored rows.
        options.setProperty("targetServerType", "primary");
        server = new DriverDataSource(
                settings.url(),
                org.postgresql.Driver.class.getName(),
                options,
                settings.user(),
                settings.passwordFile() == null ? null : ConfigFile.readPassword(settings.passwordFile()));
    }

    HikariDataSource newPool() {
        HikariConfig config = new HikariConfig();
        config.setPoolName("database");
        config.setDataSource(server);
        config.setConnectionInitSql(TIME_LIMITS);
        config.setMaximumPoolSize(POOL_SIZE);
        config.setMinimumIdle(1);
        config.setIdleTimeout(IDLE_MILLIS);
        config.setConnectionTimeout(POOL_WAIT_MILLIS);
        config.setValidationTimeout(VALIDATION_MILLIS);
        config.setInitializationFailTimeout(-1); // The guard starts even if the database is down.
        return new HikariDataSource(config);
    }

    Jdbi unpooled() {
        return jdbiOver(server);
    }

    static Jdbi jdbiOver(DataSource source) {
        return Jdbi.create(source).registerArgument(new TextWithoutNul());
    }

    /** PostgreSQL takes no NUL in text, and one client's odd name must not make a whole batch fail for good. */
    static String withoutNul(String text) {
        return text.replace('\0', '\uFFFD');
    }

    private static final class TextWithoutNul extends AbstractArgumentFactory<String> {
        TextWithoutNul() {
            super(Types.VARCHAR);
        }

        @Override
        protected Argument build(String value, ConfigRegistry config) {
            return (position, statement, context) -> statement.setString(position, withoutNul(value));
        }
    }
}
