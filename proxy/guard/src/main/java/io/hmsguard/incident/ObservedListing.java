package io.hmsguard.incident;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.TableName;

/**
 * A recorded listing, with all that {@code replay} needs to decide it under another policy.
 *
 * @param size what a limit applies to; for a batch of names, the scan so far
 * @param uncountable whether the metastore had no way to count it beforehand
 */
public record ObservedListing(
        Caller caller, TableName table, ListingUnit unit, boolean served, Count size, boolean uncountable) {}
