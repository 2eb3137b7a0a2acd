package io.hmsguard.incident;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.metastore.TableName;

/**
 * A kind of listing that was seen: all that another policy needs in order to judge it.
 *
 * @param size what a limit applies to; for a batch of names, the scan so far
 * @param uncountable whether the metastore had no way to count it beforehand
 */
public record ObservedListing(
        Caller caller, TableName table, ListingUnit unit, boolean served, Count size, boolean uncountable) {}
