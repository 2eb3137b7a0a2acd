package io.hmsguard.admin;

import io.hmsguard.testing.OnPostgres;

@OnPostgres
class IncidentApiOnPostgresIT extends IncidentApiTest {}
