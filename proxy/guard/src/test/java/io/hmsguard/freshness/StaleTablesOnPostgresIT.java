package io.hmsguard.freshness;

import io.hmsguard.testing.OnPostgres;

@OnPostgres
class StaleTablesOnPostgresIT extends StaleTablesTest {}
