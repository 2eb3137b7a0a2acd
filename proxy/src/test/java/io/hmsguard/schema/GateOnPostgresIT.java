package io.hmsguard.schema;

import io.hmsguard.testing.OnPostgres;

@OnPostgres
class GateOnPostgresIT extends GateIT {}
