package io.hmsguard.incident;

import io.hmsguard.testing.OnPostgres;

@OnPostgres
class RecorderOnPostgresIT extends RecorderTest {}
