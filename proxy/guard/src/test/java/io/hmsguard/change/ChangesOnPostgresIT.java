package io.hmsguard.change;

import io.hmsguard.testing.OnPostgres;

@OnPostgres
class ChangesOnPostgresIT extends ChangesTest {
    ChangesOnPostgresIT() throws Exception {}
}
